#!/bin/sh
# A loop that gpupp has repaired keeps the mapping and the wide loads that its accesses call for.
set -eu

cat >loops.c <<'C'
void add(int n, double a[][100], double b[][100]) {
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i][j] += b[i][j];
}
void count(int n, const unsigned char *x, unsigned *bins) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        bins[x[i]]++;
}
C
gpupp --report loops.c >report
grep -q 'atomic updates of a' report
grep -q "with 'j' the fastest" report
grep -q 'packed' loops.kernels.cu
