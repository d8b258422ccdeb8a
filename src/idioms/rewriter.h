/* What the files of this folder share while they edit their own copy of a launch. */
#pragma once

#include "dependence/dependence.h"
#include "facts/compiler.h"
#include "facts/flow/usage.h"
#include "facts/trace/trace.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/library.h"

typedef struct {
    Compiler *compiler;
    Arena *arena;
    Calls *calls;
    Nest *nest;
    Idioms *idioms;
    Stmt *outermost, *loop; /* the first and the last of the covered loops */
    Stmt *body;             /* the last one's, as a block */
} Rewriter;

/* `body` is NULL if the covered loops are not there. */
Rewriter rewriter_of(Compiler *compiler, Nest *nest);

void add_note(const Rewriter *rewriter, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Has the stub decline under these. Returns false, and adds none, if it cannot test one. */
bool add_hazards(const Rewriter *rewriter, const Hazards *hazards);

/* A variable that is named after another thing. It is outside the launch unless it is declared. */
Symbol *new_variable(const Rewriter *rewriter, const char *name, const char *suffix,
                     const Type *type);
Expr *name_of(const Rewriter *rewriter, Symbol *symbol);
Stmt *assigning(const Rewriter *rewriter, Symbol *symbol, Expr *value);
void replace_symbol(const Rewriter *rewriter, Stmt *stmt, Expr *expr, Symbol *symbol,
                    const Expr *with);

/* Visits the statements that a block could replace, so none in an expression or a loop's header. */
void walk_block_items(Stmt *code, bool (*visit)(Stmt *stmt, void *context), void *context);
size_t count_stores(Stmt *code, const Symbol *symbol); /* taking its address counts as one */

void add_at_start(const Rewriter *rewriter, Stmt *stmt);
/* A copy of it on every way to the end of an iteration. */
void add_at_ends(const Rewriter *rewriter, const Stmt *stmt, bool includes_exits);
bool is_exit(const Stmt *stmt); /* the block that has replaced a jump out of the loop */

/* A copy of the value that a variable has before the first iteration. */
Expr *start_of(const Rewriter *rewriter, Symbol *symbol);
/* The same, as a constant or a snapshot. */
Expr *snapshot_of(const Rewriter *rewriter, Symbol *symbol);
/* NULL if that cannot be tested. */
Expr *is_first_iteration(const Rewriter *rewriter);

bool is_read_later(const Rewriter *rewriter, Symbol *symbol);
bool is_named_in_clause(const Rewriter *rewriter, const Expr *lvalue);
const Usage *usage_in_code(const Rewriter *rewriter, Stmt *code, Symbol *symbol);
/* Whether the body only stores one constant there, so that any order will do. */
bool is_flag(const Rewriter *rewriter, const Expr *lvalue);

/* Whether the launch leaves it to gpupp which thread runs which iteration. */
bool may_take_order(const Nest *nest);

/* Runs the code as plain C, before the launch's variables have roles. */
const Trace *probe(const Rewriter *rewriter, Stmt *code);
Stmt *observing(const Rewriter *rewriter, Expr *value);

/* These are the steps of name_carried_values(), in order. */
void simplify_header(const Rewriter *rewriter);
void write_out_callees(const Rewriter *rewriter);
void replace_exits(const Rewriter *rewriter);
void name_amounts(const Rewriter *rewriter);
void name_keys(const Rewriter *rewriter);
void name_places(const Rewriter *rewriter);
void name_states(const Rewriter *rewriter);
void name_elements(const Rewriter *rewriter);
void replace_pointers(const Rewriter *rewriter);

void cancel_addresses(Stmt *stmt, Expr *expr); /* makes `*&x` read `x`; either may be NULL */

/* The host's address of what a pointer points at. */
Expr *host_address_of(const Rewriter *rewriter, Expr *pointer);

/* conditions.c, for conditions with no effects. */
Expr *condition_core(const Expr *condition); /* without conversions that keep its truth */
Expr *find_leaf(const Expr *condition, ExprTest *test, const void *context);
/* The first part that decides whether the leaf is evaluated; NULL if it always is. */
Expr *part_before(const Expr *condition, const Expr *leaf);
/* A simpler copy that is true in the same cases. */
Expr *assuming(Arena *arena, const Expr *condition, const Expr *part, bool holds);
bool is_decided(const Expr *condition, bool *holds); /* `holds` is false if it is not */

/* carried.c. A new name for an object of the kernel that goes with a variable. */
const char *object_name(Arena *arena, Idioms *idioms, const Symbol *symbol, const char *kind);

/* inductions.c. What a variable is at the start of an iteration, if it steps evenly; else NULL. */
Expr *closed_form(const Rewriter *rewriter, Symbol *symbol);

/* lifetime.c, for a local variable. Allocating and freeing what it points at is no use of it. */
bool is_used_only_by_loop(const Rewriter *rewriter, const Symbol *symbol);
bool may_launch_again(const Rewriter *rewriter, const Symbol *symbol); /* within its life */

/* accumulators.c, for the loops inside a wavefront's steps. */
void keep_sums_in_variables(const Rewriter *rewriter, const Trace *trace, Stmt *code);
