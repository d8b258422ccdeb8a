/* Listed sections that several threads use. A guard comes before the writes that it announces, so
 * another thread's launch may upload the bytes in between, and take them for up to date. The twins
 * show afterwards where that has happened. */
#pragma once

#include "memory/blocks/block.h"

/* Whether the program may have a thread besides the caller. The device must have started. */
bool gpupp_sharing_is_possible(void);

/* For a section that the calling thread has just listed, under the lock. */
void gpupp_sharing_begin(Block *section);

/* The calling thread writes the host's copy of the sections in the range. */
void gpupp_sharing_host_writes(Range range);

/* Before the calling thread launches on a section, under the lock: finds the host's writes that it
 * has a right to see. What has no twin to compare with goes up again. */
void gpupp_sharing_launches(Block *section, const char *place);

/* Before unseen code: finds what this thread wrote under guards that ran before a section was
 * listed. */
void gpupp_sharing_flushes(const char *place);
