/* Recognises statements that fold a value into a target: `x += e`, `if (e < x) x = e`.
 * It errs towards no update, which leaves a plain read and write. */
#pragma once

#include "facts/nest.h"

typedef struct {
    AtomicOp op;
    Expr *target;
    Expr *value; /* of the type that the operation is computed in */
    /* The rest of a minimum or maximum. */
    Expr *guard;                /* further conditions, or NULL */
    Expr *index_target, *index; /* what is assigned along with it, or NULL */
    Ties ties;
    bool nan_restarts;
    /* Sentences, or NULL. */
    const char *fault;    /* why it cannot be done in one step */
    const char *obstacle; /* why its result depends on the order of the updates */
} Update;

/* The update's expressions share nodes with the statement, which stays as it is. */
bool update_read(Arena *arena, Calls *calls, Stmt *stmt, Update *update);
bool update_read_expr(Arena *arena, Calls *calls, Expr *expr, Update *update);

/* The forms with a comparison, fmin or fmax; update_read() tries them too. */
bool selection_read(Arena *arena, Calls *calls, Stmt *stmt, Update *update);
bool selection_read_expr(Arena *arena, Calls *calls, Expr *expr, Update *update);
bool is_fmin_or_fmax(const Expr *expr);

static inline bool atomic_op_selects(AtomicOp op) {
    return op == ATOMIC_MIN || op == ATOMIC_MAX || op == ATOMIC_FMIN || op == ATOMIC_FMAX;
}

/* The operator of the reduction that the update belongs to. */
ReduceOp update_reduce_op(const Update *update);

/* A STMT_ATOMIC, under an `if` when the update has a guard. `section` may be NULL. */
Stmt *update_as_atomic(Arena *arena, const Update *update, Symbol *section);

/* Why a GPU cannot make the update in one step, as a sentence; or NULL. */
const char *update_atomic_obstacle(const Update *update);
