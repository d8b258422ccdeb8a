/* A block is large enough, and its size is safe to work out, however that is computed. */
// sanitize
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 8 };
static long out[COUNT];

static void narrowed(void) {
#pragma gpu_launch
    for (int i = 0; i < COUNT; i++) {
        unsigned char n = i - 9;
        int *p = malloc(n * sizeof *p);
        for (int k = 0; k < n; k++)
            p[k] = k + i;
        out[i] += p[n - 1] + p[0];
        free(p);
    }
}

static void guarded(int n, int parts, const int *size) {
#pragma gpu_launch
    for (int i = 0; i < COUNT; i++) {
        if (parts > 0) {
            int *p = calloc(n / parts, sizeof *p);
            out[i] += p[0] + 1;
            free(p);
        }
        if (size) {
            int *q = calloc(*size, sizeof *q);
            out[i] += q[*size - 1] + 2;
            free(q);
        }
    }
}

int main(void) {
    narrowed();
    guarded(12, 0, NULL);
    guarded(12, 3, &(int){5});
    for (int i = 0; i < COUNT; i++)
        printf("%ld\n", out[i]);
    return 0;
}
