/* Host loops around short launches, which one kernel finishes where it can. */
// stderr: teams \S*time_loops.c:24
// stderr: teams \S*time_loops.c:43
// stderr: teams \S*time_loops.c:52
// stderr: teams \S*time_loops.c:65
// sanitize
#include <stdio.h>
#include <stdlib.h>

enum { WIDE = 37 };

static void smooth(int n, const double *from, double *to) {
#pragma gpu_launch
    for (int i = 1; i < n - 1; i++)
        to[i] = 0.5 * from[i] + 0.25 * (from[i - 1] + from[i + 1]);
}

/* The host's own code, and the values that it leaves, are part of the loop. */
static double driven(int steps, int n, double *u, double *v, double *probe) {
    double time = 0;
    int step;
    u[0] = 1;
    /* It ends early if there are many steps. */
    for (step = 0; step < steps; step++) {
        time += 0.125;
        u[0] = time;
#pragma gpu_launch
        for (int i = 1; i < n; i++)
            v[i] = u[i - 1] + time * 0.01;
#pragma gpu_launch
        for (int i = 1; i < n; i++)
            u[i] = 0.5 * (u[i] + v[i]);
        probe[step] = u[n / 2];
        if (time > 4)
            break;
    }
    return time + step;
}

/* The launches are in a callee. */
static void by_calls(int steps, int n, double *u, double *v) {
    /* Two calls of one function, with the arrays exchanged. */
    for (int step = steps; step > 0; step -= 2) {
        smooth(n, u, v);
        smooth(n, v, u);
    }
}

static void planar(int steps, int n, double (*a)[WIDE], double (*b)[WIDE]) {
    /* The second launch needs the whole of the first,
     * and the next step the whole of the second. */
    for (int step = 0; step < steps; step++) {
#pragma gpu_launch
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < WIDE - 1; j++)
                b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
#pragma gpu_launch
        for (int j = 1; j < WIDE - 1; j++)
            for (int i = 1; i < n - 1; i++)
                a[i][j] = b[i][j] + step;
    }
}

static double swapping(int steps, int n, double *u, double *v) {
    for (int step = 0; step < steps; step++) {
        smooth(n, u, v);
        double *old = u;
        u = v;
        v = old;
#pragma gpu_launch
        for (int i = 0; i < n; i++)
            u[i] += step;
    }
    return u[n / 2];
}

/* The array outlives all that is put around the loop. */
static float on_the_stack(void) {
    float u[500] = {0};
    for (int step = 0; step < 40; step++) {
#pragma gpu_launch
        for (int i = 0; i < 500; i++)
            u[i] += 1;
    }
    return u[3];
}

int main(void) {
    printf("%g\n", on_the_stack());
    static const int sizes[] = {0, 1, 3, 200, 2500, 40000};
    for (int size = 0; size < 6; size++) {
        const int n = sizes[size], steps = size == 4 ? 50 : size + 1;
        double *u = calloc(n + 1, sizeof *u), *v = calloc(n + 1, sizeof *v);
        double *probe = calloc(steps, sizeof *probe), sum = 0;
        for (int i = 0; i < n; i++)
            u[i] = i % 17;
        const double end = driven(steps, n, u, v, probe);
        by_calls(steps, n, u, v);
        planar(steps, n / WIDE, (double(*)[WIDE])u, (double(*)[WIDE])v);
        sum += swapping(steps, n, u, v) + swapping(steps + 1, n, u, v);
        for (int i = 0; i < n; i++)
            sum += (u[i] + 3 * v[i]) * (i % 5 + 1);
        printf("%d: %a %a %a\n", n, end, sum, probe[steps / 2]);
        free(u);
        free(v);
        free(probe);
    }
    return 0;
}
