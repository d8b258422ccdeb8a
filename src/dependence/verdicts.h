/* Builds up a loop's verdict. */
#pragma once

#include "dependence/separate.h"

void verdict_worsen(Verdict *verdict, VerdictKind kind, const Access *source, const Access *sink);
void verdict_add_separation(Algebra *algebra, Verdict *verdict, const Separation *separation);
void verdict_add_name(Arena *arena, StringVec *names, const char *name); /* unless it is there */
