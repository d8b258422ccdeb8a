#include <math.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

struct pair {
    int left, right;
};

int a[100], b[100][100];
static int hits, kept;

static void hit(void) { hits++; } // expected-note {{the access is here}}
static void maybe_set(int *out, int value) {
    if (value)
        *out = value; // expected-note {{the access is here}}
}

void guesses(int n, long total, double low, int high, int at, struct pair p, int k) {
#pragma gpu_launch // expected-note {{add 'reduce(+:total)'}}
    for (int i = 0; i < n; i++)
        total += a[i]; // expected-error {{'total' is changed here}}
#pragma gpu_launch     // expected-note {{add 'reduce(min:low)'}}
    for (int i = 0; i < n; i++)
        low = fmin(low, a[i]); // expected-error {{'low' is changed here}}
#pragma gpu_launch             // expected-note {{add 'reduce(max:high)'}}
    for (int i = 0; i < n; i++)
        high = MAX(MAX(high, a[i]), i); // expected-error {{'high' is changed here}}
#pragma gpu_launch                      // expected-note {{add 'reduce(maxloc:high,at)'}}
    for (int i = 0; i < n; i++)
        if (a[i] > high) // expected-note {{may read what an earlier iteration left}}
            high = a[i], at = i; // expected-error {{'high' is changed here}}
#pragma gpu_launch               // expected-note {{add 'reduce(*:p.right)'}}
    for (int i = 0; i < n; i++)
        p.right *= p.left; // expected-error {{'p.right' is changed here}}
#pragma gpu_launch         // expected-note {{'#pragma gpu_atomic'}}
    for (int i = 0; i < n; i++)
        b[0][k++] = i; // expected-error {{'k' is changed here}}
#pragma gpu_launch     // expected-note {{'#pragma gpu_atomic'}}
    for (int i = 0; i < n; i++)
        hit(); // expected-error {{'hits' is changed here}}
#pragma gpu_launch // expected-note {{add 'reduce(+:total)' to this gpu_launch}}
    for (int r = 0; r < n; r++)
#pragma gpu_loop(reduce(+ : total))
        for (int c = 0; c < n; c++)
            total += b[r][c]; // expected-error {{'total' is changed here}}
#pragma gpu_launch
    for (int r = 0; r < n; r++) {
        int sum = 0;
#pragma gpu_loop // expected-note {{add 'reduce(+:sum)' to this gpu_loop}}
        for (int c = 0; c < n; c++)
            sum += b[r][c]; // expected-error {{'sum' is changed here}}
        a[r] = sum;
    }
}

void paths(int n, int t, struct pair p) {
#pragma gpu_launch // expected-note {{add 'private(t)'}}
    for (int i = 0; i < n; i++) {
        if (i % 2)
            t = i; // expected-error {{'t' is changed here}}
        a[i] = t;  // expected-note {{may read what an earlier iteration left}}
    }
#pragma gpu_launch // expected-note {{add 'private(t)'}}
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < i; k++)
            t = k; // expected-error {{'t' is changed here}}
        a[i] = t;  // expected-note {{may read what an earlier iteration left}}
    }
#pragma gpu_launch // expected-note {{add 'private(t)'}}
    for (int i = 0; i < n; i++) {
        switch (i % 3) {
        case 0: t = 5;         // expected-error {{'t' is changed here}}
        case 1: a[i] = t; break; // expected-note {{may read what an earlier iteration left}}
        }
    }
#pragma gpu_launch // expected-note {{add 'private(t)'}}
    for (int i = 0; i < n; i++) {
        if (a[i])
            goto use;
        t = i; // expected-error {{'t' is changed here}}
    use:
        a[i] = t; // expected-note {{may read what an earlier iteration left}}
    }
#pragma gpu_launch // expected-note {{add 'private(t)'}}
    for (int i = 0; i < n; i++) {
        if (a[i] || (t = i)) // expected-error {{'t' is changed here}}
            a[i] = t;        // expected-note {{may read what an earlier iteration left}}
    }
#pragma gpu_launch // expected-note {{add 'private(t)'}}
    for (int i = 0; i < n; i++) {
        maybe_set(&t, i); // expected-error {{'t' is changed here}}
        a[i] = t;         // expected-note {{may read what an earlier iteration left}}
    }
#pragma gpu_launch // expected-note {{add 'private(p)'}}
    for (int i = 0; i < n; i++) {
        p.left = i; // expected-error {{'p.left' is changed here}}
        a[i] = p.left + p.right;
    }
}

static void clip(int n) {
#pragma gpu_launch // expected-note {{add 'private(kept)' if its value is not needed}}
    for (int i = 0; i < n; i++)
        if (a[i] > 9)
            kept = i; // expected-error {{'kept' may be read after the loop}}
}

void afterwards(int n, int t, int u, int found) {
#pragma gpu_launch // expected-note {{add 'reduce(||:found)'}}
    for (int i = 0; i < n; i++)
        if (a[i])
            found = 1;     // expected-error {{'found' may be read after the loop}}
    printf("%d\n", found); // expected-note {{it may be read here}}

    for (int pass = 0; pass < n; pass++) {
        printf("%d\n", t); // expected-note {{it may be read here}}
#pragma gpu_launch         // expected-note {{add 'private(t)' if its value is not needed}}
        for (int i = 0; i < n; i++) {
            if (a[i])
                continue;
            t = i; // expected-error {{not every iteration assigns it}}
        }
    }

    int *view = &u; // expected-note {{it may be read through its address}}
#pragma gpu_launch  // expected-note {{add 'private(u)' if its value is not needed}}
    for (int i = 0; i < n; i++)
        if (a[i])
            u = i; // expected-error {{'u' may be read after the loop}}
    printf("%d\n", *view);

    kept = -1;
    clip(n);
    printf("%d\n", kept); // expected-note {{it may be read here}}
}

int pointers(int n, int *row) {
#pragma gpu_launch // expected-note {{keep an index instead}}
    for (int r = 0; r < n; r++) {
        row = b[r]; // expected-error {{a pointer that a kernel stores}}
        a[r] = row[1];
    }
    return *row; // expected-note {{it may be read here}}
}

void aliases(int n) {
    int t;
    const int *view = &t; // expected-note {{its address is taken here}}
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        t = 2 * i;
        a[i] = *view; // expected-error {{'view' may point at 't'}}
    }
}

static int *watched;
static void watch(int *variable) { watched = variable; }

void carved_from_a_private_array(int n) {
    int work[8], *upper = work + 4;
#pragma gpu_launch(private(work), independent)
    for (int i = 0; i < n; i++) {
        int *lower = work;
        lower[0] = work[4] = i;
        a[i] = *upper; // expected-warning {{'upper' points into the original 'work'}}
    }
}

static int total;

static void add_up(const int *term, int n) { // expected-note {{hands its address to this}}
#pragma gpu_launch(reduce(+ : total))
    for (int i = 0; i < n; i++)
        total += *term; // expected-error {{'term' may point at 'total'}}
}

void alias_from_a_caller(int n) { add_up(&total, n); }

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

void hidden_alias(int n, int t, int *room) {
    watch(&t); // expected-note {{its address is taken here}}
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        t = 2 * i;
        a[i] = *watched; // expected-error {{'watched' may point at 't'}}
    }
#pragma gpu_launch(private(room[0:n]))
    for (int i = 0; i < n; i++)
        *room++ = i; // expected-error {{the loop cannot change it}}
}
