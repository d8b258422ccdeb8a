/* Dependences that can be proved. */
#define N 100

struct tally {
    int count;
    double scratch[8];
};

static void add_to(double *sum, double x) {
    // expected-error@+2 {{more than one updates '*sum'}}
    // expected-note@+1 {{gpu_atomic}}
    *sum += x;
}

void recurrences(double *a, double *b, double **rows, int n) {
#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 1; i < n; i++) {
        b[i] = a[i - 1]; // expected-error {{'a[i - 1]' reads what another iteration writes}}
        a[i] = 2;        // expected-note {{writes it here, as 'a[i]'}}
    }

#pragma gpu_launch // expected-note {{add 'independent'}}
    for (double *p = a + n; p > a; p -= 2)
        p[0] =     // expected-note {{writes it here}}
            p[-4]; // expected-error {{reads what another iteration writes}}

#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++)
        a[i] =            // expected-note {{writes it here}}
            a[n - 1 - i]; // expected-error {{reads what another iteration writes}}

#pragma gpu_launch // expected-note {{add 'independent'}}
    for (unsigned long i = 1; i < (unsigned long)n; i++)
        for (int j = 0; j < n; j++)
            rows[i][j] =        // expected-note {{writes it here}}
                rows[i - 1][j]; // expected-error {{reads what another iteration writes}}

#pragma gpu_launch(collapse = 2) // expected-note {{add 'independent'}}
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] =          // expected-note {{writes it here}}
                a[(i - 1) * n + j]; // expected-error {{iterations over 'i' depend on each other}}

#pragma gpu_launch(independent)
    for (int i = 1; i < n; i++)
        a[i] = a[i - 1];
}

void seidel(double a[N][N], int n) {
    for (int i = 1; i < n - 1; i++)
#pragma gpu_launch // expected-note {{add 'independent'}}
        for (int j = 1; j < n - 1; j++)
            a[i][j] = a[i - 1][j + 1] + // expected-note {{writes it here}}
                      a[i][j - 1];      // expected-error {{'a[i][j - 1]' reads}}

#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            a[i][j] = a[i][j - 1] +    // expected-note {{writes it here}}
                      a[i - 1][j + 1]; // expected-error {{'a[i - 1][j + 1]' reads}}
}

void one_element(double *a, const double *x, const int *key, struct tally *t, int n) {
#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++)
        // expected-note@+1 {{reduce(+:a[0:1])}}
        a[0] += x[i]; // expected-error {{more than one updates 'a[0]'}}

#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++)
        add_to(a + 3, x[i]);

#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++)
        // expected-note@+1 {{reduce(+:t->count)}}
        t->count++; // expected-error {{more than one updates 't->count'}}

#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++)
        a[i / 2] = x[i]; // expected-error {{more than one writes 'a[i / 2]'}}

#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++)
        // expected-note@+1 {{gpu_atomic}}
        a[i % 16] += x[i]; // expected-error {{more than one updates}}

#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++)
        // expected-note@+1 {{gpu_atomic}}
        a[key[i]]++; // expected-warning {{updates of 'a[key[i]]' are lost}}

#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++)
        if (x[i] > 0)
            // expected-note@+1 {{gpu_atomic}}
            t->count++; // expected-warning {{updates of 't->count' are lost}}
}

void scratch(double *a, double *work, struct tally *t, int n) {
    // expected-note@+1 {{add 'private(work[0:length])'}}
#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 8; k++)
            work[k] = a[i] * k; // expected-error {{more than one writes 'work[k]'}}
        a[i] = work[1] + work[7];
    }

    // expected-note@+1 {{add 'private(t->scratch[0:length])'}}
#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++) {
        t->scratch[2] = a[i]; // expected-error {{more than one writes 't->scratch[2]'}}
        a[i] += t->scratch[2];
    }
}

void under_a_condition(double *a, double *work, const int *length, int n) {
#pragma gpu_launch // expected-note {{'private(work[0:length])'}} expected-note {{'independent'}}
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < length[i]; k++)
            work[k] = a[i] + k; // expected-warning {{'work[k]' is overwritten}}
        a[i] = work[0];
    }
#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++)
        for (int k = 0; k < 4 && a[i] > k; k++)
            // expected-note@+1 {{gpu_atomic}}
            work[k] += a[i]; // expected-warning {{updates of 'work[k]' are lost}}
#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 0; i < n; i++)
        if (a[i] > *work)
            // expected-note@+1 {{gpu_atomic}}
            *work = a[i]; // expected-warning {{updates of '*work' are lost}}
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            if (k >= length[i] && k < length[i + 1])
                work[k] += a[i];
}

static void shift(double *cell) {
    *cell = cell[-1]; // expected-error {{reads what another}} expected-note {{writes it here}}
    // expected-error@-1 {{reads what another}} expected-note@-1 {{writes it here}}
}

void one_callee_in_two_loops(double *a, int n) {
#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 1; i < n; i++)
        shift(a + i);
#pragma gpu_launch // expected-note {{add 'independent'}}
    for (int i = 2; i < n; i++)
        shift(a + i);
}

void inside_a_block(double *a, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        double row[64] = {0}, sum = 0, *total = &sum;
#pragma gpu_loop // expected-note {{add 'independent'}}
        for (int k = 1; k < 64; k++)
            row[k] =        // expected-note {{writes it here}}
                row[k - 1]; // expected-error {{iterations over 'k' depend}}
#pragma gpu_loop // expected-note {{add 'independent'}}
        for (int k = 0; k < 64; k++)
            // expected-note@+1 {{gpu_atomic}}
            *total += row[k]; // expected-error {{more than one updates '*total'}}
        a[i] = sum;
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
