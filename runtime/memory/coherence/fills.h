/* What memset has filled on the host is filled on the device too, and not copied there. */
#pragma once

#include "base/range.h"

void gpupp_note_fill(Range range);
/* Whether one of the calling thread's last fills covers the range, and its bytes are still all
 * alike. */
bool gpupp_is_filled(Range range);
