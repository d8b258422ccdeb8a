// The parts of <math.h> whose device versions would give other answers than glibc's.
#pragma once

#include "basics.cuh"

#include <float.h>
#include <limits.h>
#include <math.h>

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define GPUPP_COMPILING_FOR_DEVICE 1
#else
#define GPUPP_COMPILING_FOR_DEVICE 0
#endif

namespace gpupp {

template <class T> GPUPP_ANYWHERE T not_a_number(const char *) { return T(NAN); }

template <class T> GPUPP_ANYWHERE int is_nan(T x) { return x != x; }
template <class T> GPUPP_ANYWHERE int is_finite(T x) { return ::fabs(x) < T(INFINITY); }

// As in glibc, -1 for the negative one.
template <class T> GPUPP_ANYWHERE int is_infinite(T x) {
    return (x == T(INFINITY)) - (x == -T(INFINITY));
}

template <class T> GPUPP_ANYWHERE int is_normal(T x) {
    return is_finite(x) && ::fabs(x) >= T(sizeof x == sizeof(float) ? FLT_MIN : DBL_MIN);
}

template <class T> GPUPP_ANYWHERE int sign_bit(T x) {
    return int(bits_as<traits::word<T>>(x) >> (8 * sizeof x - 1));
}

template <class T> GPUPP_ANYWHERE int classify(T x) {
    if (!is_finite(x))
        return is_nan(x) ? FP_NAN : FP_INFINITE;
    return is_normal(x) ? FP_NORMAL : x == 0 ? FP_ZERO : FP_SUBNORMAL;
}

template <class A, class B> GPUPP_ANYWHERE int is_greater(A a, B b) { return a > b; }
template <class A, class B> GPUPP_ANYWHERE int is_greater_equal(A a, B b) { return a >= b; }
template <class A, class B> GPUPP_ANYWHERE int is_less(A a, B b) { return a < b; }
template <class A, class B> GPUPP_ANYWHERE int is_less_equal(A a, B b) { return a <= b; }
template <class A, class B> GPUPP_ANYWHERE int is_less_greater(A a, B b) { return a < b || a > b; }
template <class A, class B> GPUPP_ANYWHERE int is_unordered(A a, B b) { return a != a || b != b; }

// The bits of 1 / sqrtf(x). nvcc gives each of the two a branch for rare operands, across which
// iterations cannot overlap. Only a tiny x needs care here, as no root is near the ends of the
// range.
GPUPP_ANYWHERE float one_over_sqrt(float x) {
#ifdef __CUDA_ARCH__
    const bool is_tiny = x < 0x1p-100F;
    x = is_tiny ? x * 0x1p48F : x;
    float guess, inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    float root = __fmul_rn(x, guess);
    root = fmaf(fmaf(-root, root, x), __fmul_rn(guess, 0.5F), root);
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(root));
    inverse = fmaf(inverse, fmaf(-root, inverse, 1), inverse);
    inverse = is_tiny ? inverse * 0x1p24F : inverse;
    return inverse == inverse ? inverse : guess; // which is right for zeros and infinity
#else
    return 1 / ::sqrtf(x);
#endif
}

