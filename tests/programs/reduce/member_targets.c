/* Targets that are more than a name, beside other uses of the same objects. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#define N 200
#define MAX(a, b) ((a) > (b) ? (a) : (b))

struct totals {
    int weight;
    double sum;
    long bins[4];
};

struct model {
    int n;
    struct totals *totals;
    union {
        int count;
        float unused;
    };
};

static double x[N];
static struct {
    double copy[N], sum;
    int count;
} large;

static double checked(int i) {
    assert(i >= 0);
    return x[i];
}

static void variable_arrays(int n) {
    int pairs[n][2];
    memset(pairs, 0, sizeof pairs);
#pragma gpu_launch(reduce(+ : pairs))
    for (int i = 0; i < N; i++)
        pairs[i % n][i % 2] += i;
#pragma gpu_launch(reduce(+ : pairs[1:2]))
    for (int i = 0; i < N; i++)
        pairs[1 + i % 2][i % 3 == 0]--;
    printf("%d %d %d %d\n", pairs[0][0], pairs[1][1], pairs[2][1], pairs[n - 1][1]);
}

int main(void) {
    struct totals totals = {.weight = 5, .sum = 1.5};
    struct model model = {.n = N, .totals = &totals}, *m = &model;
    double ends[2] = {1, 2}, *last = &ends[1], high = -1e9;
    for (int i = 0; i < N; i++)
        x[i] = i * 37 % 101 - 50;

#pragma gpu_launch(reduce(+ : m->totals->sum, m->count, m->totals->bins))
    for (int i = 0; i < m->n; i++) {
        m->totals->sum += x[i] * m->totals->weight;
        m->count++;
        m->totals->bins[i % 4] += i;
    }
    printf("%g %d %ld\n", totals.sum, model.count, totals.bins[3]);

#pragma gpu_launch(reduce(+ : large.sum, ends[0], *last), reduce(max : high))
    for (int i = 0; i < N; i++) {
        extern int offset;
        large.copy[i] = i + offset;
        large.sum += x[i];
#pragma gpu_atomic
        large.count++;
        ends[0] += x[i];
        *last -= i;
        high = MAX(high, checked(i));
    }
    printf("%g %g %d %g %g %g\n", large.copy[N - 1], large.sum, large.count, ends[0], ends[1],
           high);

    variable_arrays(7);
    return 0;
}

int offset = 3;
