// The functions of <complex.h>.
#pragma once

#include "complex.cuh"

namespace gpupp {

template <class T> GPUPP_ANYWHERE constexpr T creal(complex<T> z) { return z.re; }
template <class T> GPUPP_ANYWHERE constexpr T cimag(complex<T> z) { return z.im; }
template <class T> GPUPP_ANYWHERE constexpr complex<T> conj(complex<T> z) { return ~z; }
template <class T> GPUPP_ANYWHERE T cabs(complex<T> z) { return ::hypot(z.re, z.im); }
template <class T> GPUPP_ANYWHERE T carg(complex<T> z) { return ::atan2(z.im, z.re); }

template <class T> GPUPP_ANYWHERE complex<T> cproj(complex<T> z) {
    return detail::is_infinite_number(z) ? complex<T>{T(INFINITY), ::copysign(T(0), z.im)} : z;
}

// From the real functions, for devices that have no complex ones.
namespace formula {

// A zero factor wins over an infinite one, as it does in the limit.
template <class T> GPUPP_ANYWHERE T times(T large, T factor) {
    return (factor == 0 && is_infinite(large) ? ::copysign(T(1), large) : large) * factor;
}

template <class T> GPUPP_ANYWHERE complex<T> cexp(complex<T> z) {
    const T radius = ::exp(z.re);
    return {radius * ::cos(z.im), times(radius, ::sin(z.im))};
}

template <class T> GPUPP_ANYWHERE complex<T> clog(complex<T> z) {
    const T larger = ::fmax(::fabs(z.re), ::fabs(z.im)),
            smaller = ::fmin(::fabs(z.re), ::fabs(z.im));
    const T radius = cabs(z);
    // Near the unit circle, rounding the radius would lose most digits of its logarithm.
    if (radius > T(0.75) && radius < T(1.5))
        return {::log1p(::fma(smaller, smaller, (larger - 1) * (larger + 1))) / 2, carg(z)};
    return {::log(radius), carg(z)};
}

template <class T> GPUPP_ANYWHERE complex<T> csqrt(complex<T> z) {
    if (is_infinite(z.im))
        return {T(INFINITY), z.im};
    if (!z)
        return {0, z.im};
    const T scale = ::fabs(z.re) > 1 || ::fabs(z.im) > 1 ? T(0.25) : T(4);
    const T root = ::sqrt((::fabs(z.re) * scale + cabs(z * scale)) / 2) / ::sqrt(scale);
    const T other = ::fabs(z.im) / root / 2;
    return z.re >= 0 ? complex<T>{root, ::copysign(other, z.im)}
                     : complex<T>{other, ::copysign(root, z.im)};
}

template <class T> GPUPP_ANYWHERE complex<T> cpow(complex<T> x, complex<T> y) {
    if (!x && y.re > 0)
        return {0, 0};
    return formula::cexp(y * formula::clog(x));
}

template <class T> GPUPP_ANYWHERE complex<T> csinh(complex<T> z) {
    return {::sinh(z.re) * ::cos(z.im), times(::cosh(z.re), ::sin(z.im))};
}

template <class T> GPUPP_ANYWHERE complex<T> ccosh(complex<T> z) {
    return {::cosh(z.re) * ::cos(z.im), times(::sinh(z.re), ::sin(z.im))};
}

template <class T> GPUPP_ANYWHERE complex<T> ctanh(complex<T> z) {
    const T sine = ::sin(z.im), cosine = ::cos(z.im);
    if (::fabs(z.re) > 22) // the real part has reached 1, and the squares below might overflow
        return {::copysign(T(1), z.re), 4 * sine * cosine * ::exp(-2 * ::fabs(z.re))};
    const T height = ::sinh(z.re), norm = height * height + cosine * cosine;
    return {height * ::cosh(z.re) / norm, sine * cosine / norm};
}

template <class T> GPUPP_ANYWHERE complex<T> turned(complex<T> z) { return {-z.im, z.re}; }
template <class T> GPUPP_ANYWHERE complex<T> csin(complex<T> z) {
    return -turned(formula::csinh(turned(z)));
}
template <class T> GPUPP_ANYWHERE complex<T> ccos(complex<T> z) {
    return formula::ccosh(turned(z));
}
template <class T> GPUPP_ANYWHERE complex<T> ctan(complex<T> z) {
    return -turned(formula::ctanh(turned(z)));
}

// Products of two roots keep the branch cuts and lose no digits near 1 and -1, as Kahan showed.
template <class T> GPUPP_ANYWHERE complex<T> casin(complex<T> z) {
    const complex<T> a = formula::csqrt<T>({1 - z.re, -z.im}),
                     b = formula::csqrt<T>({1 + z.re, z.im});
    return {::atan2(z.re, a.re * b.re - a.im * b.im), ::asinh(a.re * b.im - a.im * b.re)};
}
template <class T> GPUPP_ANYWHERE complex<T> cacos(complex<T> z) {
    const complex<T> a = formula::csqrt<T>({1 - z.re, -z.im}),
                     b = formula::csqrt<T>({1 + z.re, z.im});
    return {2 * ::atan2(a.re, b.re), ::asinh(b.re * a.im - b.im * a.re)};
}
template <class T> GPUPP_ANYWHERE complex<T> cacosh(complex<T> z) {
    const complex<T> angle = formula::cacos(z);
    return {::fabs(angle.im), ::copysign(angle.re, z.im)};
}
template <class T> GPUPP_ANYWHERE complex<T> casinh(complex<T> z) {
    return -turned(formula::casin(turned(z)));
}

template <class T> GPUPP_ANYWHERE complex<T> catanh(complex<T> z) {
    const T x = ::fabs(z.re), radius = cabs(z);
    if (radius > T(1e9)) // the squares below might overflow, and 1 / z is all that is left
        return {is_infinite(radius) ? ::copysign(T(0), z.re) : z.re / radius / radius,
                ::copysign(::acos(T(0)), z.im)};
    const T gap = ::hypot(1 - x, z.im);
    const T length =
        gap < T(0.5) ? ::log(::hypot(1 + x, z.im) / gap) / 2 : ::log1p(4 * x / (gap * gap)) / 4;
    return {::copysign(length, z.re), ::atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}
template <class T> GPUPP_ANYWHERE complex<T> catan(complex<T> z) {
    return -turned(formula::catanh(turned(z)));
}

} // namespace formula

#if defined(__CUDACC__) || defined(__HIPCC__) || defined(SYCL_LANGUAGE_VERSION)
#define GPUPP_COMPLEX_FUNCTION(name)                                                               \
    template <class T, class... More> GPUPP_ANYWHERE complex<T> name(complex<T> z, More... more) { \
        return formula::name<T>(z, more...);                                                       \
    }
#else
#define GPUPP_COMPLEX_FUNCTION(name)                                                               \
    template <class... More> complex<float> name(complex<float> z, More... more) {                 \
        using native = __complex__ float;                                                          \
        return bits_as<complex<float>>(                                                            \
            __builtin_##name##f(bits_as<native>(z), bits_as<native>(more)...));                    \
    }                                                                                              \
    template <class... More> complex<double> name(complex<double> z, More... more) {               \
        using native = __complex__ double;                                                         \
        return bits_as<complex<double>>(                                                           \
            __builtin_##name(bits_as<native>(z), bits_as<native>(more)...));                       \
    }
#endif
GPUPP_COMPLEX_FUNCTION(cexp)
GPUPP_COMPLEX_FUNCTION(clog)
GPUPP_COMPLEX_FUNCTION(csqrt)
GPUPP_COMPLEX_FUNCTION(cpow)
GPUPP_COMPLEX_FUNCTION(csinh)
GPUPP_COMPLEX_FUNCTION(ccosh)
GPUPP_COMPLEX_FUNCTION(ctanh)
GPUPP_COMPLEX_FUNCTION(csin)
GPUPP_COMPLEX_FUNCTION(ccos)
GPUPP_COMPLEX_FUNCTION(ctan)
GPUPP_COMPLEX_FUNCTION(casin)
GPUPP_COMPLEX_FUNCTION(cacos)
GPUPP_COMPLEX_FUNCTION(catan)
GPUPP_COMPLEX_FUNCTION(casinh)
GPUPP_COMPLEX_FUNCTION(cacosh)
GPUPP_COMPLEX_FUNCTION(catanh)
#undef GPUPP_COMPLEX_FUNCTION

} // namespace gpupp
