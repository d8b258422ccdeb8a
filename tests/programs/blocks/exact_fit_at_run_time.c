/* A fit that only the kernel can check is an error at the gpu_loop, not skipped work. */
// status: 1
// stderr: ^64 fits: 63$
// stderr: ^gpupp: error: \S*exact_fit_at_run_time.c:12: .*65 iterations for 64 threads
#include <stdio.h>

static int cell[4][100];

static void fill(int columns) {
#pragma gpu_launch(block_size = 64)
    for (int r = 0; r < 4; r++) {
#pragma gpu_loop(mapping = thread.x.exact)
        for (int c = 0; c < columns; c++)
            cell[r][c] = c;
    }
    fprintf(stderr, "%d fits: %d\n", columns, cell[3][columns - 1]);
}

int main(void) {
    fill(64);
    fill(65);
    return 0;
}
