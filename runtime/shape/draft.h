/* One try at a shape, and the steps that fill it in. Private to this folder. */
#pragma once

#include "shape/shape.h"
#include "shape/space.h"

/* A reduction counts its blocks in 32 bits. */
enum { MOST_REDUCING_BLOCKS = INT32_MAX };

typedef struct {
    const ShapeRequest *request;
    const ShapeLimits *limits;
    const gpupp_site *site;
    Space space;
    uint64_t iterations;
    uint64_t most_threads, most_block[3], most_grid[3];

    /* What this try is held to; 0 is unset. */
    bool has_block, has_grid;
    uint64_t overall[3];
    const Sizes *default_block;
    uint64_t most_iterations; /* per thread */
    int schedule;

    uint64_t block[3], grid[3];
    uint64_t per_thread[3];
    int schedules[3];
    bool sections_are_shared, is_packed, is_thinned;
} Draft;

/* A draft with all that is given, and no default. */
Draft gpupp_draft(const ShapeRequest *request, const ShapeLimits *limits);

/* Lays sizes on the axes: one number goes to `lone_axis`, and what is missing is 1. */
void gpupp_draft_lay(const Sizes *sizes, int lone_axis, uint64_t size[3]);

bool gpupp_draft_allows_block(const Draft *draft, const uint64_t block[3]);

uint64_t gpupp_draft_static_shared_bytes(const Draft *draft);
uint64_t gpupp_draft_dynamic_shared_bytes(const Draft *draft);
/* For all threads, or teams, together. */
uint64_t gpupp_scratch_room(const DeviceLimits *device, size_t bytes_each);
uint64_t gpupp_draft_scratch_room(const Draft *draft);

/* How many iterations the busiest position must run: along a dimension, and in all. */
uint64_t gpupp_draft_load_along(const Draft *draft, int dimension);
uint64_t gpupp_draft_load(const Draft *draft);

/* The steps, in order. Each does what it can; gpupp_draft_misfit judges the outcome. */
void gpupp_choose_block(Draft *draft);
void gpupp_choose_inner_block(Draft *draft); /* instead, at the block level */
void gpupp_choose_grid(Draft *draft);
void gpupp_choose_schedules(Draft *draft);

typedef struct {
    enum { MISFIT_NONE, MISFIT_GRID, MISFIT_FIT, MISFIT_LOAD, MISFIT_INNER } kind;
    int dimension;
    const gpupp_inner_loop *inner;
} Misfit;

Misfit gpupp_draft_misfit(const Draft *draft);
