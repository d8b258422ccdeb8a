/* A pragma that moves inward, for the sake of a scatter, leaves the bits of the sums that it finds. */
// sanitize
// stderr: teams .*:22 threads
#include <stdio.h>

enum { N = 3000 };

int main(void) {
    static float x[N], y[N];
    static int at[N];
    for (int i = 0; i < N; i++) {
        x[i] = 1.0f / (float)(1 + i * i % 1013);
        at[i] = i * i % N;
    }
    float total = 1;
#pragma gpu_launch
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < N; i++)
            y[at[i]] = x[i] * total;
        float sum = 0;
        /* One team adds these up. */
        for (int i = 0; i < N; i++) {
            x[i] += y[i] / 8;
            sum += x[i];
        }
        total = sum / 7;
    }
    printf("%a %a\n", total, x[N - 1]);
}
