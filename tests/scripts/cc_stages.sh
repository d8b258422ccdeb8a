#!/bin/sh
# gpupp-cc treats an annotated file as a C compiler treats any other.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
copy_project
mkdir temporary out a b
export TMPDIR="$PWD/temporary"

gpupp-cc -Wall -Wextra -Werror -pedantic -std=c99 -c scale.c main.c
gpupp-cc main.o scale.o -o program
check_program ./program
fails_with 1 'one per input' gpupp-cc -c scale.c main.c -o both.o
fails_with 1 'would replace an input' gpupp-cc -c scale.c -o scale.c

gpupp-cc -E scale.c -o scale.i
grep -q '^#pragma gpu_launch' scale.i
fails_with 1 'already preprocessed' gpupp-cc -c scale.i
gpupp-cc -S scale.c
grep -q 'gpupp_scale_' scale.s
gpupp-cc -fsyntax-only scale.c

gpupp-cc -x c - -x none main.o -o from-stdin <scale.c
check_program ./from-stdin

odd="it's \$(a) \"b\",c"
cp scale.c "$odd.txt"
printf '%s\n' "-x c it\\'s' \$(a) \"b\",c.txt' -x none" '@inner' >outer
echo 'main.o -o from-file --keep' >inner
gpupp-cc @outer
check_program ./from-file
test -f "$odd.host.c" -a -f "$odd.kernels.cu"

# Two sources with one name, and a directive that comes from a header's macro.
cp scale.c scale.h a
cat >b/parallel.h <<'C'
#define PARALLEL _Pragma("gpu_launch")
C
cat >b/scale.c <<'C'
#include "parallel.h"
static int squares[10];
__attribute__((constructor)) static void scale(void) {
    PARALLEL
    for (int i = 0; i < 10; i++)
        squares[i] = i * i;
}
C
gpupp-cc --keep a/scale.c b/scale.c main.c -o out/twins
check_program out/twins
[ "$(grep -c '^gpupp: launch' trace.log)" -eq 2 ]
test -f out/scale.kernels.cu -a -f out/scale-2.kernels.cu

gpupp-cc -MMD -MP -c a/scale.c -o out/scale.o
grep -q '^out/scale.o: a/scale.c a/scale.h' out/scale.d
grep -qx 'a/scale.h:' out/scale.d
gpupp-cc -MM scale.c | grep -qx 'scale.o: scale.c scale.h'
gpupp-cc -Wp,-MMD,wrapped.d -S scale.c
grep -q ': scale.c scale.h' wrapped.d

# After an error the old object stays, and messages name the user's line.
cp scale.o before.o
echo 'int unused(void) { int idle; return 0; }' >>scale.c
fails_with 1 '^scale.c:8:[0-9]+: error: unused variable' gpupp-cc -Wall -Werror -c scale.c
cmp scale.o before.o
iconv -t UTF-16 main.c >wide.c
fails_with 1 'UTF-16' gpupp-cc -c wide.c

[ -z "$(ls -A temporary)" ]
