// Atomic updates of any arithmetic type, in global or shared memory.
#pragma once

#include "operators.cuh"

namespace gpupp {

template <class T> struct change {
    T before, after;
    bool met_nan;
};

namespace detail {

// Replaces *target by update(*target). A narrow target shares its word with its neighbours.
template <class T, class Update> GPUPP_DEVICE T swap_in(T *target, Update update) {
    using Word = traits::word<T>;
    const unsigned offset = sizeof(T) < sizeof(Word) ? (size_t)target % sizeof(Word) : 0;
    const unsigned shift = 8 * offset;
    const Word mask = (Word)(~0ull >> (64 - 8 * sizeof(T))) << shift;
    Word *const word = (Word *)((char *)target - offset);

    Word seen = bits_as<Word>((T) * (volatile T *)target) << shift;
    for (;;) {
        const T before = bits_as<T>(seen >> shift);
        const Word wanted = (seen & ~mask) | bits_as<Word>(update(before)) << shift;
        if (wanted == seen)
            return before;
        const Word found = compare_and_swap(word, seen, wanted);
        if (found == seen)
            return before;
        seen = found;
    }
}

template <class T>
using native_integer =
    traits::either<traits::is_signed<T>, traits::either<sizeof(T) == 4, int, long long>,
                   traits::word<T>>;

// Uses the device's own instruction where one has this very meaning, and `update` elsewhere.
template <class Op, class T, class E, class Update>
GPUPP_DEVICE T fetch_and(T *target, E value, Update update) {
    using traits::same;
    if constexpr (traits::is_integer<T> && traits::is_integer<E> && sizeof(T) >= 4) {
        using Word = traits::word<T>;
        using Native = native_integer<T>;
        if constexpr (same<Op, op::add>)
            return (T)native_add((Word *)target, (Word)value);
        else if constexpr (same<Op, op::subtract>)
            return (T)native_add((Word *)target, (Word)0 - (Word)value);
        else if constexpr (same<Op, op::bit_and>)
            return (T)native_and((Word *)target, (Word)value);
        else if constexpr (same<Op, op::bit_or>)
            return (T)native_or((Word *)target, (Word)value);
        else if constexpr (same<Op, op::bit_xor>)
            return (T)native_xor((Word *)target, (Word)value);
        else if constexpr (same<Op, op::min> && same<T, E>)
            return (T)native_min((Native *)target, (Native)value);
        else if constexpr (same<Op, op::max> && same<T, E>)
            return (T)native_max((Native *)target, (Native)value);
        else
            return swap_in(target, update);
    } else if constexpr (traits::is_floating<T> && same<T, E> && same<Op, op::add>) {
        return native_add(target, value);
    } else if constexpr (traits::is_floating<T> && same<T, E> && same<Op, op::subtract>) {
        return native_add(target, -value);
    } else {
        return swap_in(target, update);
    }
}

} // namespace detail

// target = target OP value, where `value` has the type that C computes in.
template <class Op, class Target, class E> GPUPP_DEVICE auto atomic(Target &target, E value) {
    using T = traits::plain<Target>;
    const auto update = [=](T x) { return Op::apply(x, value); };
    T *const place = (T *)&target;
    T before;
    if (GPUPP_IS_LOCAL(place))
        *place = update(before = *place);
    else
        before = detail::fetch_and<Op>(place, value, update);
    return change<T>{before, update(before), before != before || value != value};
}

// A complex sum is two independent real ones.
template <class Op, class T, class E>
GPUPP_DEVICE void atomic(complex<T> &target, complex<E> value) {
    atomic<Op>(target.re, value.re);
    atomic<Op>(target.im, value.im);
}

template <class Op, class T, class E> GPUPP_DEVICE void atomic(complex<T> &target, E value) {
    atomic<Op>(target.re, value);
}

// An update that is made when this ends. A body returns one, so that a pack's loads come first.
template <class Op, class T, class E> struct pending_update {
    T &target;
    E value;
    GPUPP_DEVICE ~pending_update() { atomic<Op>(target, value); }
};

template <class Op, class T, class E>
GPUPP_DEVICE pending_update<Op, T, E> deferred_atomic(T &target, E value) {
    return {target, value};
}

// Joins a partial result to a shared one.
template <class Op, class T> GPUPP_DEVICE void atomic_combine(T &target, T partial) {
    if constexpr (__is_class(T))
        atomic<Op>(target, partial);
    else
        detail::fetch_and<Op>(&target, partial, [=](T x) { return Op::combine(x, partial); });
}

} // namespace gpupp
