/* A histogram: a reduction over a whole array. Each block counts in shared memory. */
#include <stdio.h>
#include <stdlib.h>

enum { BINS = 256 };

static void histogram(long n, const unsigned char *bytes, unsigned *counts) {
#pragma gpu_launch
    for (long i = 0; i < n; i++)
        counts[bytes[i]]++;
}

int main(void) {
    const long n = 1000000;
    unsigned char *bytes = malloc(n);
    if (!bytes)
        abort();
    unsigned expected[BINS] = {0};
    for (long i = 0; i < n; i++) {
        bytes[i] = (unsigned char)(i * i / 1000);
        expected[bytes[i]]++;
    }

    unsigned counts[BINS] = {0};
    histogram(n, bytes, counts);

    int wrong = 0;
    for (int bin = 0; bin < BINS; bin++)
        wrong += counts[bin] != expected[bin];
    printf("histogram: %d of %d bins are right\n", BINS - wrong, BINS);
    free(bytes);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
