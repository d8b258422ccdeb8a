#!/bin/sh
# --suggest prints a patch that applies and builds, and says what stops the other loops.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"

mkdir 'my src'
cat >'my src/steps.c' <<'END'
#include <stdio.h>
#include <stdlib.h>
void relax(int n, const double *from, double *to);
int main(void) {
    enum { N = 50000 };
    double *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b), sum = 0, small[3];
    for (int i = 0; i < N; i++)
        a[i] = rand() % 8;
    for (int i = 0; i < 3; i++)
        small[i] = i;
    for (int step = 0; step < 4; step++) {
        relax(N, a, b);
        relax(N, b, a);
    }
    for (int i = 0; i < N; i++)
        sum += a[i];
    printf("%f %f\n", sum, small[2]);
}
END
printf '%s\r\n' 'void relax(int n, const double *from, double *to) {' \
    '    for (int i = 1; i < n - 1; i++)' '        to[i] = (from[i - 1] + from[i + 1]) / 2;' '}' >relax.c
cat >compile_commands.json <<END
[{"directory": "$PWD", "file": "my src/steps.c", "arguments": ["cc", "-c", "my src/steps.c"]},
 {"directory": "$PWD", "file": "relax.c", "arguments": ["cc", "-c", "relax.c"]}]
END
cc 'my src/steps.c' relax.c -o serial
gpupp --suggest -p . >marks.patch 2>left.log
grep "steps.c:8:.*rand" left.log
patch --binary -p0 <marks.patch
[ "$(grep -c gpu_launch relax.c)" = 1 ]
[ "$(grep -c gpu_launch 'my src/steps.c')" = 1 ]
gpupp-cc 'my src/steps.c' relax.c -o marked
[ "$(GPUPP_OFFLOAD=require ./marked)" = "$(./serial)" ]
[ -z "$(gpupp --suggest -p . 2>/dev/null)" ]

# A launch for each row of a triangle would cost more than one for them all.
cat >solve.c <<'END'
void solve(int n, const double *a, double *x) {
    for (int i = 0; i < n; i++) {
        double rest = x[i];
        for (int j = 0; j < i; j++)
            rest -= a[i * n + j] * x[j];
        x[i] = rest / a[i * n + i];
    }
}
END
gpupp --suggest solve.c | grep -A1 '^+#pragma gpu_launch' | grep -q 'int i = 0'
