/* Growing arrays, and sorting by address. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Starts zeroed, and ends with free(list.items). */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define LIST_RESERVE(list, wanted)                                                                 \
    ((void)((wanted) > (list).capacity &&                                                          \
            ((list).items = gpupp_list_grow((list).items, &(list).capacity, (wanted),              \
                                            sizeof *(list).items))))

#define LIST_ADD(list, ...)                                                                        \
    (LIST_RESERVE(list, (list).count + 1), (list).items[(list).count++] = (__VA_ARGS__))

/* Fails if the host is out of memory. */
void *gpupp_list_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull, cold));

typedef struct {
    uintptr_t key;
    void *item;
} Keyed;

/* Takes linear time if most are in order, as addresses from one allocator tend to be, and allocates
 * nothing for a few. */
void gpupp_sort_keyed(Keyed *items, size_t count);
