/* A nest's code in the order in which it runs, with a graph for each part. */
#pragma once

#include "facts/compiler.h"
#include "facts/flow/usage.h"

typedef enum { PART_ARRAY_SIZES, PART_CLAUSES, PART_HEADER, PART_PRELUDE, PART_BODY } PartKind;

/* The outermost start is in none of them: it is evaluated once, before the rest. */
typedef struct {
    PartKind kind;
    LoopForm *loop; /* of a header, or the one after a prelude */
    StmtVec stmts;
    ExprVec exprs;
    Graph *graph;
} Part;

typedef struct {
    Compiler *compiler;
    const Nest *nest;
    VEC(Part) items; /* the last is the body */

} Parts;

Parts parts_of(Compiler *compiler, const Nest *nest);

static inline const Part *body_part(const Parts *parts) {
    return &parts->items.items[parts->items.count - 1];
}

static inline const Usage *usage_in(const Parts *parts, const Part *part, Subject subject) {
    return usage_of(parts->compiler->flow, part->graph, subject);
}
