/* Counters and temporaries end with their serial values, also where inner loops are ragged or empty. */
// sanitize
// again: GPUPP_VERIFY=1
// again: GPUPP_OFFLOAD=off
#include <stdio.h>

enum { N = 41 };

static int cell[N][N];

static void show(const char *label, int i, int j, int k, int between, int last) {
    unsigned hash = 0;
    for (int at = 0; at < N * N; at++)
        hash = hash * 31 + (unsigned)cell[at / N][at % N];
    printf("%s: i %d j %d k %d between %d last %d hash %08x\n", label, i, j, k, between, last,
           hash);
}

static void rectangle(int rows, int columns) {
    register int i = -1, j = -2;
    int between = -3, last = -4;
#pragma gpu_launch(collapse = 2)
    for (i = 0; i < rows; i += 2) {
        between = 3 * i;
        for (j = columns / rows; j > 0; j--) {
            last = between + j;
            if (j % 2)
                continue;
            cell[i][j] += last;
        }
    }
    show("rectangle", i, j, 0, between, last);
}

static void pyramid(int height) {
    int i = -1, j = -2, k = -3, between = -4, last = -5, points = 0;
#pragma gpu_launch(collapse = 3, reduce(+ : points))
    for (i = 0; i < height; i++)
        for (j = i; j < height - 2; j++) {
            between = j - i;
            for (k = 0; k < between % 5; k++) {
                last = 100 * i + 10 * j + k;
                points += last;
            }
        }
    show("pyramid", i, j, k, between, last + points);
}

static void bounds_in_memory(void) {
    int start[N + 1] = {0};
    for (int i = 0; i < N; i++)
        start[i + 1] = start[i] + i * 7 % 5;
#pragma gpu_launch(collapse = 2, iters_per_thread = 3)
    for (int i = 0; i < N; i++)
        for (int at = start[i]; at < start[i + 1]; at++)
            cell[i][at - start[i]] += at;
    show("memory", 0, 0, 0, 0, 0);
}

static void other_counters(void) {
    long trips = 0;
    int from = 5;
    unsigned char small;
#pragma gpu_launch(reduce(+ : trips))
    for (; from < 1e3 / 3; from += 7)
        trips += from;
#pragma gpu_launch(reduce(+ : trips))
    for (small = 250; small >= 9; small -= 9)
        trips += small;
#pragma gpu_launch(reduce(+ : trips))
    for (int i = -5; i != 10U; i++)
        trips += i;
    printf("%ld %d %d\n", trips, from, small);
}

int main(void) {
    rectangle(N, N * 30);
    rectangle(7, 3);
    rectangle(0, 5);
    for (int height = 0; height < 40; height = 2 * height + 1)
        pyramid(height);
    bounds_in_memory();
    other_counters();
    return 0;
}
