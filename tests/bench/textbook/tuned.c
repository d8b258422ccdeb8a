/* Products as people write them for a CPU, each with one bare pragma. */
#include "loops.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { BLOCK = 64 };

void matmul_blocked(int n, const float *a, const float *b, float *c) {
#pragma gpu_launch
    for (int ii = 0; ii < n; ii += BLOCK)
        for (int jj = 0; jj < n; jj += BLOCK) {
            for (int i = ii; i < MIN(ii + BLOCK, n); i++)
                for (int j = jj; j < MIN(jj + BLOCK, n); j++)
                    c[i * n + j] = 0;
            for (int kk = 0; kk < n; kk += BLOCK)
                for (int i = ii; i < MIN(ii + BLOCK, n); i++)
                    for (int k = kk; k < MIN(kk + BLOCK, n); k++)
                        for (int j = jj; j < MIN(jj + BLOCK, n); j++)
                            c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
}

void matmul_unrolled(int n, const float *a, const float *b, float *c) {
#pragma gpu_launch
    for (int i = 0; i < n; i += 2)
        for (int j = 0; j < n; j += 2) {
            float s00 = 0, s01 = 0, s10 = 0, s11 = 0;
            for (int k = 0; k < n; k++) {
                const float a0 = a[i * n + k], a1 = a[(i + 1) * n + k];
                s00 += a0 * b[k * n + j];
                s01 += a0 * b[k * n + j + 1];
                s10 += a1 * b[k * n + j];
                s11 += a1 * b[k * n + j + 1];
            }
            c[i * n + j] = s00;
            c[i * n + j + 1] = s01;
            c[(i + 1) * n + j] = s10;
            c[(i + 1) * n + j + 1] = s11;
        }
}

void backward(int rows, int ins, int outs, const float *x, const float *w, const float *dy,
              float *dx, float *dw) {
#pragma gpu_launch
    for (int r = 0; r < rows; r++)
        for (int o = 0; o < outs; o++) {
            const float d = dy[r * outs + o];
            for (int i = 0; i < ins; i++) {
                dx[r * ins + i] += w[o * ins + i] * d;
                dw[o * ins + i] += x[r * ins + i] * d;
            }
        }
}
