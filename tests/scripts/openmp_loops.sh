#!/bin/sh
# --openmp-loops launches what it can, once, whatever the clauses say, and leaves the rest alone.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"

cat >loops.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#define PARALLEL _Pragma("omp parallel for")
enum { none, N = 20000 };
static long a[N], b[N], counts[7];
static void orphaned(int step) {
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < N; i++)
        a[i] += step;
#pragma omp barrier
}
int main(void) {
    long t, sum = 0;
    int i, singles = 0;
#pragma omp parallel for reduction(+ : sum, t)
    for (i = 0; i < N; i++) {
        t = i % 5;
        a[i] = t;
        sum += t;
    }
#pragma omp parallel num_threads(3) default(none) shared(singles)
    for (int step = 0; step < 4; step++) {
        orphaned(step);
#pragma omp single
        singles += 1 + none;
    }
    PARALLEL
    for (i = 0; i < N; i++) {
#pragma omp atomic
        counts[a[i] % 7]++;
    }
#pragma omp target teams distribute parallel for map(tofrom : b)
    for (int k = 1; k < 100; k++)
        b[k] = b[k - 1] + a[k];
#pragma omp parallel for
    for (i = 0; i < 4; i++)
        b[200 + i] = getenv("UNSET_NAME") != NULL;
#pragma omp parallel for
    for (i = 0; i < 8; i++)
        counts[i % 7] += 0 * a[N - 1] + (i == 9);
    static long few[8];
#pragma omp parallel for
    for (i = 0; i < 8; i++)
        few[i] = i;
    printf("%ld %ld %d %ld %ld %ld\n", sum, a[N - 1], singles, counts[3], b[99], few[7]);
}
END
cc -w loops.c -o serial
for flags in -fopenmp -O2; do
    gpupp-cc --openmp-loops "$flags" loops.c -o loops 2>link.log
    grep -q '^gpupp: OpenMP loops: 6 launched, 1 not' link.log
    [ "$(GPUPP_TRACE=1 ./loops 2>trace.log)" = "$(./serial)" ]
    grep -q '^gpupp: launch loops.c:8 ' trace.log
    # It is short, and its data is on the host.
    not grep '^gpupp: launch loops.c:43 ' trace.log
done
GPUPP_OFFLOAD=require GPUPP_TRACE=1 ./loops 2>&1 | grep '^gpupp: launch loops.c:43 '
gpupp --check --report --openmp-loops loops.c | grep "loops.c:36: OpenMP loop, not launched: .*getenv"

cat >ordered.c <<'END'
#include <stdio.h>
void count(void) {
#pragma omp parallel for ordered
    for (int i = 0; i < 9; i++) {
#pragma omp ordered
        printf("%d\n", i);
    }
}
END
gpupp --check --report --openmp-loops ordered.c | grep "not launched: .*it is 'ordered'"

# With no GPU it is the OpenMP program that it was.
cat >threads.c <<'END'
#include <omp.h>
#include <stdio.h>
static int a[100000];
int main(void) {
    int threads = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp for
        for (int i = 0; i < 100000; i++)
            a[i]++;
#pragma omp master
        threads = omp_get_num_threads();
    }
    printf("%d %d\n", threads, a[99999]);
}
END
gpupp-cc --openmp-loops -fopenmp threads.c -o threads
[ "$(./threads)" = '1 1' ]
[ "$(GPUPP_OFFLOAD=off ./threads)" = '3 1' ]

# A region that counts on its threads keeps them, and still launches once.
cat >shares.c <<'END'
#include <omp.h>
#include <stdio.h>
enum { THREADS = 4, N = 100000 };
static long a[N], partial[THREADS];
static void fill(void) {
    const int first = omp_get_thread_num() * (N / THREADS);
    for (int i = first; i < first + N / THREADS; i++)
        a[i] = i % 7;
}
static void shift(long *to, const long *from) {
#pragma omp for
    for (int i = 0; i < N / 2; i++)
        to[i] = from[i] + 1;
}
int main(void) {
    long sum = 0, total = 0;
#pragma omp parallel num_threads(THREADS)
    {
        fill();
#pragma omp barrier
        shift(a, a + N / 2);
#pragma omp for reduction(+ : sum)
        for (int i = 0; i < N; i++)
            sum += a[i];
    }
    for (int t = 0; t < THREADS; t++)
        partial[t] = -1;
#pragma omp parallel num_threads(THREADS)
    {
        long own = 0;
#pragma omp for nowait
        for (int i = 0; i < N; i++)
            own += ++a[i];
        partial[omp_get_thread_num()] = own;
        if (omp_get_num_threads() > THREADS)
            puts("too many");
    }
    for (int t = 0; t < THREADS; t++)
        total += partial[t];
    printf("%ld %ld\n", sum, total);
}
END
cc -fopenmp shares.c -o serial
gpupp-cc --openmp-loops -fopenmp shares.c -o shares
[ "$(GPUPP_OFFLOAD=require GPUPP_TRACE=1 ./shares 2>trace.log)" = "$(./serial)" ]
[ "$(grep -c '^gpupp: launch' trace.log)" = 3 ]
for setting in GPUPP_OFFLOAD=auto GPUPP_OFFLOAD=off GPUPP_VERIFY=1; do
    [ "$(env "$setting" ./shares)" = "$(./serial)" ]
done
