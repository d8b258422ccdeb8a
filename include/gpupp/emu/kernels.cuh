// The C++ half of the emulator's <cuda_runtime.h>: what kernels use, and how they are launched.
#pragma once

#include "../dialect/dialect.cuh"

#include <math.h>

static_assert(
    gpupp::warp_size == 32,
    "CUDA's warps have 32 lanes: drop GPUPP_EMU_WARP_SIZE for --plain and hand-written CUDA");

// A host thread runs one block at a time.
#define __shared__ static thread_local
#define __constant__
#define __align__(bytes) __attribute__((aligned(bytes)))

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

namespace gpupp {

inline dim3 to_dim3(const unsigned (&axes)[3]) { return {axes[0], axes[1], axes[2]}; }

// CUDA's shuffles work within segments of `width` lanes, and give a lane its own value if the
// source is outside its segment.
inline int lane_in(int width) { return int(gpupp_emu_now.rank % unsigned(width)); }

template <class T> T shuffle_in(int width, unsigned mask, T value, int source) {
    static_assert(sizeof(T) <= sizeof(unsigned long long), "a shuffle moves at most 8 bytes");
    assume(width > 0 && 32 % width == 0);
    const int first = lane_in(32) - lane_in(width);
    const int lane = source >= 0 && source < width ? first + source : lane_in(32);
    unsigned long long word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    word = gpupp_emu_shuffle(32, mask, word, unsigned(lane));
    __builtin_memcpy(&value, &word, sizeof value);
    return value;
}

template <class... Parameters> void invoke_entry(void *entry, void **arguments) {
    call_kernel(reinterpret_cast<void (*)(Parameters...)>(entry), arguments);
}

} // namespace gpupp

#define threadIdx (::gpupp::to_dim3(gpupp_emu_now.thread))
#define blockIdx (::gpupp::to_dim3(gpupp_emu_now.block))
#define blockDim (::gpupp::to_dim3(gpupp_emu_now.block_size))
#define gridDim (::gpupp::to_dim3(gpupp_emu_now.grid_size))
constexpr int warpSize = 32;

#define __syncthreads() ::gpupp::barrier()
inline void __syncwarp(unsigned mask = ~0U) { gpupp_emu_shuffle(warpSize, mask, 0, 0); }
inline void __threadfence() { gpupp::fence_device(); }
inline void __threadfence_system() { gpupp::fence_system(); }

inline bool __isLocal(const volatile void *) { return false; }
#ifndef __clang__
#define __builtin_assume(condition) ::gpupp::assume(condition)
#endif

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
    const unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned chosen = 0;
    for (int nth = 0; nth < 4; nth++)
        chosen |= unsigned(bytes >> 8 * (choice >> 4 * nth & 7) & 0xFF) << 8 * nth;
    return chosen;
}

// For what a host compiler cannot parse.
[[noreturn]] inline void emulated_exit() { gpupp::end_thread(); }
inline char *emulated_dynamic_shared() { return gpupp::dynamic_shared(); }
inline void emulated_yield() { gpupp::let_others_run(); }

template <class T> T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize) {
    return gpupp::shuffle_in(width, mask, value, lane & (width - 1));
}
template <class T> T __shfl_up_sync(unsigned mask, T value, int distance, int width = warpSize) {
    return gpupp::shuffle_in(width, mask, value, gpupp::lane_in(width) - distance);
}
template <class T> T __shfl_down_sync(unsigned mask, T value, int distance, int width = warpSize) {
    return gpupp::shuffle_in(width, mask, value, gpupp::lane_in(width) + distance);
}
template <class T> T __shfl_xor_sync(unsigned mask, T value, int bits) {
    return gpupp::shuffle_in(warpSize, mask, value, gpupp::lane_in(warpSize) ^ bits);
}

template <class T> T atomicAdd(T *address, gpupp::same<T> value) {
    return gpupp::native_add(address, value);
}
template <class T> T atomicMin(T *address, gpupp::same<T> value) {
    return gpupp::native_min(address, value);
}
template <class T> T atomicMax(T *address, gpupp::same<T> value) {
    return gpupp::native_max(address, value);
}
template <class T> T atomicAnd(T *address, gpupp::same<T> value) {
    return gpupp::native_and(address, value);
}
template <class T> T atomicOr(T *address, gpupp::same<T> value) {
    return gpupp::native_or(address, value);
}
template <class T> T atomicXor(T *address, gpupp::same<T> value) {
    return gpupp::native_xor(address, value);
}
template <class T> T atomicExch(T *address, gpupp::same<T> value) {
    return gpupp::replace(address, [=](T) { return value; });
}
template <class T> T atomicCAS(T *address, gpupp::same<T> expected, gpupp::same<T> desired) {
    return gpupp::compare_and_swap(address, expected, desired);
}

template <class T> cudaError_t cudaMalloc(T **device, size_t bytes) {
    return cudaMalloc(reinterpret_cast<void **>(device), bytes);
}

enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute, int bytes) {
    const void *entry = reinterpret_cast<const void *>(kernel);
    return cudaError_t(gpupp_emu_reserve_shared(entry, size_t(bytes)));
}

// The kernel's type says what the arguments are, so it must not be cast to a void pointer.
template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes = 0, cudaStream_t = nullptr) {
    const unsigned grid_size[] = {grid.x, grid.y, grid.z};
    const unsigned block_size[] = {block.x, block.y, block.z};
    const gpupp_kernel handle = {reinterpret_cast<const void *>(kernel),
                                 gpupp::invoke_entry<Parameters...>};
    return cudaError_t(gpupp_emu_launch(handle, grid_size, block_size, arguments, shared_bytes));
}
