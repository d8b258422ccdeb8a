/* A global temporary keeps its last value for a cleanup function. */
#include <stdio.h>

static int last, squares[100];

static void report(const int *unused) {
    (void)unused;
    printf("%d %d\n", last, squares[9]);
}

int main(void) {
    __attribute__((cleanup(report))) int guard = 0;
#pragma gpu_launch
    for (int i = 0; i < 100; i++) {
        last = i * i;
        squares[i] = last;
    }
    return guard;
}
