// flags: --with support/counting.c
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int a[100], b[100][100];
double x[100];

int elsewhere(int);
int counted(int), weighted(int);

static int noise(int n) { return rand() % n; }    // expected-note {{the call leads here, in 'noise'}}
static int jitter(int n) { return n + noise(n); } // expected-note {{'jitter' calls 'noise' here}}
static int first(int n, ...) { return n; }

static int ticket(void) {
    static int issued; // expected-note {{move it to file scope}}
    return issued++;   // expected-note {{the call leads here, in 'ticket'}}
}

static int scratch(int n) {
    int room[n]; // expected-note {{the call leads here, in 'scratch'}}
    room[0] = n;
    return room[0];
}

void calls(int n, int (*f)(int), const char *format, FILE *log) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        a[i] = jitter(i); // expected-error {{cannot call 'rand'}}
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        a[i] = elsewhere(i);       // expected-error {{'--with FILE.c'}}
        a[i] += f(i);              // expected-error {{'f' leads to no visible function}}
        a[i] += first(i, 2);       // expected-error {{variadic function 'first'}}
        fprintf(log, "%d\n", i); // expected-error {{only to 'stdout' and 'stderr'}}
    }
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        a[i] = ticket();     // expected-error {{'issued', which is static inside 'ticket'}}
        a[i] += counted(i);  // expected-error {{'calls', which is static inside support/counting.c}}
        a[i] += weighted(i);
        a[i] += i && scratch(i);  // expected-error {{variable-length array 'room'}}
    }
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        free(malloc(a[i])); // expected-error {{a free in the same iteration}}
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        printf(format, i);       // expected-error {{literal}}
        a[i] = printf("%d\n", i); // expected-error {{the result of 'printf'}}
        (void)printf("%d\n", i);
    }
}

struct nothing {};
static void release(int *unused) { (void)unused; }

void types(int n, _Atomic int *flags, struct nothing *none) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        long double wide = x[i]; // expected-error {{'long double'}}
        x[i] = wide * wide;
    }
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        a[i] = flags[i];                          // expected-error {{_Atomic}}
        none[i] = none[0];                        // expected-error {{the empty type 'struct nothing'}}
        int held __attribute__((cleanup(release))) = 0; // expected-error {{cleanup function of 'held'}}
        static int seen;                          // expected-note {{move it to file scope}}
        a[i] += seen;                             // expected-error {{static inside the loop}}
    }
}

struct key {
    unsigned long bits : 48;
};

void wide_bit_fields(int n, struct key *keys, unsigned long *out) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        out[i] = (keys[i].bits >> 1) << 20; // expected-error {{wraps at 48 bits}}
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        out[i] = ((unsigned long)keys[i].bits << 20) + keys[i].bits * 3UL + (keys[i].bits & 7);
        keys[i].bits = keys[i].bits * 3;
    }
}

void sizes(int n, int m) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        int grows[(int)a[i]]; // expected-error {{the size of 'grows' depends on 'i'}}
        grows[0] = i;
        a[i] = grows[0];
    }
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        m = i + 1;    // expected-error {{'m' changes in the loop, but the size of an array}}
        int grows[m]; // expected-note {{evaluated before the iterations run}}
        grows[0] = i;
        a[i] = grows[0];
    }
}

struct __attribute__((packed)) reading {
    char tag;
    int count;
    double _Complex z;
};

void packed_members(struct reading *r, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        r[i].z += i; // expected-error {{since its struct is packed}}
#pragma gpu_launch
    for (int i = 0; i < n; i++)
#pragma gpu_atomic
        r->count++; // expected-error {{it is in a packed struct}}
}

int parity(int);

void namesake_of_a_builtin(int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        a[i] = parity(i); // expected-error {{cannot call 'parity', whose body is not visible}}
}

void placement(int n) {
#pragma gpu_loop // expected-error {{must be written inside the loop of a gpu_launch}}
    for (int i = 0; i < n; i++)
        a[i] = 0;
#pragma gpu_launch
    for (int r = 0; r < n; r++) {
        for (int c = 0; c < n; c++)
            b[r][c] = 0;
#pragma gpu_update(host(a)) // expected-error {{cannot reach a gpu_update directive}}
    }
#pragma gpu_launch
    for (int i = 0; i < 1; i++)
#pragma gpu_loop
        for (int r = 0; r < n; r++)
#pragma gpu_loop // expected-error {{cannot stand inside another}}
            for (int c = 0; c < n; c++)
                b[r][c] = 0;
}
