// Plain CUDA, for the emulator's <cuda_runtime.h>. With no argument it checks itself from several
// host threads; an argument names a bug to commit on one of the lines marked for it.
#include <cuda_runtime.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 96, COUNT = 1001, HOST_THREADS = 3 };

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(cudaGetLastError()));
        exit(1);
    }
}

__device__ double warp_sum(double value) {
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(~0U, value, distance);
    return value;
}

__global__ void __launch_bounds__(BLOCK)
    sum(const int n, const double *__restrict__ x, double *total) {
    __shared__ double of_warp[BLOCK / 32];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const double value = warp_sum(i < n ? x[i] : 0); // overrun
    if (threadIdx.x % warpSize == 0)
        of_warp[threadIdx.x / warpSize] = value;
    __syncthreads();
    if (threadIdx.x < BLOCK / 32)
        atomicAdd(total, of_warp[threadIdx.x]);
}

__global__ void shuffle(int *mistakes) {
    const int lane = threadIdx.x;
    atomicAdd(mistakes, __shfl_sync(~0U, lane, 3, 8) != lane / 8 * 8 + 3);
    atomicAdd(mistakes, __shfl_up_sync(~0U, lane, 2) != (lane < 2 ? lane : lane - 2));
    atomicAdd(mistakes, __shfl_down_sync(~0U, lane, 1, 16) != (lane % 16 == 15 ? lane : lane + 1));
    atomicAdd(mistakes, __shfl_xor_sync(~0U, lane, 5) != (lane ^ 5));
}

static void check_shuffles() {
    int *mistakes, found = -1;
    void *arguments[] = {&mistakes};
    require(cudaMalloc(&mistakes, sizeof found) == cudaSuccess, "allocate");
    cudaMemset(mistakes, 0, sizeof found);
    require(cudaLaunchKernel(shuffle, 1, 2048, arguments, 0, 0) != cudaSuccess, "large block");
    require(cudaGetLastError() != cudaSuccess && cudaGetLastError() == cudaSuccess, "last error");
    cudaLaunchKernel(shuffle, 1, 32, arguments, 0, 0);
    cudaMemcpy(&found, mistakes, sizeof found, cudaMemcpyDefault);
    require(found == 0, "shuffles");
    cudaFree(mistakes);
}

static void *check_sum(void *bug_name) {
    const char *bug = static_cast<const char *>(bug_name);
    double host[COUNT], *x, *total, result = 0;
    for (int i = 0; i < COUNT; i++)
        host[i] = i;
    require(cudaMalloc(&x, sizeof host) == cudaSuccess, "allocate");
    require(cudaMalloc(&total, sizeof result) == cudaSuccess, "allocate");
    if (strcmp(bug, "no-upload") != 0)
        cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemset(total, 0, sizeof result);
    int n = strcmp(bug, "overrun") == 0 ? COUNT + 1 : COUNT;
    void *arguments[] = {&n, &x, &total};
    cudaLaunchKernel(sum, (n + BLOCK - 1) / BLOCK, BLOCK, arguments, 0, 0);
    require(cudaDeviceSynchronize() == cudaSuccess, "kernel");
    if (strcmp(bug, "host-read") == 0)
        result = *total; // host-read
    else
        cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
    require(result == COUNT * (COUNT - 1) / 2, "wrong sum");
    require(cudaFree(x + 1) != cudaSuccess && cudaFree(nullptr) == cudaSuccess, "free a part");
    require(cudaFree(x) == cudaSuccess && cudaFree(total) == cudaSuccess, "free");
    return nullptr;
}

int main(int argc, char **argv) {
    if (argc > 1) {
        check_sum(argv[1]);
        return 0;
    }
    check_shuffles();
    static char no_bug[] = "";
    pthread_t threads[HOST_THREADS];
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, check_sum, no_bug);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
    puts("ok");
}
