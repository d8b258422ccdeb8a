// The primitives of dialect.cuh for nvcc.
#pragma once

#include "cuda_like.cuh"

#define GPUPP_BOUNDS_OF(Variant) __launch_bounds__(Variant::most_threads, Variant::resident_blocks)

#define GPUPP_IS_LOCAL(pointer) __isLocal(pointer)

// A permutation that moves no byte, and that only the assembler sees through.
#define GPUPP_HIDE_ORIGIN(word) ((word) = __byte_perm(word, 0, 0x3210))

namespace gpupp {

constexpr unsigned warp_size = 32;

__device__ __forceinline__ unsigned shuffle_down(unsigned word, unsigned distance, unsigned lanes) {
    return __shfl_down_sync(~0U >> (warp_size - lanes), word, distance);
}

__device__ __forceinline__ unsigned group_mask(unsigned lanes) {
    return ~0U >> (warp_size - lanes) << (threadIdx.x % warp_size & ~(lanes - 1));
}
__device__ __forceinline__ unsigned shuffle_in_group(unsigned word, unsigned source,
                                                     unsigned lanes) {
    return __shfl_sync(group_mask(lanes), word, source, lanes);
}
__device__ __forceinline__ void barrier_in_group(unsigned lanes) { __syncwarp(group_mask(lanes)); }

// nvcc makes twice the instructions of the same in C++.
__device__ __forceinline__ unsigned lanes_agreeing(unsigned word, unsigned bit) {
    unsigned lanes;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "  vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(word), "r"(bit));
    return lanes;
}

// It gives the bits of a chain of fused steps, so it waits for leave to fuse.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && defined(GPUPP_MAY_FUSE)
#define GPUPP_HAS_MATRIX_UNIT
// A warp adds the product of 16 by 4 and 4 by 8 doubles. Lane l has rows l / 4 and 8 more of the
// sums, at columns l % 4 * 2 and the next; the same rows of `a` at step l % 4; and column l / 4 of
// `b` there.
__device__ __forceinline__ void multiply_add_16x8x4(double *upper, double *lower, double upper_a,
                                                    double lower_a, double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
        : "d"(upper_a), "d"(lower_a), "d"(b));
#else
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(upper[0]), "+d"(upper[1])
        : "d"(upper_a), "d"(b));
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(lower[0]), "+d"(lower[1])
        : "d"(lower_a), "d"(b));
#endif
}
#endif

[[noreturn]] __device__ __forceinline__ void end_thread() {
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
}

template <class T> __device__ __forceinline__ T native_add(T *address, same<T> value) {
    return T(atomicAdd(reinterpret_cast<bits_of<T> *>(address), bits_of<T>(value)));
}
template <class T> __device__ __forceinline__ T native_and(T *address, same<T> value) {
    return T(atomicAnd(reinterpret_cast<bits_of<T> *>(address), bits_of<T>(value)));
}
template <class T> __device__ __forceinline__ T native_or(T *address, same<T> value) {
    return T(atomicOr(reinterpret_cast<bits_of<T> *>(address), bits_of<T>(value)));
}
template <class T> __device__ __forceinline__ T native_xor(T *address, same<T> value) {
    return T(atomicXor(reinterpret_cast<bits_of<T> *>(address), bits_of<T>(value)));
}
template <class T> __device__ __forceinline__ T native_min(T *address, same<T> value) {
    return atomicMin(address, value);
}
template <class T> __device__ __forceinline__ T native_max(T *address, same<T> value) {
    return atomicMax(address, value);
}

template <class Word, class T> __device__ __forceinline__ T add_by_swapping(T *address, T value) {
    Word *word = reinterpret_cast<Word *>(address);
    for (Word old = *static_cast<volatile Word *>(word);;) {
        T before;
        Word after;
        __builtin_memcpy(&before, &old, sizeof old);
        const T sum = before + value;
        __builtin_memcpy(&after, &sum, sizeof sum);
        const Word seen = after == old ? old : atomicCAS(word, old, after);
        if (seen == old)
            return before;
        old = seen;
    }
}

__device__ __forceinline__ double native_add(double *address, double value) {
#if __CUDA_ARCH__ >= 600
    return atomicAdd(address, value);
#else
    return add_by_swapping<unsigned long long>(address, value);
#endif
}

// On global memory the hardware flushes subnormal floats to zero. That cannot show once the addend
// reaches 2^-100: a subnormal old value is rounded away, and a sum is either zero or normal.
__device__ __forceinline__ float native_add(float *address, float value) {
    if (!(fabsf(value) < 0x1p-100F))
        return atomicAdd(address, value);
    return add_by_swapping<unsigned>(address, value);
}

// The parameters pick the C function from among its overloads.
#define GPUPP_HAND_OUT(name, ...)                                                                  \
    origin->name =                                                                                 \
        reinterpret_cast<void (*)()>(static_cast<cudaError_t (*)(__VA_ARGS__)>(cuda##name))

template <auto kernel> void invoke(void *context, void **) {
    auto *origin = static_cast<gpupp_kernel_origin *>(context);
    origin->function = reinterpret_cast<const void *>(kernel);
    GPUPP_HAND_OUT(FuncGetAttributes, cudaFuncAttributes *, const void *);
    GPUPP_HAND_OUT(FuncSetAttribute, const void *, cudaFuncAttribute, int);
    GPUPP_HAND_OUT(GetFuncBySymbol, cudaFunction_t *, const void *);
    GPUPP_HAND_OUT(OccupancyMaxActiveBlocksPerMultiprocessor, int *, const void *, int, size_t);
    GPUPP_HAND_OUT(LaunchKernel, const void *, dim3, dim3, void **, size_t, cudaStream_t);
}
#undef GPUPP_HAND_OUT

} // namespace gpupp
