/* Variables from outside a loop that each iteration assigns before reading, by every route. */
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include <string.h>

#define N 301

typedef struct {
    char tag; /* padding follows */
    double x, y;
} Point;

static long out[N];
static double scratch;
int row, column, depth;
static struct {
    int scale;
    int cells[N];
} table = {.scale = 3};

static void show(const char *label) {
    long check = 0;
    for (int i = 0; i < N; i++)
        check += out[i] * (1 + i % 7);
    printf("%s %ld\n", label, check);
}

static void split(int value, int *high, int *low) {
    *high = value / 10;
    if (value % 2)
        *low = 1;
    else
        *low = value % 10;
}

static void place(Point *p, int i) {
    p->tag = 'a';
    p->x = i;
    p->y = 2 * p->x;
}

static void add(Point *sum, const Point *a, const Point *b) {
    *sum = (Point){'s', a->x + b->x, a->y + b->y};
}

static double length(Point *p) { return p->x + p->y; }
static double descend(Point *p, int n) { return n ? p->x + descend(p, n - 1) : p->y; }
static double twice_scratch(void) { return 2 * scratch; }

static double advance_scratch(void) { return scratch += 3; }
static double times_scratch(double x) { return x * scratch; }

static long final;
__attribute__((destructor)) static void farewell(void) { printf("final %ld\n", final); }

static void paths(void) {
    int i, k, t, u, v;
#pragma gpu_launch
    for (i = 0; i < N; i++) {
        switch (i % 3) {
        case 0: t = 1; break;
        case 1: t = 2; /* falls through */
        default: t = i;
        }
        if (i % 5 == 0)
            goto late;
        u = 7;
        goto use;
    late:
        u = 9;
    use:
        out[i] = i > 4 && (v = i * i) > 50 ? v : t + u;
    }
    show("branches");
    printf("%d %d %d\n", i, t, u);

#pragma gpu_launch
    for (i = 0; i < N; i++) {
        k = 0;
        do
            t = i + k;
        while (++k < i % 4);
        for (k = 0; k < 3; k++)
            u = t * k;
        for (k = 0; k < i % 3; k++)
            for (v = 0; v < k; v++)
                u += v;
        out[i] = t + u;
    }
    show("loops");
    for (v = 0; v < 2; v++)
        printf("%d %d %d\n", k, t, u);
}

static void through_addresses(Point origin) {
    int high, low, exponent;
    unsigned bits;
    double whole;
    float single;
    Point p, q;
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        split(i, &high, &low);
        double rest = frexp(i + 1, &exponent) + modf(i / 4.0, &whole);
        single = (float)i;
        memcpy(&bits, &single, sizeof bits);
        place(&p, i);
        add(&q, &p, &origin);
        add(&q, &q, &q);
        out[i] = high + low + exponent + (long)(whole + 1024 * rest) + bits % 1009 +
                 (long)(length(&q) + length(&origin) + descend(&origin, i % 3));
    }
    show("addresses");
    printf("%d %d %d %g %c %g\n", high, low, exponent, whole, q.tag, q.y);

#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        p.y = i;
        p.x = -2 * i;
        p.tag = 'p';
        q = p;
        double *view = &origin.x;
        out[i] = (long)(q.x * *view + q.y);
    }
    show("fields");
    printf("%c %g\n", p.tag, p.x);
}

static void globals(void) {
#pragma gpu_launch
    for (row = 0; row < N; row++) {
        out[row] = 0;
        for (column = 0; column < row % 5; column++)
            for (depth = 0; depth < column; depth++) {
                scratch = row + depth;
                out[row] += (long)twice_scratch();
            }
        table.cells[row] = table.scale * row;
    }
    show("globals");
    printf("%d %d %d\n", row, column, table.cells[N - 1]);

#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        scratch = i;
        out[i] = final = (long)times_scratch(advance_scratch());
    }
    show("changed by an argument");
}

static void members(Point *p) {
    struct {
        int n, a[8];
    } small = {.n = 8};
#pragma gpu_launch
    for (int i = 0; i < small.n; i++)
        small.a[i] = i * i;
    printf("%d %d\n", small.a[2], small.a[7]);

#pragma gpu_launch(private(p->x, small.a))
    for (int i = 0; i < N; i++) {
        p->x = i + p->y;
        small.a[0] = i;
        out[i] = (long)p->x + small.a[0] + small.a[3];
    }
    show("private members");
}

typedef struct {
    int cells[8];
} Few;

static Few few;
static int *cells_of(Few *owner) { return owner->cells; }

static void structs_under_other_names(int *cells) {
    Few own = {{0}};
    int *view = cells_of(&own);
#pragma gpu_launch
    for (int i = 0; i < 8; i++) {
        cells[i] = i;
        view[i] = 10 * i;
        out[i] = few.cells[i] + own.cells[i];
    }
    show("other names");
}

int main(void) {
    Point origin = {'o', 3, 4};
    paths();
    through_addresses(origin);
    globals();
    members(&origin);
    structs_under_other_names(few.cells);
    return 0;
}
