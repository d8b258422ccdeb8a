/* Idioms that the random loops lack: in nests, through pointers and callees, and as wavefronts. */
// again: GPUPP_VERIFY=1
// stderr: \A(?!(?:.|\n)*warning)
// sanitize
#include "../dependence/support/digest.h"

#include <complex.h>
#include <stdbool.h>

enum { N = 9000, ROWS = 70, COLUMNS = 45 };

struct list {
    unsigned *items;
    int count;
};

static void append(struct list *list, unsigned item) { list->items[list->count++] = item; }

static void filters(void) {
    unsigned *x = filled(N, 100), *out = filled(N, 7);
    struct list list = {out, 0};
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        if (x[i] % 3 == 0)
            append(&list, x[i] + i);
    int kept = 0;
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        if (x[i] > 40)
            x[kept++] = x[i];
    printf("%d %d\n", list.count, kept);
    show("appended", out, N), show("in place", x, N);
    free(x), free(out);
}

static void ragged_rows(int rows) {
    unsigned *length = filled(rows, 5), *start = filled(rows, 2), *out = filled(4 * rows, 2);
    size_t next = 0;
#pragma gpu_launch
    for (int i = 0; i < rows; i++) {
        start[i] = next;
        for (unsigned j = 0; j < length[i]; j++)
            out[next + j] = i + j;
        next += length[i];
    }
    show("starts", start, rows), show("rows", out, next);
    free(length), free(start), free(out);
}

static unsigned *find(unsigned *x, long n, unsigned wanted) {
#pragma gpu_launch
    for (unsigned *p = x; p < x + n; p++)
        if (*p == wanted)
            return p;
    return NULL;
}

/* What follows the zero would divide by it, run for ever, and read outside `x`. */
static void searches(void) {
    unsigned *x = filled(N, 50), *steps = filled(N, 2);
    for (int i = 0; i < N; i++)
        x[i] = i < 5000 ? x[i] + 1 : i < 5002 ? 0 : 1u << 30;
    int i;
#pragma gpu_launch
    for (i = 0; i < N && x[i]; i++) {
        unsigned count = 0;
        for (unsigned rest = 100 / x[i] + x[x[i]]; rest != 1; count++)
            rest = rest % 2 ? 3 * rest + 1 : rest / 2;
        if (count > 1000)
            break;
        steps[i] = count;
    }
    printf("%d %td %d\n", i, find(x, N, 0) - x, find(x, N, 77) == NULL);
    show("steps", steps, N);
    free(x), free(steps);
}

static void headers(void) {
    unsigned *x = filled(N, 1000), *row = x;
#pragma gpu_launch
    for (int i = 0, j = N - 1; i < j; i++, j--) {
        const unsigned other = x[i];
        x[i] = x[j], x[j] = other;
    }
#pragma gpu_launch
    for (int r = 0; r < ROWS; r++) {
        row = x + r * COLUMNS;
        row[1] += row[0];
    }
    int at, next = 3;
#pragma gpu_launch
    for (at = next, next = 1; at < N && x[at] < 5000; at++)
        x[at] += next;
    unsigned area = 0;
#pragma gpu_launch
    for (int i = 0, j = N - 1; i < N; j = i++)
        area += x[i] * x[j];
    printf("%td %d %d %u\n", row - x, at, next, area);
    show("reversed", x, N);
    free(x);
}

static void scans_of_other_types(void) {
    unsigned *x = filled(N, 8), *out = filled(N, 2);
    bool is_odd = true;
    double complex turning = 1, sum = 0;
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        is_odd &= x[i];
        out[i] = is_odd;
        if (i % 3 == 0)
            is_odd = true;
    }
    show("odd", out, N);
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        turning = -turning;
        sum += x[i];
        out[i] = creal(sum) + creal(turning) + 1;
    }
    show("complex", out, N);
    unsigned __int128 wide = 1;
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        wide <<= i == 5000 ? 70 : 0;
        out[i] = wide >> 64;
    }
    show("wide", out, N);
    free(x), free(out);
}

/* With `least` at 9 nothing is chosen, so nothing may read `x[-1]`. */
static void guarded_bests(unsigned least) {
    unsigned *x = filled(N, 1000), *weight = filled(N, 9), *most = NULL, low = 0;
    int nearest = -1, where = -1;
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        if (weight[i] >= least && (nearest < 0 || x[i] < x[nearest]))
            nearest = i;
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        if (weight[i] < least)
            continue;
        if (!most)
            most = &x[i];
        else if (x[i] >= *most)
            most = &x[i];
        if (x[i] + i / 99 < low || where == -1)
            low = x[i] + i / 99, where = i;
    }
    printf("%d %td %u %d\n", nearest, most ? most - x : -1, low, where);
    free(x), free(weight);
}

static void two_states(void) {
    unsigned *x = filled(N, 100), *out = filled(N, 2);
    int first = -1, in_word = 0, words = 0, is_quoted = 5, is_on = 0;
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        if (first < 0 && x[i] * i > 300000)
            first = i;
        if (x[i] < 30) {
            in_word = 0;
        } else if (!in_word) {
            in_word = 1;
            words++;
        }
    }
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        if (i > 9 && x[i] == 7)
            is_quoted = !is_quoted;
        if (is_on && x[i] < 20)
            is_on = 0;
        else if (!is_on && x[i] > 80)
            is_on = 1;
        out[i] = 2 * is_quoted + is_on;
    }
    printf("%d %d %d %d %d\n", first, in_word, words, is_quoted, is_on);
    show("states", out, N);
    free(x), free(out);
}

static void wavefronts(int n, int m) {
    unsigned *d = filled(n * m, 9), *rows[ROWS], best = 0, where = 0;
    for (int i = 0; i < n; i++)
        rows[i] = filled(m, 5);
#pragma gpu_launch
    for (int i = 1; i < n; i++) {
        rows[i][0] = i;
        for (int j = 1; j < m; j++) {
            rows[i][j] = (rows[i - 1][j] + rows[i][j - 1] * 3 + rows[i - 1][j - 1]) % 1009;
            if (rows[i][j] > best)
                best = rows[i][j], where = i * m + j;
        }
    }
#pragma gpu_launch
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < m - 1; j++)
            d[i * m + j] =
                (d[(i - 1) * m + j + 1] + d[i * m + j - 1] * 5 + d[(i + 1) * m + j - 1]) / 3;
    printf("%u %u\n", best, where);
    show("relaxed", d, n * m), show("last row", rows[n - 1], m);
    for (int i = 0; i < n; i++)
        free(rows[i]);
    free(d);
}

static void factorise(int n) {
    static unsigned a[ROWS][ROWS];
    for (int i = 0; i < n * n; i++)
        a[i / n][i % n] = i * 2654435761u >> 9;
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[k][j];
            a[i][j] /= a[j][j] % 5 + 1;
        }
        for (int j = i; j < n; j++)
            for (int k = 0; k < i; k++)
                a[i][j] -= a[i][k] * a[k][j];
    }
    show("factors", a[n - 1], n);
}

int main(void) {
    filters();
    ragged_rows(30), ragged_rows(5000);
    searches();
    headers();
    scans_of_other_types();
    guarded_bests(4), guarded_bests(9);
    two_states();
    wavefronts(ROWS, COLUMNS), wavefronts(2, 1);
    factorise(ROWS);
    return 0;
}
