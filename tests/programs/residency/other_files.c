/* Data stays across calls into another file. */
// flags: parts/solver.c parts/stepper.c
// max-bytes: 900000
#include <stdio.h>
#include <stdlib.h>

enum { N = 50000 };

void relax(long *values, int count);
long relax_often(long *values, int count);
long middle_of(const long *values, int count);

int main(void) {
    long *values = calloc(N, sizeof *values);
#pragma gpu_defaults(block_size = 128)
    for (int step = 0; step < 10; step++) {
        relax(values, N);
        printf("%ld\n", middle_of(values, N));
    }
    printf("%ld\n", relax_often(values, N));
    printf("%ld\n", values[N - 1]);
    return 0;
}
