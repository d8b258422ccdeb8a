#include "shape_support.h"

const DeviceLimits h100 = {.processors = 132,
                           .warp_size = 32,
                           .threads_per_block = 1024,
                           .threads_per_processor = 2048,
                           .registers_per_block = 65536,
                           .block = {1024, 1024, 64},
                           .grid = {INT32_MAX, 65535, 65535},
                           .shared_per_block = 232448,
                           .static_shared_per_block = 49152,
                           .parameter_bytes = 32764};

static int blocks_per_processor(void *context, int threads, size_t shared_bytes) {
    (void)context;
    int by_threads = threads < 64 ? 32 : h100.threads_per_processor / threads;
    int by_memory = (int)(h100.shared_per_block / (shared_bytes ? shared_bytes : 1));
    return by_threads < by_memory ? by_threads : by_memory;
}

ShapeLimits limits_for_kernel(int threads_per_block) {
    return (ShapeLimits){
        .device = &h100,
        .kernel = {.threads_per_block = threads_per_block,
                   .registers_per_thread = h100.registers_per_block / threads_per_block},
        .blocks_per_processor = blocks_per_processor};
}
