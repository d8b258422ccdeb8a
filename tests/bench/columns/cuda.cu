// CUB where it has the operation, and otherwise a plain hand-written kernel.
#include "../loops.h"
#include "pull.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cublas_v2.h>
#include <dlfcn.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdio>
#include <cstdlib>
#include <map>

namespace {

constexpr int block = 256;
constexpr size_t workspace_bytes = 64 << 20;
std::map<const void *, void *> resident;
void *workspace, *result;
int blocks_to_fill;

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

template <class T> T *device(T *host) { return (T *)resident.at(host); }
int blocks_for(int n, int per_block = block) { return (n + per_block - 1) / per_block; }

template <class T> T fetched_result() {
    T value;
    check(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

template <class T, class Operation>
void combine(int n, T *out, const T *x, const T *y, Operation operation) {
    check(cub::DeviceTransform::Transform(cuda::std::make_tuple(x, y), out, n, operation));
}

template <class T> struct scaled_sum {
    T scale;
    __device__ T operator()(T scaled, T other) const { return scale * scaled + other; }
};

template <class T> struct blend {
    __device__ T operator()(T x, T y) const { return (T)((3 * x + y) >> 2); }
};

struct product_at {
    const double *x, *y;
    __device__ double operator()(int i) const { return x[i] * y[i]; }
};

__device__ int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void increment_kernel(int n, double *a) {
    if (thread_x() < n)
        a[thread_x()] += 1;
}

__global__ void gather_kernel(int n, const int *__restrict__ at, const double *__restrict__ x,
                              double *__restrict__ y) {
    if (thread_x() < n)
        y[thread_x()] = x[at[thread_x()]];
}

__device__ double smoothed(const double *u, int n, int at) {
    return 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
}

// Two rows per thread.
__global__ void stencil_kernel(int n, const double *__restrict__ u, double *__restrict__ v) {
    const int j = 1 + thread_x(), i = 1 + 2 * (blockIdx.y * blockDim.y + threadIdx.y);
    if (j < n - 1 && i + 1 < n - 1) {
        v[i * n + j] = smoothed(u, n, i * n + j);
        v[(i + 1) * n + j] = smoothed(u, n, (i + 1) * n + j);
    } else if (j < n - 1 && i < n - 1) {
        v[i * n + j] = smoothed(u, n, i * n + j);
    }
}

// Changes are not negative, so their bits order as integers do.
__global__ void jacobi_kernel(int n, const double *__restrict__ u, double *__restrict__ v,
                              unsigned long long *residual) {
    using Reduce = cub::BlockReduce<double, block>;
    __shared__ Reduce::TempStorage storage;
    const int j = 1 + thread_x();
    double most = 0;
    for (int i = 1 + blockIdx.y; j < n - 1 && i < n - 1; i += gridDim.y) {
        const double next = v[i * n + j] = smoothed(u, n, i * n + j);
        most = fmax(most, fabs(next - u[i * n + j]));
    }
    most = Reduce(storage).Reduce(most, cuda::maximum<>{});
    if (threadIdx.x == 0)
        atomicMax(residual, (unsigned long long)__double_as_longlong(most));
}

__global__ void sparse_kernel(int n, const int *__restrict__ row, const int *__restrict__ column,
                              const double *__restrict__ value, const double *__restrict__ x,
                              double *__restrict__ y) {
    const int i = thread_x();
    if (i >= n)
        return;
    double total = 0;
    for (int k = row[i]; k < row[i + 1]; k++)
        total += value[k] * x[column[k]];
    y[i] = total;
}

__global__ void product_kernel(int n, const float *__restrict__ a, const float *__restrict__ b,
                               float *__restrict__ c) {
    const int j = thread_x(), i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= n || j >= n)
        return;
    float total = 0;
    for (int k = 0; k < n; k++)
        total += a[i * n + k] * b[k * n + j];
    c[i * n + j] = total;
}

__global__ void __launch_bounds__(TILE *TILE)
    tiled_kernel(int n, const float *__restrict__ a, const float *__restrict__ b,
                 float *__restrict__ c) {
    __shared__ float from_a[TILE][TILE], from_b[TILE][TILE];
    const int i = threadIdx.y, j = threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    float total = 0;
    for (int depth = 0; depth < n; depth += TILE) {
        from_a[i][j] = a[(top + i) * n + depth + j];
        from_b[i][j] = b[(depth + i) * n + left + j];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            total += from_a[i][k] * from_b[k][j];
        __syncthreads();
    }
    c[(top + i) * n + left + j] = total;
}

__global__ void bodies_kernel(int n, const float *__restrict__ x, const float *__restrict__ y,
                              const float *__restrict__ z, float *__restrict__ acceleration) {
    if (thread_x() < n)
        pull_on_body(thread_x(), n, x, y, z, acceleration);
}

} // namespace

int column_start(void) {
    check(cudaDeviceGetAttribute(&blocks_to_fill, cudaDevAttrMultiProcessorCount, 0));
    blocks_to_fill *= 8;
    check(cudaMalloc(&workspace, workspace_bytes));
    check(cudaMalloc(&result, 64));
    return 1;
}

void keep_on_device(void *host, size_t bytes) {
    check(cudaMalloc(&resident[host], bytes));
    send_to_device(host, bytes);
}
void send_to_device(void *host, size_t bytes) {
    check(cudaMemcpy(device(host), host, bytes, cudaMemcpyHostToDevice));
}
void fetch_from_device(void *host, size_t bytes) {
    check(cudaMemcpy(host, device(host), bytes, cudaMemcpyDeviceToHost));
}
void drop_from_device(void *host, size_t) {
    check(cudaFree(device(host)));
    resident.erase(host);
}
void wait_for_device(void) { check(cudaStreamSynchronize(nullptr)); }

void triad(int n, double *a, const double *b, const double *c, double s) {
    combine(n, device(a), device(c), device(b), scaled_sum<double>{s});
}
void saxpy(int n, float a, const float *x, float *y) {
    combine<float>(n, device(y), device(x), device(y), scaled_sum<float>{a});
}
void blend_bytes(int n, unsigned char *out, const unsigned char *x, const unsigned char *y) {
    combine(n, device(out), device(x), device(y), blend<unsigned char>{});
}
void blend_shorts(int n, unsigned short *out, const unsigned short *x, const unsigned short *y) {
    combine(n, device(out), device(x), device(y), blend<unsigned short>{});
}

void increment(int n, double *a) {
    a = device(a);
    void *arguments[] = {&n, &a};
    check(cudaLaunchKernel((void *)increment_kernel, blocks_for(n), block, arguments, 0, nullptr));
}

void saxpy_with_copies(int n, float a, const float *x, float *y) {
    const size_t bytes = n * sizeof *x;
    keep_on_device((void *)x, bytes);
    keep_on_device(y, bytes);
    saxpy(n, a, x, y);
    fetch_from_device(y, bytes);
    drop_from_device((void *)x, bytes);
    drop_from_device(y, bytes);
}

double dot(int n, const double *x, const double *y) {
    size_t bytes = workspace_bytes;
    const auto products = thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                                          product_at{device(x), device(y)});
    check(cub::DeviceReduce::Sum(workspace, bytes, products, (double *)result, n));
    return fetched_result<double>();
}

