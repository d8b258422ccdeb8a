/* A gpu_ pragma and its clauses. */
#pragma once

#include "base/source.h"
#include "base/vec.h"

typedef enum {
    DIRECTIVE_LAUNCH,
    DIRECTIVE_LOOP,
    DIRECTIVE_ATOMIC,
    DIRECTIVE_DATA,
    DIRECTIVE_DEFAULTS,
    DIRECTIVE_UPDATE,
} DirectiveKind;

/* A C expression in a clause. */
typedef struct {
    const char *text; /* on one line, without comments; NULL when the clause is absent */
    Place place;
    struct Expr *expr; /* typed and lowered by the front end */
} Operand;

/* `base`, or `base[start:length]`. */
typedef struct {
    Operand base, start, length;
} Section;

/* One to three sizes, x first; count is 0 when the clause is absent. */
typedef struct {
    int count;
    Operand axis[3];
} Sizes;

typedef enum { DATA_IN, DATA_OUT, DATA_INOUT, DATA_CREATE, DATA_HOST, DATA_DEVICE } DataMotion;

typedef struct {
    DataMotion motion;
    Section section;
} DataItem;

typedef enum {
    REDUCE_ADD,
    REDUCE_MULTIPLY,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_BIT_AND,
    REDUCE_BIT_OR,
    REDUCE_BIT_XOR,
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_MINLOC,
    REDUCE_MAXLOC,
} ReduceOp;

typedef struct {
    ReduceOp op;
    Section target;
    Operand index; /* minloc and maxloc */
} ReduceItem;

typedef enum { SCHEDULE_UNSET, SCHEDULE_CYCLIC, SCHEDULE_BLOCKED } Schedule;
typedef enum { LEVEL_GLOBAL, LEVEL_BLOCK, LEVEL_THREAD } Level;
typedef enum { FIT_LOOP, FIT_DIRECT, FIT_EXACT } Fit;

typedef struct {
    Place place;
    Level level;
    char axes[4]; /* such as "yx"; empty when the clause is absent */
    Fit fit;
} Mapping;

/* Who put it there. Any but a written one is taken away again if its loop cannot be launched. */
typedef enum { BY_USER, BY_OPENMP, BY_OUTER_LOOP, BY_SUGGESTION } Author;

typedef struct {
    DirectiveKind kind;
    Place place;      /* on the pragma's first line */
    const char *text; /* the whole pragma on one line, from "gpu_" on */
    Sizes block_size, grid_size;
    Operand iters_per_thread, config, condition;
    Operand collapse;
    int depth; /* the value of collapse, or 1 */
    Schedule schedule;
    Mapping mapping;
    bool independent;
    Author author;
    VEC(DataItem) data;
    VEC(ReduceItem) reductions;
    VEC(Section) privates;
} Directive;

/* The others only say how a kernel runs some code. */
static inline bool directive_changes_host_code(DirectiveKind kind) {
    return kind != DIRECTIVE_LOOP && kind != DIRECTIVE_ATOMIC;
}

/* As written in a pragma: "gpu_launch", "+", "inout". */
const char *directive_name(DirectiveKind kind);
const char *reduce_op_name(ReduceOp op);
const char *data_motion_name(DataMotion motion);
const char *level_name(Level level);
const char *fit_name(Fit fit);
