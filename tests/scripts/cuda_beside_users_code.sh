#!/bin/sh
# The CUDA back end beside a program's own CUDA calls, on a stand-in for the vendor's library.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
has_cuda || exit 77
headers=$(sed -n 's/^GPUPP_CUDA_INCLUDE_DIR:PATH=//p' "$GPUPP_BUILD_DIR/CMakeCache.txt")
cc -g -D__GPUPP__ -I"$GPUPP_SOURCE_DIR/include" -I"$headers" \
    "$GPUPP_SOURCE_DIR"/tests/scripts/support/cudart/*.c \
    "$GPUPP_BUILD_DIR/lib/gpupp/libgpupp-cuda.a" -lm -o scenario
export GPUPP_OFFLOAD=require

for name in limits managed chosen_before chosen_after partly_registered reset workers; do
    ./scenario $name
done
GPUPP_DEVICE=0 ./scenario chosen_before
SLURM_LOCALID=1 ./scenario chosen_first_device
for name in early_handler first_launch_is_late; do
    [ "$(./scenario $name 2>notice.log)" = late ]
    grep -q 'loops run on the host.*the program is exiting' notice.log
done
fails_with 1 'a.c:1: data was still on the GPU, but cudaDeviceReset' ./scenario reset_in_region
fails_with 1 'a.c:1: this loop faulted' ./scenario unseen_fault
fails_with 1 'was linked with CUDA' ./scenario other_toolkit
fails_with 1 'a.c:1: .* 560000 bytes of variables' ./scenario large_frame
