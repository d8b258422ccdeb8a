/* Loops with loops inside. */
#include "rows.h"

#include <math.h>
#include <stdlib.h>

/* Returns the largest change, or -1 if `v` is not one smoothing step from `u`. */
static double checked_step(int n, const double *u, const double *v) {
    double residual = 0;
    for (long i = 1; i < n - 1; i++)
        for (long at = i * n + 1; at < (i + 1) * n - 1; at++) {
            if (v[at] != 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]))
                return -1;
            residual = fmax(residual, fabs(v[at] - u[at]));
        }
    return residual;
}

static double plate_row(int n, bool has_residual) {
    RESIDENT(double, u, (long)n *n, scrambled(i) % 1000);
    RESIDENT(double, v, (long)n *n, 0);
    Timer timer = {0};
    double residual = 0;
    while (timer_repeats(&timer)) {
        if (has_residual) {
            residual = jacobi(n, u, v);
        } else {
            stencil(n, u, v);
            wait_for_device();
        }
    }
    FETCH(v);
    double expected = checked_step(n, u, v);
    RELEASE(u), RELEASE(v);
    return expected > 0 && (!has_residual || residual == expected) ? timer_median(&timer)
                                                                   : ROW_WRONG;
}

double row_stencil(int n) { return plate_row(n, false); }
double row_jacobi(int n) { return plate_row(n, true); }

double row_copy(int n) {
    if (!copy_array)
        return ROW_ABSENT;
    RESIDENT(double, u, (long)n *n, scrambled(i));
    RESIDENT(double, v, (long)n *n, 0);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        copy_array(n * n, u, v);
        wait_for_device();
    }
    FETCH(v);
    bool is_right = true;
    for (int i = 0; i < n * n; i++)
        is_right &= u[i] == v[i];
    RELEASE(u), RELEASE(v);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

/* Rows of 8 to 24 entries, in columns near the diagonal. */
double row_sparse(int n) {
    RESIDENT(int, row, n + 1, i == 0 ? 0 : row[i - 1] + 8 + scrambled(i) % 17);
    RESIDENT(int, column, row[n], (i / 16 + scrambled(i) % 4096) % n);
    RESIDENT(double, value, row[n], scrambled(i) % 7);
    RESIDENT(double, x, n, scrambled(i) % 100);
    RESIDENT(double, y, n, 0);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        sparse_product(n, row, column, value, x, y);
        wait_for_device();
    }
    FETCH(y);
    bool is_right = true;
    for (int i = 0; i < n; i++) {
        for (int k = row[i]; k < row[i + 1]; k++)
            y[i] -= value[k] * x[column[k]];
        is_right &= y[i] == 0;
    }
    RELEASE(row), RELEASE(column), RELEASE(value), RELEASE(x), RELEASE(y);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

/* Small whole numbers multiply exactly, so c must map a vector as b and then a do. */
static bool is_product(long n, const float *a, const float *b, const float *c) {
    FILLED(double, vector, n, 1 + scrambled(i) % 1000);
    FILLED(double, halfway, n, 0);
    for (long at = 0; at < n * n; at++)
        halfway[at / n] += b[at] * vector[at % n];
    bool is_right = true;
    for (long i = 0; i < n; i++) {
        double difference = 0;
        for (long k = 0; k < n; k++)
            difference += a[i * n + k] * halfway[k] - c[i * n + k] * vector[k];
        is_right &= difference == 0;
    }
    free(vector), free(halfway);
    return is_right;
}

static double product_row(int n, void (*product)(int, const float *, const float *, float *)) {
    if (!product)
        return ROW_ABSENT;
    RESIDENT(float, a, (long)n *n, scrambled(i) % 8);
    RESIDENT(float, b, (long)n *n, (scrambled(i) >> 8) % 8);
    RESIDENT(float, c, (long)n *n, 0);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        product(n, a, b, c);
        wait_for_device();
    }
    FETCH(c);
    bool is_right = is_product(n, a, b, c);
    RELEASE(a), RELEASE(b), RELEASE(c);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

double row_matrix(int n) { return product_row(n, matrix_product); }
double row_tiled(int n) { return product_row(n, tiled_product); }
double row_library(int n) { return product_row(n, library_product); }

/* Checking every body would take as long as the slowest column, so every 61st stands for them. */
double row_bodies(int n) {
    RESIDENT(float, x, n, scrambled(i) % 1000);
    RESIDENT(float, y, n, scrambled(i + n) % 1000);
    RESIDENT(float, z, n, scrambled(i + 2L * n) % 1000);
    RESIDENT(float, acceleration, 3L * n, 0);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        accelerate(n, x, y, z, acceleration);
        wait_for_device();
    }
    FETCH(acceleration);
    bool is_right = true;
    for (int i = 0; i < n; i += 61) {
        double expected[3] = {0}, scale = 0;
        for (int j = 0; j < n; j++) {
            double apart[3] = {x[j] - x[i], y[j] - y[i], z[j] - z[i]};
            double squared = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] + 1;
            for (int axis = 0; axis < 3; axis++)
                expected[axis] += apart[axis] / (squared * sqrt(squared));
            scale += 1 / squared;
        }
        for (int axis = 0; axis < 3; axis++)
            is_right &= fabs(acceleration[axis * n + i] - expected[axis]) <= 1e-4 * scale;
    }
    RELEASE(x), RELEASE(y), RELEASE(z), RELEASE(acceleration);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}
