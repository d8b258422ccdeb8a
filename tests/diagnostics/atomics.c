// flags: -fopenmp
struct flags {
    unsigned ready : 1;
};

int a[100], b[100];

/* No kernel reaches this. */
void on_the_host(int *p) {
#pragma gpu_atomic
    *p /= 2;
}

void forms(int n, int x, struct flags *f) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
#pragma gpu_atomic // expected-note {{it takes 'x OP= e'}}
        x /= 2;    // expected-error {{cannot make this statement atomic}}
#pragma gpu_atomic // expected-note {{it takes 'x OP= e'}}
        x += x * i; // expected-error {{cannot make this statement atomic}}
#pragma gpu_atomic
        f[i / 2].ready |= 1; // expected-error {{it is a bit-field}}
#pragma gpu_atomic
        a[b[0]++] += 1; // expected-error {{it also changes 'b[0]'}}
#pragma gpu_atomic
        x = i - x; // expected-error {{changes the sign}}
    }
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
#pragma gpu_atomic
        x++;      // expected-note {{other iterations change it here}}
        a[i] = x; // expected-error {{cannot also use it plainly}}
    }
}

void openmp(int n, int sum) {
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < n; i++) {
#pragma omp atomic
        a[b[i]]++;
#pragma omp atomic
        sum += i;
#pragma omp simd
        for (int k = 0; k < 4; k++)
            sum += k;
    }
}
