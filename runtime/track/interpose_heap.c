/* Stands in for the malloc family, in the program and in every library that it loads. */
#include "track/interpose.h"
#include "track/interpose_shadow.h"
#include "track/tracker.h"

#include <gpupp/abi/host.h>

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

const int gpupp_allocation_tracker = 1;

__attribute__((weak)) int
__sanitizer_install_malloc_and_free_hooks(void (*allocated)(const volatile void *, size_t),
                                          void (*freed)(const volatile void *));

static void *first_malloc(size_t size);
static void first_free(void *block);
static void *first_calloc(size_t count, size_t size);

static NextFunctions next = {.malloc = first_malloc, .free = first_free, .calloc = first_calloc};
static volatile bool has_looked_up;

/* All at once and early, since dlsym erases what dlerror would say. */
const NextFunctions *gpupp_next_functions(void) {
    if (!has_looked_up) {
        has_looked_up = true;
#define LOOK_UP(name) next.name = dlsym(RTLD_NEXT, #name);
        INTERPOSED_FUNCTIONS(LOOK_UP)
    }
    return &next;
}

/* dlsym may itself allocate and free, and copes with getting nothing. */
static void *first_malloc(size_t size) {
    return has_looked_up ? NULL : gpupp_next_functions()->malloc(size);
}

static void first_free(void *block) {
    if (!has_looked_up)
        gpupp_next_functions()->free(block);
}

static void *first_calloc(size_t count, size_t size) {
    return has_looked_up ? NULL : gpupp_next_functions()->calloc(count, size);
}

static void *recorded(void *block, size_t size) {
    shadow_add(block, size);
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
INTERPOSED void *malloc(size_t size) { return recorded(next.malloc(size), size); }

INTERPOSED void free(void *block) {
    shadow_remove(block);
    next.free(block);
}

INTERPOSED void *calloc(size_t count, size_t size) {
    return recorded(next.calloc(count, size), count * size);
}

INTERPOSED void *realloc(void *block, size_t size) {
    /* Unmarked first, since another thread may be given the address before this call returns. */
    unsigned mark = mark_at((uintptr_t)block);
    shadow_remove(block);
    void *moved = gpupp_next_functions()->realloc(block, size);
    if (moved)
        shadow_add(moved, size);
    else if (size > 0)
        shadow_set_mark(block, mark);
    return moved;
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size) {
    return recorded(gpupp_next_functions()->aligned_alloc(alignment, size), size);
}

INTERPOSED void *memalign(size_t alignment, size_t size) {
    return recorded(gpupp_next_functions()->memalign(alignment, size), size);
}

INTERPOSED int posix_memalign(void **block, size_t alignment, size_t size) {
    int error = gpupp_next_functions()->posix_memalign(block, alignment, size);
    if (error == 0)
        shadow_add(*block, size);
    return error;
}

INTERPOSED void *valloc(size_t size) {
    return recorded(gpupp_next_functions()->valloc(size), size);
}

INTERPOSED void *pvalloc(size_t size) {
    return recorded(gpupp_next_functions()->pvalloc(size), round_up(size, (size_t)getpagesize()));
}

/* Whoever asks may go on to use the padding. */
INTERPOSED size_t malloc_usable_size(void *block) {
    size_t size = gpupp_next_functions()->malloc_usable_size(block);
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
    gpupp_next_functions();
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
