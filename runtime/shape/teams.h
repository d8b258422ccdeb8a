/* Sizes the teams of a launch. The result depends on nothing but the arguments. */
#pragma once

#include "shape/shape.h"

/* What the kernel and the user's settings allow. */
typedef struct {
    unsigned block; /* the threads of a block; 0 if there can be no teams */
    bool is_block_fixed;
    unsigned resident_blocks; /* of that size, on the whole device */
} TeamRoom;

typedef struct {
    const DeviceLimits *device;
    const gpupp_site *site;
    TeamRoom room;
    uint64_t iterations, longest_loop, longest_free_loop; /* as in gpupp_request */
    uint64_t bytes;                                       /* that the launch touches */
    bool is_general;
    size_t team_bytes; /* as in gpupp_work */
} TeamRequest;

/* How many teams get that much scratch memory. */
uint64_t gpupp_most_teams(const DeviceLimits *device, TeamRoom room, uint64_t iterations,
                          size_t team_bytes);

/* Whether a time loop whose longest launch has that many iterations is faster as one kernel. */
bool gpupp_is_worth_one_kernel(const DeviceLimits *device, uint64_t longest_loop);

/* False if each thread had better be alone. */
bool gpupp_shape_teams(const TeamRequest *request, gpupp_teams *teams, LaunchShape *shape);
