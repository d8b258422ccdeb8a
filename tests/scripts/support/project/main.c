#include "scale.h"

#include <stdio.h>

int main(void) {
    enum { N = 1000 };
    static long values[N];
    for (int i = 0; i < N; i++)
        values[i] = i;
    scale(N, values);
    long sum = 0;
    for (int i = 0; i < N; i++)
        sum += values[i];
    printf("sum %ld\n", sum);
    return 0;
}
