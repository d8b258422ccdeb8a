#!/bin/sh
# Nothing may assume a warp of 32: reductions and mappings also pass on the emulator with 64 lanes.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
tests=$GPUPP_SOURCE_DIR/tests
lanes=-DGPUPP_EMU_WARP_SIZE=64

cat >one.c <<'END'
int main(void) {
    int a[3];
#pragma gpu_launch
    for (int i = 0; i < 3; i++)
        a[i] = i;
    return a[0];
}
END
gpupp-cc $lanes one.c -o one
GPUPP_TRACE=1 ./one 2>&1 | grep 'block=64,1,1'
fails_with 1 'warps have 32 lanes' gpupp-cc $lanes --plain one.c -o one

python3 -B "$tests/harness/programs.py" --bin "$GPUPP_BUILD_DIR/bin" --flags=$lanes \
    "$tests/programs/backends/primitives.c" "$tests/programs/blocks/reductions.c" \
    "$tests/programs/reduce/special_values.c" "$tests/programs/reduce/update_forms.c"

python3 "$tests/scripts/mapping_sweep.py" sweep.c
gpupp-cc $lanes -O0 sweep.c -o sweep
GPUPP_OFFLOAD=require ./sweep
