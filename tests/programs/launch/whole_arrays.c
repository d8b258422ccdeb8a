/* gpupp_sum and its kin give the serial header's answers for every type, wherever the data is. */
// again: GPUPP_VERIFY=1
// again: GPUPP_RESIDENT=0
// again: GPUPP_OFFLOAD=off
// stderr: ^gpupp: launch \S*whole_array_loops\.c:\d+ iterations=3001\b
// stderr: \A(?![\s\S]*gpupp: launch \S*whole_array_loops\.c:\d+ iterations=2999\b)
#include <gpupp.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define N 3001

#define SHOW(label, a, n)                                                                          \
    printf("%s: sum %.1Lf, min %.1Lf at %ld, max %.1Lf at %ld\n", label,                           \
           (long double)gpupp_sum(a, n), (long double)gpupp_min(a, n), gpupp_minloc(a, n),         \
           (long double)gpupp_max(a, n), gpupp_maxloc(a, n))

/* Every value comes twice, so each extreme is a tie. */
#define TRY_TYPE(type, scale)                                                                      \
    do {                                                                                           \
        type *a = malloc(N * sizeof *a);                                                           \
        for (long i = 0; i < N; i++)                                                               \
            a[i] = (type)(((i * 37 + 500) % 1499 - 700) * (scale));                                \
        SHOW(#type " on the host", a, N - 2);                                                      \
        gpupp_data_begin(a, N * sizeof *a, GPUPP_IN);                                              \
        SHOW(#type, a, N);                                                                         \
        SHOW(#type ", a part", a + 1001, 77);                                                      \
        SHOW(#type ", empty", a, 0);                                                               \
        gpupp_data_end(a);                                                                         \
        free(a);                                                                                   \
    } while (0)

static void try_special_values(void) {
    static const float mixed[] = {NAN, 2, -0.0F, 0, 2, NAN};
    static const double only_nan[] = {NAN, NAN};
    static const int all_largest[] = {INT_MAX, INT_MAX, INT_MAX};
#pragma gpu_data(in(mixed[0 : 6], only_nan[0 : 2], all_largest[0 : 3]))
    {
        printf("mixed: %g at %ld, %g at %ld\n", gpupp_min(mixed, 6), gpupp_minloc(mixed, 6),
               gpupp_max(mixed, 6), gpupp_maxloc(mixed, 6));
        printf("only NaN: %g at %ld\n", gpupp_min(only_nan, 2), gpupp_minloc(only_nan, 2));
        SHOW("all largest", all_largest, 3);
        SHOW("negative count", all_largest, -3);
    }
}

static void try_device_memory(void) {
    int *squares = gpupp_device_alloc(N * sizeof *squares);
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        squares[i] = (i - 1200) * (i - 1200);
    SHOW("device memory", squares, N);
    gpupp_device_free(squares);
}

int main(void) {
    TRY_TYPE(bool, 1);
    TRY_TYPE(char, 1);
    TRY_TYPE(signed char, 1);
    TRY_TYPE(unsigned char, 1);
    TRY_TYPE(short, 40);
    TRY_TYPE(unsigned short, 40);
    TRY_TYPE(int, 2000000);
    TRY_TYPE(unsigned, 2000000);
    TRY_TYPE(long, 1L << 40);
    TRY_TYPE(unsigned long, 1L << 40);
    TRY_TYPE(long long, 1L << 40);
    TRY_TYPE(unsigned long long, 1L << 40);
    TRY_TYPE(float, 0.5);
    TRY_TYPE(double, 0.25);
    try_special_values();
    try_device_memory();
    return 0;
}
