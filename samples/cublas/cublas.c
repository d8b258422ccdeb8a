/* Loops and cuBLAS on the same device data, with no copy in between.
 *
 * cuBLAS is code that gpupp cannot see, so a gpu_data region keeps the arrays on the device for it.
 * It works on gpupp's stream, so everything happens in order. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <gpupp.h>

#include <stdio.h>
#include <stdlib.h>

static void require(int succeeded, const char *step) {
    if (!succeeded) {
        fprintf(stderr, "cublas: %s failed\n", step);
        exit(EXIT_FAILURE);
    }
}

/* y = 1 + a x, where x is 0, 1, 2 ... and a is n by n, stored by columns. */
static void multiply(cublasHandle_t blas, int n, const double *a, double *y) {
    double *x = NULL;
    require(cudaMalloc((void **)&x, n * sizeof *x) == cudaSuccess, "cudaMalloc");
#pragma gpu_launch /* a device pointer is used in place */
    for (int i = 0; i < n; i++)
        x[i] = i;

#pragma gpu_data(in(a[0:n * n]), out(y[0:n]))
    {
        const double one = 1;
        const double zero = 0;
        require(cublasDgemv(blas, CUBLAS_OP_N, n, n, &one, gpupp_device_address(a), n, x, 1, &zero,
                            gpupp_device_address(y), 1) == CUBLAS_STATUS_SUCCESS,
                "cublasDgemv");
#pragma gpu_launch
        for (int i = 0; i < n; i++)
            y[i] += 1;
    }
    cudaFree(x);
}

int main(void) {
    require(gpupp_get_device() >= 0, "finding a GPU");
    cublasHandle_t blas = NULL;
    require(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS, "cublasCreate");
    require(cublasSetStream(blas, gpupp_stream()) == CUBLAS_STATUS_SUCCESS, "cublasSetStream");

    const int n = 500;
    double *a = malloc(n * n * sizeof *a);
    double *y = calloc(n, sizeof *y);
    if (!a || !y)
        abort();
    for (int i = 0; i < n * n; i++)
        a[i] = i % 7 - 3;

    multiply(blas, n, a, y);

    int wrong = 0;
    for (int i = 0; i < n; i++) {
        double expected = 1;
        for (int j = 0; j < n; j++)
            expected += a[j * n + i] * j;
        wrong += y[i] != expected;
    }
    printf("cublas: %d of %d elements are right\n", n - wrong, n);
    cublasDestroy(blas);
    free(a);
    free(y);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
