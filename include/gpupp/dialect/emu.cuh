// The primitives of dialect.cuh for a host C++ compiler and the emulator.
#pragma once

#include "../abi/emulator.h"
#include "arguments.cuh"

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)

#define GPUPP_SHARED(type, name)                                                                   \
    static gpupp_emu_shared gpupp_shared_##name;                                                   \
    ::gpupp::same<type> &name = ::gpupp::shared_variable<type>(gpupp_shared_##name)
#define GPUPP_UNROLL
#define GPUPP_UNROLL_BY_2
#define GPUPP_NO_UNROLL

#ifdef GPUPP_EMU_WARP_SIZE
static_assert(GPUPP_EMU_WARP_SIZE == 32 || GPUPP_EMU_WARP_SIZE == 64,
              "GPUPP_EMU_WARP_SIZE must be 32 or 64");
const unsigned gpupp_emu_warp_size = GPUPP_EMU_WARP_SIZE;
#else
#define GPUPP_EMU_WARP_SIZE 32
#endif

namespace gpupp {

constexpr unsigned warp_size = GPUPP_EMU_WARP_SIZE;

inline unsigned thread_index(int axis) { return gpupp_emu_now.thread[axis]; }
inline unsigned block_size(int axis) { return gpupp_emu_now.block_size[axis]; }
inline unsigned block_index(int axis) { return gpupp_emu_now.block[axis]; }
inline unsigned grid_size(int axis) { return gpupp_emu_now.grid_size[axis]; }

// What a GPU would take on trust faults here if it is false.
inline void assume(bool condition) {
    if (!condition)
        __builtin_trap();
}

inline void barrier(const char *file = __builtin_FILE(), int line = __builtin_LINE()) {
    gpupp_emu_barrier(file, line);
}

inline unsigned shuffle_down(unsigned word, unsigned distance, unsigned lanes) {
    const unsigned source = gpupp_emu_now.rank % warp_size + distance;
    return unsigned(gpupp_emu_shuffle(warp_size, ~0ULL >> (64 - lanes), word, source));
}

inline unsigned shuffle_in_group(unsigned word, unsigned source, unsigned lanes) {
    assume(lanes <= warp_size); // or only some files were compiled with GPUPP_EMU_WARP_SIZE
    const unsigned first = gpupp_emu_now.rank % warp_size & ~(lanes - 1);
    return unsigned(
        gpupp_emu_shuffle(warp_size, ~0ULL >> (64 - lanes) << first, word, first + source));
}
inline void barrier_in_group(unsigned lanes) { shuffle_in_group(0, 0, lanes); }

inline unsigned lanes_agreeing(unsigned word, unsigned bit) {
    const unsigned lane = gpupp_emu_now.rank % 32;
    unsigned bits = word & bit ? 1U << lane : 0;
    for (unsigned distance = 1; distance < 32; distance *= 2)
        bits |= shuffle_in_group(bits, lane ^ distance, 32);
    return word & bit ? bits : ~bits;
}

inline void let_others_run() { gpupp_emu_yield(); }

// A kernel runs on the thread that launches it, so only the compiler could reorder anything.
inline void fence_device() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void fence_system() { fence_device(); }

template <class T> T &shared_variable(gpupp_emu_shared &shared) {
    if (shared.block_serial != gpupp_emu_now.block_serial)
        gpupp_emu_claim_shared(&shared, sizeof(T));
    return *static_cast<T *>(shared.memory);
}

inline char *dynamic_shared() { return gpupp_emu_now.dynamic_shared; }

// Threads switch only at barriers and shuffles, so any update is atomic.
template <class T, class Update> T replace(T *address, Update update) {
    typedef T Aliasing __attribute__((may_alias)); // callers reach a long as a long long
    Aliasing *target = address;
    const T old = *target;
    *target = T(update(old));
    return old;
}

template <class T>
__attribute__((no_sanitize_address)) T swap_unchecked(T *address, T expected, T desired) {
    __atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
}

// The word around a narrow integer may reach past the end of its array, so AddressSanitizer is
// shown only the first byte.
template <class T> T compare_and_swap(T *address, same<T> expected, same<T> desired) {
    (void)*reinterpret_cast<volatile char *>(address);
    return swap_unchecked(address, expected, desired);
}

template <class T> T native_add(T *address, same<T> value) {
    return replace(address, [=](T old) { return bits_of<T>(old) + bits_of<T>(value); });
}
inline float native_add(float *address, float value) {
    return replace(address, [=](float old) { return old + value; });
}
inline double native_add(double *address, double value) {
    return replace(address, [=](double old) { return old + value; });
}
template <class T> T native_min(T *address, same<T> value) {
    return replace(address, [=](T old) { return value < old ? value : old; });
}
template <class T> T native_max(T *address, same<T> value) {
    return replace(address, [=](T old) { return value > old ? value : old; });
}
template <class T> T native_and(T *address, same<T> value) {
    return replace(address, [=](T old) { return old & value; });
}
template <class T> T native_or(T *address, same<T> value) {
    return replace(address, [=](T old) { return old | value; });
}
template <class T> T native_xor(T *address, same<T> value) {
    return replace(address, [=](T old) { return old ^ value; });
}

[[noreturn]] inline void end_thread() { gpupp_emu_end_thread(); }

template <int alignment, class T> T *assume_aligned(T *pointer) {
    assume(reinterpret_cast<unsigned long>(pointer) % alignment == 0);
    return pointer;
}

template <class... Parameters, int... positions>
void call_kernel(void (*kernel)(Parameters...), [[maybe_unused]] void **arguments,
                 position_list<positions...>) {
    kernel(*static_cast<Parameters *>(arguments[positions])...);
}

template <class... Parameters> void call_kernel(void (*kernel)(Parameters...), void **arguments) {
    call_kernel(kernel, arguments, positions_below<sizeof...(Parameters)>{});
}

// The context is the kernel's `entry`.
template <auto kernel> void invoke(void *, void **arguments) { call_kernel(kernel, arguments); }

} // namespace gpupp
