// The operators of reductions and atomic updates.
//
// apply(x, e) is the user's update, with C's conversions. combine(a, b) joins two threads' results.
// Where applying a value twice does no harm, every thread starts from the value before the loop;
// otherwise one does, and the others start from the identity.
#pragma once

#include "basics.cuh"
#include "complex.cuh"

namespace gpupp::op {

namespace detail {

// Partial results may overflow where the serial loop's do not, so integers are joined unsigned.
template <class T>
using wrapping = traits::either<traits::is_integer<T> && sizeof(T) <= 8, traits::word<T>, T>;

template <class T> struct constant {
    GPUPP_DEVICE static T of(float real, float) { return (T)real; }
};
template <class T> struct constant<complex<T>> {
    GPUPP_DEVICE static complex<T> of(float real, float imaginary) { return {real, imaginary}; }
};

template <class Op> struct idempotent {
    static constexpr bool has_identity = false;
    template <class T> GPUPP_DEVICE static T combine(T a, T b) { return Op::apply(a, b); }
};

template <class Op> struct accumulating {
    static constexpr bool has_identity = true;
    template <class T> GPUPP_DEVICE static T combine(T a, T b) {
        return (T)Op::apply((wrapping<T>)a, (wrapping<T>)b);
    }
};

} // namespace detail

struct add : detail::accumulating<add> {
    // Adding +0 would change a -0.
    template <class T> GPUPP_DEVICE static T identity() {
        return detail::constant<T>::of(-0.0f, -0.0f);
    }
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) { return (T)((E)x + e); }
};

struct subtract {
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) { return (T)((E)x - e); }
};

struct subtract_from {
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) { return (T)(e - (E)x); }
};

struct multiply : detail::accumulating<multiply> {
    template <class T> GPUPP_DEVICE static T identity() { return detail::constant<T>::of(1, 0); }
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) { return (T)((E)x * e); }
};

struct bit_xor : detail::accumulating<bit_xor> {
    template <class T> GPUPP_DEVICE static T identity() { return 0; }
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) { return (T)((E)x ^ e); }
};

struct bit_and : detail::idempotent<bit_and> {
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) { return (T)((E)x & e); }
};

struct bit_or : detail::idempotent<bit_or> {
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) { return (T)((E)x | e); }
};

// A true value other than 1 is one that no iteration has updated, and must survive as it is.
struct logical_and {
    static constexpr bool has_identity = false;
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) { return (T)(x && e); }
    template <class T> GPUPP_DEVICE static T combine(T a, T b) {
        return a && (!b || b == (T)1) ? b : a;
    }
};

struct logical_or {
    static constexpr bool has_identity = false;
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) { return (T)(x || e); }
    template <class T> GPUPP_DEVICE static T combine(T a, T b) { return !a || b == (T)1 ? b : a; }
};

struct min : detail::idempotent<min> {
    template <class T> GPUPP_DEVICE static bool beats(T a, T b) { return a < b; }
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) {
        return e < (E)x ? (T)e : x;
    }
};

struct max : detail::idempotent<max> {
    template <class T> GPUPP_DEVICE static bool beats(T a, T b) { return a > b; }
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) {
        return e > (E)x ? (T)e : x;
    }
};

// As fmin and fmax: a NaN loses to any number.
template <class Order> struct of_numbers : detail::idempotent<of_numbers<Order>> {
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) {
        return x != x ? (T)e : Order::apply(x, e);
    }
};
using min_number = of_numbers<min>;
using max_number = of_numbers<max>;

} // namespace gpupp::op
