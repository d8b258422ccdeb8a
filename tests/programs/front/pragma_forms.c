/* Pragmas from macros, among other compilers' pragmas, under #if, and with warnings silenced. */
// flags: -fopenmp
// stderr: launch \S+ iterations=101\b
// stderr: launch \S+ iterations=102 .*block=64,
// stderr: launch \S+ iterations=103\b
// stderr: launch \S+ iterations=104\b
// stderr: launch \S+ iterations=105\b
// stderr: launch \S+ iterations=106\b
// stderr: launch \S+ iterations=107\b
// stderr: launch \S+ iterations=108\b
// stderr: launch \S+ iterations=109\b
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#include "parts/tally.h"
#include <omp.h>
#include <stdio.h>

// clang-format off
#define PRAGMA(text) _Pragma(#text)
#define GPU_FOR(i, n, ...) PRAGMA(gpu_launch(__VA_ARGS__)) for (int i = 0; i < (n); i++)
#define BOTH PRAGMA(omp parallel for) PRAGMA(gpu_launch)
#define FOR(i, n) for (int i = 0; i < (n); ++i)
#define ADD(x, v) do { int added = (v); PRAGMA(gpu_atomic) x += added; } while (0)
#define FETCH(p, n) PRAGMA(gpu_update(host(p[0:n])))
#define SAME(x) x
#define STORE(x, v) x = v;

static int a[200], bins[4];

int main(void) {
    long sum = 0;
    GPU_FOR(i, 101) a[i] = i;
    GPU_FOR(i, 102, block_size=64, reduce(+:sum)) { sum += a[i]; }
    BOTH
    FOR(i, 103) a[i] += SAME(2);
    switch (a[0]) {
    case 2:
%:pragma gpu_launch /* a comment
                       over two lines */
        FOR(i, 104) STORE(a[i], a[i] * 3)
        break;
    }

#ifdef _OPENMP
#pragma omp parallel for
#endif
#pragma gpu_launch
    for (int i = 0; i < 105; i++)
        ADD(bins[i % 4], a[i]);

#if defined(__GNUC__)
#pragma gpu_launch
#else
#pragma omp parallel for
#endif
#pragma GCC unroll 2
    for (int i = 0; i < 106; i++)
        tally(bins, a[i]);

#pragma omp parallel num_threads(2)
#pragma omp single
#pragma gpu_launch
    for (int i = 0; i < 107; i++)
        a[i] += 1;

#pragma gpu_defaults(block_size=32)
#pragma gpu_data(inout(a[:200]))
    _Pragma("GCC unroll 2") _Pragma("gpu_launch")
    for (int i = 0; i < 108; i++)
        a[i] ^= 5;

#pragma gpu_data(inout(a))
    {
        do
#pragma gpu_launch
            for (int i = 0; i < 109; i++)
                a[i] += i;
        while (0);
        FETCH(a, 200)
        sum += a[108] + (omp_get_wtime() < 0);
    }
    for (int i = 0; i < 200; i++)
        sum += a[i] * (i % 7);
    printf("%ld %d %d %d %d\n", sum, bins[0], bins[1], bins[2], bins[3]);
    return 0;
}
