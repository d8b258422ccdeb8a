// Runs a nest whose rows depend on those before them. A thread takes a row, and makes its step s at
// time s + Skew * row. A block's rows keep that time with barriers, and follow the block before.
#pragma once

#include "order.cuh"

namespace gpupp {

// Calls body(counter) in every thread. Those beyond the last row repeat it, but take no steps.
template <class Nest, class Body>
GPUPP_DEVICE void for_each_row(order &strips, const Nest &loops, Body &&body) {
    while (strips.next_tile()) {
        strips.item = thread_in_block();
        detail::run_nth(loops, strips.first + (strips.item < strips.length ? strips.item : 0),
                        body);
    }
}

// A block hears from the one before it once in `Round` steps.
template <unsigned Skew, unsigned Round, class T, class Body>
GPUPP_DEVICE void step_in_time(order &strips, const loop<T> &steps, Body &&body) {
    constexpr count finished = ~0ull;
    GPUPP_SHARED(count, longest);
    const count lag = (count)Skew * strips.item,
                own = strips.item < strips.length ? steps.trips : 0;
    if (is_leader())
        longest = 0;
    barrier();
    if (own > 0)
        native_max(&longest, lag + own);
    barrier();
    const count start = Skew * strips.first, end = longest;
    count known = strips.tile == 0 ? finished : 0; // the time before which earlier rows are done
    const auto catch_up = [&](count reached, count needed) {
        fence_device();
        strips.progress_of(strips.tile) = reached < known ? reached : known;
        if (known >= needed)
            return;
        while ((known = strips.progress_of(strips.tile - 1)) < needed)
            strips.pause();
        fence_device();
    };
    GPUPP_NO_UNROLL
    for (count first = 0; first < end; first += Round) {
        if (is_leader())
            catch_up(start + first, start + first + Round);
        barrier();
        GPUPP_NO_UNROLL
        for (count time = first; time < first + Round; time++) {
            if (time - lag < own)
                body(steps[time - lag]);
            barrier();
        }
    }
    // Later rows may be longer, so what earlier ones reach is still passed on.
    for (bool is_over = !is_leader(); !is_over;) {
        is_over = known == finished;
        catch_up(finished, known + !is_over);
    }
}

} // namespace gpupp
