/* ccache and its kin take the output of -E for all that an object depends on. */
#pragma once

#include "driver/cc/job.h"

/* After -E on a file that gpupp would change, appends line markers that stand for the rest: the
 * back end, its compiler and targets, and the files of --with. False after an error. */
bool add_cache_key(const Job *job);
