/* The lines of --report that say whether each loop is parallel. */
#pragma once

#include "base/text.h"
#include "plan/plan.h"

/* One for each loop that is spread over threads. */
StringVec describe_spread_loops(Arena *arena, Calls *calls, const LaunchPlan *launch);

void report_verdicts(Text *out, Calls *calls, const LaunchPlan *launch);
