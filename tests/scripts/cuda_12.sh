#!/bin/sh
# gpupp and its programs build with CUDA 12, whose nvcc CUDA_12_NVCC names.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
[ -x "${CUDA_12_NVCC:-}" ] && has_cuda || exit 77
export GPUPP_BACKEND=cuda CUDA_VISIBLE_DEVICES=
copy_project

if [ "$(cat "$GPUPP_BUILD_DIR/lib/gpupp/libgpupp-cuda.release")" != 12 ]; then
    fails_with 1 'built with CUDA .* is CUDA 12' env GPUPP_NVCC="$CUDA_12_NVCC" gpupp-cc main.c scale.c
fi

export GPUPP_NVCC="$CUDA_12_NVCC"
cmake -S "$GPUPP_SOURCE_DIR" -B build -DGPUPP_BACKENDS=cuda -DGPUPP_WERROR=ON -DGPUPP_TESTS=OFF \
    -DCMAKE_BUILD_TYPE=None
cmake --build build --parallel 2 --target gpupp_library_cuda gpupp_shared_cuda gpupp_tracker
PATH=$PWD/build/bin:$PATH

gpupp-cc -shared -fPIC scale.c -o libscale.so
gpupp-cc main.c -L. -lscale -o program
[ "$(LD_LIBRARY_PATH=. ./program)" = 'sum 1498500' ]

# The oldest target lacks instructions that later ones have, and only ptxas would say so.
cat >oldest.c <<'C'
#include <stdio.h>
void spread(int n, const int *bin, double *sums, long *least) {
#pragma gpu_launch(reduce(+ : sums[0 : 9]))
    for (int i = 0; i < n; i++) {
        sums[bin[i]] += i >> 1;
#pragma gpu_atomic
        if (bin[i] < *least)
            *least = bin[i];
        printf("%d\n", i);
    }
}
C
gpupp-cc --gpu-arch=sm_50 -c oldest.c
