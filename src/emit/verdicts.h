/* The lines of --report that say whether each loop is parallel. */
#pragma once

#include "base/text.h"
#include "plan/plan.h"

void report_verdicts(Text *out, Calls *calls, const LaunchPlan *launch);
