/* The program's OpenMP library, if it has one. */
#pragma once

#include <stdbool.h>

/* Whether the calling thread is in a team of several. */
bool gpupp_is_in_team(void);
