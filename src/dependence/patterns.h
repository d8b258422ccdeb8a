/* Describes accesses as boxes. A box may hold more than its accesses, and never less. */
#pragma once

#include "dependence/dependence.h"

/* Whether its box would hold nothing else. */
bool access_is_box(const Dependence *dependence, const Access *access);

/* Fills in `patterns` and `is_exact`, once the sites have their sharing. */
void find_patterns(const Dependence *dependence, Traffic *traffic);
