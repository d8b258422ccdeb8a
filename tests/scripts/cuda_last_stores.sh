#!/bin/sh
# nvcc keeps both stores of a loop in which only the last iteration's may stay.
set -eu
command -v nvcc >/dev/null || exit 77

cat >twice.c <<'C'
void twice(int n, const int *key, int *latest) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        latest[key[i]] = i;
        if (i % 2)
            latest[key[i] / 2] = 2 * i;
    }
}
C
gpupp twice.c
nvcc -std=c++17 -I"$GPUPP_SOURCE_DIR/include" -ptx twice.kernels.cu -o twice.ptx
awk '/\.entry/ { is_general = /general/ } is_general' twice.ptx >general.ptx
[ "$(grep -c -E '\sst\.(global\.)?[bsu]32' general.ptx)" -ge 2 ]
