#include <string.h>

struct grid {
    int count, *cell;
};

int a[100], b[100][100], next;

static int halve(int n) { return n / 2; }
static int take(void) { return next++; }
static void shrink(struct grid *g) { g->count = 0; } // expected-note {{the access is here}}

void headers(int n, const char *text, int k) {
#pragma gpu_launch // expected-note {{needs a loop such as}}
    for (int i = 0; i < n;) // expected-error {{has no step}}
        a[i] = 0;
#pragma gpu_launch // expected-note {{needs a loop such as}}
    for (int i = 0;; i++) // expected-error {{has no test}}
        a[i] = 0;
#pragma gpu_launch // expected-note {{needs a loop such as}}
    for (int i = 1; i < n; i *= 2) // expected-error {{must add a fixed amount to 'i'}}
        a[i] = 0;
#pragma gpu_launch // expected-note {{needs a loop such as}}
    for (int i = 1; i < n; i += i) // expected-error {{must add a fixed amount to 'i'}}
        a[i] = 0;
#pragma gpu_launch // expected-note {{needs a loop such as}}
    for (int i = 0; i < n; i += 1.5) // expected-error {{step must be an integer}}
        a[i] = 0;
#pragma gpu_launch // expected-note {{needs a loop such as}}
    for (double x = 0; x < 1; x += 0.125) // expected-error {{count with an integer}}
        a[(int)(8 * x)] = 0;
#pragma gpu_launch // expected-note {{needs a loop such as}}
    for (int i = 0; i * i < n; i++) // expected-error {{compare 'i' alone}}
        a[i] = 0;
#pragma gpu_launch // expected-note {{needs a loop such as}}
    for (int i = 0; (char)i < n; i++) // expected-error {{compare 'i' alone}}
        a[i] = 0;
#pragma gpu_launch
    for (size_t i = 0; i < strlen(text); i++) // expected-error {{compute 'strlen(text)' before}}
        a[i] = text[i];
#pragma gpu_launch
    for (int i = take(); i < n; i++) // expected-error {{start may have side effects}}
        a[i] = 0;
#pragma gpu_launch
    for (int i = 0; i < halve(n); i++)
        a[i] = 0;
}

void changes(int n, int step, struct grid *g, struct grid s, int *length) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        if (a[i])
            i++; // expected-error {{counter 'i' may be changed only by its step}}
#pragma gpu_launch
    for (int i = 0; i < n; i++) // expected-note {{evaluated before the iterations run}}
        n = a[i];               // expected-error {{'n' changes in the loop}}
#pragma gpu_launch(private(step))
    for (int i = 0; i < 100; i += step) // expected-note {{evaluated before the iterations run}}
        step = a[i];                    // expected-error {{'step' changes in the loop}}
#pragma gpu_launch(reduce(+ : s.count)) // expected-note {{only in the loop's own statements}}
    for (int i = 0; i < s.count; i++)   // expected-error {{'s.count' is reduced}}
        s.count += a[i];
#pragma gpu_launch
    for (int i = 0; i < g->count; i++) // expected-note {{evaluated before the iterations run}}
        if (a[i])
            shrink(g); // expected-error {{'g->count' changes in the loop}}
#pragma gpu_launch
    for (int i = 0; i < *length; i++) { // expected-note {{evaluated before the iterations run}}
#pragma gpu_atomic
        (*length)--; // expected-error {{'*length' changes in the loop}}
    }
}

void nests(int n, int j, int k) {
#pragma gpu_launch(collapse = 3) // expected-error {{needs 3 nested 'for' loops, but the nest has 2}}
    for (int r = 0; r < n; r++)
        for (int c = 0; c < n; c++)
            b[r][c] = 0;
#pragma gpu_launch(collapse = 2) // expected-note {{collapse=2 makes one space}}
    for (int r = 0; r < n; r++) {
        for (int c = 0; c < n; c++)
            b[r][c] = 0;
        a[r] = 1; // expected-error {{nothing may follow a collapsed inner loop}}
    }
#pragma gpu_launch(collapse = 2) // expected-note {{collapse=2 makes one space}}
    for (int r = 0; r < n; r++)
        if (a[r]) // expected-error {{only declarations and assignments}}
            for (int c = 0; c < n; c++)
                b[r][c] = 0;
#pragma gpu_launch(collapse = 2) // expected-note {{set 'a[r]' in a loop of its own}}
    for (int r = 0; r < n; r++) {
        a[r] = 0; // expected-error {{may assign only variables}}
        for (int c = 0; c < n; c++)
            b[r][c] = 0;
    }
#pragma gpu_launch(collapse = 2)
    for (int r = 0; r < n; r++) {
        int sum = 0; // expected-note {{repeated for every inner iteration}}
        for (int c = 0; c < n; c++)
            b[r][c] = sum += c; // expected-error {{'sum' is set between collapsed loops}}
    }
#pragma gpu_launch(collapse = 2)
    for (int r = 0; r < n; r++) {
        int sum; // expected-note {{declare it in the innermost loop}}
        for (int c = 0; c < n; c++)
            b[r][c] = sum = c ? sum + c : 0; // expected-error {{the inner iterations share it}}
    }
#pragma gpu_launch(collapse = 2) // expected-note {{declare it inside the loop}}
    for (int r = 0; r < n; r++) {
        k = 2 * k + 1; // expected-error {{'k' is changed here}}
        for (int c = 0; c < n; c++)
            b[r][c] = k;
    }
#pragma gpu_launch(collapse = 2)
    for (int r = 0; r < n; r++)
        for (; j < n; j++) // expected-error {{a fresh first value}}
            b[r][j] = 0;
#pragma gpu_launch(collapse = 2)
    for (int r = 0; r < j; r++) // expected-error {{cannot depend on the counter 'j'}}
        for (j = 0; j < n; j++)
            b[r][j] = 0;
#pragma gpu_launch(collapse = 2)
    for (int r = 0; r < n; r++)
        for (int c = 0; c < a[r]; c++) // expected-note {{evaluated before the iterations run}}
            a[r] = c;                  // expected-error {{'a[r]' changes in the loop}}
}
