#include <complex.h>
#include <math.h>
#include <stdio.h>

static void show(double complex z) {
    printf("%a %a\n", isnan(creal(z)) ? 0.5 : creal(z), isnan(cimag(z)) ? 0.5 : cimag(z));
}

enum { N = 6 };
static double complex left[N], right[N], out[N][5];

static void fill(double one) {
    const double sizes[N] = {one / 3, 1e200, 1e-200, INFINITY, 1e30, -7};
    for (int i = 0; i < N; i++) {
        left[i] = CMPLX(sizes[i], sizes[i] / 7);
        right[i] = CMPLX(sizes[i] * 0.3, i == 3 ? NAN : sizes[(i + 1) % 2 * i] * 1.1);
    }
}
