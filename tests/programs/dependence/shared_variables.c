/* Variables that all iterations change need no clause. */
// sanitize
#include "support/digest.h"

#include <math.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { N = 3000, ROW = 50 };

struct summary {
    long weight, total;
};

static int hits, last_hit = -1;

static void hit(int at) {
    hits++;
    last_hit = at;
}

static void add_to(long *total, long amount) { *total += amount; }

int main(void) {
    unsigned *a = filled(N, 1000), *rows = filled(N / ROW, 1);
    long total = 5, through_pointer = 7;
    double low = 1e9;
    unsigned high = 0, peak = 0;
    int at = -1, last = -1, found = 5, missing = 5;
    struct summary summary = {3, 1};
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        total += a[i];
        low = fmin(low, a[i] + 2.5);
        high = MAX(MAX(high, a[i]), 3u);
        if (a[i] > peak)
            peak = a[i], at = i;
        summary.total += summary.weight * a[i];
    }
    printf("%ld %g %u %u %d %ld\n", total, low, high, peak, at, summary.total);

#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        if (a[i] % 7 == 0)
            last = i;
        if (a[i] == a[17])
            found = 1;
        if (a[i] > 1000)
            missing = 1;
        if (a[i] < 100)
            hit(i);
        add_to(&through_pointer, a[i]);
    }
    printf("%d %d %d %d %d %ld\n", last, found, missing, hits, last_hit, through_pointer);

#pragma gpu_launch
    for (int r = 0; r < N / ROW; r++) {
        unsigned sum = 0;
#pragma gpu_loop
        for (int c = 0; c < ROW; c++) {
            sum += a[r * ROW + c];
            total += c;
        }
        rows[r] = sum;
    }
    show("rows", rows, N / ROW);
    printf("%ld\n", total);
    free(a);
    free(rows);
    return 0;
}
