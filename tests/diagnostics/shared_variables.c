#include <math.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

struct pair {
    int left, right;
};

int a[100], b[100][100];
static int kept;

static void maybe_set(int *out, int value) {
    if (value)
        *out = value; // expected-note {{writes it here}}
}

static unsigned state;
static unsigned next_random(void) {
    // expected-error@+1 {{reads what another iteration writes}} expected-note@+1 {{writes it here}}
    return state = state * 69069 + 1;
}

void running_values(int n, long total, int k) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        total += a[i]; // expected-error {{'total' is changed here}} expected-note {{running value}}
        a[i] = total;
    }
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        k += 0.5 * a[i]; // expected-error {{'k' is changed}} expected-note {{cannot be reordered}}
#pragma gpu_launch // expected-note {{compute it from the counter}}
    for (int i = 0; i < n; i++)
        b[0][k++] = i; // expected-error {{'k' is changed here}}
#pragma gpu_launch // expected-note {{leave it on the host}}
    for (int i = 0; i < n; i++)
        a[i] = next_random();
}

void paths(int n, int t, struct pair p) {
#pragma gpu_launch // expected-note {{declare it inside the loop}}
    for (int i = 0; i < n; i++) {
        if (i % 2)
            t = i; // expected-error {{'t' is changed here}}
        a[i] = t;  // expected-note {{may read what an earlier iteration left}}
    }
#pragma gpu_launch // expected-note {{declare it inside the loop}}
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < i; k++)
            t = k; // expected-error {{'t' is changed here}}
        a[i] = t;  // expected-note {{may read what an earlier iteration left}}
    }
#pragma gpu_launch // expected-note {{declare it inside the loop}}
    for (int i = 0; i < n; i++) {
        switch (i % 3) {
        case 0: t = 5;         // expected-error {{'t' is changed here}}
        case 1: a[i] = t; break; // expected-note {{may read what an earlier iteration left}}
        }
    }
#pragma gpu_launch // expected-note {{declare it inside the loop}}
    for (int i = 0; i < n; i++) {
        if (a[i])
            goto use;
        t = i; // expected-error {{'t' is changed here}}
    use:
        a[i] = t; // expected-note {{may read what an earlier iteration left}}
    }
#pragma gpu_launch // expected-note {{declare it inside the loop}}
    for (int i = 0; i < n; i++) {
        if (a[i] || (t = i)) // expected-error {{'t' is changed here}}
            a[i] = t;        // expected-note {{may read what an earlier iteration left}}
    }
#pragma gpu_launch // expected-note {{leave it on the host}}
    for (int i = 0; i < n; i++) {
        maybe_set(&t, i);
        a[i] = t; // expected-error {{reads what another iteration writes}}
    }
#pragma gpu_launch // expected-note {{declare it inside the loop}}
    for (int i = 0; i < n; i++) {
        p.left = i; // expected-error {{'p.left' is changed here}}
        a[i] = p.left + p.right;
    }
}

static void clip(int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        if (a[i] > 9) {
            // expected-note@+1 {{only store the result in 'kept'}}
            kept = i; // expected-error {{'kept' may be read after the loop}}
            a[i] = kept;
        }
}

void afterwards(int n, int u) {
    int *view = &u; // expected-note {{it may be read through its address}}
#pragma gpu_launch  // expected-note {{add 'private(u)' if nothing needs its value}}
    for (int i = 0; i < n; i++)
        if (a[i]) {
            u = i; // expected-error {{'u' may be read after the loop}}
            a[i] = u;
        }
    printf("%d\n", *view);

    kept = -1;
    clip(n);
    printf("%d\n", kept); // expected-note {{it may be read here}}

#pragma gpu_launch
    for (int r = 0; r < n; r++) {
        int last = -1;
#pragma gpu_loop
        for (int c = 0; c < n; c++)
            if (b[r][c])
                last = c; // expected-error {{not every iteration}} expected-note {{as a reduction}}
        a[r] = last;      // expected-note {{it may be read here}}
    }
}

int pointers(int n, int *row) {
#pragma gpu_launch // expected-note {{keep an index}}
    for (int r = 0; r < n; r++) {
        row = b[r]; // expected-error {{a pointer that a kernel stores}}
        a[r] = row[1];
    }
    return *row; // expected-note {{it may be read here}}
}

void aliases_in_a_block(int n) {
#pragma gpu_launch
    for (int r = 0; r < n; r++) {
        int t, work[8];
        const int *view = &t, *upper = work + 4; // expected-note {{its address is taken here}}
#pragma gpu_loop(private(work))
        for (int c = 0; c < n; c++) {
            t = work[4] = c;
            b[r][c] = *view;   // expected-error {{'view' may point at 't'}}
            b[r][c] += *upper; // expected-warning {{'upper' points into the original 'work'}}
        }
    }
}

static int draw(unsigned *state) { return (int)((*state = *state * 69069 + 1) >> 20); }
static int difference(int x, int y) { return x - y; }

void order_of_operands(int n) {
#pragma gpu_launch(independent)
    for (int i = 0; i < n; i++) {
        unsigned s = i, t = i;
        a[i] = draw(&s) - draw(&s) + difference(draw(&s), draw(&t));
        a[i] = difference(draw(&s),  // expected-warning {{this call may change 's'}}
                          draw(&s)); // expected-note {{before or after}}
        a[t] =                       // expected-note {{before or after}}
            draw(&t);                // expected-warning {{this call may change 't'}}
        a[i] = s *                   // expected-note {{before or after}}
               draw(&s);             // expected-warning {{this call may change 's'}}
    }
}

void moved_section(int n, int *room) {
#pragma gpu_launch(private(room[0:n]))
    for (int i = 0; i < n; i++)
        *room++ = i; // expected-error {{the loop cannot change it}}
}
