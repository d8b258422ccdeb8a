// Gives each iteration of a tile the serial value of a variable that the loop carries.
//
// Steps are joined in groups that depend on nothing but the tile's size, so floating-point results
// repeat bit for bit.
#pragma once

#include "order.cuh"
#include "steps.cuh"

namespace gpupp {

template <class Step, unsigned Tile, unsigned Number> class scan {
    using T = typename Step::type;
    static constexpr unsigned runs = GPUPP_ORDER_WINDOW, run_length = Tile / runs, group = 16;

    order &tiles;
    const T before;
    Step *const steps; // of each iteration; then its `value` is the variable's

    // Spreads the threads' runs over the banks of shared memory.
    GPUPP_DEVICE Step &step_of(unsigned item) const { return steps[item + item / 32]; }

    // `runs` steps, with a gap after each group; then those of the groups.
    struct Level {
        Step *room;
        GPUPP_DEVICE Step &of_run(unsigned run) const { return room[run + run / group]; }
        GPUPP_DEVICE Step &of_group(unsigned nth) const { return room[runs + runs / group + nth]; }

        GPUPP_DEVICE void join_groups() const {
            for (unsigned nth = thread_in_block(); nth < runs / group; nth += threads_per_block()) {
                Step all = of_run(nth * group);
                GPUPP_UNROLL
                for (unsigned k = 1; k < group; k++)
                    all = all.then(of_run(nth * group + k));
                of_group(nth) = all;
            }
            barrier();
        }
        GPUPP_DEVICE Step whole() const {
            Step all = of_group(0);
            GPUPP_UNROLL
            for (unsigned nth = 1; nth < runs / group; nth++)
                all = all.then(of_group(nth));
            return all;
        }
        GPUPP_DEVICE T before_run(T value, unsigned run) const {
            for (unsigned nth = 0; nth < run / group; nth++)
                value = of_group(nth).applied_to(value);
            for (unsigned earlier = run / group * group; earlier < run; earlier++)
                value = of_run(earlier).applied_to(value);
            return value;
        }
    };

    GPUPP_DEVICE void join_own(const Level &own) const {
        for (unsigned run = thread_in_block(); run < runs; run += threads_per_block()) {
            Step all;
            GPUPP_UNROLL_BY_8
            for (unsigned item = run * run_length; item < (run + 1) * run_length; item++)
                all = item < tiles.length ? all.then(step_of(item)) : all;
            own.of_run(run) = all;
        }
        barrier();
        own.join_groups();
    }

    // The furthest of the window's tiles gives its result, and the others their steps.
    GPUPP_DEVICE void look_back(const Level &earlier, T &base) const {
        for (unsigned k = thread_in_block(); k < runs; k += threads_per_block()) {
            const bool exists = tiles.tile + k >= runs;
            const Step found =
                exists ? tiles.template await<Step>(tiles.tile + k - runs, k == 0) : Step{};
            if (k == 0)
                base = exists ? found.value : before;
            earlier.of_run(k) = k == 0 ? Step{} : found;
        }
        tiles.fence();
        barrier();
        earlier.join_groups();
    }

  public:
    GPUPP_DEVICE scan(order &tiles, T before)
        : tiles(tiles), before(before),
          steps(detail::shared_array<Step, Tile + Tile / 32, Number>()) {}

    GPUPP_DEVICE Step no_step() const { return {}; }
    GPUPP_DEVICE void take(const Step &step) const { step_of(tiles.item) = step; }
    GPUPP_DEVICE T so_far() const { return step_of(tiles.item).value; }

    // Waits for the earlier tiles. A kernel's scans share one work space, for steps of that size.
    template <unsigned Widest> GPUPP_DEVICE void join() const {
        static_assert(sizeof(Step) <= Widest);
        Step *const room = (Step *)detail::shared_array<char, Widest * GPUPP_SCAN_ROOM, ~0u>();
        const Level own{room}, earlier{room + GPUPP_SCAN_ROOM / 2 - 1};
        T &base = room[GPUPP_SCAN_ROOM - 1].value;
        tiles.template await_slots<Step>();
        barrier();
        join_own(own);
        if (is_leader())
            tiles.publish(own.whole(), false);
        look_back(earlier, base);
        const T start = earlier.whole().applied_to(base);
        if (is_leader()) {
            Step result;
            result.value = own.whole().applied_to(start);
            tiles.publish(result, true);
        }
        for (unsigned run = thread_in_block(); run < runs; run += threads_per_block()) {
            T value = own.before_run(start, run);
            GPUPP_UNROLL_BY_8
            for (unsigned item = run * run_length; item < (run + 1) * run_length; item++) {
                const Step step = item < tiles.length ? step_of(item) : Step{};
                step_of(item).value = value;
                value = step.applied_to(value);
            }
        }
        barrier();
        tiles.template end_wait<Step>();
    }
};

} // namespace gpupp
