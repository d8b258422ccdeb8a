#!/bin/sh
# Plain kernels give the serial results, name nothing of gpupp's, and fit the page.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"

programs=$GPUPP_SOURCE_DIR/tests/programs
python3 -B "$GPUPP_SOURCE_DIR/tests/harness/programs.py" --bin "$GPUPP_BUILD_DIR/bin" --flags=--plain \
    "$programs/residency/row_tables.c" "$programs/reduce/member_targets.c" "$programs/dependence/updates.c"

set +x
for source in "$programs"/*/*.c; do
    gpupp --plain -w "$source" 2>/dev/null || continue # it needs flags of its own
done
set -- ./*.kernels.cu
[ $# -gt 60 ]
for file in "$@"; do
    sed -n '/^namespace kernels_/,/^\/\/ The stubs/p' "$file" | sed 's,//.*,,; s,"[^"]*",,g'
done >kernels.txt
set -x
grep -q 'blockIdx.x \* blockDim.x + threadIdx.x' kernels.txt
grep -q '__shared__ .*_tile\[DEPTH\]' kernels.txt
not grep -E '\b(gpupp(::|_[a-z])|GPUPP_[A-Z])' kernels.txt
not grep -E '^.{101}' kernels.txt

fails_with 2 'plain writes CUDA, which the hip' gpupp --plain --backend=hip "$programs/data/members.c"
