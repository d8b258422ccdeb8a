#include <gpupp.h>

#define TILE (16, 16)
#define LOOP for (int i = 0; i < n; i++) a[i] = 0

void f(int n, int *a, double x, gpupp_config *config) {
#pragma gpu_launch(block_size=x) // expected-error {{must be an integer, but has type 'double'}}
    for (int i = 0; i < n; i++) a[i] = 0;
#pragma gpu_launch(config=config) // expected-error {{must be a gpupp_config}}
    for (int i = 0; i < n; i++) a[i] = 0;
#pragma gpu_launch(block_size=thread) // expected-error {{undeclared identifier 'thread'}}
    for (int i = 0; i < n; i++) a[i] = 0;
#pragma gpu_launch(in(a.b[0:n])) // expected-error {{not a structure or union}}
    for (int i = 0; i < n; i++) a[i] = 0;
    // expected-note@+1 {{needs no data clause}}
#pragma gpu_launch(in(x)) // expected-error {{must be a pointer or an array}}
    for (int i = 0; i < n; i++) a[i] = 0;
    // expected-note@+1 {{a[start:length]}}
#pragma gpu_data(in(a[n])) // expected-error {{must be a pointer or an array}}
    LOOP;
    // expected-note@+1 {{never evaluates}}
#pragma gpu_launch(out(a[0:n++])) // expected-error {{'n++' in the 'out' clause has a side effect}}
    for (int i = 0; i < n; i++) a[i] = 0;
    // expected-note@+1 {{not in a macro}}
#pragma gpu_launch(block_size=TILE) // expected-error {{must be a single value}}
    for (int i = 0; i < n; i++) a[i] = 0;
#pragma gpu_launch(collapse=n) // expected-error {{collapse needs a constant}}
    for (int i = 0; i < n; i++) a[i] = 0;
#pragma gpu_launch(collapse=1-1) // expected-error {{collapse must be between 1 and}}
    for (int i = 0; i < n; i++) a[i] = 0;
}