float sum(int n, const float *x) {
    size_t bytes = workspace_bytes;
    check(cub::DeviceReduce::Sum(workspace, bytes, device(x), (float *)result, n));
    return fetched_result<float>();
}

float largest(int n, const float *x) {
    size_t bytes = workspace_bytes;
    check(cub::DeviceReduce::Max(workspace, bytes, device(x), (float *)result, n));
    return fetched_result<float>();
}

int place_of_least(int n, const float *x) {
    struct found {
        long place;
        float least;
    };
    size_t bytes = workspace_bytes;
    found *const out = (found *)result;
    check(cub::DeviceReduce::ArgMin(workspace, bytes, device(x), &out->least, &out->place, n));
    return (int)fetched_result<found>().place;
}

void histogram(int n, const unsigned char *x, unsigned *bins) {
    size_t bytes = workspace_bytes;
    check(cub::DeviceHistogram::HistogramEven(workspace, bytes, device(x), device(bins), BINS + 1,
                                              0, BINS, n));
}

void gather(int n, const int *at, const double *x, double *y) {
    gather_kernel<<<blocks_for(n), block>>>(n, device(at), device(x), device(y));
}

void stencil(int n, const double *u, double *v) {
    stencil_kernel<<<dim3(blocks_for(n, 128), blocks_for(n, 4)), dim3(128, 2)>>>(n, device(u),
                                                                                 device(v));
}
void copy_array(int n, const double *u, double *v) {
    check(cudaMemcpyAsync(device(v), device(u), n * sizeof *u, cudaMemcpyDeviceToDevice));
}

double jacobi(int n, const double *u, double *v) {
    const dim3 grid(blocks_for(n - 2), blocks_to_fill / blocks_for(n - 2));
    check(cudaMemsetAsync(result, 0, sizeof(double)));
    jacobi_kernel<<<grid, block>>>(n, device(u), device(v), (unsigned long long *)result);
    return fetched_result<double>();
}

void sparse_product(int n, const int *row, const int *column, const double *value, const double *x,
                    double *y) {
    sparse_kernel<<<blocks_for(n), block>>>(n, device(row), device(column), device(value),
                                            device(x), device(y));
}
void matrix_product(int n, const float *a, const float *b, float *c) {
    product_kernel<<<dim3(blocks_for(n, 32), blocks_for(n, 8)), dim3(32, 8)>>>(
        n, device(a), device(b), device(c));
}
void tiled_product(int n, const float *a, const float *b, float *c) {
    tiled_kernel<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(n, device(a), device(b),
                                                                 device(c));
}

// cuBLAS is loaded only for this row, and stores columns first, so it is given the transposes.
void library_product(int n, const float *a, const float *b, float *c) {
    static void *const library = dlopen("libcublas.so", RTLD_NOW);
    static cublasHandle_t handle;
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    if (!handle)
        ((decltype(&cublasCreate))dlsym(library, "cublasCreate_v2"))(&handle);
    static const auto multiply = (decltype(&cublasSgemm))dlsym(library, "cublasSgemm_v2");
    const float one = 1, zero = 0;
    multiply(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, device(b), n, device(a), n, &zero,
             device(c), n);
}

void accelerate(int n, const float *x, const float *y, const float *z, float *acceleration) {
    bodies_kernel<<<blocks_for(n), block>>>(n, device(x), device(y), device(z),
                                            device(acceleration));
}
