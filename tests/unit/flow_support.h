/* The analyses of flow, set up for a program that is about a variable named x. */
#pragma once

#include "facts/flow/liveness.h"
#include "source_support.h"

/* A fixture. */
extern Arena *arena;
void flow_set_up(void);
void flow_tear_down(void);

/* Parses the source, and makes `flow` and `liveness` serve it. */
extern Flow *flow;
extern Liveness *liveness;
const Unit *flow_of(const char *source);

/* In the function or its callees. */
Symbol *variable_x(const Function *function);
const Stmt *first_directive(const Function *function);
