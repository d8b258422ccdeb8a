/* The memory that a launch touches, and how its iterations walk through it. */
#pragma once

#include "facts/nest.h"

/* A loop-invariant member or stored pointer, such as `p->n`, `grid.cells` or `rows[k]`, that a new
 * symbol has replaced in the launch's body and loop headers. The stub loads it once. For a member
 * that is an array, the value is its address, which takes no load. What the outermost loop's start
 * and step read from memory is hoisted too. */
typedef struct {
    Symbol *symbol;
    Expr *value;     /* may mention earlier hoisted symbols */
    bool is_certain; /* it can be read even if the loop has no iteration; else it may fault */
} Hoisted;

/* Memory that the kernel reaches from one variable: a pointer, a ROLE_MEMORY variable, a private or
 * reduced section, or a pointer inside a struct that is passed by value. */
typedef struct {
    Symbol *symbol;
    Expr *pointer;            /* for a pointer inside `symbol`, that member; else NULL */
    const char *name;         /* for messages */
    bool is_read, is_written; /* also through the pointers that it holds */
    /* Nothing else in the kernel can reach these bytes, if the ranges of all roots are apart when
     * it is launched. */
    bool may_restrict;
    bool needs_allocation_size; /* the runtime may have to ask what holds the pointer */
    const DataItem *clause;     /* or NULL */
    struct RootRanges *ranges;
} Root;

typedef struct {
    VEC(Hoisted) hoisted;
    VEC(Root) roots;
    size_t fastest_loop; /* the collapsed loop along which most accesses have unit stride */
    /* If every plain access that moves with a single loop's counter is to element `counter` itself,
     * the smallest and largest sizes of those elements; else 0. */
    int64_t narrowest_element, widest_element;
    /* Iterations that are far apart in some array each walk along it in a serial loop. */
    bool walks_rows;
    const struct Trace *trace;
} Footprint;

/* Also reports proved dependences, writes through `in`, and pointers that cannot be followed or
 * that are stored where they outlive the loop. NULL after an error. */
Footprint *analyze_footprint(Arena *arena, Diags *diags, Calls *calls, Nest *launch);

/* Warns if neighbouring threads would stride through memory when they take neighbouring iterations
 * of the collapsed loop at this depth. */
void warn_about_strides(Diags *diags, const Nest *launch, const Footprint *footprint, size_t depth);

/* For --report: "reads x[0:n]", "reads and writes all of its allocation". */
const char *root_describe(Arena *arena, const Root *root);
