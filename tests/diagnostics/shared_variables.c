#include <math.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

int a[100], b[100][100];

static unsigned state;
static unsigned next_random(void) {
    // expected-error@+1 {{reads what another iteration writes}} expected-note@+1 {{writes it here}}
    return state = state * state + 1;
}

void running_values(int n, long total, int k) {
#pragma gpu_launch // expected-note {{a running value may be a sum}}
    for (int i = 0; i < n; i++) {
        // expected-note@+1 {{in a way that cannot be regrouped}}
        total = total / 2 + a[i]; // expected-error {{'total' is changed here}}
        a[i] = total;
    }
#pragma gpu_launch // expected-note {{a running value may be a sum}}
    for (int i = 0; i < n; i++)
        k += 0.5 * a[i]; // expected-error {{'k' is changed}} expected-note {{cannot be regrouped}}
#pragma gpu_launch // expected-note {{leave it on the host}}
    for (int i = 0; i < n; i++)
        a[i] = next_random();
}

void paths(int n, int t) {
#pragma gpu_launch(independent) // expected-note {{declare it inside the loop}}
    for (int i = 0; i < n; i++) {
        if (i % 2)
            t = i; // expected-error {{'t' is changed here}}
        a[i] = t;  // expected-note {{may read what an earlier iteration left}}
    }
}

void afterwards(int n) {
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
    unsigned seed = 1;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        a[i] = difference(draw(&seed),  // expected-warning {{this call may change 'seed'}}
                          draw(&seed)); // expected-note {{before or after}}
}

void moved_section(int n, int *room) {
#pragma gpu_launch(private(room[0:n]))
    for (int i = 0; i < n; i++)
        *room++ = i; // expected-error {{the loop cannot change it}}
}
