#!/bin/sh
# An access outside its section or allocation stops the program, with the loop and the array's name.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
cp "$GPUPP_SOURCE_DIR/tests/scripts/support/strays/strays.c" .

gcc -O2 strays.c -o serial
gpupp-cc -O2 -Wall -Wextra -Werror strays.c -o launching
export GPUPP_OFFLOAD=require

for loop in gather scatter callee condition sum member histogram copy search exits allocation; do
    ./serial $loop 0 >expected
    ./launching $loop 0 | cmp - expected
    line=$(awk "/^static void $loop/ {found = 1} found && /gpu_launch/ {print NR; exit}" strays.c)
    fails_with 1 "^gpupp: error: strays.c:$line: the loop reaches outside '(x|points)'" \
        ./launching $loop 1 >printed
    not grep -qv '^gpupp: ' printed
done
