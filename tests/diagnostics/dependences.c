/* Dependences that can be proved. */
#define N 100

void recurrences(double *a, double *b, double **rows, int n) {
#pragma gpu_launch // expected-note {{leave it on the host}}
    for (int i = 1; i < n; i++) {
        b[i] = a[i - 1];  // expected-error {{'a[i - 1]' reads what another iteration writes}}
        a[i] = b[i] / 2; // expected-note {{writes it here, as 'a[i]'}}
    }

#pragma gpu_launch // expected-note {{leave it on the host}}
    for (double *p = a + n; p > a; p -= 2)
        p[0] =     // expected-note {{writes it here}}
            p[4] / 2; // expected-error {{reads what another iteration writes}}

#pragma gpu_launch // expected-note {{leave it on the host}}
    for (int i = 0; i < n; i++)
        a[i] =            // expected-note {{writes it here}}
            a[n - 1 - i]; // expected-error {{reads what another iteration writes}}

#pragma gpu_launch(collapse = 1) // expected-note {{leave it on the host}}
    for (unsigned long i = 1; i < (unsigned long)n; i++)
        for (int j = 0; j < n; j++)
            rows[i][j] =                // expected-note {{writes it here}}
                rows[i - 1][n - 1 - j]; // expected-error {{reads what another iteration writes}}

#pragma gpu_launch(independent)
    for (int i = 1; i < n; i++)
        a[i] = a[i - 1];
}

void seidel(double a[N][N], int n) {
    for (int i = 1; i < n - 1; i++)
#pragma gpu_launch // expected-note {{leave it on the host}}
        for (int j = 1; j < n - 1; j++)
            a[i][j] = a[i - 1][j + 1] + // expected-note {{writes it here}}
                      a[i][j - 1] / 2;  // expected-error {{'a[i][j - 1]' reads}}
}

void one_element(double *a, const double *x, int n) {
#pragma gpu_launch // expected-note {{leave it on the host}}
    for (int i = 0; i < n; i++)
        a[0] = a[0] * x[i] + 1; // expected-error {{reads what another}} expected-note {{writes it}}
}

static void shift(double *cell) {
    *cell = cell[-1] / 2; // expected-error {{reads what another}} expected-note {{writes it here}}
    // expected-error@-1 {{reads what another}} expected-note@-1 {{writes it here}}
}

void one_callee_in_two_loops(double *a, int n) {
#pragma gpu_launch // expected-note {{leave it on the host}}
    for (int i = 1; i < n; i++)
        shift(a + i);
#pragma gpu_launch // expected-note {{leave it on the host}}
    for (int i = 2; i < n; i++)
        shift(a + i);
}

void inside_a_block(double *a, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        double row[64] = {0};
#pragma gpu_loop // expected-note {{leave it on the host}}
        for (int k = 1; k < 64; k++)
            row[k] =        // expected-note {{writes it here}}
                row[k - 1]; // expected-error {{iterations over 'k' depend}}
        a[i] = row[63];
    }
}

void between_loops(double *a, int n) {
#pragma gpu_launch(collapse = 2) // expected-note {{collapse fewer loops}}
    for (int i = 0; i < n; i++) {
        double diagonal = a[i * n + i]; // expected-error {{the inner loop may change it}}
        for (int j = 0; j < n; j++)
            a[i * n + j] /= diagonal; // expected-note {{is written here}}
    }
}
