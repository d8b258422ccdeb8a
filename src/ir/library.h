/* The C library's functions that gpupp knows. One table serves kernels and host code. */
#pragma once

#include "ir/ir.h"

typedef enum {
    LIBRARY_PURE,    /* depends on its arguments alone: most of libm, abs, isdigit */
    LIBRARY_RESULTS, /* pure, but for one whole value at each pointer: frexp, rand_r */
    LIBRARY_MEMORY,  /* memcpy, memmove, memset, memcmp: the last argument counts the bytes */
    LIBRARY_STRING,  /* reads its pointers up to a zero: strlen, strcmp */
    LIBRARY_PRINT,   /* printf, puts, putchar */
    LIBRARY_STOP,    /* exit, abort, and a failed assert */
    LIBRARY_THREAD,  /* gpupp_thread_id and gpupp_thread_count */
    LIBRARY_HELPER,  /* put in by a pass: a method of a Helper, which its name spells out */
} LibraryKind;

typedef struct {
    const char *name;
    LibraryKind kind;
    unsigned reads, writes;  /* a bit per pointer argument */
    const char *device_name; /* what a kernel calls */
} LibraryFunction;

/* NULL unless a kernel can call it as part of the library. */
const LibraryFunction *library_function(const Function *function);
const LibraryFunction *library_function_called(const char *name);

/* A call to which arguments may be added. */
Expr *library_call(Arena *arena, const char *name, const Type *result, Place place);

/* `gpupp_watch.METHOD()` and `gpupp_bounds.METHOD()`, to which arguments may be added. */
Expr *watch_call(Arena *arena, const char *method, const Type *result, Place place);
Expr *bounds_call(Arena *arena, const char *method, const Type *result, Place place);
/* The same for `gpupp_team`, or for one of its sums. */
Expr *team_call(Arena *arena, const char *object, const char *method, const Type *result,
                Place place);

/* The same for `gpupp_order`, or for one of its scans or steps. `argument` may be NULL. */
Expr *order_call(Arena *arena, const char *object, const char *method, const Type *result,
                 Expr *argument, Place place);
bool is_helper_call(const Expr *expr, const char *name);

/* Whether a mask of `reads` or `writes` covers this argument. Its last bit stands for the rest. */
static inline bool library_marks(unsigned mask, size_t argument) {
    return (mask >> (argument < 31 ? argument : 31)) & 1U;
}
