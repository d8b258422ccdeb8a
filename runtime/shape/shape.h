/* Chooses and checks the shape of a launch. The result depends on nothing but the arguments. */
#pragma once

#include "base/backend.h"
#include "base/error.h"

#include <gpupp/abi/launch.h>

/* Sizes as the user wrote them. */
typedef struct {
    long count; /* 0 if unset */
    long size[3];
    const char *origin; /* for messages, such as " (from config=)"; null for a clause */
} Sizes;

/* These and ShapeRequest have no padding, so that a cache can compare their bytes. */
typedef struct {
    Sizes block, grid, overall, iters_per_thread;
    long schedule;
} ShapeValues;

typedef struct {
    const gpupp_site *site;
    uint64_t extent[3]; /* with a 0 among the mapping's, only `given` is checked */
    size_t shared_bytes, section_bytes, scratch_bytes; /* as in gpupp_request */
    long may_pack, may_thin;
    /* These come last, so that the cache can leave them out. */
    ShapeValues given;    /* must be met */
    ShapeValues defaults; /* are at least 1, and yield; they have no grid or overall size */
} ShapeRequest;

typedef struct {
    const DeviceLimits *device;
    KernelLimits kernel;
    /* How many blocks of the kernel one processor holds at once. */
    int (*blocks_per_processor)(void *context, int threads, size_t shared_bytes);
    void *context;
} ShapeLimits;

typedef struct {
    LaunchShape launch;
    uint64_t blocks, threads_per_block;
    uint64_t per_thread[3]; /* as in gpupp_work */
    int schedule[3];
    bool sections_are_shared, is_packed;
    bool is_thinned;  /* it keeps few threads resident, so that their rows stay in the cache */
    bool is_one_pass; /* as GPUPP_ONE_PASS asks */
} Shape;

typedef struct {
    char text[MESSAGE_CAPACITY];
} ShapeMessage;

/* False if the request cannot be met. The message then says why, and what would work. */
bool gpupp_shape_resolve(const ShapeRequest *request, const ShapeLimits *limits, Shape *shape,
                         ShapeMessage *message);

/* The part of that check which needs no device: every value is at least 1. */
bool gpupp_shape_check_values(const ShapeValues *values, ShapeMessage *message);

/* The block size that keeps the most threads resident. */
long gpupp_shape_best_block(const ShapeLimits *limits, size_t shared_bytes);
