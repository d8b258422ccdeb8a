// What CUDA offers to kernels and DPC++ does not: parts of the C library, and wide integers.
#pragma once

#include <math.h>
#include <stdio.h>

#ifdef __SYCL_DEVICE_ONLY__

#include <sycl/ext/intel/math.hpp>
#include <sycl/sycl.hpp>

#define GPUPP_DEFINE_LIBM(T, suffix)                                                               \
    inline T exp10##suffix(T x) noexcept { return sycl::exp10(x); }                                \
    inline void sincos##suffix(T x, T *sine, T *cosine) noexcept {                                 \
        *sine = sin##suffix(x);                                                                    \
        *cosine = cos##suffix(x);                                                                  \
    }                                                                                              \
    inline T j0##suffix(T x) noexcept { return sycl::ext::intel::math::j0(x); }                    \
    inline T j1##suffix(T x) noexcept { return sycl::ext::intel::math::j1(x); }                    \
    inline T y0##suffix(T x) noexcept { return sycl::ext::intel::math::y0(x); }                    \
    inline T y1##suffix(T x) noexcept { return sycl::ext::intel::math::y1(x); }                    \
    inline T jn##suffix(int n, T x) noexcept { return sycl::ext::intel::math::jn(n, x); }          \
    inline T yn##suffix(int n, T x) noexcept { return sycl::ext::intel::math::yn(n, x); }

extern "C" {
GPUPP_DEFINE_LIBM(double, )
GPUPP_DEFINE_LIBM(float, f)
}

#undef GPUPP_DEFINE_LIBM

namespace gpupp {

// As much of unsigned __int128 as checked arithmetic needs.
struct unsigned_128 {
    using half = unsigned long long;
    half low, high;

    unsigned_128(half low, half high) : low(low), high(high) {}
    template <class T> explicit unsigned_128(T x) : low(half(x)), high(x < 0 ? ~half(0) : 0) {}
    template <class T> explicit operator T() const { return T(low); }

    unsigned_128 operator+(unsigned_128 b) const {
        return {low + b.low, high + b.high + (low + b.low < low)};
    }
    unsigned_128 operator-(unsigned_128 b) const {
        return {low - b.low, high - b.high - (low < b.low)};
    }
    unsigned_128 operator*(unsigned_128 b) const {
        return {low * b.low, sycl::mul_hi(low, b.low) + low * b.high + high * b.low};
    }
    bool operator!=(unsigned_128 b) const { return low != b.low || high != b.high; }
};

} // namespace gpupp

// The compiler takes these for its built-in functions, whatever is defined.
#define lrint(x) long(rint(double(x)))
#define lrintf(x) long(rintf(x))
#define llrint(x) static_cast<long long>(lrint(x))
#define llrintf(x) static_cast<long long>(lrintf(x))
#define llround(x) static_cast<long long>(lround(x))
#define llroundf(x) static_cast<long long>(lroundf(x))
#define lround(x) long(round(double(x)))
#define lroundf(x) long(roundf(x))
#define printf(...) sycl::ext::oneapi::experimental::printf(__VA_ARGS__)

#endif
