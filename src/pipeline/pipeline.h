/* Takes parsed units through every stage. */
#pragma once

#include "base/text.h"
#include "emit/emit.h"

typedef struct {
    Backend backend;
    bool is_plain;
    bool may_lack_directives; /* the front end has reported an error */
    bool verifies;            /* each tree, after each stage */
    const char *dumped_stage; /* or NULL */
    Text *dump;
    bool suggests;
    bool may_await_link; /* a launch that fails for want of another file is no error */
} PipelineOptions;

typedef VEC(Translated) TranslatedVec;

/* One for each unit. Its plan is NULL for a NULL unit, and after an error. Nothing in the units
 * changes but their marks; `*has_marked` says whether there were any. */
TranslatedVec translate_units(Arena *arena, Diags *diags, const UnitVec *units,
                              const PipelineOptions *options, bool *has_marked);

/* In order; NULL past the last. */
const char *stage_name(size_t number);
