// The primitives that CUDA and HIP spell alike.
#pragma once

#include "types.cuh"

#define GPUPP_SHARED(type, name) __shared__ ::gpupp::same<type> name
#define GPUPP_UNROLL _Pragma("unroll")
#define GPUPP_UNROLL_BY_2 _Pragma("unroll 2")
#define GPUPP_NO_UNROLL _Pragma("unroll 1")

namespace gpupp {

__device__ __forceinline__ unsigned thread_index(int axis) {
    return axis == 0 ? threadIdx.x : axis == 1 ? threadIdx.y : threadIdx.z;
}
__device__ __forceinline__ unsigned block_size(int axis) {
    return axis == 0 ? blockDim.x : axis == 1 ? blockDim.y : blockDim.z;
}
__device__ __forceinline__ unsigned block_index(int axis) {
    return axis == 0 ? blockIdx.x : axis == 1 ? blockIdx.y : blockIdx.z;
}
__device__ __forceinline__ unsigned grid_size(int axis) {
    return axis == 0 ? gridDim.x : axis == 1 ? gridDim.y : gridDim.z;
}

__device__ __forceinline__ void barrier() { __syncthreads(); }
__device__ __forceinline__ void let_others_run() {}
__device__ __forceinline__ void fence_device() { __threadfence(); }
__device__ __forceinline__ void fence_system() { __threadfence_system(); }

__device__ __forceinline__ char *dynamic_shared() {
    extern __shared__ __attribute__((aligned(16))) char gpupp_dynamic_shared[];
    return gpupp_dynamic_shared;
}

template <class T>
__device__ __forceinline__ T compare_and_swap(T *address, same<T> expected, same<T> desired) {
    return atomicCAS(address, expected, desired);
}

__device__ __forceinline__ void assume(bool condition) { __builtin_assume(condition); }

template <int alignment, class T> __device__ __forceinline__ T *assume_aligned(T *pointer) {
    return static_cast<T *>(__builtin_assume_aligned(pointer, alignment));
}

} // namespace gpupp
