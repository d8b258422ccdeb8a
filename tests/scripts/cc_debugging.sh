#!/bin/sh
# Sanitizers, debuggers and coverage name the user's own lines.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
mkdir src
cat >src/overrun.c <<'C'
#include <stdlib.h>
int main(int count, char **words) {
    (void)words;
    int *values = calloc(100, sizeof *values);
    int *places = calloc(100, sizeof *places);
    places[50] = count > 1 ? 100 : 50;
#pragma gpu_launch(inout(values[0:100]))
    for (int i = 50; i < 51; i++)
        values[places[i]] = i;
    free(places);
    free(values);
    return 0;
}
C

gpupp-cc -g -fsanitize=address src/overrun.c -o overrun
./overrun
fails_with 1 '#0 .*src/overrun.c:9' ./overrun too-far

gpupp-cc -g -c src/overrun.c
readelf --debug-dump=info overrun.o | grep -m1 DW_AT_name | grep -q ': src/overrun.c$'
addr2line -e overrun "$(nm overrun | sed -n 's/ T main$//p')" | grep -q 'src/overrun.c:2$'

gpupp-cc --coverage -c src/overrun.c -o covered.o
gpupp-cc --coverage covered.o -o covered
./covered
test -f covered.gcno -a -f covered.gcda
