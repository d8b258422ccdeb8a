/* How some code uses a variable, with what its callees do to it: what it reads before assigning,
 * what it may write, and what it assigns on every path.
 *
 * Past its limits it errs towards more reads and writes, and fewer sure assignments. */
#pragma once

#include "facts/calls.h"
#include "facts/flow/graph.h"

/* Remembers the graphs of functions, and the answers about them. */
typedef struct Flow Flow;

/* Bits that every access either covers or misses. Each event is an example, or NULL. */
typedef struct {
    Bits bits;
    const Event *read, *write, *atomic;
    const Event *exposed; /* a read or atomic update that may see the value from before the code */
    bool is_assigned;     /* on every path */
} Piece;

typedef struct {
    EventVec accesses;   /* callees' included; no escapes, passes or calls */
    VEC(Piece) pieces;   /* all of a variable but its padding; what is touched of a pointee */
    SymbolVec holders;   /* the variables that may come to hold its address */
    const Event *escape; /* where its address outlives the expression that takes it, or NULL */
    bool is_captured;    /* its address may outlive the code */
} Usage;

/* Where a variable's address goes, in the functions that name it and in those that it is passed to.
 */
typedef struct {
    SymbolVec holders;
    bool is_captured; /* it may also go where it cannot be followed */
} Aliases;

Flow *flow_new(Arena *arena, Calls *calls);
Graph *function_graph(Flow *flow, const Function *function);

const Usage *usage_of(Flow *flow, Graph *graph, Subject subject);
Aliases aliases_in(Flow *flow, const FunctionVec *namers, Symbol *variable);
const Event *usage_write(const Usage *usage); /* the first, atomic ones too; or NULL */
const Event *usage_exposed(const Usage *usage);

/* For landmarks in statements that name the variable: a map from Block to the Event that may read
 * the value which a variable has at the block's start. With `to_exit`, it holds the blocks from
 * which the value may last until the exit instead. */
const Map *live_blocks(Flow *flow, Graph *graph, Symbol *variable, bool to_exit);
