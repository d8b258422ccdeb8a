/* Pointers with unbounded subscripts into statics that are not at file scope. The linker puts those
 * right after file-scope arrays, whose ends they must not be taken for. */
// sanitize
#include <stdio.h>
#include <string.h>

enum { N = 64 };

static int order[N];
static long gathered[N];

static void gather(const long *from) {
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        gathered[i] = from[order[i]];
    printf("%ld %ld\n", gathered[0], gathered[N - 1]);
}

static long *own_table(void) {
    static long table[N];
    return table;
}

static int count_letters(void) {
    static const char *names[] = {"one", "three", "fifteen"};
    int letters = 0;
#pragma gpu_launch(reduce(+ : letters))
    for (int i = 0; i < N; i++)
        letters += (int)strlen(names[order[i] % 3]);
    return letters;
}

static void gather_twice(void) {
    static long ones[N] = {1};
#pragma GCC unroll 2
    for (int pass = 0; pass < 2; pass++)
        gather(ones);
}

static long last[N];

int main(void) {
    static long x[N], y[N];
    for (int i = 0; i < N; i++) {
        order[i] = N - 1 - i;
        x[i] = i, y[i] = 2L * i, own_table()[i] = 3L * i, last[i] = 4L * i;
    }
    gather(x);
    gather(y);
    gather(own_table());
    gather(last);
    gather_twice();
    printf("%d\n", count_letters());
    return 0;
}
