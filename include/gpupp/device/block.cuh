// For a launch whose iterations are run by whole blocks. Every thread follows the code outside the
// gpu_loops with its own copy of the scalars, and the leader alone does what has an effect.
#pragma once

#include "space.cuh"
#include "stop.cuh"
#include "storage.cuh"

namespace gpupp {

// With a constant block_size the compiler can drop the loops and tests of a gpu_loop that fits.
GPUPP_DEVICE void assume_block(unsigned x, unsigned y = 1, unsigned z = 1) {
    assume(block_size(0) == x);
    assume(block_size(1) == y);
    assume(block_size(2) == z);
    assume(thread_index(0) < x);
    assume(thread_index(1) < y);
    assume(thread_index(2) < z);
}

// Bytes for one T, since shared storage cannot have a constructor or a const member.
template <class T> struct alignas(T) mailbox {
    char bytes[sizeof(T)];

    GPUPP_DEVICE void put(const T &value) { copy_object(bytes, (const void *)&value); }
    GPUPP_DEVICE void get(T &value) const { copy_object(value, bytes); }
};

// Gives every thread the leader's value, between two barriers.
template <class T> GPUPP_DEVICE void broadcast(T &variable) {
    GPUPP_SHARED(mailbox<T>, box);
    if (is_leader())
        box.put(variable);
    barrier();
    box.get(variable);
    barrier();
}

namespace detail {

template <int Dimension, class Mapping, class Nest>
GPUPP_DEVICE bool fits_from(const space<Mapping, Nest> &nest, gpupp_stop_channel channel,
                            const char *message) {
    if constexpr (Dimension < space<Mapping, Nest>::dimensions) {
        const count items = nest.extent(Dimension), threads = nest.template here<Dimension>().total;
        if (Mapping::fitting == fit::exact ? items == threads : items <= threads)
            return fits_from<Dimension + 1>(nest, channel, message);
        fail(channel, message, (long)items, (long)threads);
        return false;
    } else {
        return true;
    }
}

} // namespace detail

// Checks a direct or exact gpu_loop whose trip counts only the kernel knows.
template <class Mapping, class Nest>
GPUPP_DEVICE bool fits(const Nest &loops, gpupp_stop_channel channel, const char *message) {
    for (count trips : loops.trips)
        if (trips == 0)
            return false;
    return detail::fits_from<0>(detail::space<Mapping, Nest>{loops}, channel, message);
}

} // namespace gpupp
