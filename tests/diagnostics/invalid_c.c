/* clang's errors are shown, at the user's columns; its warnings are not. */
int twice; // expected-note {{previous definition}}
float twice; // expected-error {{redefinition}}

void f(int n, int *a) {
    int *unconverted = n;
#pragma gpu_launch(block_size=32)
    for (int i = 0; i < n; i++)
        a[i] = missing; // expected-error {{undeclared identifier 'missing'}}
#pragma gpu_launch(block=32) // expected-error {{did you mean 'block_size'?}}
    for (int i = 0; i < n; i++) a[i] = 0;
}
