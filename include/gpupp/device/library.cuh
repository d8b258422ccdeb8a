// The C library as kernels see it, and the few helpers that C's constructs need in C++.
#pragma once

#include "complex_math.cuh"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

// A constant table that stubs read too. Each side is compiled with its own copy. hipcc makes
// the device's by itself, and would leave the host's empty if it were marked.
#ifdef __CUDA_ARCH__
#define GPUPP_HOST_AND_DEVICE __device__
#else
#define GPUPP_HOST_AND_DEVICE
#endif

namespace gpupp {

// Stands for a member that kernels cannot use, such as a long double.
template <size_t Size, size_t Align> struct alignas(Align) opaque {
    char bytes[Size];
};

// C copies a volatile struct; C++ has no operator for that.
template <class T> GPUPP_ANYWHERE T &without_volatile(volatile T &object) {
    return const_cast<T &>(object);
}

// Initialises an array after its declaration.
template <class Array> GPUPP_ANYWHERE Array &assign(Array &array, const same<Array> &values) {
    __builtin_memcpy((void *)array, (const void *)values, sizeof array);
    return array;
}

// A compound literal that is needed only until the end of its expression.
template <class T> GPUPP_ANYWHERE T &temporary(same<T> &&value) { return value; }

// The operand of a switch with `case low ... high`, whose label is written `case low`.
template <class T> GPUPP_ANYWHERE T case_range(T value, T low, T high) {
    return value >= low && value <= high ? low : value;
}

// The count of a signed right shift. Where it sees a constant there, CUDA's assembler can fold
// y + (-x >> k) into y - (x >> k), which rounds the other way. It cannot see into constant memory.
#if defined(__CUDACC__) && !defined(__HIPCC__)
static __constant__ int hidden_zero;
#endif
template <class T> GPUPP_ANYWHERE int bits(T count) {
#ifdef __CUDA_ARCH__
    return int(count) + hidden_zero;
#else
    return int(count);
#endif
}

// The numbers of glibc: three steps of a linear generator give 11, 10 and 10 bits.
GPUPP_ANYWHERE int rand_r(unsigned *seed) {
    unsigned state = *seed, number = 0;
    for (int step = 0; step < 3; step++) {
        state = state * 1103515245u + 12345u;
        number = number << 10 ^ (state >> 16 & (step == 0 ? 2047u : 1023u));
    }
    *seed = state;
    return int(number);
}

// Under -fwrapv the smallest value is its own magnitude.
template <class T> GPUPP_ANYWHERE constexpr T abs(T x) {
    return x < 0 ? T(-traits::word<T>(x)) : x;
}

#ifdef __CUDA_ARCH__
#define GPUPP_BITS(on_cuda, elsewhere) on_cuda
#else
#define GPUPP_BITS(on_cuda, elsewhere) elsewhere
#endif
template <class T> GPUPP_ANYWHERE int popcount(T x) {
    return sizeof x == 4 ? GPUPP_BITS(__popc, __builtin_popcount)(unsigned(x))
                         : GPUPP_BITS(__popcll, __builtin_popcountll)(x);
}
template <class T> GPUPP_ANYWHERE int clz(T x) {
    return sizeof x == 4 ? GPUPP_BITS(__clz, __builtin_clz)(unsigned(x))
                         : GPUPP_BITS(__clzll, __builtin_clzll)(x);
}
template <class T> GPUPP_ANYWHERE int ffs(T x) {
    return sizeof x == 4 ? GPUPP_BITS(__ffs, __builtin_ffs)(int(x))
                         : GPUPP_BITS(__ffsll, __builtin_ffsll)((long long)x);
}
#undef GPUPP_BITS
template <class T> GPUPP_ANYWHERE int ctz(T x) { return gpupp::ffs(x) - 1; }
template <class T> GPUPP_ANYWHERE int parity(T x) { return popcount(x) & 1; }

template <class T> GPUPP_ANYWHERE T swap_bytes(T x) {
    T swapped = 0;
    for (size_t i = 0; i < sizeof x; i++, x >>= 8)
        swapped = T(swapped << 8 | (x & 0xFF));
    return swapped;
}

#ifndef __SYCL_DEVICE_ONLY__
using unsigned_128 = unsigned __int128;

// Any integer's value, and any sum or product's as far as it can fit in an integer.
struct exact_integer {
    unsigned_128 magnitude;
    bool is_negative, is_too_large;

