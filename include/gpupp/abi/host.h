/* What FILE.host.c calls. Not for users, who include <gpupp.h>.
 *
 * It is included before the user's first line, so it is C89 and includes no system header: that
 * would come before the user's feature macros. */
#ifndef GPUPP_ABI_HOST_H
#define GPUPP_ABI_HOST_H

#ifdef __cplusplus
extern "C" {
#endif

/* <gpupp.h> must declare the runtime's functions, whichever compiler builds this file. */
#ifndef __GPUPP__
#define __GPUPP__ 1
#endif

/* Raised whenever generated code would no longer work with the runtime. */
#define GPUPP_ABI_VERSION 1

/* Bytes [begin, end), counted from where a pointer points. */
typedef struct gpupp_bytes {
    long begin, end;
} gpupp_bytes;

enum gpupp_schedule_kind {
    GPUPP_SCHEDULE_UNSET,
    GPUPP_SCHEDULE_CYCLIC,
    GPUPP_SCHEDULE_BLOCKED,
    GPUPP_SCHEDULE_TILED /* cyclic within each block's share; only gpupp chooses it */
};

/* The values of one directive's clauses. All zero when it has none. */
typedef struct gpupp_clauses {
    int block_axes, grid_axes; /* how many sizes were written */
    long block_size[3], grid_size[3];
    int has_iters_per_thread;
    long iters_per_thread;
    int schedule;
    int stays_on_host; /* if() was false */
    const struct gpupp_config *config;
} gpupp_clauses;

/* One execution of a gpu_launch:
 *
 *     gpupp_launch launch = GPUPP_ZEROED;
 *     launch.clauses.... = ...;
 *     if (stub(&launch, variables...)) {
 *         the user's loop
 *         gpupp_host_loop_done(&launch);
 *     }
 */
typedef struct gpupp_launch {
    gpupp_clauses clauses;
    int data_may_stay;               /* the host code that follows is guarded: see residency.h */
    struct gpupp_host_run *host_run; /* the runtime's: what is left to do after the user's loop */
} gpupp_launch;

#define GPUPP_ZEROED {0}

void gpupp_host_loop_done(gpupp_launch *launch);

/* Elements [start, start + length) of `size` bytes each. A negative length or an overflow is an
 * error at `place`, which like every place is "file.c:line". */
gpupp_bytes gpupp_section(const char *place, const char *name, long start, long length, long size);

/* gpu_defaults. `scope` lives on the stack, and is ended by a cleanup attribute. In between it
 * holds the outer defaults and nothing points to it, so that a longjmp leaves nothing dangling. */
typedef struct gpupp_defaults_scope {
    gpupp_clauses clauses;
} gpupp_defaults_scope;

void gpupp_defaults_enter(gpupp_defaults_scope *scope, const char *place);
void gpupp_defaults_leave(gpupp_defaults_scope *scope);

#ifdef __cplusplus
}
#endif

#include "regions.h"
#include "residency.h"

#endif
