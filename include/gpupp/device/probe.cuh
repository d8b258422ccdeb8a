// The two kernels of a launch that may be probed; see gpupp_probe.
#pragma once

#include "space.cuh"

namespace gpupp {

// Runs the iterations that the probe names, or all if it names none: body(counters..., rank).
template <class Nest, class Body>
GPUPP_DEVICE void for_each_to_check(const gpupp_probe &probe, const Nest &loops, Body &&body) {
    constexpr int depth = Nest::depth;
    GPUPP_NO_UNROLL
    for (count nth = thread_id(); nth < (probe.iterations ? probe.iterations : loops.iterations());
         nth += thread_count()) {
        const gpupp_box *box = probe.boxes;
        count rest = nth;
        detail::place_in_nest<depth> at{};
        while (probe.iterations && rest >= box->iterations)
            rest -= box++->iterations;
        bool is_there = true;
        GPUPP_UNROLL
        for (int level = depth - 1; level >= 0; level--) {
            const count trips = probe.iterations ? box->trips[level] : loops.trips[level];
            const count outer = level > 0 ? rest / trips : 0;
            at.index[level] = box->first[level] + rest - outer * trips;
            rest = outer;
            is_there &= at.index[level] < loops.trips[level];
        }
        if (is_there)
            loops.template run<general>(at, body);
    }
}

// Whether the probe ahead of this kernel has seen a store. The first thread tells the host.
GPUPP_DEVICE bool is_called_off(const gpupp_work &work) {
    if (!work.probed)
        return false;
    const bool has_seen_store = work.probed->findings.conflict != 0;
    if (thread_id() == 0)
        *(volatile count *)work.probed->reply = GPUPP_ARRIVED | has_seen_store;
    return has_seen_store;
}

} // namespace gpupp
