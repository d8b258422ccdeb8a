/* Which members of structs a launch or its callees may write, judged by their types alone. */
#pragma once

#include "facts/nest.h"

typedef struct {
    Map fields, records;
} WrittenMembers;

WrittenMembers written_members_of(Arena *arena, Calls *calls, const Nest *launch);
bool member_may_be_written(const WrittenMembers *written, const Expr *lvalue);
