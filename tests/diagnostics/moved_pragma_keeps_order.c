/* Only the user may allow the sums of an inner loop to be reordered. */
void deposit(int steps, int n, const int *cell, float *weight, float *density) {
    float scale = 1;
#pragma gpu_launch
    for (int t = 0; t < steps; t++) {
        scale = scale / 2 + density[0];
        for (int i = 0; i < n; i++)
            weight[cell[i]] = scale * i;
        // expected-warning@+2 {{would reorder its floating-point sums}}
        // expected-note@+1 {{-fassociative-math}}
        for (int i = 0; i < n; i++)
            density[cell[i]] += weight[i];
    }
}
