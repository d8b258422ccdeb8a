/* One way through the stages, whose messages and dump wait until it is chosen. */
#pragma once

#include "pipeline/pipeline.h"

/* What stopped it, as far as that says whether another way could do better. */
typedef enum {
    FAULT_NONE,
    FAULT_OF_FORM,      /* its header, or a jump out of it */
    FAULT_OF_VARIABLES, /* one is carried from iteration to iteration */
    FAULT_OF_ORDER,     /* and no scan can carry it */
    FAULT_OF_MEMORY,    /* iterations meet there */
    FAULT_OTHER,
} Fault;

typedef struct {
    Launch launch;
    Diags *diags;
    Text dump;
    Fault fault;
} Attempt;

Attempt attempt(Compiler *compiler, const PipelineOptions *options, const Nest *parsed);
