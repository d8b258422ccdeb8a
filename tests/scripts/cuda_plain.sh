#!/bin/sh
# Plain kernels compile with nvcc alone, once the stubs and their header are cut off.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"

has_cuda || exit 77
for sample in csr histogram nearest transpose; do
    gpupp --plain "$GPUPP_SOURCE_DIR/samples/$sample/$sample.c"
done
gpupp --plain "$GPUPP_SOURCE_DIR/tests/bench/textbook/idioms.c"
for file in ./*.kernels.cu; do
    sed -e '/gpupp\/kernel.cuh/d' -e '/^\/\/ The stubs/,$d' "$file"
    echo '}'
done >pasted.cu
nvcc -std=c++17 -w -ptx pasted.cu
grep -q '\.entry.*transpose' pasted.ptx
