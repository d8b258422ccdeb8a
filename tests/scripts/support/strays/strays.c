/* Each loop reaches outside an array or its section if the second argument is not 0. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 512, SPARE = 64 };
struct point {
    double x;
    unsigned kind : 3;
};
static int *x, *y, *at;
static struct point *points;

static int element(const int *from, int index) { return from[index]; }

static void gather(void) {
#pragma gpu_launch(in(x[0 : N]))
    for (int i = 0; i < N; i++)
        y[i] = x[at[i]];
}

static void scatter(void) {
#pragma gpu_launch(inout(x[0 : N]))
    for (int i = 0; i < N; i++)
        x[(size_t)at[i]] = i;
}

static void callee(void) {
#pragma gpu_data(in(x[0 : N]))
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = element(x, at[i]);
}

static void condition(void) {
#pragma gpu_launch(in(x[0 : N]))
    for (int i = 0; i < N; i++)
        if (at[i] >= N)
            y[i] = x[i + 1];
}

static void sum(void) {
    long total = 0;
#pragma gpu_launch(in(x[0 : N]))
    for (int i = 0; i < N; i++)
        total += x[at[i]];
    y[0] = (int)total;
}

static void histogram(void) {
#pragma gpu_launch(reduce(+ : x[0 : N]))
    for (int i = 0; i < N; i++)
        x[at[i]]++;
}

static void member(void) {
#pragma gpu_launch(in(points[0 : N]))
    for (int i = 0; i < N; i++)
        y[i] = points[at[i]].kind;
}

static void copy(void) {
#pragma gpu_launch(in(x[0 : N]))
    for (int i = 0; i < N; i++)
        memcpy(&y[i], &x[at[i]], sizeof *y);
}

static void search(void) {
#pragma gpu_launch(in(x[0 : N]))
    for (int i = 0; i < N; i++) {
        int k = at[i];
        while (x[k] % 2 == 0)
            k++;
        y[i] = k;
    }
}

static void exits(void) {
#pragma gpu_launch(in(x[0 : N]))
    for (int i = 0; i < N; i++)
        if (x[at[i]] != at[i])
            exit(0);
}

static void allocation(void) {
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = x[at[i] < N ? at[i] : -1 - i];
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(void);
    } loops[] = {{"gather", gather},
                 {"scatter", scatter},
                 {"callee", callee},
                 {"condition", condition},
                 {"sum", sum},
                 {"member", member},
                 {"histogram", histogram},
                 {"copy", copy},
                 {"search", search},
                 {"exits", exits},
                 {"allocation", allocation}};
    if (count != 3)
        return 2;
    x = malloc((N + SPARE) * sizeof *x), y = calloc(N, sizeof *y), at = malloc(N * sizeof *at);
    points = calloc(N + SPARE, sizeof *points);
    for (int i = 0; i < N + SPARE; i++)
        points[i].kind = (unsigned)(x[i] = i) % 8;
    for (int i = 0; i < N; i++)
        at[i] = i;
    at[N - 1] += atoi(arguments[2]);
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        if (strcmp(loops[i].name, arguments[1]) == 0)
            loops[i].run();
    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + (unsigned)(x[i] + y[i]);
    printf("%u\n", hash);
    return 0;
}
