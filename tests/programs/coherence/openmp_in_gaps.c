/* OpenMP threads launch on, and write, their own columns of a matrix. The last part is large enough
 * for the threads that help with copies. */
// flags: -fopenmp
// again: GPUPP_RESIDENT=0
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 3, FEW_ROWS = 500, MANY_ROWS = 100000 };

static void advance(double *cells, int rows, int column) {
#pragma gpu_launch
    for (int i = 0; i < rows; i++)
        cells[i * THREADS + column] += i % 5 + column;
}

static void run(double *cells, int rows, int steps) {
#pragma omp parallel num_threads(THREADS)
    for (int step = 0; step < steps; step++) {
        const int column = omp_get_thread_num();
        if (column > 0)
            advance(cells, rows, column);
        for (int i = 0; i < rows && column < 2; i++)
            cells[i * THREADS + column] += 1;
    }
    double sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < rows * THREADS; i++)
        sum += cells[i] * (i % 7);
    printf("%.0f\n", sum);
}

/* The host code in and after these regions has no guards. */
static void run_in_own_regions(double *cells, int threads) {
    double seen = 0;
#pragma omp parallel num_threads(threads) reduction(+ : seen)
    for (int round = 0; round < 20; round++) {
        const int column = omp_get_thread_num();
#pragma gpu_data(inout(cells[0 : FEW_ROWS * THREADS]))
        for (int step = 0; step < 5; step++) {
            for (int i = 0; i < FEW_ROWS; i++)
                cells[i * THREADS + column] += 1;
#pragma gpu_launch
            for (int i = 0; i < FEW_ROWS; i++)
                cells[i * THREADS + column] += 2;
        }
#pragma gpu_data(inout(cells[0 : FEW_ROWS * THREADS]))
#pragma gpu_launch
        for (int i = 0; i < FEW_ROWS; i++)
            cells[i * THREADS + column] += 3;
        seen += cells[THREADS + column];
    }
    printf("%.0f\n", seen);
}

int main(void) {
    omp_set_dynamic(0);
    double *cells = calloc((size_t)MANY_ROWS * THREADS, sizeof *cells);
    run(cells, FEW_ROWS, 200);
#pragma gpu_data(inout(cells[0 : FEW_ROWS * THREADS]))
    run(cells, FEW_ROWS, 200);
    run_in_own_regions(cells, 1);
    run_in_own_regions(cells, THREADS);
    run(cells, MANY_ROWS, 6);
    free(cells);
}
