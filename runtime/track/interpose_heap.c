/* Stands in for the malloc family, in the program and in every library that it loads. */
#include "track/interpose.h"
#include "track/interpose_shadow.h"
#include "track/tracker.h"

#include <gpupp/abi/host.h>

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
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

static Range other_allocator;

/* Without dl_iterate_phdr, which a sanitizer intercepts even while it is starting. */
static void find_other_allocator(void) {
    Dl_info allocator, libc;
    if (!dladdr((void *)next.malloc, &allocator) ||
        !dladdr(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &libc) ||
        allocator.dli_fbase == libc.dli_fbase)
        return;
    const char *base = allocator.dli_fbase;
    const ElfW(Ehdr) *header = allocator.dli_fbase;
    const ElfW(Phdr) *parts = (const ElfW(Phdr) *)(base + header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++)
        if (parts[i].p_type == PT_LOAD)
            other_allocator = range_at(base, parts[i].p_vaddr + parts[i].p_memsz);
}

bool gpupp_is_in_other_allocator(const void *code) {
    return range_holds(other_allocator, (uintptr_t)code);
}

/* All at once and early, since dlsym erases what dlerror would say. */
const NextFunctions *gpupp_next_functions(void) {
    if (!has_looked_up) {
        has_looked_up = true;
#define LOOK_UP(name) next.name = dlsym(RTLD_NEXT, #name);
        INTERPOSED_FUNCTIONS(LOOK_UP)
        find_other_allocator();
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

/* The C library's own are written with those above, but another allocator's need not be. */
INTERPOSED void *reallocarray(void *block, size_t count, size_t size) {
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(block, bytes);
    errno = ENOMEM;
    return NULL;
}

INTERPOSED char *strndup(const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    char *copy = calloc(1, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

INTERPOSED char *strdup(const char *text) { return strndup(text, strlen(text)); }

INTERPOSED void free_sized(void *block, size_t size) {
    (void)size;
    free(block);
}

INTERPOSED void free_aligned_sized(void *block, size_t alignment, size_t size) {
    (void)alignment;
    free_sized(block, size);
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

static Tracking tracking;

/* A block from the malloc that every library calls shows whether their calls come here. */
static bool sees_allocations(void) {
    void *(*allocate)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
    void (*release)(void *) = dlsym(RTLD_DEFAULT, "free");
    if (!allocate || !release)
        return false;
    void *probe = allocate(1);
    uintptr_t address = (uintptr_t)probe;
    Range found;
    bool was_seen = gpupp_shadow_find(address, &found);
    release(probe);
    return was_seen && !gpupp_shadow_find(address, &found);
}

static void start_tracker(void) {
    gpupp_next_functions();
    /* A sanitizer also allocates without calling malloc, and its own malloc may have won. */
    bool is_told = __sanitizer_install_malloc_and_free_hooks &&
                   __sanitizer_install_malloc_and_free_hooks(note_allocated, note_freed);
    if (sees_allocations())
        tracking = is_told || range_is_empty(other_allocator) ? TRACKS_ALL : TRACKS_STANDARD_CALLS;
}

Tracking gpupp_tracker_works(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT; /* a constructor may launch before ours */
    pthread_once(&once, start_tracker);
    return tracking;
}

__attribute__((constructor(101))) static void start_early(void) { gpupp_tracker_works(); }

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
