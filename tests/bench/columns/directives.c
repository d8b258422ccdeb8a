/* The other directive compilers: OpenACC, OpenMP offload (-DOFFLOAD) and OpenMP on the host. */
#include "../loops.h"

#include <math.h>

#ifdef _OPENACC
#pragma acc routine seq
static inline void pull_on_body(int, int, const float *, const float *, const float *, float *);
#endif
#include "pull.h"

#define PRAGMA_TEXT(...) _Pragma(#__VA_ARGS__)
#define PRAGMA(...) PRAGMA_TEXT(__VA_ARGS__)

/* Extra words for every loop, such as "simd" or "gang worker vector". */
#ifndef LEVELS
#define LEVELS
#endif

#if defined(_OPENACC)
#include <openacc.h>

#define PARALLEL(...) PRAGMA(acc parallel loop LEVELS __VA_ARGS__)
#define ON(...) present(__VA_ARGS__)
#define QUEUED async
#define NEST collapse(2)
#define COPYING(up, both) copyin(up) copy(both)
#define REDUCING(op, variable) reduction(op : variable)

int column_start(void) {
    int on_gpu = 0;
#pragma acc serial copyout(on_gpu)
    on_gpu = acc_on_device(acc_device_nvidia);
    return on_gpu;
}
void keep_on_device(void *host, size_t bytes) { acc_copyin(host, bytes); }
void fetch_from_device(void *host, size_t bytes) { acc_update_self(host, bytes); }
void drop_from_device(void *host, size_t bytes) { acc_delete(host, bytes); }
void wait_for_device(void) { acc_wait_all(); }

#elif defined(OFFLOAD)
#include <omp.h>

#define PARALLEL(...) PRAGMA(omp target teams distribute parallel for LEVELS __VA_ARGS__)
#define ON(...)
#define QUEUED
#define NEST collapse(2)
#define COPYING(up, both) map(to : up) map(tofrom : both)
#define REDUCING(op, variable) reduction(op : variable) map(tofrom : variable)

int column_start(void) {
    int on_host = 1;
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
    return !on_host;
}
void keep_on_device(void *host, size_t bytes) {
    char *first = host;
#pragma omp target enter data map(to : first[0 : bytes])
}
void fetch_from_device(void *host, size_t bytes) {
    char *first = host;
#pragma omp target update from(first[0 : bytes])
}
void drop_from_device(void *host, size_t bytes) {
    char *first = host;
#pragma omp target exit data map(delete : first[0 : bytes])
}
void wait_for_device(void) {}

#else
#define PARALLEL(...) PRAGMA(omp parallel for LEVELS __VA_ARGS__)
#define ON(...)
#define QUEUED
#define NEST
#define COPYING(up, both)
#define REDUCING(op, variable) reduction(op : variable)

int column_start(void) { return 1; }
void keep_on_device(void *host, size_t bytes) { (void)host, (void)bytes; }
void fetch_from_device(void *host, size_t bytes) { (void)host, (void)bytes; }
void drop_from_device(void *host, size_t bytes) { (void)host, (void)bytes; }
void wait_for_device(void) {}
#endif

void triad(int n, double *a, const double *b, const double *c, double s) {
    PARALLEL(ON(a [0:n], b [0:n], c [0:n]))
    for (int i = 0; i < n; i++)
        a[i] = b[i] + s * c[i];
}

void saxpy(int n, float a, const float *x, float *y) {
    PARALLEL(ON(x [0:n], y [0:n]))
    for (int i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

void saxpy_with_copies(int n, float a, const float *x, float *y) {
    PARALLEL(COPYING(x [0:n], y [0:n]))
    for (int i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

void blend_bytes(int n, unsigned char *out, const unsigned char *x, const unsigned char *y) {
    PARALLEL(ON(out [0:n], x [0:n], y [0:n]))
    for (int i = 0; i < n; i++)
        out[i] = (unsigned char)((3 * x[i] + y[i]) >> 2);
}

void increment(int n, double *a) {
    PARALLEL(ON(a [0:n]) QUEUED)
    for (int i = 0; i < n; i++)
        a[i] += 1;
}

double dot(int n, const double *x, const double *y) {
    double total = 0;
    PARALLEL(ON(x [0:n], y [0:n]) REDUCING(+, total))
    for (int i = 0; i < n; i++)
        total += x[i] * y[i];
    return total;
}

/* On a GPU, atomics are several times faster than these compilers' array reductions. */
void histogram(int n, const unsigned char *x, unsigned *bins) {
    PARALLEL(ON(bins [0:BINS]))
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = 0;
#if defined(_OPENACC) || defined(OFFLOAD)
    PARALLEL(ON(x [0:n], bins [0:BINS]))
#else
#pragma omp parallel for reduction(+ : bins[0 : BINS])
#endif
    for (int i = 0; i < n; i++) {
#if defined(_OPENACC)
#pragma acc atomic update
#elif defined(OFFLOAD)
#pragma omp atomic update
#endif
        bins[x[i]]++;
    }
}

void stencil(int n, const double *u, double *v) {
    PARALLEL(NEST ON(u [0:n * n], v [0:n * n]))
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            v[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                   u[i * n + j + 1]);
}

double jacobi(int n, const double *u, double *v) {
    double residual = 0;
    PARALLEL(NEST ON(u [0:n * n], v [0:n * n]) REDUCING(max, residual))
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            double next = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                  u[i * n + j + 1]);
            double change = fabs(next - u[i * n + j]);
            v[i * n + j] = next;
            residual = change > residual ? change : residual;
        }
    return residual;
}

void sparse_product(int n, const int *row, const int *column, const double *value, const double *x,
                    double *y) {
    PARALLEL(ON(row [0:n + 1], column [0:1], value [0:1], x [0:n], y [0:n]))
    for (int i = 0; i < n; i++) {
        double total = 0;
        for (int k = row[i]; k < row[i + 1]; k++)
            total += value[k] * x[column[k]];
        y[i] = total;
    }
}

void matrix_product(int n, const float *a, const float *b, float *c) {
    PARALLEL(NEST ON(a [0:n * n], b [0:n * n], c [0:n * n]))
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float total = 0;
            for (int k = 0; k < n; k++)
                total += a[i * n + k] * b[k * n + j];
            c[i * n + j] = total;
        }
}

void accelerate(int n, const float *x, const float *y, const float *z, float *acceleration) {
    PARALLEL(ON(x [0:n], y [0:n], z [0:n], acceleration [0:3 * n]))
    for (int i = 0; i < n; i++)
        pull_on_body(i, n, x, y, z, acceleration);
}
