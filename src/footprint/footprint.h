/* The memory that a launch touches. It errs towards more. */
#pragma once

#include "facts/compiler.h"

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
    size_t window;              /* 1 + the number of its gpupp_window; 0 if the kernel needs none */
    bool is_checked;            /* so is each access to it whose range is not certain */
    struct RootRanges *ranges;
} Root;

/* The roots that a pointer may lead into, where the kernel must know their windows. */
typedef struct {
    VEC(const Root *) roots;
    bool has_other_targets;
} Candidates;

typedef struct Footprint {
    HoistedVec hoisted; /* the nest's, then the stored pointers that its callees follow */
    VEC(Root) roots;
    size_t window_count;
    /* Candidates, by the identity of an expression: lvalues and library calls' arguments whose
     * bounds the kernel checks, and pointers that it converts to the host's. */
    Map checked, checked_arguments, converted;
    bool has_checks, has_conversions;
} Footprint;

/* Fills in launch->footprint, from the trace. Reports writes through `in`. */
void analyze_footprint(Compiler *compiler, Launch *launch);

/* For --report: "reads x[0:n]", "reads and writes all of its allocation". */
const char *root_describe(Arena *arena, const Root *root);
