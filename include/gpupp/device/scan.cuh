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
    static_assert(32 % run_length == 0, "a run has no gap");

    order &tiles;
    const T before;
    Step *const steps; // of each iteration; then its `value` is the variable's

    // `runs` steps, with a gap after each group; then those of the groups.
    struct Level {
        Step *room;
        GPUPP_DEVICE Step &of_run(unsigned run) const { return room[run + run / group]; }
        GPUPP_DEVICE Step &of_group(unsigned nth) const { return room[runs + runs / group + nth]; }

        // Each run's step becomes that of those before it in its group.
        template <class Kind> GPUPP_DEVICE void join_groups(Kind kind) const {
            detail::for_each_below<runs / group>(kind, [&](unsigned nth) {
                Step *const members = &of_run(nth * group), all;
                GPUPP_UNROLL
                for (unsigned k = 0; k < group; k++) {
                    const Step own = members[k];
                    members[k] = all;
                    all = all.then(own);
                }
                of_group(nth) = all;
            });
            barrier();
        }
        GPUPP_DEVICE Step before_group(unsigned end) const {
            Step all;
            GPUPP_UNROLL
            for (unsigned nth = 0; nth < runs / group; nth++)
                all = nth < end ? all.then(of_group(nth)) : all;
            return all;
        }
        GPUPP_DEVICE Step whole() const { return before_group(runs / group); }
    };

    template <class Kind>
    GPUPP_DEVICE Step step_at(Kind, const Step *own, unsigned run, unsigned k) const {
        return Kind::is_full || run * run_length + k < tiles.length ? own[k] : Step{};
    }

    template <class Kind> GPUPP_DEVICE void join_own(Kind kind, const Level &own) const {
        detail::for_each_below<runs>(kind, [&](unsigned run) {
            const Step *const members = steps + order::slot_of(run * run_length);
            Step all;
            GPUPP_UNROLL
            for (unsigned k = 0; k < run_length; k++)
                all = all.then(step_at(kind, members, run, k));
            own.of_run(run) = all;
        });
        barrier();
        own.join_groups(kind);
    }

    // The furthest of the window's tiles gives its result, and the others their steps.
    template <class Kind>
    GPUPP_DEVICE void look_back(Kind kind, const Level &earlier, T &base) const {
        detail::for_each_below<runs>(kind, [&](unsigned k) {
            const bool exists = tiles.tile + k >= runs;
            const Step found =
                exists ? tiles.template await<Step>(tiles.tile + k - runs, k == 0) : Step{};
            if (k == 0)
                base = exists ? found.value : before;
            earlier.of_run(k) = k == 0 ? Step{} : found;
        });
        tiles.fence();
        barrier();
        earlier.join_groups(kind);
    }

  public:
    GPUPP_DEVICE scan(order &tiles, T before)
        : tiles(tiles), before(before),
          steps(detail::shared_array<Step, Tile + Tile / 32, Number>()) {}

    GPUPP_DEVICE Step no_step() const { return {}; }
    GPUPP_DEVICE void take(const Step &step) const { steps[tiles.slot] = step; }
    GPUPP_DEVICE T so_far() const { return steps[tiles.slot].value; }

    // Waits for the earlier tiles. A kernel's scans share one work space, for steps of that size.
    template <unsigned Widest, class Kind> GPUPP_DEVICE void join(Kind kind) const {
        static_assert(sizeof(Step) <= Widest);
        Step *const room = (Step *)detail::shared_array<char, Widest * GPUPP_SCAN_ROOM, ~0u>();
        const Level own{room}, earlier{room + GPUPP_SCAN_ROOM / 2 - 1};
        T &base = room[GPUPP_SCAN_ROOM - 1].value;
        tiles.template await_slots<Step>();
        barrier();
        join_own(kind, own);
        if (is_leader())
            tiles.publish(own.whole(), false);
        look_back(kind, earlier, base);
        const T start = earlier.whole().applied_to(base);
        if (is_leader()) {
            Step result;
            result.value = own.whole().applied_to(start);
            tiles.publish(result, true);
        }
        detail::for_each_below<runs>(kind, [&](unsigned run) {
            Step *const members = steps + order::slot_of(run * run_length);
            T value = own.of_run(run).applied_to(own.before_group(run / group).applied_to(start));
            GPUPP_UNROLL
            for (unsigned k = 0; k < run_length; k++) {
                const Step step = step_at(kind, members, run, k);
                members[k].value = value;
                value = step.applied_to(value);
            }
        });
        barrier();
        tiles.template end_wait<Step>();
    }
};

} // namespace gpupp
