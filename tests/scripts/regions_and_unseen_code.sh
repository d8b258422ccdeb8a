#!/bin/sh
# Code that gpupp has not compiled gets the listed data that it is handed, and nothing else moves.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
cp "$GPUPP_SOURCE_DIR"/tests/scripts/support/regions/* .

gcc -O2 -c unseen.c
gcc -O2 main.c step.c unseen.o -o serial
gpupp-cc -O2 -Wall -Wextra -Werror -c step.c
gpupp-cc -O2 -Wall -Wextra -Werror main.c step.o unseen.o -o launching

for scenario in handed kept halo received; do
    ./serial $scenario >expected
    GPUPP_OFFLOAD=require GPUPP_TRACE=1 ./launching $scenario 2>$scenario.log | cmp - expected
    GPUPP_RESIDENT=0 ./launching $scenario | cmp - expected
done

moved() {
    sed -nE 's/^gpupp: (up|down)load .*bytes=([0-9]+).*/\2/p' "$1.log" | awk '{n += $1} END {print n}'
}
array=$((64 * 64 * 4)) row=$((64 * 4))
[ "$(moved kept)" -le $((2 * array + 10 * 4)) ]
[ "$(moved halo)" -le $((2 * array + 10 * 4 * row)) ]

fails_with 1 "main.c:[0-9]+: .*'u'.*no gpu_update\(device\) followed" ./launching forgotten
