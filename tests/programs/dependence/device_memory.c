/* The user's own device memory is checked too, but its loop cannot fall to the host. */
// stdout: 21
// status: 1
// stderr: through 'u'; the loop cannot run on the host, since 'u' is device memory
#include <gpupp.h>

#include <stdio.h>

enum { N = 1000 };

static long scatter(unsigned *u, unsigned *at, int stride) {
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        u[i] = i;
        at[i] = i * stride % N;
    }
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        u[at[i]] = u[at[i]] * 2 + i;
    long seventh = 0;
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        seventh += i == 7 ? u[i] : 0;
    return seventh;
}

int main(void) {
    unsigned *u = gpupp_device_alloc(N * sizeof *u), *at = gpupp_device_alloc(N * sizeof *at);
    printf("%ld\n", scatter(u, at, 1));
    printf("%ld\n", scatter(u, at, 2));
    return 0;
}
