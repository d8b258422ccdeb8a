#!/bin/sh
# Programs build for AMD's GPUs, and give the serial result on the host where there is none.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
skip_without_backend hip "${GPUPP_HIPCC:-hipcc}"
tests=$GPUPP_SOURCE_DIR/tests

for source in "$tests"/programs/backends/*.c; do
    cc -O2 -ffp-contract=off -w "$source" -o serial -lm
    gpupp-cc --backend=hip --gpu-arch=gfx90a -O2 "$source" -o program -lm
    grep -q 'amdhsa--gfx90a' program
    ./serial >expected
    ./program >output 2>errors
    diff expected output
done

if [ ! -e /dev/kfd ]; then
    [ "$(grep -c 'loops run on the host.*no AMD GPU' errors)" -eq 1 ]
    fails_with 1 'gpupp: error: .*no AMD GPU' env GPUPP_OFFLOAD=require ./program
fi
