// flags: -fopenmp
#include "front/launches.h"
#include <omp.h>

#define WHOLE_LOOP for (int i = 0; i < n; i++) a[i] = 0
#define LOOP_AND_MORE(x) a[i] = x; n = 0
#define ALL_IN_ONE do { _Pragma("gpu_launch") WHOLE_LOOP; } while (0)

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
    // expected-note@+1 {{a macro may give}}
#pragma gpu_launch // expected-error {{cannot lie inside a macro}}
    WHOLE_LOOP;
    // expected-note@+1 {{a macro may give}}
#pragma gpu_launch // expected-error {{cannot lie inside a macro}}
    for (int i = 0; i < n; i++) LOOP_AND_MORE(1);
    // expected-note@+1 {{a macro may give}}
    ALL_IN_ONE; // expected-error {{cannot lie inside a macro}}
#pragma omp parallel
    {
    // expected-note@+1 {{omp single}}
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
