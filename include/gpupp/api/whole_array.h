/* Part of <gpupp.h>: the function of each type behind gpupp_sum and its kin. */
#ifndef GPUPP_API_WHOLE_ARRAY_H
#define GPUPP_API_WHOLE_ARRAY_H

#include <limits.h>
#include <stddef.h>

#ifdef __cplusplus
#define GPUPP_BOOL_ bool
#else
#define GPUPP_BOOL_ _Bool
#endif

/* X(extra, name, type, type of a sum, smallest value, largest value) */
#define GPUPP_ELEMENT_TYPES_(X, extra)                                                             \
    X(extra, boolean, GPUPP_BOOL_, long, 0, 1)                                                     \
    X(extra, char, char, long, CHAR_MIN, CHAR_MAX)                                                 \
    X(extra, signed_char, signed char, long, SCHAR_MIN, SCHAR_MAX)                                 \
    X(extra, unsigned_char, unsigned char, long, 0, UCHAR_MAX)                                     \
    X(extra, short, short, long, SHRT_MIN, SHRT_MAX)                                               \
    X(extra, unsigned_short, unsigned short, long, 0, USHRT_MAX)                                   \
    X(extra, int, int, long, INT_MIN, INT_MAX)                                                     \
    X(extra, unsigned, unsigned, unsigned long, 0, UINT_MAX)                                       \
    X(extra, long, long, long, LONG_MIN, LONG_MAX)                                                 \
    X(extra, unsigned_long, unsigned long, unsigned long, 0, ULONG_MAX)                            \
    X(extra, long_long, long long, long long, -__LONG_LONG_MAX__ - 1, __LONG_LONG_MAX__)           \
    X(extra, unsigned_long_long, unsigned long long, unsigned long long, 0, ~0ULL)                 \
    X(extra, float, float, double, -__builtin_inff(), __builtin_inff())                            \
    X(extra, double, double, double, -__builtin_inf(), __builtin_inf())

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define GPUPP_DECLARE_(api, name, type, sum, smallest, largest)                                    \
    api sum gpupp_sum_of_##name(const type *, long);                                               \
    api type gpupp_extreme_of_##name(const type *, long, int);                                     \
    api long gpupp_place_of_##name(const type *, long, int);                                       \
    api void gpupp_sort_of_##name(type *, long, void *, size_t);

#ifdef __cplusplus

extern "C" {
GPUPP_ELEMENT_TYPES_(GPUPP_DECLARE_, GPUPP_API)
}

#define GPUPP_OVERLOAD_(function, name, type, sum, smallest, largest)                              \
    static inline decltype(&function##_##name) function(const type *) { return function##_##name; }

extern "C++" {
GPUPP_ELEMENT_TYPES_(GPUPP_OVERLOAD_, gpupp_sum_of)
GPUPP_ELEMENT_TYPES_(GPUPP_OVERLOAD_, gpupp_extreme_of)
GPUPP_ELEMENT_TYPES_(GPUPP_OVERLOAD_, gpupp_place_of)
GPUPP_ELEMENT_TYPES_(GPUPP_OVERLOAD_, gpupp_sort_of)
}

#define GPUPP_BY_TYPE_(function, a) function(static_cast<decltype(&*(a))>(nullptr))

#else

GPUPP_ELEMENT_TYPES_(GPUPP_DECLARE_, GPUPP_API)

/* clang-format off */
#define GPUPP_CHOICE_(function, name, type, sum, smallest, largest) , type: function##_##name
/* clang-format on */
#define GPUPP_BY_TYPE_(function, a)                                                                \
    (__extension__ _Generic(*(a)GPUPP_ELEMENT_TYPES_(GPUPP_CHOICE_, function)))

#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
