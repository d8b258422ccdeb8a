/* Loops that look dependent, and are not. Only the last is reported, for its stride. */
#define N 100

struct cell {
    double now, next;
    unsigned is_alive : 1;
};

void halves_and_colours(double *a, struct cell *cells, int n, int m, int colour) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        a[i] = a[i + n];
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        a[i] = a[i + m] + a[m];
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        a[i + N] = a[i];
#pragma gpu_launch
    for (int i = 1 + colour; i < n - 1; i += 2)
        a[i] = a[i - 1] + a[i + 1];
#pragma gpu_launch
    for (int i = 1; i < n - 1; i++)
        if (i % 2 == colour)
            a[i] = a[i - 1] + a[i + 1];
#pragma gpu_launch
    for (int i = 0; i < n / 2; i++) {
        double kept = a[i];
        a[i] = a[n - 1 - i];
        a[n - 1 - i] = kept;
    }
#pragma gpu_launch
    for (int i = n; i < 2 * n; i++)
        a[i] = a[2 * i] + a[2 * i + 1];
#pragma gpu_launch
    for (int i = 1; i < n; i++) {
        cells[i].next = cells[i - 1].now;
        cells[i].is_alive = 1;
    }
}

void guards_and_single_trips(double *a, double *b, int *found, int n, int k, int mode) {
#pragma gpu_launch
    for (int i = k; i <= k; i++)
        a[0] += a[i - 1];
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        if (i == k)
            a[0] += b[i];
#pragma gpu_launch
    for (int i = 1; i < n; i++)
        if (mode > 0)
            a[i] = 1;
        else
            b[i] = a[i - 1];
#pragma gpu_launch
    for (int i = 1; i < n; i++) {
        a[i] /= a[0];
        *found = 1;
        b[i / 2] = 0;
    }
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = found[i]; j < found[i + 1]; j++)
            a[j] *= 2;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < k; j++)
            a[4 * i + j] += 1;
}

void neighbouring_rows(double ***u, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) {
                u[2 * i][j][k] += 1;
                u[2 * i + 1][j][k] += 1;
            }
}

void matrices(double a[N][N], double *flat, int n, int k) {
#pragma gpu_launch(collapse = 2)
    for (int i = k + 1; i < n; i++) {
        double factor = a[i][k] / a[k][k];
        for (int j = k + 1; j < n; j++)
            a[i][j] -= factor * a[k][j];
    }
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i][j] = a[i][j] < a[i][k] + a[k][j] ? a[i][j] : a[i][k] + a[k][j];
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            flat[i * n + j] = flat[j * n + i];
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 1; j < n; j++)
            a[i][j] += a[i][j - 1];
#pragma gpu_launch
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            flat[i * n + j] = a[i][j + 1];
}
