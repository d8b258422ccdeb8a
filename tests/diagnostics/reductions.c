#include <math.h>
#include <stddef.h>

struct tally {
    int count, limit;
    unsigned small : 3;
};

int a[100], b[100];
double x[100];
long wide[100];
static int global_sum;

static int peek(void) { return global_sum; }                 // expected-note {{the access is here}}
static int room(const struct tally *t) { return t->count; } // expected-note {{the access is here}}
static int limit(const struct tally *t) { return t->limit; }

void clauses(int n, double real, int *p, struct tally s, int k) {
#pragma gpu_launch(reduce(^ : real)) // expected-error {{reducing with '^' needs an integer}}
    for (int i = 0; i < n; i++)
        a[i] = 0;
#pragma gpu_launch(reduce(+ : p)) // expected-error {{a section of numbers such as 'p[0:n]'}}
    for (int i = 0; i < n; i++)
        p[a[i]]++;
#pragma gpu_launch(reduce(+ : s)) // expected-error {{needs a number}}
    for (int i = 0; i < n; i++)
        s.count++;
#pragma gpu_launch(reduce(+ : s.small)) // expected-error {{is a bit-field}}
    for (int i = 0; i < n; i++)
        s.small++;
#pragma gpu_launch(reduce(+ : k), private(k)) // expected-error {{already named}}
    for (int i = 0; i < n; i++)
        k++;
#pragma gpu_launch(reduce(+ : k))
    for (int r = 0; r < n; r++)
#pragma gpu_loop(reduce(* : k)) // expected-error {{with '+' by the launch}}
        for (int c = 0; c < n; c++)
            k *= c;
}

void uses(int n, int sum, int low, int high, int at, struct tally *t, int *bins) {
#pragma gpu_launch(reduce(+ : sum)) // expected-note {{such as 'sum += e;'}}
    for (int i = 0; i < n; i++)
        a[i] = sum++; // expected-error {{'sum' is used here}}
#pragma gpu_launch(reduce(+ : sum)) // expected-note {{such as 'sum += e;'}}
    for (int i = 0; i < n; i++)
        sum = 2 * sum + a[i]; // expected-error {{is not a '+' reduction}}
#pragma gpu_launch(reduce(+ : sum)) // expected-note {{such as 'sum += e;'}}
    for (int i = 0; i < n; i++)
        if (sum < 100) // expected-error {{'sum' is used here}}
            sum += a[i];
#pragma gpu_launch(reduce(min : low)) // expected-note {{such as 'if (e < low) low = e;'}}
    for (int i = 0; i < n; i++)
        low = a[i] > low ? a[i] : low; // expected-error {{reduced with 'min', but updated with 'max'}}
#pragma gpu_launch(reduce(min : low)) // expected-note {{such as 'if (e < low) low = e;'}}
    for (int i = 0; i < n; i++)
        if (a[i] < low) // expected-error {{use 'reduce(minloc:low,at)'}}
            low = a[i], at = i;
#pragma gpu_launch(reduce(min : low), reduce(max : high)) // expected-note {{such as}}
    for (int i = 0; i < n; i++)
        if (a[i] < low) // expected-error {{make the 'else' an 'if' of its own}}
            low = a[i];
        else if (a[i] > high)
            high = a[i];
#pragma gpu_launch(reduce(| : sum)) // expected-note {{such as 'sum |= e;'}}
    for (int i = 0; i < n; i++)
        if (a[i])
            sum = 1; // expected-error {{updated with '||'}}
#pragma gpu_launch(reduce(maxloc : high, at)) // expected-note {{at = i; }'}}
    for (int i = 0; i < n; i++)
        if (a[i] > high) // expected-error {{must also set 'at'}}
            high = a[i];
#pragma gpu_launch(reduce(+ : global_sum)) // expected-note {{only in the loop's own statements}}
    for (int i = 0; i < n; i++) {
        global_sum += a[i];
        b[i] = peek(); // expected-error {{'global_sum' is reduced}}
    }
#pragma gpu_launch(reduce(+ : t->count)) // expected-note {{only in the loop's own statements}}
    for (int i = 0; i < n; i++) {
        t->count += limit(t);
        b[i] = room(t); // expected-error {{'t->count' is reduced}}
    }
#pragma gpu_launch(reduce(+ : t->count)) // expected-note {{only in the loop's own statements}}
    for (int i = 0; i < n; i++) {
        t->count += t[i].limit;
        b[i] = t[i].count; // expected-error {{'t->count' is reduced}}
    }
#pragma gpu_launch
    for (int r = 0; r < n; r++)
#pragma gpu_loop(reduce(+ : t[r].count)) // expected-note {{only in the loop's own statements}}
        for (int c = 0; c < n; c++) {
            t[r].count += t[r].limit;
            b[c] = room(&t[r]); // expected-error {{'t[r].count' is reduced}}
        }
#pragma gpu_launch(reduce(+ : bins[0:n])) // expected-note {{such as 'bins[k] += e;'}}
    for (int i = 0; i < n; i++)
        bins[a[i]] += bins[0]; // expected-error {{'bins' is used here}}
}

void order(int n, int whole, _Bool flag, short narrow, float single, double real, int at) {
#pragma gpu_launch(reduce(+ : whole))
    for (int i = 0; i < n; i++)
        whole += 0.5 * x[i]; // expected-error {{converts a 'double' back to 'int'}}
#pragma gpu_launch(reduce(+ : whole))
    for (int i = 0; i < n; i++)
        whole = a[i] - whole; // expected-error {{changes the sign}}
#pragma gpu_launch(reduce(+ : whole))
    for (int i = 0; i < n; i++)
        whole = (char)(whole + a[i]); // expected-error {{cuts 'whole' down to 'char'}}
#pragma gpu_launch(reduce(+ : flag))
    for (int i = 0; i < n; i++)
        flag -= a[i]; // expected-error {{is a _Bool}}
#pragma gpu_launch(reduce(|| : whole))
    for (int i = 0; i < n; i++)
        whole = whole || b[i]++; // expected-error {{side effects}}
#pragma gpu_launch(reduce(max : narrow))
    for (int i = 0; i < n; i++)
        if (a[i] > narrow) // expected-error {{a stored value may wrap}}
            narrow = a[i];
#pragma gpu_launch(reduce(max : whole))
    for (int i = 0; i < n; i++)
        if ((unsigned)a[i] > whole) // expected-error {{the comparison is made in 'unsigned int'}}
            whole = (unsigned)a[i];
#pragma gpu_launch(reduce(minloc : single, at))
    for (int i = 0; i < n; i++)
        if (x[i] < single) // expected-error {{rounding would decide the index}}
            single = x[i], at = i;
#pragma gpu_launch(reduce(minloc : real, at))
    for (int i = 0; i < n; i++) {
        if (x[i] < real) // expected-note {{the other is here}}
            real = x[i], at = i;
        if (-x[i] <= real) // expected-error {{settle ties differently}}
            real = -x[i], at = i;
    }
#pragma gpu_launch(reduce(min : real))
    for (int i = 0; i < n; i++) {
        real = fmin(real, x[i]); // expected-note {{the other is here}}
        if (-x[i] < real)        // expected-error {{settle NaNs differently}}
            real = -x[i];
    }
}
