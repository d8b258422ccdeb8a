/* Where libclang and the host compiler read the user's code differently: the #if branches that only
 * one of them takes, and every name whose meaning comes from such a branch. */
#pragma once

#include "front/source/reader.h"

typedef struct Differences Differences;

/* NULL if there are none. Reports each directive that only one of the two sees. */
Differences *differences_find(Reader *reader);

/* Where a piece of text first depends on a difference, and the branch that causes it. */
typedef struct {
    Place place, cause; /* no file if it depends on none */
} Dependence;

Dependence differences_within(Differences *differences, File *file, Span span);
Dependence differences_in_declaration(Differences *differences, CXCursor declaration);
void dependence_explain(Diags *diags, Dependence dependence);
