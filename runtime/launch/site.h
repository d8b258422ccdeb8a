/* What the runtime remembers of a gpu_launch, so that launching it again asks the driver nothing.
 */
#pragma once

#include "base/device.h"
#include "base/loops.h"
#include "dependence/verdicts.h"
#include "shape/teams.h"

#include <pthread.h>

/* The shape of a launch is settled before its data is placed, which decides between these. */
typedef struct {
    Shape plain;
    Shape packed;  /* only if its is_packed is set */
    Shape thinned; /* only if its is_thinned is set */
    bool may_tile;
    TeamRoom teams;
} Shapes;

typedef struct {
    int threads, blocks;
    size_t shared_bytes;
} Occupancy;

/* What every launch reads lies together, at the start. */
typedef struct gpupp_site_state {
    BackendShortcut *_Atomic shortcuts[GPUPP_VARIANT_COUNT];
    LoopRecord *loop;
    atomic_uint loaded_generation; /* the device's, or 0 */
    atomic_bool has_said_unverified, has_declined;

    pthread_mutex_t lock; /* for the rest, up to the verdicts */
    bool last_had_values;
    Shapes last_shapes;
    ShapeRequest last_request;
    KernelLimits limits; /* the tightest among the variants */
    int team_block;      /* the most threads that the teamed and tiled ones allow */
    size_t reserved_shared_bytes;
    Occupancy last_occupancy[GPUPP_VARIANT_COUNT];

    Verdicts verdicts;
} SiteState;

SiteState *gpupp_site_new_state(gpupp_site *site) __attribute__((cold));

/* Makes it on first use. Fails if the site comes from an incompatible release. */
static inline SiteState *gpupp_site_state(gpupp_site *site) {
    SiteState *state = site->abi_version == GPUPP_ABI_VERSION
                           ? __atomic_load_n(&site->state, __ATOMIC_ACQUIRE)
                           : NULL;
    return state ? state : gpupp_site_new_state(site);
}

/* Prepares the kernels on first use. False if the program has no code for this device, or none
 * yet, which under GPUPP_OFFLOAD=require is an error. */
bool gpupp_site_load(gpupp_site *site, const Device *device);

/* Fails if the clauses cannot be met. The site must be loaded. */
void gpupp_site_shapes(gpupp_site *site, const Device *device, const gpupp_clauses *clauses,
                       const gpupp_request *request, Shapes *shapes);
