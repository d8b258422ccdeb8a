/* Growable arrays in an arena. A zeroed vector is empty. */
#pragma once

#include "base/arena.h"

#define VEC(T)                                                                                     \
    struct {                                                                                       \
        T *items;                                                                                  \
        size_t count, capacity;                                                                    \
    }

/* Returns storage with room for one more item, which may be `items` itself. */
void *vec_reserve(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);

/* The item is evaluated first, so it may read or grow the same vector. */
#define VEC_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec).items) pushed_ = (__VA_ARGS__);                                          \
        (vec).items = (__typeof__((vec).items))vec_reserve(                                        \
            (arena), (void *)(vec).items, (vec).count, &(vec).capacity, sizeof pushed_);           \
        (vec).items[(vec).count++] = pushed_;                                                      \
    } while (0)

/* `item` points at each element in turn. The vector must not grow meanwhile. */
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec).items) *(item) = (vec).items;                                           \
         (item) && (item) < (vec).items + (vec).count; (item)++)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef VEC(const char *) StringVec;
