/* A struct or a short array ties an inner loop's iterations together only if it carries a value. */
// sanitize
// stderr: launch \S+:30 iterations=1200
// stderr: teams \S+:41
// stderr: teams \S+:64
#include <stdio.h>

enum { ROWS = 4, COLUMNS = 300 };
static double at[COLUMNS][3], out[ROWS][COLUMNS], totals[ROWS];

typedef struct {
    double re, im;
} Pair;
static Pair pairs[ROWS][COLUMNS];

static void subtract(const double *a, const double *b, double *gap) {
    for (int c = 0; c < 3; c++)
        gap[c] = a[c] - b[c];
}

static double squared(const double *gap) {
    return gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
}

/* These three are spread. */

static void members(int m, int n) {
    Pair next;
    int i, j;
#pragma gpu_launch
    for (i = 0; i < m; i++)
        for (j = 0; j < n; j++) {
            next.re = at[j][0] * i;
            next.im = next.re + at[j][1];
            pairs[i][j] = next;
        }
}

static void two_loops(int m, int n) {
    /* The second loop reads what the first has stored. */
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        double gap[3], sum = 0;
        for (int j = 0; j < n; j++) {
            subtract(at[i], at[j], gap);
            if (squared(gap) > 90)
                continue;
            sum += squared(gap);
        }
        for (int j = 0; j < n; j++) {
            subtract(at[j], at[n - 1 - j], gap);
            out[i][j] = gap[j % 3] + sum;
        }
    }
}

static void fill_row(double *row, int n) {
    double gap[3];
    for (int j = 0; j < n; j++)
        subtract(at[j], at[0], gap), row[j] += squared(gap);
}

static void in_callee(int m, int n) {
#pragma gpu_launch
    for (int i = 0; i < m; i++)
        fill_row(out[i], n);
}

/* In each of these loops, a value outlives its iteration. */
static void carried(int m, int n) {
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        Pair some = {0, 0}, last;
        double part[3] = {1, 2, 3}, named[3], older[2] = {0, 0};
        const double *alias = named;
        for (int j = 0; j < n; j++) {
            some.re = j;
            if (at[j][0] > 4)
                some.im = at[j][1];
            out[i][j] += some.re * some.im;
        }
        for (int j = 0; j < n; j++) {
            part[j % 3] = at[j][2];
            out[i][j] += squared(part);
        }
        for (int j = 0; j < n; j++) {
            for (int c = 0; c < 2; c++)
                older[c] = c == 0 ? older[1] : j;
            out[i][j] += older[0];
        }
        for (int j = 0; j < n; j++) {
            last.re = last.im = at[j][1];
            out[i][j] += last.re;
        }
        for (int j = 0; j < n; j++) {
            subtract(at[j], at[i], named);
            out[i][j] += alias[1];
        }
        totals[i] = last.im + alias[2];
    }
}

static double read_afterwards(int m, int n) {
    Pair last;
#pragma gpu_launch
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            last.re = i;
            last.im = j;
            out[i][j] += last.re * last.im;
        }
    return last.re + last.im;
}

int main(void) {
    for (int j = 0; j < COLUMNS; j++)
        for (int c = 0; c < 3; c++)
            at[j][c] = (j * 7 + c * 5) % 11;
    members(ROWS, COLUMNS);
    two_loops(ROWS, COLUMNS);
    in_callee(ROWS, COLUMNS);
    carried(ROWS, COLUMNS);
    printf("%.1f\n", read_afterwards(ROWS, COLUMNS));
    for (int i = 0; i < ROWS; i++) {
        double sum = totals[i];
        for (int j = 0; j < COLUMNS; j++)
            sum += (out[i][j] + pairs[i][j].re - 2 * pairs[i][j].im) * (j + 1);
        printf("%.1f\n", sum);
    }
}
