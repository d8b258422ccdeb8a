/* The best element so far is looked up again by its row and its column. */
// sanitize
#include <math.h>
#include <stdio.h>

enum { SIZE = 70 };
static double a[SIZE][SIZE];

static void pivot(int n, int k) {
    int row = k, column = k;
#pragma gpu_launch
    for (int i = k; i < n; i++)
        for (int j = k; j < n; j++)
            if (fabs(a[i][j]) > fabs(a[row][column])) {
                row = i;
                column = j;
            }
    printf("%d %d\n", row, column);
}

static void last_off_diagonal(int n, const double *flat) {
    int p = 0, q = 1, i, j;
#pragma gpu_launch
    for (i = 0; i < n; i++)
        for (j = i + 1; j < n; j++)
            if (flat[p * SIZE + q] >= flat[i * SIZE + j])
                q = j, p = i;
    printf("%d %d\n", p, q);
}

static void with_a_sum(int n) {
    int row = -1, column = -1;
    long count = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            count += a[i][j] > 0;
            if (row < 0 || a[i][j] < a[row][column]) {
                column = j;
                row = i;
            }
        }
    printf("%d %d %ld\n", row, column, count);
}

int main(void) {
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            a[i][j] = (i * 37 + j * j * 11) % 101 - 50;
    for (int n = 0; n <= SIZE; n += n < 3 ? 1 : 67) {
        pivot(n, 0);
        pivot(n, n / 2);
        last_off_diagonal(n, a[0]);
        with_a_sum(n);
    }
}
