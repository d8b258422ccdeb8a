/* Measurements that have no counterpart in another column: gpupp's own choice of shape against a
 * sweep, the device memory that it adds, and many small rows against one array. */
#include "loops.h"
#include "measure.h"

#include <dlfcn.h>
#include <gpupp.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int n;
    double *x, *y;
    bool reduces;
} Problem;

/* Launches are queued in batches, as a program's would be, so that waiting does not hide them. */
static double time_shape(const Problem *problem, long block, long iterations) {
    const int batch = problem->n < 10000000 ? 50 : 1;
    gpupp_set_defaults(
        &(gpupp_config){.block = gpupp_block(block), .iters_per_thread = iterations});
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        for (int launch = 0; launch < batch; launch++)
            if (problem->reduces)
                dot(problem->n, problem->x, problem->y);
            else
                saxpy(problem->n, 1, (const float *)problem->x, (float *)problem->y);
        gpupp_wait();
    }
    gpupp_set_defaults(NULL);
    return timer_median(&timer) / batch;
}

/* The fastest of many noisy times is too fast, so the winner is timed again beside the default. */
static void sweep(const Problem *problem) {
    long best_block = 0, best_iterations = 0;
    double best = 1e9, own = 1e9;
    for (long block = 64; block <= 1024; block *= 2)
        for (long iterations = 1; iterations <= 16; iterations *= 2) {
            double seconds = time_shape(problem, block, iterations);
            if (seconds < best) {
                best = seconds;
                best_block = block;
                best_iterations = iterations;
            }
        }
    best = 1e9;
    for (int round = 0; round < 3; round++) {
        double again = time_shape(problem, best_block, best_iterations),
               ours = time_shape(problem, 0, 0);
        best = again < best ? again : best;
        own = ours < own ? ours : own;
    }
    printf("| %s, n = %.0e: own shape against the best (%ld threads, %ld each) | %.2f us / %.2f us "
           "| %.2f |\n",
           problem->reduces ? "dot" : "saxpy", (double)problem->n, best_block, best_iterations,
           1e6 * own, 1e6 * best, own / best);
}

static double free_device_bytes(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    int (*ask)(size_t *, size_t *) =
        driver ? (int (*)(size_t *, size_t *))dlsym(driver, "cuMemGetInfo_v2") : NULL;
    size_t free_bytes = 0, total;
    if (!ask || ask(&free_bytes, &total) != 0) {
        fprintf(stderr, "the driver does not say how much memory is free\n");
        exit(1);
    }
    return (double)free_bytes;
}

static void sweep_sizes(void) {
    enum { LARGEST = 100000000 };
    const size_t bytes = LARGEST * sizeof(double);
    Problem problem = {LARGEST, new_array(bytes), new_array(bytes), true};
    gpupp_wait();
    double free_before = free_device_bytes();
    keep_on_device(problem.x, bytes);
    keep_on_device(problem.y, bytes);
    dot(problem.n, problem.x, problem.y);
    double used = free_before - free_device_bytes(), arrays = 2.0 * (double)bytes;
    printf("| device memory against the arrays' size | %.1f MiB / %.1f MiB | %.3f |\n",
           used / (1 << 20), arrays / (1 << 20), used / arrays);
    for (int reduces = 0; reduces <= 1; reduces++)
        for (problem.n = 10000; problem.n <= LARGEST;
             problem.n = problem.n == LARGEST ? LARGEST + 1 : problem.n * 100) {
            problem.reduces = reduces;
            sweep(&problem);
        }
    drop_from_device(problem.x, bytes);
    drop_from_device(problem.y, bytes);
    free(problem.x);
    free(problem.y);
}

enum { ROWS = 100000, WIDTH = 64 };

static void bump_rows(double **rows) {
#pragma gpu_launch(collapse = 2)
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < WIDTH; c++)
            rows[r][c] += 1;
}

static bool compare_rows(void) {
    double *flat = new_array(sizeof(double) * ROWS * WIDTH),
           **rows = (double **)new_array(ROWS * sizeof *rows);
    for (int r = 0; r < ROWS; r++)
        rows[r] = new_array(WIDTH * sizeof **rows);
    /* Unseen code sends the data back, so that each launch pays for both copies. */
    Timer of_flat = {0}, of_rows = {0};
    while (timer_repeats(&of_flat))
        increment(ROWS * WIDTH, flat);
    while (timer_repeats(&of_rows))
        bump_rows(rows);
    bool is_right = true;
    for (int r = 0; r < ROWS; r++) {
        for (int c = 0; c < WIDTH; c++)
            is_right &= rows[r][c] == of_rows.runs && flat[r * WIDTH + c] == of_flat.runs;
        free(rows[r]);
    }
    free((void *)rows);
    free(flat);
    double apart = timer_median(&of_rows), whole = timer_median(&of_flat);
    printf(
        "| 100,000 rows of 512 bytes against one array, with copies | %.1f ms / %.1f ms | %.2f |\n",
        1e3 * apart, 1e3 * whole, apart / whole);
    return is_right;
}

int main(void) {
    if (!column_start())
        return 1;
    sweep_sizes();
    return !compare_rows();
}
