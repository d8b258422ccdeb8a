#!/bin/sh
# Kernels call functions of other sources, and #include finds what it would in the serial build.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
copy_project
sed -i 's/values\[i\] \*= FACTOR/values[i] = triple(values[i])/; 2i long triple(long value);' scale.c
echo 'long triple(long value) { return 3 * value; }' >triple.c

fails_with 1 'triple' gpupp-cc --separate -c scale.c
gpupp-cc scale.c triple.c main.c -o together
check_program ./together
gpupp-cc -MMD -c --with triple.c scale.c
grep -q 'triple.c' scale.d
gpupp-cc scale.o triple.c main.c -o apart
check_program ./apart

# A library's "settings.h" is the one on the -I path, not the one beside the source.
mkdir src library configured
echo '#include "settings.h"' >library/library.h
echo '#define CHOICE 1' >configured/settings.h
echo '#define CHOICE 2' >src/settings.h
echo '#define NEIGHBOUR 10' >src/neighbour.h
cat >src/choice.c <<'C'
#include "library.h"
#include "neighbour.h"
#include <stdio.h>
int main(void) {
    int a[1];
#pragma gpu_launch
    for (int i = 0; i < 1; i++)
        a[i] = CHOICE;
    printf("%d %d %d %s\n", a[0], CHOICE, NEIGHBOUR, __FILE__);
}
C
gpupp-cc -Ilibrary -Iconfigured src/choice.c -o choice
[ "$(./choice)" = '1 1 10 src/choice.c' ]
[ "$(find src -type f | wc -l)" -eq 3 ]
