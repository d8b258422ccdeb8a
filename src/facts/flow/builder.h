/* What the two halves of graph_build() share: one reads statements, the other expressions. */
#pragma once

#include "facts/flow/graph.h"

typedef struct {
    Arena *arena;
    Graph *graph;
    Block *current;
    int64_t order;
    size_t label_count; /* so far, cases included */
    const Directive *region;
    Map jumps;  /* loop or switch to its Jumps */
    Map labels; /* Label to Block */
    struct Jumps *innermost_switch;
    Block *any_label; /* where a computed goto leads */
} Builder;

/* Where a pointer's value goes. Zeroed, it goes out of sight. */
typedef struct {
    Symbol *holder;
    bool is_read_only;
} Sink;

Block *new_block(Builder *builder);
void add_edge(Builder *builder, Block *from, Block *to);
void continue_at(Builder *builder, Block *block); /* the current block falls through to it */
Event *add_event(Builder *builder, EventKind kind, Location location, Place place);

void build_stmt(Builder *builder, Stmt *stmt);

/* The expressions may be NULL. */
void build_effects(Builder *builder, Expr *expr); /* its value is not kept */
void build_value(Builder *builder, Expr *expr, Sink sink);
void build_branch(Builder *builder, Expr *condition, Block *if_true, Block *if_false);
void build_access(Builder *builder, EventKind kind, Expr *lvalue);
void build_unknown_use(Builder *builder, const ExprVec *operands);
