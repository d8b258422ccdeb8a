/* Follows values backwards through a graph, one piece of a variable at a time.
 * It takes every path of the graph, so it errs towards a value that matters. */
#pragma once

#include "facts/flow/graph.h"

typedef struct {
    Bits bits;
    EventVec accesses; /* those that cover it */
    NumberVec stops;   /* the orders of all events of its variable, rising */
} Slice;

typedef VEC(Slice) SliceVec;

/* Cuts `all` wherever an access begins or ends, and sorts `stops`. */
SliceVec slice_accesses(Arena *arena, const EventVec *accesses, Bits all, NumberVec stops);

/* Each finds the blocks at whose start the value matters, and enters in `live`, if it is given, at
 * least the landmarks in statements that have an event of the variable.
 * The first returns the read that makes the entry one of them. */
const Event *search_from_reads(Arena *arena, Graph *graph, const Slice *slice, Map *live);
bool search_from_exit(Arena *arena, Graph *graph, const Slice *slice, Map *live);
