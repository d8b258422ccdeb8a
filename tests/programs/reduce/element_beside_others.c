// The target is one element of an array whose other elements the loop reads or writes.
// again: GPUPP_RESIDENT=0
// again: GPUPP_VERIFY=1
#include <stdio.h>
#include <stdlib.h>

enum { N = 12 };

static long grid[N][N];

static void print(const char *name, const long *values, int count) {
    printf("%s:", name);
    for (int i = 0; i < count; i++)
        printf(" %ld", values[i]);
    printf("\n");
}

static void count_compositions(long *ways, int n) {
    for (int total = 1; total < n; total++) {
        ways[total] = total % 3;
#pragma gpu_launch(reduce(+ : ways[total]))
        for (int rest = 0; rest < total; rest++)
            ways[total] += ways[rest];
    }
}

static void take_best_below(void) {
    for (int row = N - 2; row >= 0; row--) {
#pragma gpu_launch(reduce(max : grid[row][row]))
        for (int k = row + 1; k < N; k++)
            if (grid[k][row] + grid[row][k] > grid[row][row])
                grid[row][row] = grid[k][row] + grid[row][k];
    }
}

// What comes back from the device surrounds the target.
static void drain_into_middle(long *cells, int middle) {
#pragma gpu_launch(reduce(+ : cells[middle]))
    for (int d = 1; d <= middle; d++) {
        cells[middle] += cells[middle - d] + cells[middle + d];
        cells[middle - d] = -d;
        cells[middle + d] = d;
    }
}

static void total_rows(void) {
#pragma gpu_launch
    for (int row = 0; row < N; row++) {
#pragma gpu_loop(reduce(+ : grid[row][0]))
        for (int column = 1; column < N; column++)
            grid[row][0] += grid[row][column];
    }
}

int main(void) {
    long *ways = calloc(N, sizeof *ways);
    ways[0] = 1;
    count_compositions(ways, N);
    print("ways", ways, N);
    drain_into_middle(ways, 5);
    drain_into_middle(ways, 4);
    print("drained", ways, N);
    free(ways);

    long on_stack[] = {1, 2, 3, 4, 5, 6, 7};
    drain_into_middle(on_stack, 3);
    print("on the stack", on_stack, 7);

    for (int row = 0; row < N; row++)
        for (int column = 0; column < N; column++)
            grid[row][column] = (row * 7 + column * 5) % 23;
    take_best_below();
    total_rows();
    for (int row = 0; row < N; row++)
        print("row", grid[row], N);
    return 0;
}
