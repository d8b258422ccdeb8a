/* The sanitizers' hooks. They are weak because this library is usually built without them, while
 * the program that links it may have them. */
#pragma once

#include <stddef.h>

#define SANITIZER_HOOK __attribute__((weak, visibility("default")))

SANITIZER_HOOK void __asan_poison_memory_region(const volatile void *start, size_t bytes);
SANITIZER_HOOK void __asan_unpoison_memory_region(const volatile void *start, size_t bytes);
SANITIZER_HOOK void __asan_handle_no_return(void);
SANITIZER_HOOK void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom,
                                                   size_t bytes);
SANITIZER_HOOK void __sanitizer_finish_switch_fiber(void *fake_stack, const void **old_bottom,
                                                    size_t *old_bytes);
SANITIZER_HOOK void *__tsan_get_current_fiber(void);
SANITIZER_HOOK void *__tsan_create_fiber(unsigned flags);
SANITIZER_HOOK void __tsan_destroy_fiber(void *fiber);
SANITIZER_HOOK void __tsan_switch_to_fiber(void *fiber, unsigned flags);

#define HAS_ADDRESS_SANITIZER (__asan_poison_memory_region != NULL)
#define HAS_THREAD_SANITIZER (__tsan_switch_to_fiber != NULL)
