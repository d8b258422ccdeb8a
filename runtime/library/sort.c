/* gpupp_sort and gpupp_sort_by_key: picks where they run. Only a program that uses them links this.
 */
#include "sort.h"

#include <gpupp.h>
#include <gpupp/abi/library.h>
#include <gpupp/api/host_sort.h>
#include <stdlib.h>

GPUPP_ELEMENT_TYPES_(GPUPP_DEFINE_HOST_SORT_, )

static bool is_left_to_host(gpupp_launch *launch, const Sorted *sorted) {
    const size_t count = (size_t)sorted->count;
    const bool has_keys = gpupp_is_on_device(sorted->keys, count * sorted->key_size);
    const bool has_values = sorted->value_size
                                ? gpupp_is_on_device(sorted->values, count * sorted->value_size)
                                : has_keys;
    /* The caller may be one that leaves no data on the device. */
    launch->data_may_stay = has_keys == has_values;
    launch->clauses.stays_on_host = !has_keys && !has_values;
    return gpupp_sort_on_device(launch, sorted);
}

#define IS_REAL(type) _Generic((type)0, float: true, double: true, default: false)

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one */
#define DEFINE(unused, name, type, sum, smallest, largest)                                         \
    void gpupp_sort_of_##name(type *keys, long n, void *values, size_t size) {                     \
        gpupp_launch launch = GPUPP_ZEROED;                                                        \
        const Sorted sorted = {                                                                    \
            keys, values, n, sizeof(type), size, (smallest) != 0, IS_REAL(type)};                  \
        gpupp_watched.call_is_guarded = 0;                                                         \
        if (n < 2 || !is_left_to_host(&launch, &sorted))                                           \
            return;                                                                                \
        void *room = gpupp_host_room("gpupp_sort", (size_t)n * (sizeof(type) + size));             \
        gpupp_host_sort_##name(keys, n, values, size, room);                                       \
        free(room);                                                                                \
        gpupp_host_loop_done(&launch);                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

GPUPP_ELEMENT_TYPES_(DEFINE, )
