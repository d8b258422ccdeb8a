/* Unusual headers, and what may stand between collapsed loops. */
#include <stdio.h>

#define N 40

static int a[N], b[N][N];

static void show(const char *label) {
    long check = 0;
    for (int r = 0; r < N; r++) {
        check += a[r] * (r + 1L);
        for (int c = 0; c < N; c++)
            check += b[r][c] * (1L + (r * N + c) % 11);
    }
    printf("%s %ld\n", label, check);
}

static int half(int n) { return n / 2; }

struct extent {
    int first, count;
};

int margin = 2;
static int first_of(struct extent extent) { return extent.first + margin; }
static int end_of(const struct extent *extent) { return extent->first + extent->count; }

static void accessors(int margin) {
    struct extent extent = {3, 20};
#pragma gpu_launch
    for (int i = first_of(extent); i < end_of(&extent); i++) {
        a[i] += margin;
        {
            extern int margin;
            a[i] *= margin;
        }
    }
    show("accessors");
}

/* The start, and what the header declares, are evaluated once, before anything is overwritten. */
static void overwritten_headers(void) {
    int tail = 3;
    a[2] = 2;
#pragma gpu_launch
    for (int i = a[2] - 1; i < N; i++)
        a[i] = 7 - i;
#pragma gpu_launch
    for (int *p = a + a[4]; p < a + N; p++)
        *p += 2;
#pragma gpu_launch
    for (int i = 0, end = a[3], step = a[7]; i < 5 * end; i += step / 2)
        a[i] += i;
#pragma gpu_launch
    for (int i = tail; i < N; i++) {
        b[0][i] = i;
#pragma gpu_atomic
        tail++;
    }
#pragma gpu_launch
    for (int r = 1; r < N; r++) {
        b[r][0] = r;
#pragma gpu_loop
        for (int c = 0, end = b[r][0]; c < end; c++)
            b[r][c] = -c;
    }
    printf("%d\n", tail);
    show("overwritten");
}

int main(void) {
    size_t length = N;
    int i = 5, t = 3, width = 7;

#pragma gpu_launch
    for (; i < 3.5e1; i = 2 + i)
        a[i] += i;
    printf("%d\n", i);
#pragma gpu_launch
    for (int k = 0, end = half(N) + 1; k < end; k++)
        a[k] += 100;
#pragma gpu_launch
    for (int k = 0; (size_t)k < length; k++)
        a[k] *= 2;
#pragma gpu_launch
    for (i = t; i < N; i++) {
        t = 3 * i;
        a[i] += t;
    }
    printf("%d %d\n", i, t);
#pragma gpu_launch
    for (size_t left = length; left; left--)
        a[left - 1] += 1;
    show("headers");

#pragma gpu_launch(collapse = 2)
    for (int r = 0; r < N; r++) {
        int c, product;
        double unused_start = 0;
        t = r / 2, i = t + 1;
        for (c = t; c < r; c++) {
            product = r * c;
            unused_start = product + i;
            b[r][c] = (int)unused_start;
        }
    }
    printf("%d %d\n", i, t);
    show("preludes");

#pragma gpu_launch
    for (int r = 0; r < N; r++) {
        const int room = width + 1;
        int line[room];
        for (int k = 0; k < room; k++)
            line[k] = r + k;
        a[r] = line[r % room];
    }
    show("array");
    accessors(11);
    overwritten_headers();
    return 0;
}
