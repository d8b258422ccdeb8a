// What some iterations do to a variable, as a function of its value before them.
//
// A new step changes nothing. `add`, `at_least` and so on each append one operation; `a.then(b)` is
// the two steps in that order; `applied_to` gives the value afterwards. Each has a `value` of the
// variable's type, which a scan uses for its own ends.
#pragma once

#include "reduce.cuh"

namespace gpupp {

namespace op {

// `if (e < x) x = e` and its kin, which a NaN never wins.
template <class Order, ties Ties> struct if_beaten {
    template <class T> GPUPP_DEVICE static T apply(T x, T e) {
        return Order::beats(e, x) | ((Ties == ties::last) & (e == x)) ? e : x;
    }
};

// `x = e < x ? x : e` and its kin, in which a NaN replaces the value so far.
template <class Order, ties Ties> struct unless_beaten {
    static constexpr bool has_identity = false;
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) {
        return Order::beats((E)x, e) | ((Ties == ties::first) & ((E)x == e)) ? x : (T)e;
    }
};

struct replace {
    template <class T> GPUPP_DEVICE static T apply(const T &, const T &e) { return e; }
};

} // namespace op

namespace steps {

namespace detail {

template <class Op> constexpr bool skips_nan = false;
template <class Order, ties Ties> constexpr bool skips_nan<op::if_beaten<Order, Ties>> = true;
template <class Op> constexpr bool restarts_at_nan = false;
template <class Order, ties Ties>
constexpr bool restarts_at_nan<op::unless_beaten<Order, Ties>> = true;

template <class Op, class T, class E> GPUPP_DEVICE T applied(T x, E e) {
    if constexpr (traits::same<Op, op::add> || traits::same<Op, op::multiply>) {
        if constexpr (traits::is_integer<T>)
            return Op::combine(x, (T)e);
        else
            return Op::apply(x, e);
    } else {
        return Op::apply(x, (T)e);
    }
}

// For the families that have only one operator.
template <class Step, class T> struct one_operator {
    using type = T;
    GPUPP_DEVICE Step &self() { return *static_cast<Step *>(this); }
    GPUPP_DEVICE const Step &so_far() { return self(); }
    GPUPP_DEVICE void becomes(const Step &other) { self() = other; }

    template <class E> GPUPP_DEVICE void add(E e) { self().apply(e); }
    template <class E> GPUPP_DEVICE void multiply(E e) { self().apply(e); }
    template <class E> GPUPP_DEVICE void bit_and(E e) { self().apply(e); }
    template <class E> GPUPP_DEVICE void bit_or(E e) { self().apply(e); }
    template <class E> GPUPP_DEVICE void bit_xor(E e) { self().apply(e); }
    GPUPP_DEVICE void at_least(T e) { self().apply(e); }
    GPUPP_DEVICE void at_most(T e) { self().apply(e); }
    template <class E> GPUPP_DEVICE void subtract(E e) {
        if constexpr (traits::is_integer<E>)
            self().apply(-(op::detail::wrapping<T>)e);
        else
            self().apply(-e);
    }
};

} // namespace detail

// x OP value
template <class T, class Op> struct total : detail::one_operator<total<T, Op>, T> {
    T value = Op::template identity<T>();

    template <class E> GPUPP_DEVICE void apply(E e) { value = detail::applied<Op>(value, e); }
    GPUPP_DEVICE void restart(T) {} // what follows from it never reaches the variable
    GPUPP_DEVICE T applied_to(T x) const { return Op::combine(x, value); }
    GPUPP_DEVICE total then(total next) const {
        next.value = next.applied_to(value);
        return next;
    }
};

// x itself, x OP value, or just value
template <class T, class Op> struct folding : detail::one_operator<folding<T, Op>, T> {
    enum : unsigned char { keeps, folds, replaces };
    T value = {};
    unsigned char kind = keeps;

    GPUPP_DEVICE void restart(const T &e) { value = e, kind = replaces; }
    template <class E> GPUPP_DEVICE void apply(E e) {
        if constexpr (detail::skips_nan<Op> || detail::restarts_at_nan<Op>) {
            if (e != e) {
                if (detail::restarts_at_nan<Op>)
                    restart(e);
                return;
            }
        }
        value = kind == keeps ? (T)e : detail::applied<Op>(value, e);
        kind = kind == keeps ? (unsigned char)folds : kind;
    }
    GPUPP_DEVICE T applied_to(const T &x) const {
        return kind == keeps ? x : kind == replaces ? value : detail::applied<Op>(x, value);
    }
    GPUPP_DEVICE folding then(folding next) const {
        if (kind == keeps || next.kind == replaces)
            return next;
        next.value = next.applied_to(value);
        next.kind = kind;
        return next;
    }
};

// scale * x + value, wrapping
template <class T> struct affine {
    using type = T;
    using word = traits::word<T>;
    T value = 0, scale = 1;

    GPUPP_DEVICE const affine &so_far() const { return *this; }
    GPUPP_DEVICE void becomes(const affine &other) { *this = other; }
    GPUPP_DEVICE void restart(T e) { value = e, scale = 0; }
    template <class E> GPUPP_DEVICE void add(E e) { value = (T)((word)value + (word)e); }
    template <class E> GPUPP_DEVICE void subtract(E e) { add(-(word)e); }
    template <class E> GPUPP_DEVICE void multiply(E e) {
        value = (T)((word)value * (word)e);
        scale = (T)((word)scale * (word)e);
    }
    GPUPP_DEVICE void join(const affine &other) {
        add(other.value);
        scale = (T)((word)scale + (word)other.scale);
    }
    GPUPP_DEVICE T applied_to(T x) const { return (T)((word)scale * (word)x + (word)value); }
    GPUPP_DEVICE affine then(const affine &next) const {
        affine both = *this;
        both.multiply(next.scale);
        both.add(next.value);
        return both;
    }
};

// The same, where each change ends by keeping the low bits. The higher ones never reach those.
template <class T, count Mask> struct masked_affine : affine<T> {
    enum : unsigned char { keeps, masks, replaces };
    unsigned char kind = keeps;

    GPUPP_DEVICE const masked_affine &so_far() const { return *this; }
    GPUPP_DEVICE void becomes(const masked_affine &other) { *this = other; }
    GPUPP_DEVICE void restart(T e) { affine<T>::restart(e), kind = replaces; }
    template <class E> GPUPP_DEVICE void bit_and(E) { kind = masks; }
    GPUPP_DEVICE T applied_to(T x) const {
        return (T)(affine<T>::applied_to(x) & (kind == masks ? Mask : ~0ull));
    }
    GPUPP_DEVICE masked_affine then(const masked_affine &next) const {
        return {affine<T>::then(next), next.kind == keeps ? kind : next.kind};
    }
};

// `low` for any x up to `start`; from there it rises with x until it is `high`.
template <class T> struct clamped {
    using type = T;
    using wide = traits::either<sizeof(T) < sizeof(long), long, T>;
    static constexpr wide least = (wide)-1 < (wide)1 ? (wide)(1ull << 63) : 0, most = ~least;
    T value = 0;
    wide start = least, low = least, high = most;

    GPUPP_DEVICE void move_by(count distance) {
        low = (wide)(low + distance), high = (wide)(high + distance);
    }

    GPUPP_DEVICE const clamped &so_far() const { return *this; }
    GPUPP_DEVICE void becomes(const clamped &other) { *this = other; }
    GPUPP_DEVICE void restart(T e) { low = high = e; }
    // These two leave out the values that would overflow, which the serial loop never has.
    GPUPP_DEVICE void add(wide e) {
        e > 0 ? at_most(most - e) : at_least(least - e);
        move_by(e);
    }
    GPUPP_DEVICE void subtract(wide e) {
        e > 0 ? at_least(least + e) : at_most(most + e);
        move_by(-(count)e);
    }
    GPUPP_DEVICE void at_least(wide e) {
        if (e > high)
            low = high = e;
        else if (e > low)
            start = (wide)(start + ((count)e - low)), low = e;
    }
    GPUPP_DEVICE void at_most(wide e) { low = low > e ? e : low, high = high > e ? e : high; }
    GPUPP_DEVICE T applied_to(T x) const {
        const count rise = (wide)x < start ? 0 : (count)x - start;
        return (T)(rise < (count)high - low ? low + rise : high);
    }
    GPUPP_DEVICE clamped then(const clamped &next) const {
        clamped both = *this;
        both.at_least(next.start);
        both.at_most((wide)(next.start + ((count)next.high - next.low)));
        both.move_by((count)next.low - next.start);
        return both;
    }
};

} // namespace steps

} // namespace gpupp
