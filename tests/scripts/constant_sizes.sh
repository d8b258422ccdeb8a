#!/bin/sh
# A const size is a constant in the kernel, and its array needs no scratch memory.
set -eu

cat >sums.c <<'C'
#include <stdio.h>
static const int LANES = 2;
static void sums(int n, float *out) {
    const int N = 4 * LANES;
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        float acc[N][LANES];
        for (int k = 0; k < N; k++)
            acc[k][1] = i + k;
        out[i] = acc[i % N][1] + sizeof acc;
    }
}
int main(void) {
    static float out[20];
    sums(20, out);
    printf("%g\n", out[11]);
}
C
gpupp sums.c
grep -q 'constexpr int N = 8;' sums.kernels.cu
grep -q 'float acc\[16\];' sums.kernels.cu
gpupp-cc sums.c -o sums
[ "$(GPUPP_OFFLOAD=require ./sums)" = 78 ]
