/* The steps that split a body into phases. Until the last of them the body is a flat list of
 * statements, called units, each of which has its own number as its phase.
 *
 * A slice is a copy of some units, cut down to what decides one thing. It changes only variables of
 * its own, so it can stand before the units that it was cut from, and run in an earlier phase. */
#pragma once

#include "idioms/rewriter.h"

/* `to` must run at least `delay` phases after `from`. */
typedef struct {
    const Stmt *from, *to;
    unsigned delay;
} Edge;

typedef struct {
    Rewriter rewriter;
    const Trace *trace; /* of the units as they are numbered */
    int budget;
    Map added; /* the units that the user did not write */
    VEC(Edge) edges;
    const Access *source, *sink; /* two that need an earlier unit to follow a later one, or NULL */
    Stmt *leaving;  /* the slice that finds out whether the iteration leaves the loop */
    Map open_loops; /* by slice, one in it that might not end */
} Splitter;

void number_and_trace(Splitter *splitter);
static inline size_t unit_of(const Access *access) {
    return access->time ? (size_t)poly_constant_term(access->time) : 0;
}
/* Whether control may enter or leave it other than at its ends, but for what `is_ignored`. */
bool holds_jump(Stmt *stmt, bool (*is_ignored)(const Stmt *stmt));
void insert_unit(Splitter *splitter, size_t position, Stmt *unit);

/* With the variables that it reaches through pointers, and whether it writes any other memory.
 * Either tree may be NULL. */
Uses uses_of_part(const Splitter *splitter, Stmt *stmt, Expr *expr, bool *writes_memory);

/* Whether `earlier` may meet what `later` uses in a later iteration. What would take unusual sizes
 * does not count, unless `counts_hazards`. */
bool reaches_forward(Splitter *splitter, const Access *earlier, const Access *later,
                     bool counts_hazards);
bool may_meet_within(Splitter *splitter, const Access *a, const Access *b);

/* slices.c */
typedef struct {
    Stmt *code;       /* a block; NULL if it cannot be cut */
    Symbol *subject;  /* the slice's own copy of what it was cut for */
    SymbolVec inputs; /* the variables from outside it whose values it may use */
    const Expr *obstacle;
} Cut;

/* With no `subject` it decides whether the iteration leaves. If
 * `is_kept`, the slice sets the subject itself, and not a copy. */
Cut cut_slice(Splitter *splitter, const StmtVec *units, Symbol *subject, bool is_kept);

/* guesses.c. Makes a slice harmless for iterations, and paths, that the serial loop never gets to.
 */
bool make_harmless(Splitter *splitter, Stmt *slice);
/* Once units have their phases. Nothing could stop such a loop before the leaver is known. */
bool check_open_loops(const Splitter *splitter);

/* assignments.c. Leaves `x = value;` as the only way in which a slice's variables change, as far as
 * it can, with the small functions in the value written out. */
void simplify_assignments(const Rewriter *rewriter, Stmt *slice);
/* `if (c) x = a; else x = b;` as `x = c ? a : b;`, in a copy; NULL if it is not of that form. */
Stmt *as_assignment(Arena *arena, Stmt *choice);

/* steps.c. Makes the slice record what it does to its subject, and says of which family that is.
 * Returns a use of the running value that no family has, or NULL. */
const Expr *record_steps(const Rewriter *rewriter, Cut *cut, Carried *carried);

/* cursors.c. Finds the carried variables that subscripts rely on to move one way. */
void find_cursors(Splitter *splitter);

/* scans.c. Each returns false after an error. */
bool add_scans(Splitter *splitter);
bool add_leaving(Splitter *splitter);
/* The unit from which a slice for unit number `last`, from 0, starts. */
size_t start_of_slice(const Splitter *splitter, size_t last);
StmtVec units_from(const Splitter *splitter, size_t first, size_t end);

/* old_values.c */
void load_old_values(Splitter *splitter);

/* order.c. Gives each unit its phase, and returns their number; 0 if there is no such order. */
unsigned order_units(Splitter *splitter);
/* Whether several phases may use the variable, each iteration's value being kept in between. */
bool type_can_be_held(const Type *type);
bool can_be_held(const Splitter *splitter, const Symbol *symbol);
