// Picks the one header that knows the GPU vendor's language. Each of them defines __global__,
// __device__, __host__, __forceinline__ and __launch_bounds__, and in namespace gpupp:
//
//   warp_size                    constant: lanes that shuffle together
//   thread_index(axis), block_size(axis), block_index(axis), grid_size(axis)
//                                unsigned; axis 0 is x
//   barrier()                    all of the block's threads
//   shuffle_down(word, distance, lanes)
//                                a 32-bit word from a higher lane; called by all `lanes` threads
//                                that the warp has, and undefined if that lane is not among them
//   shuffle_in_group(word, source, lanes), barrier_in_group(lanes)
//                                among the aligned group of `lanes`, a power of two, that the
//                                thread is in; `source` counts from that group's first lane
//   lanes_agreeing(word, bit)    which of the thread's aligned group of 32 have that bit as it has;
//                                1 unless has_lane_groups
//   fence_device(), fence_system()
//   GPUPP_SHARED(type, name)     declares block-shared storage, uninitialised
//   dynamic_shared()             char *, aligned to 16
//   compare_and_swap(address, expected, desired)
//                                on unsigned and unsigned long long; returns the old value
//   native_add, native_min, native_max, native_and, native_or, native_xor (address, value)
//                                on int, unsigned, long long and unsigned long long, and native_add
//                                on float and double; return the old value
//   let_others_run()             in a loop that waits for another thread
//   end_thread()                 leaves the kernel from any depth, if can_end_thread
//   assume(condition), assume_aligned<16>(pointer)
//   GPUPP_UNROLL, GPUPP_UNROLL_BY_2, GPUPP_NO_UNROLL
//   invoke<kernel>               for the gpupp_kernel that kernel_handle<kernel>() makes
#pragma once

#include "../abi/kernel.h"
#include "types.cuh"

#if defined(__HIPCC__)
#include "hip.cuh"
#elif defined(__CUDACC__)
#include "cuda.cuh"
#elif defined(SYCL_LANGUAGE_VERSION)
#include "sycl.cuh"
#else
#include "emu.cuh"
#endif

// Keeps the optimiser from looking at where a 32-bit value came from. nvcc would redo later sums in
// the 64 bits that it was cut from, and so forget that they cannot wrap.
#ifndef GPUPP_HIDE_ORIGIN
#define GPUPP_HIDE_ORIGIN(word) (void)(word)
#endif

// Whether a pointer leads to the thread's own variables, on a device that has no atomics for them.
#ifndef GPUPP_IS_LOCAL
#define GPUPP_IS_LOCAL(pointer) false
#endif

// Tells the assembler how many registers it may use for a variant.
#ifndef GPUPP_BOUNDS_OF
#define GPUPP_BOUNDS_OF(Variant)
#endif

namespace gpupp {

#ifdef SYCL_LANGUAGE_VERSION
constexpr bool can_end_thread = false, has_lane_groups = false;
#else
constexpr bool can_end_thread = true, has_lane_groups = true;
#endif

#ifdef GPUPP_HAS_MATRIX_UNIT
constexpr bool has_matrix_unit = true;
#else
constexpr bool has_matrix_unit = false;
template <class... Operands> __device__ void multiply_add_16x8x4(Operands...);
#endif

// A function's address cannot become a void pointer in a constant expression, but this one's can.
template <auto kernel> static char kernel_identity;

template <auto kernel> constexpr gpupp_kernel kernel_handle() {
    return {&kernel_identity<kernel>, invoke<kernel>};
}

} // namespace gpupp
