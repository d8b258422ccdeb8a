/* Host code may not look for what only the serial loop would have left behind. */
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void roots(double *x) {
#pragma gpu_launch // expected-note {{launched here}}
    for (int i = 0; i < 9; i++)
        x[i] = sqrt(x[i]);
}

int in_a_caller(double *x) {
    errno = 0;
    roots(x);
    puts("done");
    return errno; // expected-error {{this reads errno}}
}

static double logarithm(double x) { return log(x); }

int on_the_next_round(double *x) {
    for (int round = 0; round < 3; round++) {
        if (rand() && errno == EDOM) // expected-error {{-fno-math-errno}}
            return 1;
#pragma gpu_launch // expected-note {{launched here}}
        for (int i = 0; i < 9; i++)
            x[i] = logarithm(x[i]);
    }
    return 0;
}

int flags(double *x) {
#pragma gpu_launch // expected-note {{launched here}}
    for (int i = 0; i < 9; i++)
        x[i] = 1 / x[i];
    return errno || fetestexcept(FE_DIVBYZERO); // expected-error {{exception flags}}
}

int about_something_else(double *x, const char *path) {
    int before = errno;
#pragma gpu_launch
    for (int i = 0; i < 9; i++)
        x[i] = exp(x[i]);
    FILE *file = fopen(path, "r");
    if (!file)
        perror(path);
    errno = 0;
    feclearexcept(FE_ALL_EXCEPT);
    long number = strtol(path, NULL, 10);
    return errno == ERANGE || fetestexcept(FE_INVALID) ? before : (int)number;
}
