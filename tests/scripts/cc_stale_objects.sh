#!/bin/sh
# A kernel never outlives the source of a function that it calls, under make or under ccache.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
cat >solver.c <<'C'
#include <stdio.h>
int flux(int);
int main(void) {
    int sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < 4; i++)
        sum += flux(i);
    printf("%d\n", sum);
}
C
mkdir 'the "lib"' objects
printf '#include "rate.h"\nint flux(int i) { return RATE * i; }\n' >'the "lib"/flux.c'
set_rate() {
    echo "#define RATE $1" >'the "lib"/rate.h'
    touch -d '1 minute ago' solver.c 'the "lib"'/* # ccache distrusts new files
    gpupp-cc -c 'the "lib"/flux.c'
}

set_rate 1
gpupp-cc --with 'the "lib"/flux.c' -c solver.c -o objects/solver.o
ar rcs objects/libsolver.a objects/solver.o
gpupp-cc objects/solver.o flux.o
[ "$(./a.out)" = 6 ]
set_rate 2
fails_with 1 "'objects/solver.o' was compiled with .*rate.h', which has changed" \
    gpupp-cc objects/solver.o flux.o
fails_with 1 'has changed' gpupp-cc -Lobjects -lsolver flux.o
mkdir -p installed/lib
cp objects/libsolver.a installed/lib
gpupp-cc installed/lib/libsolver.a flux.o

skip_without ccache
export CCACHE_DIR="$PWD/cache" CCACHE_CONFIGPATH=/dev/null
cached() {
    ccache gpupp-cc '--with=the "lib"/flux.c' -c solver.c
}
for rate in 3 4 3; do
    set_rate $rate
    cached
    gpupp-cc solver.o flux.o
    [ "$(./a.out)" = $((6 * rate)) ]
done
ccache --print-stats | grep -q '^preprocessed_cache_hit.1$'
if has_cuda; then
    GPUPP_BACKEND=cuda cached
    grep -q __cudaRegisterFatBinary solver.o
fi
