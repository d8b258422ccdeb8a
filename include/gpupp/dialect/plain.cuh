// Nothing includes this. Under --plain, gpupp prints the helpers that kernels need from the device
// headers, with this file in place of dialect.cuh. What it defines replaces that of cuda.cuh.
#pragma once

#include "cuda.cuh"

namespace gpupp {

constexpr bool can_end_thread = true;

constexpr bool has_lane_groups = true;

constexpr bool has_matrix_unit = false;

template <class... Operands> __device__ void multiply_add_16x8x4(Operands...);

[[noreturn]] __device__ __forceinline__ void end_thread() {
#ifdef __CUDACC__
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
#else
    emulated_exit();
#endif
}

__device__ __forceinline__ char *dynamic_shared() {
#ifdef __CUDACC__
    extern __shared__ __attribute__((aligned(16))) char dynamic_bytes[];
    return dynamic_bytes;
#else
    return emulated_dynamic_shared();
#endif
}

__device__ __forceinline__ void let_others_run() {
#ifndef __CUDACC__
    emulated_yield();
#endif
}

} // namespace gpupp
