/* Loops launch from constructors, and give their result in exit handlers and destructors. */
// stderr: launch outside_main.c:14
#include <stdio.h>
#include <stdlib.h>

enum { N = 300 };
static int cubes[N], order[N];

static long weigh(const int *values, const int *places) {
    long sum = 0;
    if (!values[1])
        return -1;

#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < N; i++)
        sum += (long)values[places[i]] * i;
    return sum;
}

__attribute__((constructor(200))) static void first(void) {
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        cubes[i] = i * i * i, order[i] = N - 1 - i;
    printf("constructor %ld\n", weigh(cubes, order));
}

static void late(void) { printf("handler %ld\n", weigh(cubes, order)); }

__attribute__((destructor)) static void last(void) {
    printf("destructor %ld\n", weigh(order, order));
}

int main(void) {
    atexit(late);
    printf("main %ld\n", weigh(cubes, order));
}
