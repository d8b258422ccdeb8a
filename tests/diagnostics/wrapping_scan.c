/* A sum that may wrap round does not commute with its limits. */
// flags: -fwrapv
void sums(int n, const int *x, int *y) {
    int sum = 0, most = 0, held = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        most = x[i] > most ? x[i] : most;
        y[i] = most + (sum += x[i]);
    }
#pragma gpu_launch // expected-note {{a running value may be}}
    for (int i = 0; i < n; i++) {
        // expected-note@+1 {{cannot be regrouped}}
        held += x[i]; // expected-error {{'held' is changed here}}
        y[i] = held = held < 0 ? 0 : held;
    }
}
