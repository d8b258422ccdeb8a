// What an expert would write for loops.c: free to fuse, to reorder sums and to rely on the sizes in
// rows.c.
#include <cassert>
#include <cub/cub.cuh>
#include <cublasLt.h>
#include <cublas_v2.h>
extern "C" {
#include "loops.h"
}
#define R __restrict__
#define UNROLLED _Pragma("unroll") for
static const float one = 1, zero = 0;
static int blocks(int n, int each) { return (n + each - 1) / each; }
static cublasHandle_t blas() {
    static cublasHandle_t h;
    if (!h)
        cublasCreate(&h);
    return h;
}
static const size_t scratch_bytes = 32 << 20;
static void *scratch() {
    static void *p;
    if (!p)
        cudaMalloc(&p, scratch_bytes);
    return p;
}
template <int LANES = 32, class T> __device__ T lane_sum(T v) {
    UNROLLED(int d = LANES / 2; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

void matmul_f32(int n, const float *a, const float *b, float *c) { // no TF32
    cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
}
void matmul_ikj(int n, const float *a, const float *b, float *c) { matmul_f32(n, a, b, c); }
void matmul_blocked(int n, const float *a, const float *b, float *c) { matmul_f32(n, a, b, c); }
void matmul_unrolled(int n, const float *a, const float *b, float *c) { matmul_f32(n, a, b, c); }
void backward(int rows, int ins, int outs, const float *x, const float *w, const float *dy,
              float *dx, float *dw) {
    cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, ins, rows, outs, &one, w, ins, dy, outs, &one, dx,
                ins);
    cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_T, ins, outs, rows, &one, x, ins, dy, outs, &one, dw,
                ins);
}
void matmul_f64(int n, const double *a, const double *b, double *c) {
    const double one = 1, zero = 0;
    cublasDgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
}
void linear(int rows, int ins, int outs, const float *x, const float *w, const float *bias,
            float *y) {
    cublasLtMatmulDescOpaque_t op;
    cublasLtMatrixLayoutOpaque_t lw, lx, ly;
    const cublasOperation_t transposed = CUBLAS_OP_T;
    const cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_BIAS;
    cublasLtMatmulDescInit(&op, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(&op, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                   sizeof transposed);
    cublasLtMatmulDescSetAttribute(&op, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    cublasLtMatmulDescSetAttribute(&op, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
    cublasLtMatrixLayoutInit(&lw, CUDA_R_32F, ins, outs, ins);
    cublasLtMatrixLayoutInit(&lx, CUDA_R_32F, ins, rows, ins);
    cublasLtMatrixLayoutInit(&ly, CUDA_R_32F, outs, rows, outs);
    cublasLtMatmul((cublasLtHandle_t)blas(), &op, &one, w, &lw, x, &lx, &zero, y, &ly, y, &ly,
                   nullptr, scratch(), scratch_bytes, 0);
}
void matvec(int m, int n, const float *a, const float *x, float *y) {
    cublasSgemv(blas(), CUBLAS_OP_T, n, m, &one, a, n, x, 1, &zero, y, 1);
}
void matvec_t(int m, int n, const float *a, const float *x, float *y) {
    cublasSgemv(blas(), CUBLAS_OP_N, n, m, &one, a, n, x, 1, &zero, y, 1);
}

// A warp holds a row of 128 V floats in registers.
template <int V> __global__ void softmax_k(const float4 *R x, float4 *R y) {
    const int at = (blockIdx.x * 4 + threadIdx.y) * 32 * V + threadIdx.x;
    float4 v[V];
    float top = -INFINITY, sum = 0, *e = &v[0].x;
    UNROLLED(int j = 0; j < V; j++) v[j] = x[at + 32 * j];
    UNROLLED(int j = 0; j < 4 * V; j++) top = fmaxf(top, e[j]);
    UNROLLED(int d = 16; d; d /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
    UNROLLED(int j = 0; j < 4 * V; j++) sum += e[j] = __expf(e[j] - top);
    sum = 1 / lane_sum(sum);
    UNROLLED(int j = 0; j < 4 * V; j++) e[j] *= sum;
    UNROLLED(int j = 0; j < V; j++) y[at + 32 * j] = v[j];
}
void softmax(int m, int n, const float *x, float *y) {
    assert(n == 2048 && m % 4 == 0);
    softmax_k<16><<<m / 4, dim3(32, 4)>>>((float4 *)x, (float4 *)y);
}
template <int V>
__global__ void layernorm_k(const float4 *R x, const float4 *R gain, const float4 *R bias,
                            float4 *R y) {
    const int at = (blockIdx.x * 4 + threadIdx.y) * 32 * V + threadIdx.x;
    float4 v[V];
    float mean = 0, var = 0, *e = &v[0].x;
    UNROLLED(int j = 0; j < V; j++) v[j] = x[at + 32 * j];
    UNROLLED(int j = 0; j < 4 * V; j++) mean += e[j];
    mean = lane_sum(mean) / (128 * V);
    UNROLLED(int j = 0; j < 4 * V; j++) e[j] -= mean, var += e[j] * e[j];
    const float s = rsqrtf(lane_sum(var) / (128 * V) + 1e-5f);
    UNROLLED(int j = 0; j < V; j++) {
        const float4 g = gain[threadIdx.x + 32 * j], b = bias[threadIdx.x + 32 * j];
        y[at + 32 * j] = {v[j].x * s * g.x + b.x, v[j].y * s * g.y + b.y, v[j].z * s * g.z + b.z,
                          v[j].w * s * g.w + b.w};
    }
}
void layernorm(int m, int n, const float *x, const float *gain, const float *bias, float *y) {
    assert(n == 768 && m % 4 == 0);
    layernorm_k<6>
        <<<m / 4, dim3(32, 4)>>>((float4 *)x, (float4 *)gain, (float4 *)bias, (float4 *)y);
}

__global__ void transpose_k(int n, const float *R a, float *R b) {
    __shared__ float tile[64][65];
    const int i = blockIdx.x * 64, j = blockIdx.y * 64, x = threadIdx.x, y = threadIdx.y;
    UNROLLED(int r = 0; r < 64; r += 8) tile[y + r][x] = a[(i + y + r) * n + j + x];
    __syncthreads();
    UNROLLED(int r = 0; r < 64; r += 8) b[(j + y + r) * n + i + x] = tile[x][y + r];
}
void transpose(int n, const float *a, float *b) {
    assert(n % 64 == 0);
    transpose_k<<<dim3(n / 64, n / 64), dim3(64, 8)>>>(n, a, b);
}

__global__ void stencil2d_k(int n, const double *R a, double *R b) {
    const int j = blockIdx.x * 128 + threadIdx.x, i = 1 + (blockIdx.y * 2 + threadIdx.y) * 2;
    if (j < 1 || j >= n - 1 || i >= n - 1)
        return;
    UNROLLED(int r = 0; r < 2; r++) {
        const int p = (i + r) * n + j;
        b[p] = 0.2 * (a[p] + a[p - 1] + a[p + 1] + a[p - n] + a[p + n]);
    }
}
void stencil2d(int n, const double *a, double *b) {
    assert(n % 2 == 0);
    stencil2d_k<<<dim3(blocks(n, 128), blocks(n - 2, 4)), dim3(128, 2)>>>(n, a, b);
}
__global__ void stencil3d_k(int n, const double *R a, double *R b) { // four planes a thread
    const int k = blockIdx.x * 64 + threadIdx.x, j = blockIdx.y * 4 + threadIdx.y;
    const int i = min(1 + (int)blockIdx.z * 4, n - 5);
    if (k < 1 || k >= n - 1 || j < 1 || j >= n - 1)
        return;
    UNROLLED(int r = 0; r < 4; r++) {
        const int p = ((i + r) * n + j) * n + k;
        b[p] = 0.4 * a[p] +
               0.1 * (a[p - 1] + a[p + 1] + a[p - n] + a[p + n] + a[p - n * n] + a[p + n * n]);
    }
}
void stencil3d(int n, const double *a, double *b) {
    stencil3d_k<<<dim3(blocks(n, 64), blocks(n, 4), blocks(n - 2, 4)), dim3(64, 4)>>>(n, a, b);
}

__global__ void conv5x5_k(int n, const float *R in, const float *R w,
                          float *R out) { // 4 x 4 outputs a thread
    const int j = (blockIdx.x * 32 + threadIdx.x) * 4, i = 2 + (blockIdx.y * 4 + threadIdx.y) * 4;
    if (i >= n - 2)
        return;
    float sum[4][4] = {};
    UNROLLED(int r = 0; r < 8; r++) {
        const float *row = in + (i + r - 2) * n;
        const float2 left = *(float2 *)(row + max(j - 2, 0)),
                     right = *(float2 *)(row + min(j + 4, n - 2));
        const float4 mid = *(float4 *)(row + j);
        const float e[8] = {left.x, left.y, mid.x, mid.y, mid.z, mid.w, right.x, right.y};
        UNROLLED(int y = 0; y < 4; y++)
        UNROLLED(int t = 0; t < 20; t++)
        if (r >= y && r - y < 5)
            sum[y][t % 4] += w[(r - y) * 5 + t / 4] * e[t % 4 + t / 4];
    }
    UNROLLED(int y = 0; y < 4; y++) {
        float *to = out + (i + y) * n + j, *s = sum[y];
        if (j == 0)
            to[2] = s[2], to[3] = s[3];
        else if (j == n - 4)
            to[0] = s[0], to[1] = s[1];
        else
            __stcs((float4 *)to, float4{s[0], s[1], s[2], s[3]});
    }
}
void conv5x5(int n, const float *in, const float *w, float *out) {
    assert(n % 128 == 0);
    conv5x5_k<<<dim3(n / 128, blocks(n - 4, 16)), dim3(32, 4)>>>(n, in, w, out);
}

__global__ void nbody_k(int n, const float4 *R p,
                        float *R acc) { // 4 bodies a thread; 8 warps share out j
    __shared__ float part[8][384];
    float4 me[4];
    float3 a[4] = {};
    UNROLLED(int r = 0; r < 4; r++) me[r] = p[blockIdx.x * 128 + r * 32 + threadIdx.x];
    const float4 *others = p + threadIdx.y * (n / 8);
#pragma unroll 8
    for (int j = 0; j < n / 8; j++) {
        const float4 q = others[j];
        UNROLLED(int r = 0; r < 4; r++) {
            float dx = q.x - me[r].x, dy = q.y - me[r].y, dz = q.z - me[r].z, inv;
            asm("rsqrt.approx.ftz.f32 %0, %1;"
                : "=f"(inv)
                : "f"(0.01f + dx * dx + dy * dy + dz * dz));
            const float s = q.w * inv * inv * inv;
            a[r].x += s * dx, a[r].y += s * dy, a[r].z += s * dz;
        }
    }
    UNROLLED(int r = 0; r < 4; r++)((float3 *)part[threadIdx.y])[r * 32 + threadIdx.x] = a[r];
    __syncthreads();
    for (int t = threadIdx.y * 32 + threadIdx.x; t < 384; t += 256) {
        float s = 0;
        UNROLLED(int w = 0; w < 8; w++) s += part[w][t];
        acc[blockIdx.x * 384 + t] = s;
    }
}
void nbody(int n, const body *p, float *acc) {
    assert(n % 128 == 0);
    nbody_k<<<n / 128, dim3(32, 8)>>>(n, (float4 *)p, acc);
}

__global__ void kmeans_k(const float4 *R points, const float4 *R centres,
                         int *R label) { // 2 points in registers
    __shared__ float4 centre[64 * 8];
    const int i = blockIdx.x * 256 + threadIdx.x;
    float4 p[2][8];
    UNROLLED(int t = 0; t < 16; t++) p[t / 8][t % 8] = points[(i + t / 8 * 128) * 8 + t % 8];
    UNROLLED(int t = 0; t < 512; t += 128) centre[t + threadIdx.x] = centres[t + threadIdx.x];
    __syncthreads();
    float best[2] = {INFINITY, INFINITY};
    int nearest[2] = {};
#pragma unroll 2
    for (int c = 0; c < 64; c++)
        UNROLLED(int r = 0; r < 2; r++) {
            float dist = 0;
            UNROLLED(int d = 0; d < 8; d++) {
                const float4 q = centre[c * 8 + d];
                const float x = p[r][d].x - q.x, y = p[r][d].y - q.y, z = p[r][d].z - q.z,
                            w = p[r][d].w - q.w;
                dist = dist + x * x + y * y + z * z + w * w;
            }
            if (dist < best[r])
                best[r] = dist, nearest[r] = c;
        }
    label[i] = nearest[0], label[i + 128] = nearest[1];
}
void kmeans(int n, int k, int dims, const float *points, const float *centres, int *label) {
    assert(n % 256 == 0 && k == 64 && dims == 32);
    kmeans_k<<<n / 256, 128>>>((float4 *)points, (float4 *)centres, label);
}

__global__ void csr_k(const int *R start, const int *R col, const double *R val, const double *R x,
                      double *R y) {
    const int i = blockIdx.x * 32 + threadIdx.y; // 8 lanes a row
    double sum = 0;
    for (int p = start[i] + threadIdx.x, end = start[i + 1]; p < end; p += 8)
        sum += val[p] * x[col[p]];
    sum = lane_sum<8>(sum);
    if (!threadIdx.x)
        y[i] = sum;
}
void csr(int m, const int *start, const int *col, const double *val, const double *x, double *y) {
    assert(m % 32 == 0);
    csr_k<<<m / 32, dim3(8, 32)>>>(start, col, val, x, y);
}

__global__ void colsum_k(int n, const float *R a, float *R sums) { // 256 rows a thread
    const int j = blockIdx.x * 256 + threadIdx.x;
    float sum = 0;
#pragma unroll 16
    for (int i = 0; i < 256; i++)
        sum += a[(blockIdx.y * 256 + i) * n + j];
    atomicAdd(sums + j, sum);
}
void colsum(int m, int n, const float *a, float *sums) {
    assert(m % 256 == 0 && n % 256 == 0);
    cudaMemsetAsync(sums, 0, n * sizeof *sums);
    colsum_k<<<dim3(n / 256, m / 256), 256>>>(n, a, sums);
}

// One block, the arrays in shared memory, and a barrier where loops.c has a launch.
__global__ void timeloop_k(int steps, int n, float *gu, float *gflux, float *gv) {
    extern __shared__ float u[];
    float *flux = u + n, *v = flux + n;
#define EACH(lo, hi)                                                                               \
    UNROLLED(int r = 0, i = threadIdx.x; r < 10; r++, i += 1024) if (i >= lo && i < hi)
    EACH(0, n) u[i] = gu[i], flux[i] = gflux[i], v[i] = gv[i];
    for (int t = 0; __syncthreads(), t < steps; t++) {
        EACH(0, n - 1) flux[i] = 0.25f * (u[i + 1] - u[i]);
        __syncthreads();
        EACH(1, n - 1) v[i] = u[i] + (flux[i] - flux[i - 1]);
        __syncthreads();
        EACH(1, n - 1) u[i] = 0.5f * v[i] + 0.25f * (v[i - 1] + v[i + 1]);
    }
    EACH(0, n) gu[i] = u[i], gflux[i] = flux[i], gv[i] = v[i];
}
void timeloop(int steps, int n, float *u, float *flux, float *v) {
    assert(n <= 10240);
    cudaFuncSetAttribute(timeloop_k, cudaFuncAttributeMaxDynamicSharedMemorySize, 12 * n);
    timeloop_k<<<1, 1024, 12 * n>>>(steps, n, u, flux, v);
}

void batched(int count, int n, const float *a, const float *b, float *c) {
    cublasSgemmStridedBatched(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, n * n, a, n,
                              n * n, &zero, c, n, n * n, count);
}

// A product for each of the nine taps, over whole planes. Only their interior is kept.
__global__ void taps_k(int cells, const float *R w, float *R taps) {
    const int at = blockIdx.x * 256 + threadIdx.x;
    if (at < 9 * cells)
        taps[at % 9 * cells + at / 9] = w[at];
}
__global__ void interior_k(int n, const float *R from, float *R to) {
    const int at = (blockIdx.y * n + blockIdx.x) * n + threadIdx.x;
    to[at] = from[at];
}
void conv_channels(int n, int channels, const float *in, const float *w, float *out) {
    const int cells = channels * channels;
    float *taps = (float *)scratch(), *planes = taps + 9 * cells;
    assert((9 * cells + channels * n * n) * sizeof(float) <= scratch_bytes);
    taps_k<<<blocks(9 * cells, 256), 256>>>(cells, w, taps);
    for (int tap = 0; tap < 9; tap++)
        cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n * n - 2 * n - 2, channels, channels, &one,
                    in + tap / 3 * n + tap % 3, n * n, taps + tap * cells, channels,
                    tap ? &one : &zero, planes, n * n);
    interior_k<<<dim3(n - 2, channels), n - 2>>>(n, planes, out);
}

static int *answer() { // pinned, so that a kernel can store to it
    static int *p;
    if (!p)
        cudaMallocHost(&p, sizeof *p);
    return p;
}
static int awaited() {
    cudaStreamSynchronize(0);
    return *answer();
}
void prefix_sum(int n, const int *x, int *y) {
    size_t bytes = scratch_bytes;
    cub::DeviceScan::InclusiveSum(scratch(), bytes, x, y, n);
}
struct above {
    float limit;
    __device__ bool operator()(float x) const { return x > limit; }
};
int compact(int n, const float *x, float limit, float *y) {
    size_t bytes = scratch_bytes;
    cub::DeviceSelect::If(scratch(), bytes, x, y, answer(), n, above{limit});
    return awaited();
}
__global__ void find_first_k(int n, const int4 *R x, int key, volatile unsigned *first) {
    for (unsigned i = blockIdx.x * 256 + threadIdx.x; i < n / 4; i += gridDim.x * 256) {
        const int4 v = x[i];
        if (*first < 4 * i)
            return;
        const int at = v.x == key ? 0 : v.y == key ? 1 : v.z == key ? 2 : v.w == key ? 3 : -1;
        if (at >= 0)
            atomicMin((unsigned *)first, 4 * i + at);
    }
}
int find_first(int n, const int *x, int key) {
    cudaMemsetAsync(scratch(), 0xff, 4);
    find_first_k<<<132 * 8, 256>>>(n, (int4 *)x, key, (unsigned *)scratch());
    cudaMemcpy(answer(), scratch(), 4, cudaMemcpyDefault);
    return *answer();
}
void histogram(int n, const unsigned char *x, int *bins) {
    size_t bytes = scratch_bytes;
    cub::DeviceHistogram::HistogramEven(scratch(), bytes, x, bins, 257, 0, 256, n);
}
int sum_named(int n, const int *x) {
    size_t bytes = scratch_bytes;
    cub::DeviceReduce::Sum(scratch(), bytes, x, answer(), n);
    return awaited();
}
int sum_inferred(int n, const int *x) { return sum_named(n, x); }
void sort(int n, const int *x, int *y) {
    static int *other;
    if (!other)
        cudaMalloc(&other, n * sizeof *other);
    cudaMemcpyAsync(y, x, n * sizeof *x, cudaMemcpyDefault);
    cub::DoubleBuffer<int> keys(y, other);
    size_t bytes = scratch_bytes;
    cub::DeviceRadixSort::SortKeys(scratch(), bytes, keys, n);
}
// A launch for each diagonal: what most people write, and no match for a tiled wavefront.
__global__ void diagonal_k(int n, int sum, const int *R s, const int *R t, int *d) {
    const int i = max(1, sum - n) + blockIdx.x * 128 + threadIdx.x, j = sum - i, w = n + 1;
    if (i <= n && j >= 1)
        d[i * w + j] = min(d[(i - 1) * w + j - 1] + (s[i - 1] != t[j - 1]),
                           min(d[(i - 1) * w + j], d[i * w + j - 1]) + 1);
}
void edit_distance(int n, const int *s, const int *t, int *d) {
    for (int sum = 2; sum <= 2 * n; sum++)
        diagonal_k<<<blocks(min(sum - 1, n), 128), 128>>>(n, sum, s, t, d);
}
