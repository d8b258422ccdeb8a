/* gpupp, with no clause that tunes anything except in the tiled product. */
#include "../loops.h"
#include "pull.h"

#include <gpupp.h>
#include <math.h>

int column_start(void) { return gpupp_get_device() >= 0; }
void keep_on_device(void *host, size_t bytes) { gpupp_data_begin(host, bytes, GPUPP_IN); }
void fetch_from_device(void *host, size_t bytes) { gpupp_update_host(host, bytes); }
void send_to_device(void *host, size_t bytes) { gpupp_update_device(host, bytes); }
void wait_for_device(void) { gpupp_wait(); }

void drop_from_device(void *host, size_t bytes) {
    (void)bytes;
    gpupp_data_end(host);
}

void triad(int n, double *a, const double *b, const double *c, double s) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        a[i] = b[i] + s * c[i];
}

void saxpy(int n, float a, const float *x, float *y) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

void saxpy_with_copies(int n, float a, const float *x, float *y) { saxpy(n, a, x, y); }

void blend_bytes(int n, unsigned char *out, const unsigned char *x, const unsigned char *y) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        out[i] = (unsigned char)((3 * x[i] + y[i]) >> 2);
}

void blend_shorts(int n, unsigned short *out, const unsigned short *x, const unsigned short *y) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        out[i] = (unsigned short)((3 * x[i] + y[i]) >> 2);
}

void increment(int n, double *a) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        a[i] += 1;
}

double dot(int n, const double *x, const double *y) {
    double total = 0;
#pragma gpu_launch(reduce(+ : total))
    for (int i = 0; i < n; i++)
        total += x[i] * y[i];
    return total;
}

float sum(int n, const float *x) {
    float total = 0;
#pragma gpu_launch(reduce(+ : total))
    for (int i = 0; i < n; i++)
        total += x[i];
    return total;
}

float largest(int n, const float *x) {
    float most = -INFINITY;
#pragma gpu_launch(reduce(max : most))
    for (int i = 0; i < n; i++)
        if (x[i] > most)
            most = x[i];
    return most;
}

int place_of_least(int n, const float *x) {
    float least = INFINITY;
    int place = -1;
#pragma gpu_launch(reduce(minloc : least, place))
    for (int i = 0; i < n; i++)
        if (x[i] < least) {
            least = x[i];
            place = i;
        }
    return place;
}

void histogram(int n, const unsigned char *x, unsigned *bins) {
#pragma gpu_launch
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = 0;
#pragma gpu_launch(reduce(+ : bins[0 : BINS]))
    for (int i = 0; i < n; i++)
        bins[x[i]]++;
}

void bare_histogram(int n, const unsigned char *x, unsigned *bins) {
#pragma gpu_launch
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        bins[x[i]]++;
}

void gather(int n, const int *at, const double *x, double *y) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        y[i] = x[at[i]];
}

void scatter(int n, const int *at, const double *x, double *y) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        y[at[i]] = x[i];
}

void trusted_scatter(int n, const int *at, const double *x, double *y) {
#pragma gpu_launch(independent)
    for (int i = 0; i < n; i++)
        y[at[i]] = x[i];
}

void trusted_increment(int n, double *a) {
#pragma gpu_launch(independent)
    for (int i = 0; i < n; i++)
        a[i] += 1;
}

void strided_add(int n, int stride, double *out, const double *x, const double *y) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        out[i * stride] += x[i] + y[i];
}

void trusted_strided_add(int n, int stride, double *out, const double *x, const double *y) {
#pragma gpu_launch(independent)
    for (int i = 0; i < n; i++)
        out[i * stride] += x[i] + y[i];
}

void stencil(int n, const double *u, double *v) {
#pragma gpu_launch(collapse = 2)
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            v[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                   u[i * n + j + 1]);
}

double jacobi(int n, const double *u, double *v) {
    double residual = 0;
#pragma gpu_launch(collapse = 2, reduce(max : residual))
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            double next = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                  u[i * n + j + 1]);
            v[i * n + j] = next;
            residual = fmax(residual, fabs(next - u[i * n + j]));
        }
    return residual;
}

void sparse_product(int n, const int *row, const int *column, const double *value, const double *x,
                    double *y) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        double total = 0;
        for (int k = row[i]; k < row[i + 1]; k++)
            total += value[k] * x[column[k]];
        y[i] = total;
    }
}

void matrix_product(int n, const float *a, const float *b, float *c) {
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float total = 0;
            for (int k = 0; k < n; k++)
                total += a[i * n + k] * b[k * n + j];
            c[i * n + j] = total;
        }
}

void tiled_product(int n, const float *a, const float *b, float *c) {
#pragma gpu_launch(collapse = 2, mapping = block.xy, block_size = (TILE, TILE))
    for (int top = 0; top < n; top += TILE)
        for (int left = 0; left < n; left += TILE) {
            float from_a[TILE][TILE], from_b[TILE][TILE], total[TILE][TILE];
#pragma gpu_loop(collapse = 2, mapping = thread.xy)
            for (int i = 0; i < TILE; i++)
                for (int j = 0; j < TILE; j++)
                    total[i][j] = 0;
            for (int depth = 0; depth < n; depth += TILE) {
#pragma gpu_loop(collapse = 2, mapping = thread.xy)
                for (int i = 0; i < TILE; i++)
                    for (int j = 0; j < TILE; j++) {
                        from_a[i][j] = a[(top + i) * n + depth + j];
                        from_b[i][j] = b[(depth + i) * n + left + j];
                    }
#pragma gpu_loop(collapse = 2, mapping = thread.xy)
                for (int i = 0; i < TILE; i++)
                    for (int j = 0; j < TILE; j++)
                        for (int k = 0; k < TILE; k++)
                            total[i][j] += from_a[i][k] * from_b[k][j];
            }
#pragma gpu_loop(collapse = 2, mapping = thread.xy)
            for (int i = 0; i < TILE; i++)
                for (int j = 0; j < TILE; j++)
                    c[(top + i) * n + left + j] = total[i][j];
        }
}

void accelerate(int n, const float *x, const float *y, const float *z, float *acceleration) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        pull_on_body(i, n, x, y, z, acceleration);
}
