/* Serial idioms, as their textbooks write them. */
#include "loops.h"

#include <gpupp.h>

void prefix_sum(int n, const int *x, int *y) {
    int sum = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        sum += x[i];
        y[i] = sum;
    }
}

int compact(int n, const float *x, float limit, float *y) {
    int count = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        if (x[i] > limit)
            y[count++] = x[i];
    return count;
}

int find_first(int n, const int *x, int key) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        if (x[i] == key)
            return i;
    return -1;
}

void histogram(int n, const unsigned char *x, int *bins) {
#pragma gpu_launch
    for (int b = 0; b < 256; b++)
        bins[b] = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        bins[x[i]]++;
}

int sum_inferred(int n, const int *x) {
    int sum = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

int sum_named(int n, const int *x) {
    int sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

void sort(int n, const int *x, int *y) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        y[i] = x[i];
    gpupp_sort(y, n);
}

void edit_distance(int n, const int *s, const int *t, int *d) {
    const int w = n + 1;
#pragma gpu_launch
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++) {
            int best = d[(i - 1) * w + j - 1] + (s[i - 1] != t[j - 1]);
            if (d[(i - 1) * w + j] + 1 < best)
                best = d[(i - 1) * w + j] + 1;
            if (d[i * w + j - 1] + 1 < best)
                best = d[i * w + j - 1] + 1;
            d[i * w + j] = best;
        }
}
