// A hand-written kernel. gpupp_resolve works out its grid and checks the launch.
#include <cuda_runtime.h>

#include "mirror.h"

#include <stdio.h>

__global__ void swap_halves(int *image, int columns, int rows) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < columns / 2 && row < rows) {
        int *line = image + (long)row * columns;
        const int left = line[column];
        line[column] = line[columns - 1 - column];
        line[columns - 1 - column] = left;
    }
}

int mirror(int *image, int columns, int rows, gpupp_block_size block) {
    gpupp_config config = {.block = block, .overall = gpupp_overall(columns / 2, rows)};
    char why[512];
    if (gpupp_resolve(&config, (const void *)swap_halves, why, sizeof why) != GPUPP_OK) {
        printf("config: refused: %s\n", why);
        return 1;
    }
    printf("config: %ld x %ld blocks of %ld x %ld threads\n", config.grid.x, config.grid.y,
           config.block.x, config.block.y);

    // swap_halves<<<config.grid, config.block, 0, stream>>>(...), spelt so that the emulator's
    // compiler can read it too.
    void *arguments[] = {&image, &columns, &rows};
    const auto stream = (cudaStream_t)gpupp_stream();
    return cudaLaunchKernel(swap_halves, config.grid, config.block, arguments, 0, stream);
}
