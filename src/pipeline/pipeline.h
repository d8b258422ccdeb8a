/* Takes a parsed unit through every stage. */
#pragma once

#include "base/text.h"
#include "emit/emit.h"

typedef struct {
    Backend backend;
    bool may_lack_directives; /* the front end has reported an error */
    bool verifies;            /* each tree, after each stage */
    const char *dumped_stage; /* or NULL */
    Text *dump;
} PipelineOptions;

/* Its plan is NULL after an error. It changes nothing in the unit. */
Translated translate_unit(Arena *arena, Diags *diags, const Unit *unit,
                          const PipelineOptions *options);

/* In order; NULL past the last. */
const char *stage_name(size_t number);
