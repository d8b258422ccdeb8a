// flags: --backend=sycl
#include <assert.h>
#include <stdio.h>

static int is_odd(int n);

static int is_even(int n) {
    // expected-error@+2 {{the sycl back end does not support recursion}}
    // expected-note@+1 {{with a loop}}
    return n == 0 || is_odd(n - 1);
}

static int is_odd(int n) { return n != 0 && is_even(n - 1); }

static int twice(int n) { return 2 * n; }
static int four_times(int n) { return twice(twice(n)); }

void recurse(int *a) {
#pragma gpu_launch
    for (int i = 0; i < 10; i++)
        a[i] = four_times(i) + twice(i) + is_even(i); // expected-note {{'is_even' is called here}}
}

void stop(const int *a) {
#pragma gpu_launch
    for (int i = 0; i < 10; i++)
        // expected-error@+2 {{the sycl back end does not support exit, abort or assert}}
        // expected-note@+1 {{-DNDEBUG}}
        assert(a[i] > 0);
}

void print(void) {
    char name[8] = "name";
#pragma gpu_launch
    for (int i = 0; i < 10; i++) {
        printf("%s %d\n", "fine", four_times(i));
        // expected-error@+2 {{does not support '*' in the format}}
        // expected-note@+1 {{write the width}}
        printf("%*d\n", i, i);
        // expected-error@+2 {{a string other than a literal}}
        // expected-note@+1 {{%c}}
        puts(name);
    }
}

void widen(unsigned long *a) {
#pragma gpu_launch
    for (int i = 0; i < 10; i++)
        // expected-error@+2 {{the sycl back end does not support __int128}}
        // expected-note@+1 {{64-bit}}
        a[i] = (unsigned __int128)a[i] * a[i] >> 64;
}
