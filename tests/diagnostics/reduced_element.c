// A gpu_loop may use other elements of a reduced element's array only where subscripts keep them
// apart. What a launch reduces is tested when it runs.
void before(double (*x)[64], int n) {
#pragma gpu_launch
    for (int r = 0; r < n; r++) {
        double *row = x[r];
#pragma gpu_loop(reduce(+:row[63]))
        for (int j = 0; j < 63; j++)
            row[63] += row[j];
    }
}

void anywhere(double (*x)[64], const int *at, int n) {
#pragma gpu_launch
    for (int r = 0; r < n; r++) {
        double *row = x[r];
#pragma gpu_loop(reduce(+:row[63])) // expected-note {{only in the loop's own statements}}
        for (int j = 0; j < 63; j++)
            row[63] += row[at[j]]; // expected-error {{'row[63]' is reduced}}
    }
}
