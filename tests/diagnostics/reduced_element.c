// Other elements of a reduced element's array may be used only where subscripts keep them apart.
void before(double *x, int i) {
#pragma gpu_launch(reduce(+:x[i]))
    for (int j = 0; j < i; j++)
        x[i] += x[j];
}

void up_to(double *x, int i) {
#pragma gpu_launch(reduce(+:x[i])) // expected-note {{use gpu_atomic}}
    for (int j = 0; j <= i; j++)
        x[i] += x[j]; // expected-error {{'x[i]' is reduced}}
}

void anywhere(double *x, const int *at, int i) {
#pragma gpu_launch(reduce(+:x[i])) // expected-note {{use gpu_atomic}}
    for (int j = 0; j < i; j++)
        x[i] += x[at[j]]; // expected-error {{'x[i]' is reduced}}
}

static double next(const double *p) { return p[1]; } // expected-note {{}}

void in_a_callee(double *x, int i) {
#pragma gpu_launch(reduce(+:x[i])) // expected-note {{use gpu_atomic}}
    for (int j = 0; j < i; j++)
        x[i] += next(x + j); // expected-error {{'x[i]' is reduced}}
}

void as_the_bound(int *x, int i) {
#pragma gpu_launch(reduce(+:x[i])) // expected-note {{use gpu_atomic}}
    for (int j = 0; j < x[i]; j++) // expected-error {{'x[i]' is reduced}}
        x[i] += j % 2;
}
