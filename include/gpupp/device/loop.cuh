// A C `for` loop as a start, a step and a number of trips. Stubs and kernels both use it.
#pragma once

#include "basics.cuh"

namespace gpupp {

template <class T> struct loop {
    T start;
    long step;
    count trips;

    GPUPP_ANYWHERE T operator[](count index) const {
        if constexpr (traits::is_pointer<T>)
            return start + (long)index * step;
        else
            return (T)((count)start + index * (count)step);
    }
    GPUPP_ANYWHERE loop first(count some) const { return {start, step, some}; }
    GPUPP_ANYWHERE T last() const { return (*this)[trips - 1]; }
    GPUPP_ANYWHERE T end() const { return (*this)[trips]; } // the counter after the loop
};

enum class test { less, less_equal, greater, greater_equal, not_equal };

namespace detail {

template <test Test, class T> GPUPP_ANYWHERE bool goes_on(T counter, T bound) {
    return Test == test::less            ? counter < bound
           : Test == test::less_equal    ? counter <= bound
           : Test == test::greater       ? counter > bound
           : Test == test::greater_equal ? counter >= bound
                                         : counter != bound;
}

// How far a value can move before it wraps.
template <class T> GPUPP_ANYWHERE count room(T value, bool upwards) {
    constexpr count all = traits::same<T, bool> ? 1 : ~0ull >> (64 - 8 * sizeof(T));
    constexpr count highest = traits::is_signed<T> ? all >> 1 : all;
    constexpr count lowest = traits::is_signed<T> ? ~highest : 0;
    return upwards ? highest - (count)value : (count)value - lowest;
}

GPUPP_ANYWHERE count magnitude(long step) { return step > 0 ? (count)step : -(count)step; }

// Conversion to a floating type rounds, so the trips are found by bisection.
template <test Test, class T, class Bound>
GPUPP_ANYWHERE bool count_to_floating(loop<T> &counted, Bound bound) {
    const bool upwards = counted.step > 0;
    const auto is_inside = [&](count index) {
        const Bound counter = (Bound)counted[index];
        if (Test == test::not_equal)
            return upwards ? counter < bound : counter > bound;
        return goes_on<Test>(counter, bound);
    };
    count inside = 0, outside = room(counted.start, upwards) / magnitude(counted.step);
    while (outside - inside > 1) {
        const count middle = inside + (outside - inside) / 2;
        (is_inside(middle) ? inside : outside) = middle;
    }
    counted.trips = outside;
    return !goes_on<Test>((Bound)counted.end(), bound);
}

template <test Test, class T, class Bound>
GPUPP_ANYWHERE bool count_to_integer(loop<T> &counted, Bound bound) {
    // Equality holds or fails in any type, and in the counter's own a change of sign is no wrap.
    using Compared = traits::either<Test == test::not_equal, T, Bound>;
    constexpr bool is_inclusive = Test == test::less_equal || Test == test::greater_equal;
    const Compared first = (Compared)counted.start, limit = (Compared)bound;
    const bool upwards =
        Test == test::not_equal ? first < limit : Test == test::less || Test == test::less_equal;
    const count stride = magnitude(counted.step);
    const count distance = upwards ? (count)limit - (count)first : (count)first - (count)limit;
    const count last = (distance - !is_inclusive) / stride;
    counted.trips = last + 1;
    if (Test == test::not_equal && ((Bound)limit != bound || distance % stride != 0))
        return false;
    return upwards == (counted.step > 0) && last < room(counted.start, upwards) / stride &&
           last < room(first, upwards) / stride;
}

// False if the counter would wrap or miss its bound.
template <test Test, class T, class Bound>
GPUPP_ANYWHERE bool count_trips(loop<T> &counted, Bound bound) {
    if constexpr (traits::is_pointer<T>) {
        loop<long> bytes{0, counted.step * (long)sizeof *counted.start, 0};
        const bool ends = count_trips<Test>(bytes, (long)((size_t)bound - (size_t)counted.start));
        counted.trips = bytes.trips;
        return ends;
    } else {
        if (!goes_on<Test>((Bound)counted.start, bound))
            return true;
        if (counted.step == 0)
            return false;
        if constexpr (traits::is_floating<Bound>)
            return count_to_floating<Test>(counted, bound);
        else
            return count_to_integer<Test>(counted, bound);
    }
}

} // namespace detail

// for (T counter = start; counter TEST bound; counter += step), where that is known to end.
template <class T, test Test, class Bound>
GPUPP_ANYWHERE loop<T> loop_of(T start, Bound bound, long step) {
    loop<T> counted{start, step, 0};
    detail::count_trips<Test>(counted, bound);
    return counted;
}

// The smallest box around a nest whose inner bounds depend on its outer counters.
template <int Depth> struct ragged_nest {
    count trips[Depth] = {};
    count iterations = 0;
    count last_index[Depth] = {};

    // Notes one execution of the innermost loop, under the outer loops' indices.
    GPUPP_ANYWHERE void add(const count (&outer)[Depth - 1], count inner_trips) {
        if (inner_trips == 0)
            return;
        iterations += inner_trips;
        for (int level = 0; level < Depth; level++) {
            last_index[level] = level < Depth - 1 ? outer[level] : inner_trips - 1;
            if (trips[level] <= last_index[level])
                trips[level] = last_index[level] + 1;
        }
    }
    GPUPP_ANYWHERE count last_rank() const {
        count order = 0;
        for (int level = 0; level < Depth; level++)
            order = order * trips[level] + last_index[level];
        return iterations == 0 ? 0 : order + 1;
    }
};

// Stands for a ragged loop in such a box: the body gets its index, and works out its counter.
GPUPP_ANYWHERE loop<count> indices(count trips) { return {0, 1, trips}; }

} // namespace gpupp
