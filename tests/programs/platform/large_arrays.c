/* A thread's arrays may be larger than the 512 KiB that a GPU gives it for variables. */
#include <stdio.h>

enum { N = 6, WIDE = 70000 };

static long every_thousandth(const long *values) {
    long sum = 0;
    for (int k = 0; k < WIDE; k += 1000)
        sum += values[k];
    return sum;
}

int main(void) {
    static long out[N];
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        long inner[WIDE], rows[3][WIDE] = {{i}, [2] = {[1000] = 5}};
        for (int k = 0; k < WIDE; k++)
            inner[k] = k * i;
        rows[1][i * 1000] += sizeof inner;
        out[i] = every_thousandth(inner) + every_thousandth(rows[i % 3]);
    }
    for (int i = 0; i < N; i++)
        printf("%ld\n", out[i]);
}
