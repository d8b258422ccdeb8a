/* Each faulty directive is reported, and hides none of the others. */
void f(int n, int *a, int s) {
#pragma gpu_lanch // expected-error {{unknown directive 'gpu_lanch'; did you mean 'gpu_launch'?}}
    for (int i = 0; i < n; i++) a[i] = 0;
#pragma gpu launch // expected-error {{did you mean 'gpu_launch'?}}
    for (int i = 0; i < n; i++) a[i] = 0;
#pragma gpu_launch(reduction(+:s)) // expected-error {{did you mean 'reduce'?}}
    for (int i = 0; i < n; i++) s += a[i];
#pragma gpu_launch(block_size=32, \
                   block_size=64) // expected-error {{'block_size' is given twice}}
    for (int i = 0; i < n; i++) a[i] = 0;
    // expected-note@+1 {{it belongs on gpu_launch}}
#pragma gpu_data(grid_size=4) // expected-error {{'grid_size' is not a clause of gpu_data}}
    a[0] = 1;
    _Pragma("gpu_launch(schedule=cyclical)") // expected-error {{did you mean 'cyclic'?}}
    for (int i = 0; i < n; i++) a[i] = 0;
#if 0
#pragma gpu_launch(never read)
#endif
#pragma gpu_launch(independent) // expected-note {{}}
    for (int i = 0; i < n; i++)
        break; // expected-error {{break}}
}
