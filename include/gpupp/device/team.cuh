// The threads that run one iteration of a launch together; see gpupp_teams.
//
// All of them follow the iteration's code, each with its own copy of the variables. They share its
// parallel loops, and the leader alone does whatever else has an effect.
#pragma once

#include "block.cuh"
#include "reduce.cuh"

namespace gpupp {

// `IsPart` is for one of those into which a team splits.
template <class Variant, bool IsPart = false> class team {
    template <class, bool> friend class team;

    const gpupp_teams plan;
    unsigned turn = 0;  // which of the meeting's two sets of slots is free
    unsigned group = 0; // which team of blocks it is in
    unsigned own_place = 0;
    count first_item, item_stride; // of the block's teams; of the thread, if it is alone

    GPUPP_DEVICE void form(unsigned groups) {
        const unsigned thread = thread_index(0), bits = plan.lane_bits;
        const unsigned low = thread & ((1u << bits) - 1), high = thread >> bits;
        const unsigned teams = kind == GPUPP_IN_WARP ? block_size(0) >> bits : 1u << bits;
        size = local_size = kind == GPUPP_IN_WARP ? 1u << bits : block_size(0) >> bits;
        lane = local_lane = kind == GPUPP_IN_WARP ? low : high;
        place = own_place = kind == GPUPP_IN_WARP ? high : low;
        if (!IsPart && plan.runs_along && thread >= warp_size) {
            constexpr unsigned others = GPUPP_TEAM_BLOCK - warp_size;
            place = own_place = ((thread - warp_size) << bits) / others;
            lane = local_lane = (warp_size >> bits) + thread - warp_size - place * (others >> bits);
        }
        if (is_in_grid()) {
            nth_block = group % plan.blocks;
            group /= plan.blocks;
            groups /= plan.blocks;
            size *= plan.blocks;
            // Threads are dealt out among the blocks, so that a short loop reaches all processors.
            const unsigned hand = thread >> plan.dealt_bits, in_hand = (1u << plan.dealt_bits) - 1;
            lane = (hand * plan.blocks + nth_block) << plan.dealt_bits | (thread & in_hand);
        }
        first_item = (count)group * teams;
        item_stride = (count)groups * teams;
    }

    GPUPP_DEVICE bool is_in_grid() const { return !IsPart && kind == GPUPP_IN_GRID; }
    // The runtime gives a general variant's team one block if it waits, which saves this code.
    GPUPP_DEVICE bool meets_in_grid() const { return is_fast && is_in_grid(); }

    // The top bit flips when the last block arrives, and the others are then zero again.
    GPUPP_DEVICE void meet_other_blocks() const {
        constexpr unsigned top = 1u << 31;
        barrier();
        if (thread_index(0) == 0) {
            unsigned *const arrivals = &plan.meeting->arrivals[group];
            fence_device();
            const unsigned before = native_add(arrivals, lane == 0 ? top - (plan.blocks - 1) : 1u);
            while (((before ^ *(volatile unsigned *)arrivals) & top) == 0) {
            }
            fence_device();
        }
        barrier();
    }

    // Each block leaves its first thread's value. Returns the slot of the team's first block.
    template <class T> GPUPP_DEVICE auto post(const T &value) {
        static_assert(sizeof(T) <= GPUPP_TEAM_SLOT_BYTES);
        auto *const slots = plan.meeting->slots[turn ^= 1];
        if (thread_index(0) == 0)
            *(detail::words<T> *)slots[block_index(0)] = bits_as<detail::words<T>>(value);
        meet_other_blocks();
        return slots + (block_index(0) - nth_block);
    }

    template <class T> GPUPP_DEVICE static T collect(const volatile unsigned *slot) {
        detail::words<T> bits;
        GPUPP_UNROLL
        for (int k = 0; k < bits.length; k++)
            bits.at[k] = slot[k];
        return bits_as<T>(bits);
    }

    template <class T> GPUPP_DEVICE T from_lane(const T &value, unsigned source) const {
        detail::words<T> bits = bits_as<detail::words<T>>(value);
        GPUPP_UNROLL
        for (int k = 0; k < bits.length; k++)
            bits.at[k] = shuffle_in_group(bits.at[k], source, size);
        return bits_as<T>(bits);
    }

    template <class T> GPUPP_DEVICE void merge_in_block(T &partial, unsigned present) {
        barrier();
        detail::merge_block<true>(partial, present);
    }

    template <class T> GPUPP_DEVICE void broadcast_in_block(T &value) {
        using Boxes = detail::words<T>[32];
        GPUPP_SHARED(Boxes, of_team);
        if (local_lane == 0 && !is_spare)
            of_team[place] = bits_as<detail::words<T>>(value);
        barrier();
        copy_object(value, &of_team[place]);
        barrier();
    }

    template <class T> GPUPP_DEVICE void merge_interleaved(T &partial) {
        using Boxes = detail::words<T>[GPUPP_TEAM_BLOCK];
        GPUPP_SHARED(Boxes, of_thread);
        auto *const box = &of_thread[(lane << plan.lane_bits) + own_place];
        GPUPP_NO_UNROLL
        for (unsigned half = size / 2; half > 0; half /= 2) {
            if (lane >= half && lane < 2 * half)
                *box = bits_as<detail::words<T>>(partial);
            barrier();
            if (lane < half)
                partial.merge(bits_as<T>(box[half << plan.lane_bits]));
        }
    }

  public:
    static constexpr bool walks_rows = traits::same<Variant, walking> && !IsPart;
    using part = team<Variant, true>;
    static constexpr bool may_share = Variant::has_teams, is_fast = Variant::is_disjoint;
    const int kind;
    unsigned size = 1, lane = 0;
    // The same within this block, and which of the block's teams it is.
    unsigned local_size = 1, local_lane = 0, place = 0;
    unsigned nth_block = 0;
    // An interleaved block that has run out of iterations has threads to spare. They follow another
    // team's code for the sake of the barriers, and do no work.
    bool is_spare = false;

    GPUPP_DEVICE explicit team(const gpupp_work &work)
        : plan(work.teams), group(block_index(0)),
          kind(Variant::has_teams ? plan.kind : GPUPP_ALONE) {
        if (is_alone())
            first_item = thread_id(), item_stride = thread_count();
        else
            form(grid_size(0));
    }

    // One of the parts of `whole`, which must have whole blocks unless those are alone.
    template <bool WholeIsPart>
    GPUPP_DEVICE team(const team<Variant, WholeIsPart> &whole, int kind, unsigned lane_bits)
        : plan{kind, lane_bits, 0, 0, 1, nullptr}, group(whole.nth_block), kind(kind) {
        if (is_alone())
            first_item = whole.lane, item_stride = whole.size;
        else
            form(whole.plan.blocks);
    }

    GPUPP_DEVICE bool is_alone() const {
        return !Variant::has_teams || ((IsPart || !Variant::is_disjoint) && kind == GPUPP_ALONE);
    }
    GPUPP_DEVICE unsigned lane_bits() const { return plan.lane_bits; }
    GPUPP_DEVICE bool is_leader() const { return lane == 0 && !is_spare; }

    // This thread's items of a shared nest: every `stride`th from `first`, up to `end`.
    template <class Index> struct portion {
        Index first, end;
        unsigned stride;
    };

    // Each block of a grid keeps to one stretch of a nest, and so finds the rows next to its own in
    // its cache. Single loops are all dealt alike, since those that agree need no wait between
    // them.
    template <int Depth, class Index> GPUPP_DEVICE portion<Index> portion_of(Index items) const {
        if (Depth == 1 || !meets_in_grid())
            return {lane, items, size};
        const Index length = ((items / plan.blocks >> plan.dealt_bits) + 1) << plan.dealt_bits;
        const Index begin = nth_block * length;
        return {begin + local_lane, begin + length < items ? begin + length : items, local_size};
    }

    // An array that the iteration declares, and that all its threads use.
    template <class T>
    GPUPP_DEVICE T *array(const gpupp_work &work, size_t offset, T *if_alone) const {
        return is_alone() ? if_alone
                          : (T *)(work.scratch + (first_item + place) * work.team_bytes + offset);
    }

    // Waits for those of the team that are in this block.
    GPUPP_DEVICE void wait_locally() const {
        if (kind == GPUPP_IN_WARP)
            barrier_in_group(size);
        else
            barrier();
    }

    // What any thread has stored before, all can see afterwards.
    GPUPP_DEVICE void wait() const {
        if constexpr (Variant::has_teams) {
            if (meets_in_grid())
                meet_other_blocks();
            else if (!is_alone())
                wait_locally();
        }
    }
    GPUPP_DEVICE void wait_if_arrays_overlap() const {
        if constexpr (!Variant::is_disjoint)
            wait();
    }

    // Gives every thread the leader's value.
    template <class T> GPUPP_DEVICE void broadcast(T &value) {
        if constexpr (Variant::has_teams) {
            if (kind == GPUPP_IN_WARP) {
                const T leaders = from_lane(value, 0);
                copy_object(value, &leaders);
            } else if (meets_in_grid()) {
                const T leaders = collect<T>(*post(value));
                copy_object(value, &leaders);
            } else if (!is_alone()) {
                broadcast_in_block(value);
            }
        }
    }

    // Gives every thread the result of all. T is one of the partial results of reduce.cuh.
    template <class T> GPUPP_DEVICE void merge(T &partial) {
        if (kind == GPUPP_IN_WARP) {
            for (unsigned distance = size / 2; distance > 0; distance /= 2)
                partial.merge(from_lane(partial, lane ^ distance));
            return;
        }
        if (IsPart || kind == GPUPP_INTERLEAVED)
            merge_interleaved(partial);
        else
            merge_in_block(partial, local_size);
        if (meets_in_grid()) {
            const auto slots = post(partial);
            const unsigned blocks = plan.blocks;
            if (local_lane < blocks)
                partial = collect<T>(slots[local_lane]);
            for (unsigned block = local_lane + local_size; block < blocks; block += local_size)
                partial.merge(collect<T>(slots[block]));
            merge_in_block(partial, blocks < local_size ? blocks : local_size);
        }
        broadcast_in_block(partial);
    }

    // Calls visit(item) for this team's items.
    template <bool IsOnePass, class Visit>
    GPUPP_DEVICE void take_turns(count items, Visit &&visit) {
        GPUPP_NO_UNROLL
        for (count first = first_item; first < items; first += item_stride) {
            is_spare = first + own_place >= items;
            if (is_spare && kind != GPUPP_INTERLEAVED)
                break;
            place = is_spare ? 0 : own_place;
            visit(first + place);
            if (IsOnePass)
                break;
        }
    }
};

// Runs a team's iterations of a gpu_launch: body(counters...).
template <class Mapping = mapping<level::global, axes::all>, class Variant, class Nest, class Body>
GPUPP_DEVICE void for_each_in_teams(team<Variant> &threads, const gpupp_work &work,
                                    const Nest &loops, Body &&body) {
    if constexpr (!Variant::has_teams) {
        for_each<Variant, Mapping>(work, loops, body);
    } else {
        const bool keeps_order = !Variant::is_disjoint && work.keeps_order;
        const count length = keeps_order ? detail::inner_iterations(loops) : 1;
        threads.template take_turns<Variant::is_one_pass>(
            keeps_order ? loops.trips[0] : loops.iterations(), [&](count item) {
                GPUPP_NO_UNROLL
                for (count nth = 0; nth < length; nth++)
                    detail::run_nth(loops, item * length + nth, body);
            });
    }
}

} // namespace gpupp
