/* The header of a `for` loop that counts.
 * It errs towards a header that it cannot read, a loop that may not end, and unknown trips. */
#pragma once

#include "ir/ir.h"

/* for (counter = start; counter TEST bound; counter += step) */
typedef struct {
    Stmt *stmt;
    Symbol *counter;
    Expr *start; /* of the counter's type; the counter itself if the loop does not set it */
    BinaryOp test;
    Expr *bound;      /* of the type that the comparison is made in */
    Expr *step;       /* an integer, without the conversions that adding it would apply */
    bool counts_down; /* the step is subtracted */
    StmtVec prelude;  /* what stands between the enclosing collapsed loop and this one */
    bool is_ragged;   /* start, bound or step depends on an outer counter or on a prelude */
} LoopForm;

/* Reads the header of any `for` loop, without judging its body. On failure *why says what is
 * wrong, and *where says where. */
bool loop_form_read(Arena *arena, Stmt *loop, LoopForm *form, const char **why, Place *where);

/* Any statement; `form` is filled if it is such a loop. */
bool loop_counts(Arena *arena, const Stmt *stmt, LoopForm *form);

/* Whether `step`, which may be NULL, would do as a loop's. Fills in counter, step and counts_down.
 */
bool step_counts(Arena *arena, Expr *step, LoopForm *form);

/* Whether the counter could wrap or miss its bound without undefined behaviour. */
bool loop_may_not_end(const LoopForm *loop);
/* Whether it could do so and still end, in a program that runs for less than a lifetime. */
bool loop_may_wrap_and_end(const LoopForm *loop);
bool loop_header_is_constant(const LoopForm *loop);

/* 0 unless it is a constant that no conversion can disturb. */
uint64_t loop_constant_trips(const LoopForm *loop);

/* Whether together they are known to have so few trips that they are left to one thread. */
bool is_short(const LoopForm *loops, size_t count);
