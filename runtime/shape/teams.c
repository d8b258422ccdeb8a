#include "shape/teams.h"

#include "shape/arithmetic.h"
#include "shape/draft.h"
#include "shape/tuning.h"

static unsigned bits_below(uint64_t number) {
    return number ? 63 - (unsigned)__builtin_clzll(number) : 0;
}

static bool has(const TeamRequest *request, unsigned trait) {
    return request->site->team_traits & trait;
}

/* Where the trips depend on data, each is taken to touch a few numbers of its own. */
static uint64_t trips_of(const TeamRequest *request, uint64_t known) {
    return known ? known : request->bytes / request->iterations / TUNED_BYTES_PER_TRIP;
}

/* The threads for each iteration with which the launch would just fill the device. */
static uint64_t filling_lanes(const TeamRequest *request) {
    const DeviceLimits *device = request->device;
    return (uint64_t)device->processors * (uint64_t)device->threads_per_processor /
           request->iterations;
}

static uint64_t wanted_lanes(const TeamRequest *request, uint64_t trips) {
    const bool keeps_order = has(request, GPUPP_TEAM_KEEPS_ORDER);
    uint64_t lanes = filling_lanes(request);
    if (has(request, GPUPP_TEAM_ACROSS))
        return lanes >= (has(request, GPUPP_TEAM_IN_STEP) ? TUNED_FEWEST_LANES_ACROSS
                                                          : TUNED_FEWEST_STRIDING_LANES)
                   ? lanes
                   : 1;
    if (!has(request, GPUPP_TEAM_ALONG))
        return keeps_order && lanes < TUNED_FEWEST_ORDERED_LANES ? 1 : lanes;
    if (keeps_order && trips < TUNED_SHORTEST_ORDERED_ROW && lanes < TUNED_FEWEST_LANES)
        return 1;
    const uint64_t most = has(request, GPUPP_TEAM_RETURNS_TO_DATA) ? request->room.block
                          : keeps_order                            ? TUNED_ORDERED_LANES
                                        : (uint64_t)request->device->warp_size;
    return larger(larger(lanes >> (keeps_order && lanes < request->room.block), TUNED_FEWEST_LANES),
                  smaller(trips / TUNED_TRIPS_PER_LANE, most));
}

/* A lone team has no neighbours to hide its latency, so each of its trips may take a thread. */
static uint64_t useful_lanes(const TeamRequest *request, uint64_t trips) {
    const bool is_lone = request->iterations == 1 && !has(request, GPUPP_TEAM_KEEPS_ORDER);
    return larger(trips, request->longest_free_loop) / (is_lone ? 1 : 2);
}

bool gpupp_is_worth_one_kernel(const DeviceLimits *device, uint64_t longest_loop) {
    return longest_loop > 0 &&
           longest_loop <= (device->runs_blocks_together ? TUNED_LONGEST_FUSED_LOOP
                                                         : TUNED_MOST_TRIPS_IN_BLOCK);
}

/* The neighbouring threads that go to one block of a team. A warp's scattered loads are served in
 * turn, so a few heavy iterations get part of a warp on every processor. */
static uint64_t dealt_together(const TeamRequest *request) {
    const bool is_heavy = request->site->traits & GPUPP_SERIAL &&
                          !has(request, GPUPP_TEAM_SPLITS) &&
                          request->longest_free_loop > request->longest_loop;
    uint64_t hand = (uint64_t)request->device->warp_size;
    const uint64_t most_hands = (uint64_t)request->device->processors * TUNED_WAITING_BLOCKS;
    while (is_heavy && hand > TUNED_FEWEST_DEALT_LANES &&
           parts(request->longest_loop, hand / 2) <= most_hands)
        hand /= 2;
    return hand;
}

static uint64_t blocks_of_team(const TeamRequest *request, bool waits) {
    const uint64_t block = request->room.block;
    const uint64_t trips = has(request, GPUPP_TEAM_ONLY_KEEPS_ORDER)
                               ? 0
                               : trips_of(request, request->longest_free_loop);
    if (!waits)
        return smaller(
            parts(trips, block * TUNED_TRIPS_PER_THREAD),
            parts(TUNED_TEAM_WAVES * (uint64_t)request->room.resident_blocks, request->iterations));
    if (!request->device->runs_blocks_together || request->is_general ||
        trips <= TUNED_MOST_TRIPS_IN_BLOCK * block / GPUPP_WIDE_TEAM_BLOCK)
        return 1;
    const uint64_t room = smaller(smaller(request->room.resident_blocks, GPUPP_MOST_TEAM_BLOCKS),
                                  (uint64_t)request->device->processors * TUNED_WAITING_BLOCKS);
    const uint64_t thinning = (uint64_t)request->device->warp_size / dealt_together(request);
    return smaller(parts(times(trips, thinning), block), room / request->iterations);
}

/* Returns log2 of the teams in a block, or 0 if they had better not be interleaved. Along rows it
 * lets one warp keep the order for all of them. */
