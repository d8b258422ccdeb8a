#include "track/address_space.h"

#include "base/quick.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

__attribute__((weak)) void *__asan_get_current_fake_stack(void);
__attribute__((weak)) void *__asan_addr_is_in_fake_stack(void *stack, void *address, void **begin,
                                                         void **end);
__attribute__((weak)) void *__asan_region_is_poisoned(void *begin, size_t size);

OUT_OF_LINE static Range find_thread_stack(void) {
    Range stack = {0};
    int saved_errno = errno;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *lowest;
        size_t size;
        if (pthread_attr_getstack(&attributes, &lowest, &size) == 0)
            stack = range_at(lowest, size);
        pthread_attr_destroy(&attributes);
    }
    errno = saved_errno;
    return stack;
}

/* Only the part above this frame: under `ulimit -s unlimited` the heap grows into the rest. */
static inline Range live_stack(void) {
    static _Thread_local struct {
        Range range;
        bool is_known;
    } own;
    if (!own.is_known) {
        own.range = find_thread_stack();
        own.is_known = true;
    }
    const Range stack = own.range;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    return range_holds(stack, frame) ? (Range){frame, stack.end} : (Range){0};
}

bool gpupp_is_on_stack(uintptr_t address) {
    if (range_holds(live_stack(), address))
        return true;
    return __asan_addr_is_in_fake_stack &&
           __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), (void *)address, NULL,
                                        NULL);
}

bool gpupp_is_all_on_stack(Range range) {
    return !range_is_empty(range) && range_contains(live_stack(), range);
}

bool gpupp_runs_on_foreign_stack(void) { return range_is_empty(live_stack()); }

typedef struct {
    uintptr_t address;
    ImagePart part;
    Range segment;
} ImageSearch;

static int search_image(struct dl_phdr_info *image, size_t size, void *context) {
    (void)size;
    ImageSearch *search = context;
    bool is_sealed = false;
    for (int i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        uintptr_t start = segment->p_type == PT_TLS ? (uintptr_t)image->dlpi_tls_data
                                                    : image->dlpi_addr + segment->p_vaddr;
        if (!start || !range_holds((Range){start, start + segment->p_memsz}, search->address))
            continue;
        if (segment->p_type == PT_TLS)
            search->part = IMAGE_THREAD_LOCAL;
        if (segment->p_type == PT_LOAD) {
            search->segment = (Range){start, start + segment->p_memsz};
            if (search->part == IMAGE_NONE)
                search->part = segment->p_flags & PF_W ? IMAGE_VARIABLES : IMAGE_CONSTANTS;
        }
        is_sealed |= segment->p_type == PT_GNU_RELRO;
    }
    if (is_sealed)
        search->part = IMAGE_CONSTANTS;
    return search->part != IMAGE_NONE;
}

ImagePart gpupp_image_part_at(uintptr_t address) {
    ImageSearch search = {.address = address};
    dl_iterate_phdr(search_image, &search);
    return search.part;
}

Range gpupp_image_segment_at(uintptr_t address) {
    ImageSearch search = {.address = address};
    dl_iterate_phdr(search_image, &search);
    return search.segment;
}

typedef struct {
    Range range;
    bool is_readable, is_writable, is_shared;
} Mapping;

/* Visits, in order, the part of each mapping that lies in `range`. */
static bool visit_mappings(Range range, void (*visit)(void *context, Mapping), void *context) {
    int saved_errno = errno;
    FILE *maps = fopen("/proc/self/maps", "re");
    bool is_open = maps != NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (maps && getline(&line, &capacity, maps) > 0) {
        char *rest;
        Range mapped = {.begin = strtoul(line, &rest, 16)};
        mapped.end = strtoul(rest + 1, &rest, 16);
        if (mapped.begin >= range.end)
            break;
        if (ranges_overlap(mapped, range))
            visit(context, (Mapping){range_common(mapped, range), rest[1] == 'r', rest[2] == 'w',
                                     rest[4] == 's'});
    }
    free(line);
    if (maps)
        (void)fclose(maps);
    errno = saved_errno;
    return is_open;
}

/* A quick test, since a process that uses a GPU has hundreds of mappings. It says no for a page
 * that has not been touched. */
