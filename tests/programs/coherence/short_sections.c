/* A condition hides from gpupp that the loop reads beyond a listed section. */
// sanitize
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    enum { N = 500, GHOSTS = 8 };
    int *x = malloc((N + GHOSTS) * sizeof *x), *y = calloc(N, sizeof *y);
    char *is_wanted = malloc(N);
    for (int i = 0; i < N + GHOSTS; i++)
        x[i] = 3 * i;
    for (int i = 0; i < N; i++)
        is_wanted[i] = i % 3 != 0;
#pragma gpu_data(in(x[0 : N]))
    {
#pragma gpu_launch
        for (int i = 0; i < N; i++)
            if (is_wanted[i])
                y[i] = x[i + GHOSTS];
    }
    printf("%d %d\n", y[1], y[N - 1]);
    free(x), free(y), free(is_wanted);
    return 0;
}
