/* Both sorts, on host, resident, listed and device data, are stable and put NaNs last. */
// stdout: all sorted
// stderr: launch gpupp_sort
// again: GPUPP_OFFLOAD=off
// sanitize
#include <gpupp.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char letters[3];
} Tag;

static unsigned long draw(long i) {
    const unsigned long mixed = ((unsigned long)i + 1) * 0x9E3779B97F4A7C15UL;
    return i % 3 ? mixed ^ mixed >> 29 : (unsigned long)(i % 5 - 2);
}

static void require(int holds, const char *what, long n) {
    if (!holds)
        printf("%s is wrong for %ld\n", what, n);
}

/* The values are the first places, so they show whether equal keys have kept their order. */
#define CHECK(name, Key, Value, make)                                                              \
    static void name(long n, int is_listed) {                                                      \
        Key *keys = malloc(n * sizeof *keys + 1), *alone = malloc(n * sizeof *keys + 1),           \
            *first = malloc(n * sizeof *keys + 1);                                                 \
        Value *values = malloc(n * sizeof *values + 1);                                            \
        for (long i = 0; i < n; i++)                                                               \
            keys[i] = alone[i] = first[i] = (Key)(make), values[i] = (Value)i;                     \
        if (is_listed)                                                                             \
            gpupp_data_begin(keys, n * sizeof *keys, GPUPP_INOUT),                                 \
                gpupp_data_begin(alone, n * sizeof *keys, GPUPP_INOUT);                            \
        gpupp_sort_by_key(keys, values, n);                                                        \
        gpupp_sort(alone, n);                                                                      \
        if (is_listed)                                                                             \
            gpupp_data_end(keys), gpupp_data_end(alone);                                           \
        int is_right = memcmp(keys, alone, n * sizeof *keys) == 0;                                 \
        for (long i = 0; i < n; i++) {                                                             \
            const int is_nan = isnan((double)keys[i]), was_nan = i && isnan((double)keys[i - 1]);  \
            is_right &= memcmp(&keys[i], &first[(long)values[i]], sizeof *keys) == 0;              \
            is_right &=                                                                            \
                i == 0 || keys[i - 1] < keys[i] || is_nan > was_nan ||                             \
                ((keys[i - 1] == keys[i] || (is_nan && was_nan)) && values[i - 1] < values[i]);    \
        }                                                                                          \
        require(is_right, #name, n);                                                               \
        free(keys), free(alone), free(first), free(values);                                        \
    }

static double special(long i) {
    const double all[] = {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY};
    return i % 4 ? (double)(long)draw(i) / 1e9 : all[i / 4 % 6];
}

CHECK(chars, signed char, int, draw(i))
CHECK(shorts, unsigned short, short, draw(i))
CHECK(ints, int, long, draw(i))
CHECK(longs, unsigned long, int, draw(i))
CHECK(floats, float, double, special(i))
CHECK(doubles, double, float, special(i))

static void resident(long n) {
    int *keys = malloc(n * sizeof *keys);
    Tag *tags = malloc(n * sizeof *tags);
#pragma gpu_launch
    for (long i = 0; i < n; i++) {
        keys[i] = (int)(n / 2 - i);
        tags[i] = (Tag){{(char)i, 1, (char)(i >> 8)}};
    }
    gpupp_sort_by_key(keys, tags, n);
    int is_right = 1;
    for (long i = 0; i < n; i++)
        is_right &= keys[i] == n / 2 - (n - 1 - i) && tags[i].letters[0] == (char)(n - 1 - i) &&
                    tags[i].letters[2] == (char)((n - 1 - i) >> 8);
    require(is_right, "resident data", n);
    free(keys), free(tags);
}

static void elsewhere(void) {
    enum { N = 300 };
    int *device = gpupp_device_alloc(N * sizeof *device), listed[N], on_stack[N];
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        device[i] = listed[i] = on_stack[i] = N - i;
    gpupp_sort_by_key(device, on_stack, N);
#pragma gpu_data(inout(listed))
    gpupp_sort(listed, N);
    require(gpupp_minloc(device, N) == 0 && on_stack[0] == 1 && listed[N - 1] == N,
            "device and listed data", N);
    gpupp_device_free(device);
}

int main(void) {
    void (*const checks[])(long, int) = {chars, shorts, ints, longs, floats, doubles};
    for (int k = 0; k < 6; k++) {
        for (long n = 0; n < 40; n += 1 + n)
            checks[k](n, 0);
        checks[k](k == 2 ? 8193 : 700, 1);
    }
    resident(11000);
    elsewhere();
    puts("all sorted");
    return 0;
}
