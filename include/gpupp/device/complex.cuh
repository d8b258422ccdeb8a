// C's _Complex types, with their layout and with the results that gcc gives on the host.
#pragma once

#include "math.cuh"

namespace gpupp {

// It has no constructor, so that it may be a member of any union, and a goto may pass it.
template <class T> struct complex {
    static constexpr bool is_complex_number = true;
    T re, im;

    using other = traits::either<traits::same<T, float>, double, float>;
    GPUPP_ANYWHERE constexpr operator complex<other>() const { return {other(re), other(im)}; }
    GPUPP_ANYWHERE constexpr explicit operator bool() const { return re != 0 || im != 0; }
};

template <class T> GPUPP_ANYWHERE constexpr complex<T> make_complex(T re, T im) { return {re, im}; }
template <class T> GPUPP_ANYWHERE constexpr complex<T> imaginary(T im) { return {0, im}; }

template <class T, class From> GPUPP_ANYWHERE constexpr complex<T> to_complex(From x) {
    return {T(x), 0};
}
template <class T, class From> GPUPP_ANYWHERE constexpr complex<T> to_complex(complex<From> z) {
    return {T(z.re), T(z.im)};
}

namespace detail {

// Annex G of the C standard: an infinite operand gives an infinite result, even beside a NaN.
template <class T> GPUPP_ANYWHERE bool is_infinite_number(complex<T> z) {
    return is_infinite(z.re) || is_infinite(z.im);
}

template <class T> GPUPP_ANYWHERE complex<T> direction_of_infinity(complex<T> z) {
    return {::copysign(T(is_infinite(z.re) != 0), z.re),
            ::copysign(T(is_infinite(z.im) != 0), z.im)};
}

template <class T> GPUPP_ANYWHERE complex<T> without_nan(complex<T> z) {
    return {is_nan(z.re) ? ::copysign(T(0), z.re) : z.re,
            is_nan(z.im) ? ::copysign(T(0), z.im) : z.im};
}

template <class T> GPUPP_ANYWHERE constexpr complex<T> plain_product(complex<T> x, complex<T> y) {
    return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

template <class T> __host__ __device__ complex<T> recovered_product(complex<T> x, complex<T> y) {
    const bool overflowed = is_infinite(x.re * y.re) || is_infinite(x.im * y.im) ||
                            is_infinite(x.re * y.im) || is_infinite(x.im * y.re);
    if (!is_infinite_number(x) && !is_infinite_number(y) && !overflowed)
        return plain_product(x, y);
    const complex<T> z =
        plain_product(is_infinite_number(x) ? direction_of_infinity(x) : without_nan(x),
                      is_infinite_number(y) ? direction_of_infinity(y) : without_nan(y));
    return {T(INFINITY) * z.re, T(INFINITY) * z.im};
}

template <class T> GPUPP_ANYWHERE constexpr complex<T> product(complex<T> x, complex<T> y) {
    const complex<T> z = plain_product(x, y);
    return z.re != z.re && z.im != z.im ? recovered_product(x, y) : z;
}

template <class T>
__host__ __device__ complex<T> recovered_quotient(complex<T> x, complex<T> y, complex<T> z) {
    if (!y && !(is_nan(x.re) && is_nan(x.im))) {
        const T infinity = ::copysign(T(INFINITY), y.re);
        return {infinity * x.re, infinity * x.im};
    }
    if (is_infinite_number(x) && is_finite(y.re) && is_finite(y.im)) {
        z = plain_product(direction_of_infinity(x), {y.re, -y.im});
        return {T(INFINITY) * z.re, T(INFINITY) * z.im};
    }
    if (is_infinite_number(y) && is_finite(x.re) && is_finite(x.im)) {
        y = direction_of_infinity(y);
        z = plain_product(x, {y.re, -y.im});
        return {0 * z.re, 0 * z.im};
    }
    return z;
}

// In double precision nothing overflows, so the schoolbook formula will do.
GPUPP_ANYWHERE constexpr complex<float> quotient(complex<float> x, complex<float> y) {
    const double norm = double(y.re) * y.re + double(y.im) * y.im;
    const complex<double> scaled = plain_product<double>(x, {y.re, -y.im});
    const complex<float> z = {float(scaled.re / norm), float(scaled.im / norm)};
    return z.re != z.re && z.im != z.im ? recovered_quotient(x, y, z) : z;
}

GPUPP_ANYWHERE constexpr double magnitude(double x) { return x < 0 ? -x : x; }

// The power of two that keeps the steps of a division away from overflow and underflow.
GPUPP_ANYWHERE constexpr double rescaling(complex<double> x, double larger) {
    constexpr double roomy = DBL_MAX / 2 * DBL_EPSILON;
    const double re = magnitude(x.re), im = magnitude(x.im);
    if (larger >= DBL_MAX / 2)
        return 0.5;
    const bool has_tiny_part = (re < DBL_MIN && im < roomy) || (im < DBL_MIN && re < roomy);
    return larger < DBL_EPSILON || (has_tiny_part && larger < roomy) ? 1 / DBL_EPSILON : 1;
}

// Smith's method, made robust as Baudin and Smith describe.
GPUPP_ANYWHERE constexpr complex<double> quotient(complex<double> x, complex<double> y) {
    const bool is_steep = magnitude(y.re) < magnitude(y.im);
    const double scale = rescaling(x, magnitude(is_steep ? y.im : y.re));
    x = {x.re * scale, x.im * scale};
    y = {y.re * scale, y.im * scale};
    const double larger = is_steep ? y.im : y.re, smaller = is_steep ? y.re : y.im;
    const double ratio = smaller / larger, divisor = smaller * ratio + larger;
    const bool ratio_is_normal = magnitude(ratio) > DBL_MIN;
    const double re = ratio_is_normal ? x.re * ratio : smaller * (x.re / larger);
    const double im = ratio_is_normal ? x.im * ratio : smaller * (x.im / larger);
    const complex<double> z = {(is_steep ? re + x.im : im + x.re) / divisor,
                               (is_steep ? im - x.re : x.im - re) / divisor};
    return z.re != z.re && z.im != z.im ? recovered_quotient(x, y, z) : z;
}

// The right operand of * or / under -fcx-limited-range, or under -fcx-fortran-rules, which scales.
template <class T> struct ranged {
    complex<T> z;
    bool scales;
};

template <class T>
GPUPP_ANYWHERE constexpr complex<T> ranged_quotient(complex<T> x, complex<T> y, bool scales) {
    if (!scales) {
        const T norm = y.re * y.re + y.im * y.im;
        return {(x.re * y.re + x.im * y.im) / norm, (x.im * y.re - x.re * y.im) / norm};
    }
    if (magnitude(y.re) < magnitude(y.im)) {
        const T ratio = y.re / y.im, divisor = y.re * ratio + y.im;
        return {(x.re * ratio + x.im) / divisor, (x.im * ratio - x.re) / divisor};
    }
    const T ratio = y.im / y.re, divisor = y.im * ratio + y.re;
    return {(x.im * ratio + x.re) / divisor, (x.im - x.re * ratio) / divisor};
}

template <class A, class B, bool = __is_class(A) || __is_class(B)> struct common_real {
    using type = decltype(A() + B());
};
template <class A, class B> struct common_real<A, B, true> {};

} // namespace detail

// Operands of any two arithmetic types meet in T, by C's usual conversions. A real operand has no
// imaginary part, which is not the same as having a zero one.
#define GPUPP_MIXED(Result)                                                                        \
    template <class A, class B, class T = typename detail::common_real<A, B>::type>                \
    GPUPP_ANYWHERE constexpr Result

GPUPP_MIXED(complex<T>) operator+(complex<A> x, complex<B> y) { return {x.re + y.re, x.im + y.im}; }
GPUPP_MIXED(complex<T>) operator+(complex<A> x, B y) { return {x.re + y, x.im}; }
GPUPP_MIXED(complex<T>) operator+(A x, complex<B> y) { return {x + y.re, y.im}; }

GPUPP_MIXED(complex<T>) operator-(complex<A> x, complex<B> y) { return {x.re - y.re, x.im - y.im}; }
GPUPP_MIXED(complex<T>) operator-(complex<A> x, B y) { return {x.re - y, x.im}; }
GPUPP_MIXED(complex<T>) operator-(A x, complex<B> y) { return {x - y.re, -y.im}; }

GPUPP_MIXED(complex<T>) operator*(complex<A> x, complex<B> y) { return detail::product<T>(x, y); }
GPUPP_MIXED(complex<T>) operator*(complex<A> x, B y) { return {x.re * y, x.im * y}; }
GPUPP_MIXED(complex<T>) operator*(A x, complex<B> y) { return {x * y.re, x * y.im}; }

GPUPP_MIXED(complex<T>) operator/(complex<A> x, complex<B> y) {
    return detail::quotient(to_complex<T>(x), to_complex<T>(y));
}
GPUPP_MIXED(complex<T>) operator/(complex<A> x, B y) { return {x.re / y, x.im / y}; }
GPUPP_MIXED(complex<T>) operator/(A x, complex<B> y) { return to_complex<T>(x) / y; }

template <class T> GPUPP_ANYWHERE constexpr detail::ranged<T> limited_range(complex<T> z) {
    return {z, false};
}
template <class T> GPUPP_ANYWHERE constexpr detail::ranged<T> fortran_range(complex<T> z) {
    return {z, true};
}

namespace detail {
GPUPP_MIXED(complex<T>) operator*(complex<A> x, ranged<B> y) { return plain_product<T>(x, y.z); }
GPUPP_MIXED(complex<T>) operator*(A x, ranged<B> y) { return {x * y.z.re, x * y.z.im}; }
GPUPP_MIXED(complex<T>) operator/(complex<A> x, ranged<B> y) {
    return ranged_quotient<T>(x, y.z, y.scales);
}
GPUPP_MIXED(complex<T>) operator/(A x, ranged<B> y) { return to_complex<T>(x) / y; }
GPUPP_MIXED(A &) operator*=(A & x, ranged<B> y) { return x *= y.z; }
GPUPP_MIXED(A &) operator/=(A & x, ranged<B> y) {
    return x = traits::same<A, bool> ? A(bool(x / y)) : A((x / y).re);
}
} // namespace detail

GPUPP_MIXED(bool) operator==(complex<A> x, complex<B> y) { return x.re == y.re && x.im == y.im; }
GPUPP_MIXED(bool) operator==(complex<A> x, B y) { return x.re == y && x.im == 0; }
GPUPP_MIXED(bool) operator==(A x, complex<B> y) { return y == x; }

GPUPP_MIXED(bool) operator!=(complex<A> x, complex<B> y) { return !(x == y); }
GPUPP_MIXED(bool) operator!=(complex<A> x, B y) { return !(x == y); }
GPUPP_MIXED(bool) operator!=(A x, complex<B> y) { return !(x == y); }

#define GPUPP_UPDATE(update, op)                                                                   \
    template <class A, class B> GPUPP_ANYWHERE complex<A> &operator update(complex<A> &x, B y) {   \
        return x = x op y;                                                                         \
    }                                                                                              \
    GPUPP_MIXED(A &) operator update(A & x, complex<B> y) {                                        \
        return x = traits::same<A, bool> ? A(bool(x op y)) : A((x op y).re);                       \
    }
GPUPP_UPDATE(+=, +)
GPUPP_UPDATE(-=, -)
GPUPP_UPDATE(*=, *)
GPUPP_UPDATE(/=, /)
#undef GPUPP_UPDATE
#undef GPUPP_MIXED

template <class T> GPUPP_ANYWHERE constexpr complex<T> operator+(complex<T> z) { return z; }
template <class T> GPUPP_ANYWHERE constexpr complex<T> operator-(complex<T> z) {
    return {-z.re, -z.im};
}
template <class T> GPUPP_ANYWHERE constexpr complex<T> operator~(complex<T> z) {
    return {z.re, -z.im};
}
template <class T> GPUPP_ANYWHERE complex<T> &operator++(complex<T> &z) { return z += 1; }
template <class T> GPUPP_ANYWHERE complex<T> &operator--(complex<T> &z) { return z -= 1; }
template <class T> GPUPP_ANYWHERE complex<T> operator++(complex<T> &z, int) {
    return {z.re++, z.im};
}
template <class T> GPUPP_ANYWHERE complex<T> operator--(complex<T> &z, int) {
    return {z.re--, z.im};
}

} // namespace gpupp
