/* What both outputs spell alike. */
#pragma once

#include "base/text.h"
#include "plan/plan.h"

const char *quoted(Arena *arena, const char *text);

/* "file.c:12", and the same as a string literal. */
const char *place_text(Arena *arena, Place place);
const char *place_literal(Arena *arena, Place place);
const char *path_literal(Arena *arena, const SourceFile *file);

/* `text` without anything that could end or continue a comment. */
const char *comment_text(Arena *arena, const char *text);

/* `tag` tells apart the stubs of files that are linked together. */
const char *stub_name(Arena *arena, const LaunchPlan *launch, const char *tag);
