#!/bin/sh
# The runtime exports what the public headers declare and nothing else, both as a shared library and
# from a program.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
include=$GPUPP_SOURCE_DIR/include
libraries=$GPUPP_BUILD_DIR/lib/gpupp
most_exports=90
export LC_ALL=C

defined() {
    nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | sort -u
}

# A struct's tag may be the name of an internal function too.
printf '#include "%s"\n' "$include/gpupp.h" "$include"/gpupp/abi/*.h |
    cc -E -P -D__GPUPP__ -x c - |
    sed -E 's/(struct|enum) +\w+//g' | grep -Eow 'gpupp_\w+' | sort -u >public

for shared in "$libraries"/libgpupp-*.so; do
    defined --dynamic "$shared" >exported
    [ "$(wc -l <exported)" -le $most_exports ]
    defined "${shared%.so}.a" | comm -12 - public | diff - exported
done

# A program with a loop of its own, the kernel library and the tracker.
copy_project
cat >total.c <<'C'
#include <gpupp.h>
#include <gpupp/abi/host.h>
GPUPP_TRACK_ALLOCATIONS;
long total(const long *values, long n) { return gpupp_sum(values, n); }
C
gpupp-cc -c main.c scale.c total.c
gpupp-cc main.o scale.o total.o -o program
check_program ./program

# If it left one out, its libraries would take that from a second runtime.
printf 'gpupp_tracker_%s\n' find note_protection works | sort - public >allowed
defined --dynamic program | grep gpupp >offered
defined program | comm -12 - allowed | diff - offered

# Not even -rdynamic reaches the runtime's internals.
gpupp-cc -rdynamic main.o scale.o total.o -o program
defined "$libraries/libgpupp-emu.a" | comm -23 - public >internal
[ -s internal ]
defined --dynamic program | comm -12 - internal | diff /dev/null -
