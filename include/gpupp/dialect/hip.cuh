// The primitives of dialect.cuh for hipcc and AMD's GPUs.
#pragma once

#include <hip/hip_runtime.h>

#include "cuda_like.cuh"

#ifdef __HIP_DEVICE_COMPILE__
#define GPUPP_IS_LOCAL(pointer) __builtin_amdgcn_is_private(pointer)
#endif

namespace gpupp {

#if defined(__AMDGCN_WAVEFRONT_SIZE) && HIP_VERSION_MAJOR < 6
constexpr unsigned warp_size = __AMDGCN_WAVEFRONT_SIZE;
#elif defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
constexpr unsigned warp_size = 32;
#else
constexpr unsigned warp_size = 64;
#endif

__device__ __forceinline__ unsigned shuffle_down(unsigned word, unsigned distance, unsigned) {
    return __shfl_down(word, distance, warp_size);
}

__device__ __forceinline__ unsigned shuffle_in_group(unsigned word, unsigned source,
                                                     unsigned lanes) {
    return __shfl(word, source, lanes);
}
__device__ __forceinline__ unsigned lanes_agreeing(unsigned word, unsigned bit) {
    const unsigned set = unsigned(__ballot(word & bit) >> (__lane_id() & 32));
    return word & bit ? set : ~set;
}

// A wavefront's lanes run in step.
__device__ __forceinline__ void barrier_in_group(unsigned) {
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
    __builtin_amdgcn_wave_barrier();
}

// The instruction ends the whole wavefront, which will do for a program that is stopping. The
// barrier keeps it from being moved ahead of another lane's report.
[[noreturn]] __device__ __forceinline__ void end_thread() {
    __builtin_amdgcn_wave_barrier();
    asm volatile("s_endpgm" ::: "memory");
    __builtin_unreachable();
}

// The compiler's own operations, since HIP 5 lacks signed 64-bit ones. It avoids the hardware's
// floating-point add, which may flush subnormals, unless given -munsafe-fp-atomics.
#define GPUPP_NATIVE(operation)                                                                    \
    template <class T>                                                                             \
    __device__ __forceinline__ T native_##operation(T *address, same<T> value) {                   \
        return __hip_atomic_fetch_##operation(address, value, __ATOMIC_RELAXED,                    \
                                              __HIP_MEMORY_SCOPE_AGENT);                           \
    }
GPUPP_NATIVE(add)
GPUPP_NATIVE(min)
GPUPP_NATIVE(max)
GPUPP_NATIVE(and)
GPUPP_NATIVE(or)
GPUPP_NATIVE(xor)
#undef GPUPP_NATIVE

template <auto kernel> void invoke(void *context, void **) {
    static_cast<gpupp_kernel_origin *>(context)->function = reinterpret_cast<const void *>(kernel);
}

} // namespace gpupp
