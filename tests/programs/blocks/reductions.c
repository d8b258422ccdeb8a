/* Reductions of a gpu_loop, and reductions of the launch that are updated inside one. */
// sanitize
// again: GPUPP_BLOCK_SIZE=1
// again: GPUPP_BLOCK_SIZE=33
// again: GPUPP_BLOCK_SIZE=1000
#include <stdio.h>

enum { ROWS = 23, COLS = 301 };

static int cell[ROWS][COLS];
static long per_row[ROWS];

static void add_to(long *target, long amount) { *target += amount; }

static void of_the_loop(void) {
#pragma gpu_launch
    for (int r = 0; r < ROWS; r++) {
        long sum = r;
        int least = 1000, place = -1, counts[5] = {0};
        unsigned char parity = 1;
        add_to(&sum, 5);
#pragma gpu_loop(reduce(+ : sum, counts[0 : 5]), reduce(minloc : least, place), reduce(^ : parity))
        for (int c = 0; c < COLS - 14 * r; c++) {
            sum += cell[r][c];
            counts[cell[r][c] % 5]++;
            parity ^= (unsigned char)cell[r][c];
            if (cell[r][c] <= least) {
                least = cell[r][c];
                place = c;
            }
        }
        per_row[r] = ((sum * 1000 + place) * 100 + least) * 256 + parity + counts[r % 5];
    }
    for (int r = 0; r < ROWS; r++)
        printf("%ld\n", per_row[r]);
}

static void of_the_launch(void) {
    long total = 7;
    int first = -1, first_at = -1, last = -1, last_at = -1, counts[17] = {0};
#pragma gpu_launch(grid_size = 4, reduce(+ : total, counts[0 : 17]), reduce(maxloc : first, first_at), \
                       reduce(maxloc : last, last_at))
    for (int r = 0; r < ROWS; r++) {
        total += 1000;
        counts[r % 17] += 100;
#pragma gpu_loop
        for (int c = 0; c < COLS; c++) {
            total += cell[r][c];
            counts[cell[r][c]]++;
            if (cell[r][c] > first) {
                first = cell[r][c];
                first_at = r * COLS + c;
            }
            if (cell[r][c] >= last) {
                last = cell[r][c];
                last_at = r * COLS + c;
            }
        }
        if (cell[r][r] >= last) {
            last = cell[r][r];
            last_at = -r;
        }
    }
    printf("%ld, %d at %d, %d at %d, %d %d\n", total, first, first_at, last, last_at, counts[0],
           counts[16]);
}

int main(void) {
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLS; c++)
            cell[r][c] = (r * 7 + c * c + 3) % 17;
    of_the_loop();
    of_the_launch();
    cell[ROWS - 1][ROWS - 1] = 16;
    of_the_launch();
    return 0;
}
