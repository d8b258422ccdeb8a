/* Finding the allocation that holds an address. */
#include "memory_support.h"
#include "track/allocations.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const int *const links_the_tracker = &gpupp_allocation_tracker;

static bool is_known(uintptr_t address) {
    HostAllocation found;
    return gpupp_allocation_holding(address, &found);
}

static bool is_found_as(const void *start, size_t size) {
    const size_t offsets[] = {0, size / 3, size / 2, size - 1};
    for (int i = 0; i < 4; i++) {
        HostAllocation found;
        if (!gpupp_allocation_holding((uintptr_t)start + offsets[i], &found) ||
            found.range.begin != (uintptr_t)start || range_size(found.range) != size)
            return false;
    }
    return true;
}

START_TEST(every_allocator_is_seen) {
    void *aligned = NULL;
    ck_assert_int_eq(posix_memalign(&aligned, 4096, 300), 0);
    void *blocks[] = {malloc(300), calloc(100, 3),       realloc(malloc(9), 300),
                      aligned,     memalign(64, 300),    reallocarray(NULL, 3, 100),
                      valloc(300), aligned_alloc(4, 300)};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        ck_assert_msg(is_found_as(blocks[i], 300), "block %zu", i);
        uintptr_t address = (uintptr_t)blocks[i];
        bool is_past_known = is_known(address + 300);
        free(blocks[i]);
        ck_assert(!is_known(address) && !is_past_known);
    }
    char *text = strdup("libc");
    void *volatile grown = realloc(text, SIZE_MAX / 2);
    ck_assert(!grown && is_found_as(*(char *volatile *)&text, 5));
}
END_TEST

START_TEST(blocks_of_every_size_come_and_go) {
    enum { LIVE = 64 };
    struct {
        void *start;
        size_t size;
    } blocks[LIVE] = {0};
    uint64_t random = 1;
    for (int step = 0; step < 5000; step++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        size_t slot = (random >> 20) % LIVE, other = (random >> 26) % LIVE;
        free(blocks[slot].start);
        blocks[slot].size = 1 + (random >> 32) % ((size_t)2 << (random >> 14) % 29);
        blocks[slot].start = malloc(blocks[slot].size);
        if (!is_found_as(blocks[slot].start, blocks[slot].size) ||
            (blocks[other].start && !is_found_as(blocks[other].start, blocks[other].size)))
            ck_abort_msg("step %d", step);
    }
}
END_TEST

START_TEST(mappings_split_and_move) {
    size_t page = (size_t)getpagesize();
    char *map = mmap(NULL, 5 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(is_found_as(map, 5 * page));
    munmap(map + 2 * page, page);
    ck_assert(is_found_as(map, 2 * page) && is_found_as(map + 3 * page, 2 * page));
    char *moved = mremap(map, 2 * page, 100 * page, MREMAP_MAYMOVE);
    ck_assert(is_found_as(moved, 100 * page) && !is_known((uintptr_t)map));
}
END_TEST

START_TEST(declared_arrays_are_known_and_the_stack_is_not) {
    static double array[100];
    int local = 0;
    ck_assert(!is_known((uintptr_t)array) && !gpupp_is_dangling((uintptr_t)array));
    gpupp_declare_array(array, sizeof array);
    ck_assert(is_found_as(array, sizeof array));
    ck_assert(!is_known((uintptr_t)&local) && !gpupp_is_dangling((uintptr_t)&local));
}
END_TEST

SUITE_OF("tracker", every_allocator_is_seen, blocks_of_every_size_come_and_go,
         mappings_split_and_move, declared_arrays_are_known_and_the_stack_is_not)
