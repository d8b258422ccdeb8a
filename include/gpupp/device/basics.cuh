// The few type traits and thread numbers that the other headers share. The standard library's would
// double the time that it takes to compile a kernel.
#pragma once

#include "../abi/launch.h"
#include "../dialect/dialect.cuh"

#define GPUPP_DEVICE __device__ __forceinline__
#define GPUPP_ANYWHERE __host__ __device__ __forceinline__

namespace gpupp {

using count = unsigned long long;

namespace traits {

template <bool Condition, class Then, class Else> struct choice {
    using type = Then;
};
template <class Then, class Else> struct choice<false, Then, Else> {
    using type = Else;
};
template <bool Condition, class Then, class Else>
using either = typename choice<Condition, Then, Else>::type;

template <class T> struct unqualified {
    using type = T;
};
template <class T> struct unqualified<const T> : unqualified<T> {};
template <class T> struct unqualified<volatile T> : unqualified<T> {};
template <class T> struct unqualified<const volatile T> : unqualified<T> {};
template <class T> using plain = typename unqualified<T>::type;

template <class T> struct innermost {
    using type = plain<T>;
};
template <class T, size_t N> struct innermost<T[N]> : innermost<T> {};
template <class T> using element = typename innermost<T>::type;

template <class A, class B> constexpr bool same = false;
template <class T> constexpr bool same<T, T> = true;
template <class T> constexpr bool is_pointer = false;
template <class T> constexpr bool is_pointer<T *> = true;
template <class T> constexpr bool is_floating = same<T, float> || same<T, double>;
template <class T>
constexpr bool is_integer = !is_floating<T> && !is_pointer<T> && !__is_class(T) && !__is_union(T);
template <class T> constexpr bool is_signed = T(-1) < T(1) && !same<T, bool>;

// The unsigned word that arithmetic on T can wrap in.
template <class T> using word = either<sizeof(T) <= 4, unsigned, unsigned long long>;

} // namespace traits

template <class To, class From> GPUPP_ANYWHERE To bits_as(From from) {
    To to{};
    __builtin_memcpy((void *)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

GPUPP_DEVICE unsigned at_most(unsigned value, unsigned limit) {
    return value < limit ? value : limit;
}

// Thread numbers count x fastest, block by block.
GPUPP_DEVICE unsigned thread_in_block() {
    return thread_index(0) + block_size(0) * (thread_index(1) + block_size(1) * thread_index(2));
}
GPUPP_DEVICE unsigned threads_per_block() { return block_size(0) * block_size(1) * block_size(2); }
GPUPP_DEVICE count block_in_grid() {
    return block_index(0) + (count)grid_size(0) * (block_index(1) + grid_size(1) * block_index(2));
}
GPUPP_DEVICE count blocks_per_grid() { return (count)grid_size(0) * (grid_size(1) * grid_size(2)); }
GPUPP_DEVICE long thread_id() { return block_in_grid() * threads_per_block() + thread_in_block(); }
GPUPP_DEVICE long thread_count() { return blocks_per_grid() * threads_per_block(); }

// The thread that acts for its block.
GPUPP_DEVICE bool is_leader() { return (thread_index(0) | thread_index(1) | thread_index(2)) == 0; }

} // namespace gpupp
