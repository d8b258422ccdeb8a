#!/bin/sh
# The sizes of heap blocks are known under other allocators, and when a link hides symbols.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
cp "$GPUPP_SOURCE_DIR/tests/scripts/support/gathers.c" .
echo 'int gather_all(void); int main(void) { return gather_all(); }' >main.c
gpupp-cc -O2 -fPIC -D_GNU_SOURCE -c gathers.c

# A block that was taken for the allocator's whole mapping would be a large copy.
check() {
    [ "$(GPUPP_OFFLOAD=require GPUPP_TRACE=1 "$@" 2>trace.log)" = '0 wrong' ]
    not grep -Eq 'load .* bytes=[0-9]{6}' trace.log
}

echo '{ global: main; gather_all; local: *; };' >anonymous.map
echo 'ONE { global: main; gather_all; local: *; };' >named.map
for option in --exclude-libs,ALL --version-script=anonymous.map --version-script,named.map; do
    gpupp-cc -rdynamic main.c gathers.o -Wl,$option -o hidden
    check ./hidden
    gpupp-cc -shared gathers.o -Wl,$option -o libgathers.so
    cc main.c -L. -lgathers -o linked
    check env LD_LIBRARY_PATH=. ./linked
done
gpupp-cc -D_GNU_SOURCE main.c gathers.c -Wl,--exclude-libs,ALL -o hidden
check ./hidden
nm --dynamic --defined-only hidden | grep -qw gpupp_run

# A block from the allocator's own interface is not known, and is no part of another.
cat >own.c <<'C'
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **words) {
    int *values = ((void *(*)(size_t, int))dlsym(RTLD_DEFAULT, words[count - 1]))(8, 0), sum = 0;
    static int places[2] = {1, 0};
    values[0] = values[1] = 21;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < 2; i++)
        sum += values[places[i]];
    printf("%d\n", sum);
}
C
gpupp-cc -D_GNU_SOURCE own.c -o own
gpupp-cc main.c gathers.o -o program
for pair in libjemalloc.so.2:mallocx libtcmalloc_minimal.so.4:tc_malloc libmimalloc.so.2:mi_malloc; do
    library=${pair%:*}
    if [ -n "$(LD_PRELOAD=$library env true 2>&1)" ]; then
        echo "skipped: no $library"
        exit 77
    fi
    check env LD_PRELOAD="$library" ./program
    fails_with 1 "this allocator's other functions" \
        env LD_PRELOAD="$library" GPUPP_OFFLOAD=require ./own "${pair#*:}"
done
