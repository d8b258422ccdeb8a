// flags: -fopenmp
#include <omp.h>

static int size;
#define size (size + 1)
#define WHOLE_LOOP for (int i = 0; i < size; i++) a[i] = 0

#pragma gpu_launch // expected-error {{must stand right before a 'for' loop}}
void f(int n, int *a) {
#pragma gpu_launch // expected-error {{must stand right before a 'for' loop}}
    while (n--) a[n] = 0;
    // expected-note@+1 {{put braces}}
#pragma gpu_data(in(a[0:n])) // expected-error {{not a declaration}}
    int count = n;
    if (count)
    // expected-note@+1 {{another program}}
#pragma gpu_update(host(a[0:count])) // expected-error {{directly inside braces}}
        a[0] = 1;
    else
        a[0] = 2;
    // expected-note@+1 {{macros that name themselves}}
#pragma gpu_launch // expected-error {{cannot lie inside this macro}}
    WHOLE_LOOP;
#pragma omp parallel
    {
    // expected-note@+1 {{--openmp-loops}}
#pragma omp for // expected-error {{every host thread would launch the whole loop}}
#pragma gpu_launch
        for (int i = 0; i < n; i++) a[i] = omp_get_thread_num();
#pragma gpu_launch
#pragma omp single // expected-error {{must come before gpu_launch}}
        for (int i = 0; i < n; i++) a[i] = 0;
#pragma omp single
    // expected-note@+1 {{another program}}
#pragma gpu_update(host(a[0:n])) // expected-error {{directly inside braces}}
        a[0] = 1;
#pragma gpu_atomic // expected-error {{must stand right before a statement}}
    }
}