static unsigned interleaving(const TeamRequest *request, uint64_t lanes) {
    const uint64_t processors = (uint64_t)request->device->processors;
    const bool keeps_order = has(request, GPUPP_TEAM_KEEPS_ORDER);
    if (!has(request, GPUPP_TEAM_IN_STEP) || request->room.block != GPUPP_TEAM_BLOCK ||
        request->iterations < 1U << TUNED_FEWEST_INTERLEAVED_BITS || lanes > 2 * GPUPP_TEAM_BLOCK)
        return 0;
    if (has(request, GPUPP_TEAM_ACROSS))
        return (unsigned)larger(
            TUNED_FEWEST_INTERLEAVED_BITS - !keeps_order,
            smaller(bits_below(request->iterations / processors / TUNED_BLOCKS_TO_FILL),
                    TUNED_MOST_INTERLEAVED_BITS));
    if (!keeps_order || lanes < TUNED_FEWEST_LANES_ACROSS || lanes >= GPUPP_TEAM_BLOCK ||
        request->device->warp_size < 1 << TUNED_MOST_INTERLEAVED_BITS)
        return 0;
    return (unsigned)larger(TUNED_FEWEST_INTERLEAVED_BITS - 1,
                            bits_below(GPUPP_TEAM_BLOCK) - bits_below(lanes));
}

uint64_t gpupp_most_teams(const DeviceLimits *device, TeamRoom room, uint64_t iterations,
                          size_t team_bytes) {
    return smaller(
        smaller(iterations, (uint64_t)room.resident_blocks * room.block / TUNED_FEWEST_LANES),
        share(gpupp_scratch_room(device, team_bytes), team_bytes));
}

/* Blocks that need memory of their own take several turns. Returns 0 if there can be none. */
static uint64_t groups_of_teams(const TeamRequest *request, uint64_t per_block, unsigned *blocks) {
    const uint64_t wanted = parts(request->iterations, per_block);
    if (!request->site->partial_bytes && !request->team_bytes)
        return wanted * *blocks > (uint64_t)request->device->grid[0] ? 0 : wanted;
    const uint64_t most_blocks = smaller(request->room.resident_blocks, GPUPP_MOST_TEAM_BLOCKS);
    const uint64_t most_teams = request->team_bytes
                                    ? gpupp_most_teams(request->device, request->room,
                                                       request->iterations, request->team_bytes)
                                    : request->iterations;
    *blocks = (unsigned)smaller(*blocks, most_blocks);
    return smaller(most_teams < request->iterations ? most_teams / per_block : wanted,
                   most_blocks / *blocks);
}

bool gpupp_shape_teams(const TeamRequest *request, gpupp_teams *teams, LaunchShape *shape) {
    const uint64_t trips = trips_of(request, request->longest_loop);
    const uint64_t warp =
        request->device->lacks_lane_groups ? 1 : (uint64_t)request->device->warp_size;
    const uint64_t lanes =
        request->site->traits & GPUPP_TIME_LOOP
            ? larger(2 * trips, TUNED_FEWEST_BLOCK_LANES)
            : smaller(wanted_lanes(request, trips), useful_lanes(request, trips));
    if (!request->room.block || lanes < TUNED_FEWEST_LANES)
        return false;
    const bool waits = has(request, GPUPP_TEAM_WAITS) ||
                       (request->is_general && has(request, GPUPP_TEAM_WAITS_IF_GENERAL));
    uint64_t block = request->room.block, per_block = 1;
    *teams = (gpupp_teams){GPUPP_IN_BLOCK, .blocks = 1};
    teams->lane_bits = interleaving(request, lanes);
    if (teams->lane_bits > 0) {
        teams->kind = GPUPP_INTERLEAVED;
        per_block = 1U << teams->lane_bits;
        /* That layout needs every team's leader in the first warp. */
        teams->runs_along = has(request, GPUPP_TEAM_ALONG) && per_block <= warp;
    } else if (warp >= TUNED_FEWEST_LANES && (lanes < TUNED_FEWEST_BLOCK_LANES || block <= warp)) {
        teams->kind = GPUPP_IN_WARP;
        teams->lane_bits = bits_below(smaller(lanes, warp));
        per_block = block >> teams->lane_bits;
    } else if (lanes < TUNED_FEWEST_BLOCK_LANES) {
        return false;
    } else if (lanes < block && !request->room.is_block_fixed) {
        block = (uint64_t)1 << bits_below(lanes);
    } else {
        teams->blocks = (unsigned)larger(1, blocks_of_team(request, waits));
        teams->dealt_bits = (unsigned short)bits_below(dealt_together(request));
        teams->kind = teams->blocks > 1 ? GPUPP_IN_GRID : GPUPP_IN_BLOCK;
    }
    const uint64_t groups = groups_of_teams(request, per_block, &teams->blocks);
    if (groups == 0)
        return false;
    *shape = (LaunchShape){{(unsigned)(groups * teams->blocks), 1, 1},
                           {(unsigned)block, 1, 1},
                           .runs_together = waits && teams->kind == GPUPP_IN_GRID};
    return true;
}
