/* A floating-point sum does not depend on which block finishes first. */
// stdout: 0 of 1000 differ
#include <stdio.h>

enum { N = 20011, REPEATS = 1000 };

static float x[N];

static float sum(void) {
    float total = 0;
#pragma gpu_launch(block_size = 64, iters_per_thread = 16, reduce(+ : total))
    for (int i = 0; i < N; i++)
        total += x[i];
    return total;
}

int main(void) {
    for (int i = 0; i < N; i++)
        x[i] = 1.0F / (float)(1 + i * 7919 % 10007) * (i % 3 ? 1e3F : -1e-3F);
    float first = sum();
    int differing = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++)
        differing += sum() != first;
    printf("%d of %d differ\n", differing, REPEATS);
    return 0;
}
