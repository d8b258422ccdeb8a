// The primitives of dialect.cuh for nvcc.
#pragma once

#include "cuda_like.cuh"

#define GPUPP_IS_LOCAL(pointer) __isLocal(pointer)

// A permutation that moves no byte, and that only the assembler sees through.
#define GPUPP_HIDE_ORIGIN(word) ((word) = __byte_perm(word, 0, 0x3210))

namespace gpupp {

constexpr unsigned warp_size = 32;

__device__ __forceinline__ unsigned shuffle_down(unsigned word, unsigned distance, unsigned lanes) {
    return __shfl_down_sync(~0U >> (warp_size - lanes), word, distance);
}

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

__device__ __forceinline__ double native_add(double *address, double value) {
    return atomicAdd(address, value);
}

// On global memory the hardware flushes subnormal floats to zero. That cannot show once the addend
// reaches 2^-100: a subnormal old value is rounded away, and a sum is either zero or normal.
__device__ __forceinline__ float native_add(float *address, float value) {
    if (!(fabsf(value) < 0x1p-100F))
        return atomicAdd(address, value);
    unsigned *word = reinterpret_cast<unsigned *>(address);
    unsigned old = *static_cast<volatile unsigned *>(word);
    for (;;) {
        const unsigned sum = __float_as_uint(__uint_as_float(old) + value);
        const unsigned seen = sum == old ? old : atomicCAS(word, old, sum);
        if (seen == old)
            return __uint_as_float(old);
        old = seen;
    }
}

} // namespace gpupp
