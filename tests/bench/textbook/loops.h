/* What loops.c, tuned.c and idioms.c define, as expert.cu does; and their serial builds under other
 * names.
 */
#pragma once

struct body {
    float x, y, z, mass;
};
#define LOOPS(F)                                                                                   \
    F(void, matmul_f32, (int n, const float *a, const float *b, float *c))                         \
    F(void, matmul_f64, (int n, const double *a, const double *b, double *c))                      \
    F(void, matmul_ikj, (int n, const float *a, const float *b, float *c))                         \
    F(void, linear,                                                                                \
      (int rows, int ins, int outs, const float *x, const float *w, const float *bias, float *y))  \
    F(void, matvec, (int m, int n, const float *a, const float *x, float *y))                      \
    F(void, matvec_t, (int m, int n, const float *a, const float *x, float *y))                    \
    F(void, softmax, (int m, int n, const float *x, float *y))                                     \
    F(void, layernorm,                                                                             \
      (int m, int n, const float *x, const float *gain, const float *bias, float *y))              \
    F(void, transpose, (int n, const float *a, float *b))                                          \
    F(void, stencil2d, (int n, const double *a, double *b))                                        \
    F(void, stencil3d, (int n, const double *a, double *b))                                        \
    F(void, conv5x5, (int n, const float *in, const float *w, float *out))                         \
    F(void, nbody, (int n, const struct body *p, float *acc))                                      \
    F(void, kmeans,                                                                                \
      (int n, int k, int dims, const float *points, const float *centres, int *label))             \
    F(void, csr,                                                                                   \
      (int m, const int *start, const int *col, const double *val, const double *x, double *y))    \
    F(void, colsum, (int m, int n, const float *a, float *sums))                                   \
    F(void, timeloop, (int steps, int n, float *u, float *flux, float *v))                         \
    F(void, batched, (int count, int n, const float *a, const float *b, float *c))                 \
    F(void, conv_channels, (int n, int channels, const float *in, const float *w, float *out))     \
    F(void, matmul_blocked, (int n, const float *a, const float *b, float *c))                     \
    F(void, matmul_unrolled, (int n, const float *a, const float *b, float *c))                    \
    F(void, backward,                                                                              \
      (int rows, int ins, int outs, const float *x, const float *w, const float *dy, float *dx,    \
       float *dw))                                                                                 \
    F(void, prefix_sum, (int n, const int *x, int *y))                                             \
    F(int, compact, (int n, const float *x, float limit, float *y))                                \
    F(int, find_first, (int n, const int *x, int key))                                             \
    F(void, histogram, (int n, const unsigned char *x, int *bins))                                 \
    F(int, sum_inferred, (int n, const int *x))                                                    \
    F(int, sum_named, (int n, const int *x))                                                       \
    F(void, sort, (int n, const int *x, int *y))                                                   \
    F(void, edit_distance, (int n, const int *s, const int *t, int *d))
#define DECLARE(type, name, parameters) type name parameters, serial_##name parameters;
LOOPS(DECLARE)