// Programs truncate these functions' results, so a whole one must not fall short in the last place,
// as the device's may.
namespace exact {

template <class T> GPUPP_ANYWHERE bool is_small_and_whole(T x) {
    return ::fabs(x) < T(1024) && x == ::rint(x);
}

// Whether `x *= y` lost nothing.
template <class T> GPUPP_ANYWHERE bool multiply(T &x, T y) {
    const T product = x * y;
    const bool is_exact = ::fma(x, y, -product) == 0;
    x = product;
    return is_exact;
}

// By squaring. It gives up at the first rounding, which most bases meet at once.
template <class T> GPUPP_ANYWHERE bool power(T base, int exponent, T &result) {
    result = 1;
    for (int bits = exponent < 0 ? -exponent : exponent; bits; bits >>= 1)
        if (((bits & 1) && !multiply(result, base)) || (bits > 1 && !multiply(base, base)))
            return false;
    // Near underflow a rounding error is too small to show.
    if (!(::fabs(result) > T(sizeof base == sizeof(float) ? 0x1p-70 : 0x1p-900)))
        return false;
    result = exponent < 0 ? 1 / result : result;
    return true;
}

template <class T> GPUPP_ANYWHERE T pow(T x, T y) {
    if (y == 2)
        return x * x;
    if (y == T(0.5) && x > 0)
        return ::sqrt(x);
    T result;
    return is_small_and_whole(y) && power(x, int(y), result) ? result : ::pow(x, y);
}

template <class T> GPUPP_ANYWHERE T exp2(T x) {
    return is_small_and_whole(x) ? ::ldexp(T(1), int(x)) : ::exp2(x);
}

template <class T> GPUPP_ANYWHERE T exp10(T x) {
    T result;
    if (is_small_and_whole(x) && power(T(10), int(x), result))
        return result;
    return sizeof x == sizeof(float) ? ::exp10f(x) : ::exp10(double(x));
}

template <class T> GPUPP_ANYWHERE T log2(T x) {
    const T estimate = ::log2(x);
    int exponent;
    return ::frexp(x, &exponent) == T(0.5) ? T(exponent - 1) : estimate;
}

template <class T> GPUPP_ANYWHERE T log10(T x) {
    const T estimate = ::log10(x);
    const T whole = ::rint(estimate);
    T inverse;
    const bool is_near = ::fabs(estimate - whole) < T(1e-5);
    return is_near && power(T(10), int(whole), inverse) && inverse == x ? whole : estimate;
}

} // namespace exact

#if GPUPP_COMPILING_FOR_DEVICE
#define GPUPP_EXACT(name, on_host) exact::name
#else
#define GPUPP_EXACT(name, on_host) ::on_host
#endif

#define GPUPP_DEFINE_EXACT(name, for_floats)                                                       \
    template <class... More> GPUPP_ANYWHERE double name(double x, More... more) {                  \
        return GPUPP_EXACT(name, name)(x, double(more)...);                                        \
    }                                                                                              \
    template <class... More> GPUPP_ANYWHERE float for_floats(float x, More... more) {              \
        return GPUPP_EXACT(name, for_floats)(x, float(more)...);                                   \
    }
GPUPP_DEFINE_EXACT(pow, powf)
GPUPP_DEFINE_EXACT(exp2, exp2f)
GPUPP_DEFINE_EXACT(exp10, exp10f)
GPUPP_DEFINE_EXACT(log2, log2f)
GPUPP_DEFINE_EXACT(log10, log10f)
#undef GPUPP_DEFINE_EXACT
#undef GPUPP_EXACT

// A device gives NaN for a negative order. J(-n) and Y(-n) are those of n, negated if n is odd.
#define GPUPP_DEFINE_BESSEL(T, name)                                                               \
    GPUPP_ANYWHERE T name(int order, T x) {                                                        \
        const T value = ::name(order >= 0 ? order : order < -INT_MAX ? INT_MAX - 1 : -order, x);   \
        return order < 0 && order % 2 ? -value : value;                                            \
    }
GPUPP_DEFINE_BESSEL(double, jn)
GPUPP_DEFINE_BESSEL(double, yn)
GPUPP_DEFINE_BESSEL(float, jnf)
GPUPP_DEFINE_BESSEL(float, ynf)
#undef GPUPP_DEFINE_BESSEL

// The gamma function is negative at -0, and between -1 and 0, -3 and -2, and so on.
template <class T> GPUPP_ANYWHERE T lgamma_r(T x, int *sign) {
    const T whole = ::floor(x);
    *sign = sign_bit(x) && (x == 0 || (x > whole && ::fmod(whole, T(2)) != 0)) ? -1 : 1;
#if GPUPP_COMPILING_FOR_DEVICE
    return ::lgamma(x);
#else
    int unused; // lgamma would change signgam
    return sizeof x == sizeof(float) ? ::lgammaf_r(x, &unused) : ::lgamma_r(x, &unused);
#endif
}

} // namespace gpupp