    template <class T> static GPUPP_ANYWHERE exact_integer of(T x) {
        const bool is_below = traits::is_signed<T> && x < T(1) && x != T(0);
        return {is_below ? -unsigned_128(x) : unsigned_128(x), is_below, false};
    }
    GPUPP_ANYWHERE exact_integer operator+(exact_integer b) const {
        if (is_negative == b.is_negative)
            return {magnitude + b.magnitude, is_negative, magnitude + b.magnitude < magnitude};
        return magnitude >= b.magnitude
                   ? exact_integer{magnitude - b.magnitude, is_negative, false}
                   : exact_integer{b.magnitude - magnitude, b.is_negative, false};
    }
    GPUPP_ANYWHERE exact_integer operator-(exact_integer b) const {
        return *this + exact_integer{b.magnitude, !b.is_negative, false};
    }
    GPUPP_ANYWHERE exact_integer operator*(exact_integer b) const {
        const unsigned_128 larger = magnitude > b.magnitude ? magnitude : b.magnitude;
        const unsigned_128 smaller = magnitude > b.magnitude ? b.magnitude : magnitude;
        const unsigned_128 high = (larger >> 64) * smaller + (uint64_t(larger) * smaller >> 64);
        return {larger * smaller, is_negative != b.is_negative, smaller >> 64 || high >> 64};
    }
    // Returns whether it had to be cut.
    template <class T> GPUPP_ANYWHERE bool store(T *result) const {
        const T cut = T(is_negative ? -magnitude : magnitude);
        const exact_integer kept = of(cut);
        *result = cut;
        return is_too_large || kept.magnitude != magnitude ||
               (magnitude != 0 && kept.is_negative != is_negative);
    }
};
#endif

// Devices lack these built-in functions. Twice the width is enough, where there is such a type.
#ifdef __SYCL_DEVICE_ONLY__
#define GPUPP_IF_WIDEST(op)
#else
#define GPUPP_IF_WIDEST(op)                                                                        \
    if constexpr (sizeof a > 8 || sizeof b > 8 || sizeof(T) > 8)                                   \
        return (exact_integer::of(a) op exact_integer::of(b)).store(result);
#endif
#define GPUPP_CHECKED(name, op)                                                                    \
    template <class A, class B, class T> GPUPP_ANYWHERE bool name(A a, B b, T *result) {           \
        GPUPP_IF_WIDEST(op)                                                                        \
        const unsigned_128 whole = unsigned_128(a) op unsigned_128(b);                             \
        *result = T(whole);                                                                        \
        return unsigned_128(*result) != whole;                                                     \
    }
GPUPP_CHECKED(add_overflow, +)
GPUPP_CHECKED(sub_overflow, -)
GPUPP_CHECKED(mul_overflow, *)
#undef GPUPP_CHECKED
#undef GPUPP_IF_WIDEST

// <ctype.h> in the "C" locale. For "true" each gives the number that glibc's macro gives.
GPUPP_ANYWHERE int is_upper(int c) { return c >= 'A' && c <= 'Z' ? 256 : 0; }
GPUPP_ANYWHERE int is_lower(int c) { return c >= 'a' && c <= 'z' ? 512 : 0; }
GPUPP_ANYWHERE int is_alpha(int c) { return is_upper(c) || is_lower(c) ? 1024 : 0; }
GPUPP_ANYWHERE int is_digit(int c) { return c >= '0' && c <= '9' ? 2048 : 0; }
GPUPP_ANYWHERE int is_xdigit(int c) {
    return is_digit(c) || (is_alpha(c) && (c | ' ') <= 'f') ? 4096 : 0;
}
GPUPP_ANYWHERE int is_space(int c) { return c == ' ' || (c >= '\t' && c <= '\r') ? 8192 : 0; }
GPUPP_ANYWHERE int is_print(int c) { return c >= ' ' && c <= '~' ? 16384 : 0; }
GPUPP_ANYWHERE int is_graph(int c) { return c > ' ' && c <= '~' ? 32768 : 0; }
GPUPP_ANYWHERE int is_blank(int c) { return c == ' ' || c == '\t'; }
GPUPP_ANYWHERE int is_cntrl(int c) { return (c >= 0 && c < ' ') || c == 127 ? 2 : 0; }
GPUPP_ANYWHERE int is_alnum(int c) { return is_alpha(c) || is_digit(c) ? 8 : 0; }
GPUPP_ANYWHERE int is_punct(int c) { return is_graph(c) && !is_alnum(c) ? 4 : 0; }
// glibc reads a negative char, other than EOF, as the unsigned one.
GPUPP_ANYWHERE int as_byte(int c) { return c >= -128 && c < -1 ? c + 256 : c; }
GPUPP_ANYWHERE int to_lower(int c) { return is_upper(c) ? c - 'A' + 'a' : as_byte(c); }
GPUPP_ANYWHERE int to_upper(int c) { return is_lower(c) ? c - 'a' + 'A' : as_byte(c); }

GPUPP_ANYWHERE void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}

GPUPP_ANYWHERE void *memset(void *to, int byte, size_t size) {
    return __builtin_memset(to, byte, size);
}

GPUPP_ANYWHERE void *memmove(void *to, const void *from, size_t size) {
    const bool runs_backwards = uintptr_t(to) > uintptr_t(from);
    for (size_t done = 0; done < size; done++) {
        const size_t i = runs_backwards ? size - 1 - done : done;
        static_cast<char *>(to)[i] = static_cast<const char *>(from)[i];
    }
    return to;
}

GPUPP_ANYWHERE int memcmp(const void *a, const void *b, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (const int order = ((const unsigned char *)a)[i] - ((const unsigned char *)b)[i])
            return order;
    return 0;
}

GPUPP_ANYWHERE size_t strnlen(const char *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length])
        length++;
    return length;
}

GPUPP_ANYWHERE int strncmp(const char *a, const char *b, size_t limit) {
    for (size_t i = 0; i < limit; i++)
        if (a[i] != b[i] || !a[i])
            return (unsigned char)a[i] - (unsigned char)b[i];
    return 0;
}

GPUPP_ANYWHERE size_t strlen(const char *text) { return strnlen(text, SIZE_MAX); }
GPUPP_ANYWHERE int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }

} // namespace gpupp