static bool ends_are_anonymous_pages(Range range) {
    enum { PRESENT_BIT = 63, FILE_OR_SHARED_BIT = 61 };
    int saved_errno = errno;
    int file = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    const uintptr_t ends[] = {range.begin, range.end - 1};
    bool are_anonymous = file >= 0;
    for (int i = 0; i < 2 && are_anonymous; i++) {
        uint64_t page = 0;
        off_t offset = (off_t)(ends[i] / (uintptr_t)getpagesize() * sizeof page);
        are_anonymous = pread(file, &page, sizeof page, offset) == sizeof page &&
                        page >> PRESENT_BIT && !(page >> FILE_OR_SHARED_BIT & 1);
    }
    if (file >= 0)
        close(file);
    errno = saved_errno;
    return are_anonymous;
}

static void note_sharing(void *is_shared, Mapping mapping) {
    *(bool *)is_shared |= mapping.is_shared;
}

bool gpupp_is_lasting_and_private(Range range) {
    if (gpupp_runs_on_foreign_stack() || gpupp_is_on_stack(range.begin) ||
        ranges_overlap(live_stack(), range))
        return false;
    ImagePart part = gpupp_image_part_at(range.begin);
    if (part != IMAGE_NONE)
        return part != IMAGE_THREAD_LOCAL;
    bool is_shared = false;
    return ends_are_anonymous_pages(range) ||
           (visit_mappings(range, note_sharing, &is_shared) && !is_shared);
}

typedef struct {
    uintptr_t address;
    Range stretch;
    Accessible found;
} AccessSearch;

static void note_access(void *context, Mapping mapping) {
    AccessSearch *search = context;
    Accessible *found = &search->found;
    if (!mapping.is_readable)
        return;
    if (search->stretch.end == mapping.range.begin)
        search->stretch.end = mapping.range.end;
    else
        search->stretch = mapping.range;
    if (range_is_empty(found->nearest) || range_distance(search->stretch, search->address) <=
                                              range_distance(found->nearest, search->address))
        found->nearest = search->stretch;
    found->hull = range_hull(found->hull, mapping.range);
    if (!mapping.is_writable || mapping.is_shared)
        found->unwritable = range_hull(found->unwritable, mapping.range);
}

bool gpupp_find_accessible(Range range, uintptr_t address, Accessible *found) {
    AccessSearch search = {.address = address};
    if (!visit_mappings(range, note_access, &search))
        return false;
    *found = search.found;
    /* A mapping of a file may run past the file's end. */
    char last;
    found->is_unbroken = range_is_empty(found->hull) ||
                         (range_contains(found->nearest, found->hull) &&
                          gpupp_read_safely(&last, (Range){found->hull.end - 1, found->hull.end}));
    return true;
}

/* For a sandbox that forbids process_vm_readv. */
static long read_page_through_pipe(void *to, Range from) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return -1;
    from.end = lesser(from.end, round_up(from.begin + 1, (uintptr_t)getpagesize()));
    long bytes = syscall(SYS_write, ends[1], from.begin, range_size(from));
    if (bytes > 0)
        bytes = read(ends[0], to, (size_t)bytes);
    close(ends[0]);
    close(ends[1]);
    return bytes;
}

/* The kernel does the reading, and stops at the first page that it cannot read. */
static long read_some(void *to, Range from) {
    struct iovec local = {to, range_size(from)}, remote = {(void *)from.begin, range_size(from)};
    long bytes = syscall(SYS_process_vm_readv, getpid(), &local, 1L, &remote, 1L, 0L);
    return bytes < 0 && errno != EFAULT ? read_page_through_pipe(to, from) : bytes;
}

bool gpupp_read_safely(void *to, Range from) {
    int saved_errno = errno;
    bool is_whole = true;
    char *next = to;
    while (!range_is_empty(from)) {
        long bytes = read_some(next, from);
        if (bytes <= 0) {
            uintptr_t page_end = round_up(from.begin + 1, (uintptr_t)getpagesize());
            bytes = (long)(lesser(from.end, page_end) - from.begin);
            memset(next, 0, (size_t)bytes);
            is_whole = false;
        }
        next += bytes;
        from.begin += (size_t)bytes;
    }
    errno = saved_errno;
    return is_whole;
}

Range gpupp_unpoisoned_part(Range range) {
    if (!__asan_region_is_poisoned)
        return range;
    while (!range_is_empty(range) && __asan_region_is_poisoned((void *)range.begin, 1))
        range.begin++;
    void *poison = __asan_region_is_poisoned((void *)range.begin, range_size(range));
    return poison ? (Range){range.begin, (uintptr_t)poison} : range;
}
