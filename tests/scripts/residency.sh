#!/bin/sh
# Guards are valid in any dialect and with clang, trust only files that gpupp compiled, and are named
# by the report and the profile.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
programs=$GPUPP_SOURCE_DIR/tests/programs/residency
include=$GPUPP_SOURCE_DIR/include

cat >old.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
void elsewhere(void);
static long step(long *a, int n) {
    long sum = 0;
    int i;
#pragma gpu_launch(reduce(+ : sum))
    for (i = 0; i < n; i++)
        sum += ++a[i];
    return sum;
}
int main(void) {
    long *a = (long *)calloc(100, sizeof *a), began = (long)clock();
    int i, t;
    for (t = 0; t < 20; t++) {
        a[0] = step(a, 100);
        for (i = 1; i < t; i++)
            a[i] += a[0] % 3;
        memset(a + 50, 0, 8);
        elsewhere();
    }
    printf("%ld %d\n", a[5], began < 0);
    free(a);
    return 0;
}
END
echo 'void elsewhere(void) {}' >elsewhere.c

gpupp --report old.c >report
grep "old.c:22: a call to 'elsewhere'.*--with" report
grep -q gpupp_will_read_clock old.host.c
not grep -q GPUPP_TRACK_ALLOCATIONS old.host.c
for compiler in gcc clang clang-19; do
    command -v "$compiler" >/dev/null || continue
    "$compiler" -std=c89 -pedantic -O2 -Wall -Wextra -Wshadow -Wcast-qual -Wconversion -Werror \
        -Wmissing-prototypes -isystem "$include" -c old.host.c
done

cc -c elsewhere.c
gpupp-cc old.c elsewhere.o -o old
GPUPP_PROFILE=1 ./old 2>profile
grep "advice: old.c:22: 'a'" profile

# The other file is visible, but a plain compiler builds it: its loop runs on the host.
cat >main.c <<'END'
#include <stdio.h>
void relax(long *values, int count);
static long values[1000];
int main(void) {
    long sum = 0;
    for (int step = 0; step < 3; step++) {
#pragma gpu_launch(reduce(+ : sum))
        for (int i = 0; i < 1000; i++)
            sum += ++values[i];
        relax(values, 1000);
    }
    printf("%ld %ld\n", sum, values[999]);
}
END
cc -w -c "$programs/parts/solver.c"
cc -w main.c solver.o -o serial
gpupp-cc -c main.c --with "$programs/parts/solver.c"
gpupp-cc main.o solver.o -o mixed
[ "$(./mixed)" = "$(./serial)" ]

# A row table is walked again only after host code has used it, and rows of one slab need no check.
gpupp-cc "$programs/row_tables.c" -o row_tables
GPUPP_TRACE=1 GPUPP_PROFILE=1 ./row_tables >/dev/null 2>trace
[ "$(grep -c '^gpupp: launch' trace)" -gt 200 ]
[ "$(grep -c '^gpupp: walk' trace)" -lt 60 ]
[ "$(grep -c '^gpupp: check' trace)" = 0 ]
awk '/wall clock/ { gap = $3 - $7 - $10 - $13 - $16 - $20; found = gap < 0.01 && gap > -0.01 }
    END { exit !found }' trace
