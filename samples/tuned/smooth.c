/* The Makefile changes this loop's kernel, so that it leaves out the test for a zero weight. */
#include <stdio.h>
#include <stdlib.h>

static void smooth(int n, const float *weight, const float *x, float *y) {
#pragma gpu_launch
    for (int i = 1; i < n - 1; i++)
        y[i] = weight[i] == 0 ? 0 : weight[i] * (x[i - 1] + x[i + 1]);
}

int main(void) {
    enum { COUNT = 100000 };
    static float weight[COUNT], x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        weight[i] = (float)(i % 2);
        x[i] = (float)i;
    }

    smooth(COUNT, weight, x, y);

    int wrong = 0;
    for (int i = 1; i < COUNT - 1; i++)
        wrong += y[i] != (float)(i % 2 * 2 * i);
    printf("smooth: %d of %d elements are right\n", COUNT - 2 - wrong, COUNT - 2);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
