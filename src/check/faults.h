/* What one piece of code holds that a kernel cannot, leaving its callees aside. */
#pragma once

#include "check/checker.h"

#define MISPLACED_LOOP "a gpu_loop must be written inside the loop of a gpu_launch"

typedef struct {
    Place place;
    const char *message;
    Place hint_place;
    const char *hint; /* for a note, or NULL */
} Fault;

typedef struct {
    Function *callee;
    Place place;
} FirstCall;

typedef struct {
    VEC(Fault) faults;    /* no two with one message */
    VEC(FirstCall) calls; /* of visible functions, each once */
} Inspection;

Inspection inspect_launch(Checker *checker, const Draft *launch);
Inspection inspect_callee(Checker *checker, const Function *function);
