/* Loops beside the program's own calls to CUDA. */
// backends: cuda
// stdout: workers 0
// stdout: pinned 4498500 2999
// stdout: registered 1 1
// stdout: reset 1 1 4498500
// stdout: reset 2 2 4498500
// stdout: reset 3 3 4498500
#include <gpupp.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int cudaMallocHost(void **host, size_t bytes);
int cudaHostRegister(void *host, size_t bytes, unsigned flags);
int cudaHostUnregister(void *host);
int cudaDeviceReset(void);

enum { N = 3000, LARGE = 1 << 24 };
static int places[N];

static long scatter(int *values) {
    long sum = 0;
#pragma gpu_launch(independent, reduce(+ : sum))
    for (int i = 0; i < N; i++)
        sum += values[places[i]] = i;
    return sum;
}

static void increment(int *values, long n) {
#pragma gpu_launch
    for (long i = 0; i < n; i++)
        values[i]++;
}

int main(void) {
    for (int i = 0; i < N; i++)
        places[i] = N - 1 - i;
    int *pinned, *plain = calloc(LARGE, sizeof *plain), status = -1;
    if (gpupp_device_count() > 0 && fork() == 0)
        exit(scatter(plain) != 4498500);
    wait(&status);
    printf("workers %d\n", status);

    if (cudaMallocHost((void **)&pinned, N * sizeof *pinned) != 0)
        return 1;
    const long sum = scatter(pinned);
    printf("pinned %ld %d\n", sum, pinned[0]);

    int *part = aligned_alloc(4096, 4 * 4096);
    part[0] = part[4095] = 0;
    if (cudaHostRegister(part, 4096, 0) != 0)
        return 1;
    increment(part, 4096);
    cudaHostUnregister(part);
    printf("registered %d %d\n", part[0], part[4095]);

    for (int round = 0; round < 3; round++) {
        increment(plain, LARGE);
        cudaDeviceReset();
        printf("reset %d %d %ld\n", plain[0], plain[LARGE - 1], scatter(part));
    }
    increment(part, 4096);
    return cudaDeviceReset();
}
