/* Data that lies ready on the device takes a short way to its kernel, but not past a doubt. */
// env: GPUPP_OFFLOAD=auto
// stderr: 'to' overlaps 'from'
// stderr: 'from' overlaps '.*total
// stderr: 'to' overlaps '\*step'
#include <stdio.h>
#include <stdlib.h>

enum { N = 300 };

static void fill(long *to) {
#pragma gpu_launch
    for (int i = 0; i < N + 1; i++)
        to[i] = i % 7;
}

static void add_one(long *to, const long *from) {
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        to[i] = from[i] + 1;
}

static void add_up(long *total, const long *from) {
#pragma gpu_launch(reduce(+ : *total))
    for (int i = 0; i < N; i++)
        *total += from[i];
}

static void spread(long *to, const long *step) {
#pragma gpu_launch
    for (int i = 0; i < N / 10; i++)
        for (int k = 0; k < *step; k++)
            to[i * 10 + k] = 2;
}

static void show(const long *a) {
    long hash = 0;
    for (int i = 0; i < N + 1; i++)
        hash = (hash * 31 + a[i]) % 1000003;
    printf("%ld\n", hash);
}

static void try_all(long *a, long *b) {
    long total = 0;
    fill(a), fill(b);
    add_one(a, b), add_one(a + 1, a);
    show(a);
    fill(a);
    add_up(&total, a), add_up(a + 100, a);
    show(a);
    fill(a);
    spread(a, b + 6), fill(a), spread(a, a + 12);
    show(a);
    printf("%ld\n", total);
}

int main(void) {
    long *a = calloc(N + 1, sizeof *a), *b = calloc(N + 1, sizeof *b);
    try_all(a, b);
#pragma gpu_data(inout(a[0 : N + 1], b[0 : N + 1]))
    try_all(a, b);
    free(a);
    free(b);
}
