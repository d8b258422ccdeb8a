#include "backend/emu/fiber.h"

#include "backend/emu/sanitizers.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Wide enough that no frame that a GPU could hold steps over it. */
enum { GUARD_BYTES = 512 * 1024 };

/* The switch in progress. Callers hold the device's lock, so there is only one. */
static Fiber *leaving, *entering;

static void finish_switch(void) {
    if (!HAS_ADDRESS_SANITIZER)
        return;
    /* This is also how the bounds of an adopted stack become known. */
    const void *stack;
    __sanitizer_finish_switch_fiber(entering->fake_stack, &stack, &leaving->stack_bytes);
    leaving->stack = (char *)stack;
}

static void enter(void) {
    finish_switch();
    entering->entry();
    abort();
}

#if FIBERS_SWITCH_BY_HAND

/* swapcontext makes a system call for the signal mask, and is 40 times slower. */
void gpupp_fiber_swap(FiberContext *from, FiberContext *to);
__asm__(".pushsection .text\n"
        ".globl gpupp_fiber_swap\n"
        ".hidden gpupp_fiber_swap\n"
        ".type gpupp_fiber_swap, @function\n"
        "gpupp_fiber_swap:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".size gpupp_fiber_swap, . - gpupp_fiber_swap\n"
        ".popsection");

static void prepare_context(Fiber *fiber, size_t bytes) {
    /* Six saved registers, where to return to, and a null return address that ends backtraces. */
    const uintptr_t frame[8] = {[6] = (uintptr_t)enter};
    fiber->context = memcpy(fiber->stack + bytes - sizeof frame, frame, sizeof frame);
}

#else

#define gpupp_fiber_swap swapcontext

static void prepare_context(Fiber *fiber, size_t bytes) {
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = bytes};
    fiber->context.uc_link = NULL;
    makecontext(&fiber->context, enter, 0);
}

#endif

void gpupp_fiber_adopt(Fiber *fiber) {
    fiber->race_detector = HAS_THREAD_SANITIZER ? __tsan_get_current_fiber() : NULL;
}

static bool map_stack(Fiber *fiber) {
    char *guard = mmap(NULL, GUARD_BYTES + FIBER_STACK_BYTES, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED ||
        mprotect(guard + GUARD_BYTES, FIBER_STACK_BYTES, PROT_READ | PROT_WRITE) != 0)
        return false;
    fiber->stack = guard + GUARD_BYTES;
    fiber->stack_bytes = FIBER_STACK_BYTES;
    return true;
}

bool gpupp_fiber_start(Fiber *fiber, void (*entry)(void)) {
    if (!fiber->stack && !map_stack(fiber))
        return false;
    if (HAS_THREAD_SANITIZER) {
        if (fiber->race_detector)
            __tsan_destroy_fiber(fiber->race_detector);
        fiber->race_detector = __tsan_create_fiber(0);
    }
    fiber->entry = entry;
    fiber->fake_stack = NULL;
    /* Staggered, or the tops of all stacks would compete for the same few sets of the cache. */
    static unsigned started;
    size_t stagger = (size_t)(started++ % 128) * 7 * 64;
    prepare_context(fiber, fiber->stack_bytes - stagger);
    return true;
}

/* Inlined, as the race detector must see no return between its switch and the real one. */
__attribute__((always_inline)) static inline void swap(Fiber *from, Fiber *to, void **fake_stack) {
    leaving = from;
    entering = to;
    if (HAS_ADDRESS_SANITIZER)
        __sanitizer_start_switch_fiber(fake_stack, to->stack, to->stack_bytes);
    if (HAS_THREAD_SANITIZER)
        __tsan_switch_to_fiber(to->race_detector, 0);
    gpupp_fiber_swap(&from->context, &to->context);
}

void gpupp_fiber_switch(Fiber *from, Fiber *to) {
    swap(from, to, &from->fake_stack);
    finish_switch();
}

void gpupp_fiber_abandon(Fiber *from, Fiber *to) {
    if (HAS_ADDRESS_SANITIZER)
        __asan_handle_no_return(); /* clears the red zones of the frames left behind */
    swap(from, to, NULL);
    abort();
}

bool gpupp_fiber_overflowed_at(const Fiber *fiber, const void *address) {
    return (uintptr_t)fiber->stack - (uintptr_t)address <= GUARD_BYTES;
}
