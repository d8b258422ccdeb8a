/* The sources of a link that gpupp-cc can compile again: its own, and those of its objects and of
 * the members that it takes from archives. */
#pragma once

#include "driver/cc/recipe.h"

typedef struct {
    const char *name; /* for messages */
    Recipe recipe;
    Item *item;                     /* that it is; or else */
    const CommandArgument *archive; /* what names the archive that holds it */
} Member;
typedef VEC(Member) MemberVec;

/* `link` is tried, into the scratch folder, if an archive has recipes. */
MemberVec find_members(Job *job, const Command *link);
