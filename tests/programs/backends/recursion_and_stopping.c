/* The C that not every device can run. */
// backends: cuda emu hip
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main(int argc, char **argv) {
    (void)argv;
    int values[12];
#pragma gpu_launch
    for (int i = 0; i < 12; i++) {
        assert(argc > 0);
        if (argc > 100)
            exit(3);
        values[i] = fibonacci(i);
    }
    printf("%d %d\n", values[5], values[11]);
    return 0;
}
