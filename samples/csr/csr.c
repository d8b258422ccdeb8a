/* A sparse matrix times a vector, with a block per row.
 *
 * No subscript shows how much of `column`, `value` and `x` is used, so gpupp takes their sizes from
 * malloc. */
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int rows;
    int *row_start, *column;
    double *value;
} Matrix;

static void multiply(const Matrix *a, const double *x, double *y) {
#pragma gpu_launch(mapping=block.x, block_size=64)
    for (int row = 0; row < a->rows; row++) {
        double sum = 0;
#pragma gpu_loop(reduce(+:sum))
        for (int k = a->row_start[row]; k < a->row_start[row + 1]; k++)
            sum += a->value[k] * x[a->column[k]];
        y[row] = sum;
    }
}

/* Rows of 0 to 199 entries, with small whole values that add exactly in any order. */
static Matrix ragged_matrix(int n) {
    const int longest = 200;
    Matrix a = {.rows = n,
                .row_start = calloc(n + 1, sizeof(int)),
                .column = calloc(n * longest, sizeof(int)),
                .value = calloc(n * longest, sizeof(double))};
    if (!a.row_start || !a.column || !a.value)
        abort();
    for (int row = 0; row < n; row++) {
        a.row_start[row + 1] = a.row_start[row] + row * 37 % longest;
        for (int k = a.row_start[row]; k < a.row_start[row + 1]; k++) {
            a.column[k] = (row + 7 * k) % n;
            a.value[k] = k % 9 - 4;
        }
    }
    return a;
}

int main(void) {
    const int n = 2000;
    Matrix a = ragged_matrix(n);
    double *x = malloc(n * sizeof *x);
    double *y = calloc(n, sizeof *y);
    if (!x || !y)
        abort();
    for (int i = 0; i < n; i++)
        x[i] = i % 13;

    multiply(&a, x, y);

    int wrong = 0;
    for (int row = 0; row < n; row++) {
        double expected = 0;
        for (int k = a.row_start[row]; k < a.row_start[row + 1]; k++)
            expected += a.value[k] * x[a.column[k]];
        wrong += y[row] != expected;
    }
    printf("csr: %d of %d rows are right\n", n - wrong, n);
    free(a.row_start);
    free(a.column);
    free(a.value);
    free(x);
    free(y);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
