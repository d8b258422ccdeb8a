/* Stands in for the malloc family, in the program and in every library that it loads. */
#include "track/interpose.h"
#include "track/interpose_shadow.h"
#include "track/tracker.h"

#include <gpupp/abi/host.h>

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const int gpupp_allocation_tracker = 1;

__attribute__((weak)) int
__sanitizer_install_malloc_and_free_hooks(void (*allocated)(const volatile void *, size_t),
                                          void (*freed)(const volatile void *));

void *gpupp_next_definition(const char *name) {
    void *function = dlsym(RTLD_NEXT, name);
    if (!function) {
        static const char message[] = "gpupp: error: cannot find the C library's allocator\n";
        _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 2 : 1);
    }
    return function;
}

/* The two that matter for speed are called through pointers that replace themselves. */
static void *first_malloc(size_t size);
static void first_free(void *block);
static void *(*_Atomic next_malloc)(size_t) = first_malloc;
static void (*_Atomic next_free)(void *) = first_free;

static void *first_malloc(size_t size) {
    next_malloc = gpupp_next_definition("malloc");
    return next_malloc(size);
}

static void first_free(void *block) {
    next_free = gpupp_next_definition("free");
    next_free(block);
}

static void *recorded(void *block, size_t size) {
    shadow_add(block, size);
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
INTERPOSED void *malloc(size_t size) { return recorded(next_malloc(size), size); }

INTERPOSED void free(void *block) {
    shadow_remove(block);
    next_free(block);
}

INTERPOSED void *calloc(size_t count, size_t size) {
    /* Before glibc 2.34, dlsym calls calloc, and copes with its failure. */
    static _Thread_local volatile bool is_looking_up __attribute__((tls_model("initial-exec")));
    if (is_looking_up)
        return NULL;
    is_looking_up = true;
    __typeof__(calloc) *next = NEXT(calloc);
    is_looking_up = false;
    return recorded(next(count, size), count * size);
}

INTERPOSED void *realloc(void *block, size_t size) {
    /* Unmarked first, since another thread may be given the address before this call returns. */
    ShadowMark *mark = shadow_mark((uintptr_t)block);
    unsigned char was = mark ? atomic_load_explicit(mark, memory_order_relaxed) : 0;
    shadow_remove(block);
    void *moved = NEXT(realloc)(block, size);
    if (moved)
        shadow_add(moved, size);
    else if (size > 0 && mark)
        *mark = was;
    return moved;
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size) {
    return recorded(NEXT(aligned_alloc)(alignment, size), size);
}

INTERPOSED void *memalign(size_t alignment, size_t size) {
    return recorded(NEXT(memalign)(alignment, size), size);
}

INTERPOSED int posix_memalign(void **block, size_t alignment, size_t size) {
    int error = NEXT(posix_memalign)(block, alignment, size);
    if (error == 0)
        shadow_add(*block, size);
    return error;
}

INTERPOSED void *valloc(size_t size) { return recorded(NEXT(valloc)(size), size); }

INTERPOSED void *pvalloc(size_t size) {
    return recorded(NEXT(pvalloc)(size), round_up(size, (size_t)getpagesize()));
}

/* Whoever asks may go on to use the padding. */
INTERPOSED size_t malloc_usable_size(void *block) {
    size_t size = NEXT(malloc_usable_size)(block);
    if (size > 0)
        shadow_add(block, size);
    return size;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void note_allocated(const volatile void *block, size_t size) {
    shadow_add((const void *)block, size);
}

static void note_freed(const volatile void *block) { shadow_remove((const void *)block); }

static bool is_working;

/* A block that the C library allocates shows whether its calls come here. */
static bool sees_allocations(void) {
    char *(*volatile duplicate)(const char *) = strdup;
    void (*volatile release)(void *) = free;
    char *probe = duplicate("probe");
    uintptr_t address = (uintptr_t)probe;
    Range found;
    bool was_seen = gpupp_shadow_find(address, &found);
    release(probe);
    return was_seen && !gpupp_shadow_find(address, &found);
}

__attribute__((constructor(101))) static void start_tracker(void) {
    /* A sanitizer also allocates without calling malloc, and its own malloc may have won. */
    if (__sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(note_allocated, note_freed);
    is_working = sees_allocations();
}

bool gpupp_tracker_works(void) { return is_working; }

bool gpupp_tracker_find(uintptr_t address, HostAllocation *found) {
    *found = (HostAllocation){0};
    found->is_heap = gpupp_shadow_find(address, &found->range);
    if (found->is_heap) {
        gpupp_tracker_note_protection(found);
        return true;
    }
    found->may_have_holes = found->may_be_read_only = true;
    return gpupp_find_mapping(address, &found->range);
}
