// Scalar reductions, finished within the kernel. The order of every combination depends on the
// launch shape alone, so floating-point results repeat bit for bit.
#pragma once

#include "operators.cuh"
#include "space.cuh"

namespace gpupp {

// Readies a thread's copy of a variable that holds the value before the loop.
template <class Op, class T> GPUPP_DEVICE void start(T &variable, bool counts_start) {
    if constexpr (Op::has_identity)
        variable = counts_start ? variable : Op::template identity<T>();
}

namespace detail {

template <class T> struct words {
    static constexpr int length = (sizeof(T) + 3) / 4;
    unsigned at[length];
};

// Sends a result to the host, as gpupp_result describes.
template <class T> GPUPP_DEVICE void send(char *result, T value) {
    const words<T> bits = bits_as<words<T>>(value);
    GPUPP_UNROLL
    for (int k = 0; k < bits.length; k++)
        ((volatile count *)result)[k] = GPUPP_ARRIVED | bits.at[k];
}

} // namespace detail

// A thread's result so far, where the order of the updates does not matter.
template <class Op, class T> struct unordered {
    static constexpr int slots = 1;
    T value;

    GPUPP_DEVICE void merge(const unordered &other) { value = Op::combine(value, other.value); }
    GPUPP_DEVICE void store(char *results) const { detail::send(results, value); }
};

template <class Op, class T> GPUPP_DEVICE unordered<Op, T> partial(T value) { return {value}; }

// Which of two equal values the serial loop keeps: `<` keeps the first, `<=` the last.
enum class ties { first, last };

struct no_index {};

// The best value so far, with the iteration that offered it; rank 0 is the value before the loop.
template <class Op, ties Ties, class T, class Index = no_index> struct best {
    static constexpr int slots = traits::same<Index, no_index> ? 1 : 2;
    T value;
    Index index = {};
    count offered_at = 0;

    // Returns whether the comparison met a NaN.
    template <class E> GPUPP_DEVICE bool offer(rank at, E candidate, Index its_index = {}) {
        const bool wins_tie = Ties == ties::first ? at.value < offered_at : at.value >= offered_at;
        if (Op::beats(candidate, (E)value) | ((candidate == (E)value) & wins_tie)) {
            value = (T)candidate;
            index = its_index;
            offered_at = at.value;
        }
        return (candidate != candidate) | (value != value);
    }
    GPUPP_DEVICE void merge(const best &other) {
        offer(rank{other.offered_at}, other.value, other.index);
    }
    // A gpu_loop starts from a copy whose ranks are its own, and hands back what it found.
    GPUPP_DEVICE best restarted() const { return {value, index, 0}; }
    GPUPP_DEVICE void offer_found(rank at, const best &inner) {
        if (inner.offered_at != 0 && is_leader())
            offer(at, inner.value, inner.index);
    }
    GPUPP_DEVICE void store(char *results) const {
        detail::send(results, value);
        if constexpr (slots == 2)
            detail::send(results + GPUPP_REDUCED_BYTES, index);
    }
};

namespace detail {

// All of a loop's reductions travel together.
template <class First, class... Rest> struct bundle {
    First first;
    bundle<Rest...> rest;

    GPUPP_DEVICE static bundle of(const First &first, const Rest &...rest) {
        return {first, bundle<Rest...>::of(rest...)};
    }
    GPUPP_DEVICE void unpack(First &to, Rest &...others) const {
        to = first;
        rest.unpack(others...);
    }
    GPUPP_DEVICE void merge(const bundle &other) {
        first.merge(other.first);
        rest.merge(other.rest);
    }
    GPUPP_DEVICE void store(char *results) const {
        first.store(results);
        rest.store(results + First::slots * GPUPP_REDUCED_BYTES);
    }
};

template <class Last> struct bundle<Last> : Last {
    GPUPP_DEVICE static bundle of(const Last &last) { return {last}; }
    GPUPP_DEVICE void unpack(Last &to) const { to = *this; }
};

// Lane 0 gets the result of the first `present` lanes. All `lanes` of the warp take part.
template <bool SparesCode, class T>
GPUPP_DEVICE void merge_lanes(T &value, unsigned present, unsigned lanes) {
    const unsigned lane = thread_in_block() % warp_size;
    const auto merge_from = [&](unsigned distance) {
        words<T> other = bits_as<words<T>>(value);
        GPUPP_UNROLL
        for (int k = 0; k < other.length; k++)
            other.at[k] = shuffle_down(other.at[k], distance, lanes);
        if (lane + distance < present)
            value.merge(bits_as<T>(other));
    };
    // Each shuffle is slow to compile, but a loop adds half a microsecond to a short launch.
    if constexpr (SparesCode && words<T>::length > 2) {
        GPUPP_NO_UNROLL
        for (unsigned distance = warp_size / 2; distance > 0; distance /= 2)
            merge_from(distance);
    } else {
        GPUPP_UNROLL
        for (unsigned distance = warp_size / 2; distance > 0; distance /= 2)
            merge_from(distance);
    }
}

GPUPP_DEVICE unsigned in_warp(unsigned threads, unsigned warp) {
    const unsigned before = warp * warp_size;
    return threads <= before ? 0 : threads - before < warp_size ? threads - before : warp_size;
}

// The leader gets the result of the block's first `present` threads. Needs a barrier between calls.
template <bool SparesCode = false, class T>
GPUPP_DEVICE void merge_block(T &value, unsigned present) {
    using Slots = words<T>[1024 / warp_size];
    GPUPP_SHARED(Slots, of_warp);
    const unsigned thread = thread_in_block(), warp = thread / warp_size;
    const unsigned warps = (present + warp_size - 1) / warp_size;
    merge_lanes<SparesCode>(value, in_warp(present, warp), in_warp(threads_per_block(), warp));
    if (warps == 1)
        return;
    if (thread % warp_size == 0)
        of_warp[warp] = bits_as<words<T>>(value);
    barrier();
    if (warp != 0)
        return;
    if (thread < warps)
        value = bits_as<T>(of_warp[thread]);
    if constexpr (warp_size * warp_size < 1024)
        for (unsigned other = thread + warp_size; other < warps; other += warp_size)
            value.merge(bits_as<T>(of_warp[other]));
    merge_lanes<SparesCode>(value, in_warp(warps, 0), warp_size);
}

// Every block leaves its result; the last to finish merges them all, in the order of the blocks.
// The fences on both sides of the ticket make plain loads of those results safe.
template <class T> GPUPP_DEVICE bool merge_grid(void *room, unsigned *ticket, T &value) {
    GPUPP_SHARED(bool, is_last);
    words<T> *const partials = (words<T> *)room;
    const count blocks = blocks_per_grid();
    const unsigned thread = thread_in_block(), threads = threads_per_block();
    if (thread == 0) {
        partials[block_in_grid()] = bits_as<words<T>>(value);
        fence_device();
        is_last = native_add(ticket, 1u) == blocks - 1;
        if (is_last) {
            *ticket = 0;
            fence_device();
        }
    }
    barrier();
    if (!is_last)
        return false;
    if (thread < blocks)
        value = bits_as<T>(partials[thread]);
    for (count block = thread + threads; block < blocks; block += threads)
        value.merge(bits_as<T>(partials[block]));
    merge_block(value, blocks < threads ? (unsigned)blocks : threads);
    return true;
}

} // namespace detail

// Ends a kernel: the results of all threads go to the host. `room` has a partial result for each
// block, and `ticket` is zero before and after.
template <class... Partial>
GPUPP_DEVICE void reduce(void *results, void *room, unsigned *ticket, const Partial &...partials) {
    auto value = detail::bundle<Partial...>::of(partials...);
    detail::merge_block(value, threads_per_block());
    if (blocks_per_grid() > 1 && !detail::merge_grid(room, ticket, value))
        return;
    if (is_leader())
        value.store((char *)results);
}

// Ends a gpu_loop, with a barrier: every thread gets the results of the whole block.
template <class... Partial> GPUPP_DEVICE void reduce_in_block(Partial &...partials) {
    using Bundle = detail::bundle<Partial...>;
    GPUPP_SHARED(detail::words<Bundle>, total);
    Bundle value = Bundle::of(partials...);
    barrier();
    detail::merge_block(value, threads_per_block());
    if (is_leader())
        total = bits_as<detail::words<Bundle>>(value);
    barrier();
    bits_as<Bundle>(total).unpack(partials...);
}

// Runs `action` on every way out of an iteration.
template <class Action> struct finally {
    Action action;
    GPUPP_DEVICE ~finally() { action(); }
};
template <class Action> GPUPP_DEVICE finally<Action> at_end(Action action) { return {action}; }

// Leaves a variable's last value for the host.
template <class T> GPUPP_DEVICE void keep(void *results, size_t offset, const T &value) {
    __builtin_memcpy((char *)results + offset, (const void *)&value, sizeof value);
}

} // namespace gpupp
