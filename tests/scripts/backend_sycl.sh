#!/bin/sh
# Programs give the serial result on SYCL's default device, which may be a CPU.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
skip_without_backend sycl "${GPUPP_SYCLCXX:-icpx}"
tests=$GPUPP_SOURCE_DIR/tests

python3 -B "$tests/harness/programs.py" --bin "$GPUPP_BUILD_DIR/bin" --backend sycl \
    "$tests/programs/backends"
