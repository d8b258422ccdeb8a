/* Part of <gpupp.h>: the sort of a serial build, and of data that is on the host. */
#ifndef GPUPP_API_HOST_SORT_H
#define GPUPP_API_HOST_SORT_H

#include <stddef.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one */
/* A merge sort. `room` has the size of the keys and the values together. */
#define GPUPP_DEFINE_HOST_SORT_(unused, name, type, sum, smallest, largest)                        \
    static __inline__ void gpupp_merge_##name(const type *from, const char *values, type *to,      \
                                              char *moved, size_t size, long left, long middle,    \
                                              long end) {                                          \
        long right = middle, next;                                                                 \
        for (next = left; next < end; next++) {                                                    \
            const int is_right =                                                                   \
                left == middle ||                                                                  \
                (right < end && (from[right] < from[left] ||                                       \
                                 (GPUPP_IS_NAN_(from[left]) && !GPUPP_IS_NAN_(from[right]))));     \
            const long taken = is_right ? right : left;                                            \
            right += is_right, left += !is_right;                                                  \
            to[next] = from[taken];                                                                \
            if (size)                                                                              \
                __builtin_memcpy(moved + (size_t)next * size, values + (size_t)taken * size,       \
                                 size);                                                            \
        }                                                                                          \
    }                                                                                              \
    static __inline__ void gpupp_host_sort_##name(type *keys, long n, char *values, size_t size,   \
                                                  void *room) {                                    \
        type *key_sides[2];                                                                        \
        char *value_sides[2];                                                                      \
        long run, first;                                                                           \
        int side = 0;                                                                              \
        key_sides[0] = keys, key_sides[1] = (type *)room;                                          \
        value_sides[0] = values, value_sides[1] = (char *)(key_sides[1] + n);                      \
        for (run = 1; run < n || side; run *= 2, side = !side)                                     \
            for (first = 0; first < n; first += 2 * run)                                           \
                gpupp_merge_##name(key_sides[side], value_sides[side], key_sides[!side],           \
                                   value_sides[!side], size, first,                                \
                                   n - first < run ? n : first + run,                              \
                                   n - first < 2 * run ? n : first + 2 * run);                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define GPUPP_IS_NAN_(key) __builtin_isnan((double)(key))

#endif
