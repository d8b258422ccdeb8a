/* Annotated loops and a hand-written kernel take turns on data that stays on the GPU. */
#include "mirror.h"

#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 1000, ROWS = 301 };

static int image[ROWS][COLUMNS];

int main(void) {
    int wrong = 0;
#pragma gpu_data(create(image))
    {
        /* A config also shapes a loop. */
        gpupp_config tiles = {.block = gpupp_block(32, 8)};
#pragma gpu_launch(collapse = 2, config = tiles)
        for (int row = 0; row < ROWS; row++)
            for (int column = 0; column < COLUMNS; column++)
                image[row][column] = row * COLUMNS + column;

        /* The first block is too large, and the second is left to occupancy. */
        int *on_gpu = gpupp_device_address(image);
        if (mirror(on_gpu, COLUMNS, ROWS, gpupp_block(64, 32)) == 0 ||
            mirror(on_gpu, COLUMNS, ROWS, gpupp_block(0)) != 0)
            return EXIT_FAILURE;

#pragma gpu_launch
        for (int row = 0; row < ROWS; row++)
            for (int column = 0; column < COLUMNS; column++)
                wrong += image[row][column] != row * COLUMNS + (COLUMNS - 1 - column);
    }
    printf("config: %d of %d pixels are right\n", ROWS * COLUMNS - wrong, ROWS * COLUMNS);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
