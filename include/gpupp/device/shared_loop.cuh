// A loop that a team shares, and the sums that its iterations add to.
//
// A sum is bound to its target before the loop, takes terms in it, and leaves the result in the
// target at its end. A thread that is alone updates the target itself, just as the serial loop
// does.
#pragma once

#include "team.cuh"

namespace gpupp {

// Each thread has a copy of a variable; memory is the same for all, so only the leader stores
// there.
enum class target { variable, memory };

namespace detail {

enum { most_held_terms = 16 };

// What a sum that may be reordered has no use for.
struct in_any_order {
    static constexpr unsigned term_bytes = 0;
    GPUPP_DEVICE void begin(count) {}
    GPUPP_DEVICE void hold(int) {}
    template <int Terms> GPUPP_DEVICE void lay_out(char *&, unsigned, unsigned, unsigned) const {}
    template <int Terms> GPUPP_DEVICE void fold(const char *&, unsigned, unsigned) {}
};

template <class Op, class T, class E> GPUPP_DEVICE T reordered(T so_far, E term) {
    if constexpr (Op::has_identity && traits::is_integer<T>)
        return Op::combine(so_far, (T)term);
    else
        return Op::apply(so_far, term);
}

} // namespace detail

template <class Op, target Where, class Team, class T>
class free_sum : public detail::in_any_order {
    Team &threads;
    T &whole;
    unordered<Op, T> own;

  public:
    GPUPP_DEVICE free_sum(Team &threads, T &whole) : threads(threads), whole(whole), own{whole} {
        start<Op>(own.value, threads.is_leader());
    }
    template <class E> GPUPP_DEVICE void take(E term) {
        if (threads.is_alone())
            whole = detail::reordered<Op>(whole, term);
        else
            own.value = detail::reordered<Op>(own.value, term);
    }
    template <class E> GPUPP_DEVICE void subtract(E term) {
        if constexpr (traits::is_integer<E>)
            take(-(traits::word<T>)term);
        else
            take(-term);
    }
    GPUPP_DEVICE void end() {
        threads.merge(own);
        if (Where == target::variable || threads.is_leader())
            whole = own.value;
    }
};

// A minimum or maximum in which the order of the iterations settles ties.
template <class Op, ties Ties, target Where, class Team, class T, class Index>
class best_of : public detail::in_any_order {
    Team &threads;
    T &whole;
    Index *const whole_index;
    best<Op, Ties, T, Index> own;
    rank now = {0};

    GPUPP_DEVICE void store_index(Index index) const {
        if constexpr (!traits::same<Index, no_index>)
            *whole_index = index;
    }

  public:
    GPUPP_DEVICE best_of(Team &threads, T &whole, Index *index)
        : threads(threads), whole(whole), whole_index(index), own{whole, index ? *index : Index{}} {
    }
    GPUPP_DEVICE void begin(count index) { now = {index + 1}; }
    // A thread's iterations rise, so here only its comparison counts.
    template <class E> GPUPP_DEVICE void take(E term, Index index = {}) {
        const E so_far = (E)(threads.is_alone() ? whole : own.value);
        if (!(Op::beats(term, so_far) | ((Ties == ties::last) & (term == so_far))))
            return;
        if (threads.is_alone())
            whole = (T)term, store_index(index);
        else
            own = {(T)term, index, now.value};
    }
    GPUPP_DEVICE void end() {
        threads.merge(own);
        if (Where == target::variable || threads.is_leader())
            whole = own.value;
        store_index(own.index);
    }
};

// A sum whose terms the team works out side by side, and its leader then takes in the serial order.
template <class Op, class E, target Where, class Team, class T> class ordered_sum {
    Team &threads;
    T &whole;
    T value;
    E term = 0, held[detail::most_held_terms] = {};

    struct alignas(16) run {
        E terms[16 / sizeof(E)];
    };

  public:
    static constexpr unsigned term_bytes = sizeof(E);

    GPUPP_DEVICE ordered_sum(Team &threads, T &whole)
        : threads(threads), whole(whole), value(whole) {}
    GPUPP_DEVICE void take(E next) {
        if (threads.is_alone())
            whole = Op::apply(whole, next);
        else
            term = next;
    }
    GPUPP_DEVICE void subtract(E next) { take(-next); }

    GPUPP_DEVICE void begin(count) {
        if constexpr (Op::has_identity)
            term = Op::template identity<E>();
    }
    GPUPP_DEVICE void hold(int nth) { held[nth] = term; }

    // A tile has `Terms` for each of `makers`, in room for `lanes`. These two move on past it.
    template <int Terms>
    GPUPP_DEVICE void lay_out(char *&tile, unsigned maker, unsigned makers, unsigned lanes) const {
        GPUPP_UNROLL
        for (int nth = 0; nth < Terms; nth++)
            ((E *)tile)[nth * makers + maker] = held[nth];
        tile += Terms * lanes * sizeof(E);
    }
    template <int Terms>
    GPUPP_DEVICE void fold(const char *&tile, unsigned length, unsigned lanes) {
        constexpr unsigned width = sizeof(run) / sizeof(E);
        GPUPP_UNROLL_BY_8
        for (unsigned at = 0; at < length / width; at++) {
            const run next = ((const run *)tile)[at];
            GPUPP_UNROLL
            for (unsigned k = 0; k < width; k++)
                value = Op::apply(value, next.terms[k]);
        }
        GPUPP_NO_UNROLL
        for (unsigned at = length / width * width; at < length; at++)
            value = Op::apply(value, ((const E *)tile)[at]);
        tile += Terms * lanes * sizeof(E);
    }

    GPUPP_DEVICE void end() {
        if constexpr (Where == target::variable)
            threads.broadcast(value);
        if (Where == target::variable || threads.is_leader())
            whole = value;
    }
};

template <class Op, target Where = target::variable, class Team, class T>
GPUPP_DEVICE auto sum_in_any_order(Team &threads, T &whole) {
    return free_sum<Op, Where, Team, T>(threads, whole);
}
template <class Op, class E, target Where = target::variable, class Team, class T>
GPUPP_DEVICE auto sum_in_order(Team &threads, T &whole) {
    return ordered_sum<Op, E, Where, Team, T>(threads, whole);
}
template <class Op, ties Ties, target Where = target::variable, class Team, class T,
          class Index = no_index>
GPUPP_DEVICE auto best_in_order(Team &threads, T &whole, Index *index = nullptr) {
    return best_of<Op, Ties, Where, Team, T, Index>(threads, whole, index);
}

namespace op {

// `x = e < x ? x : e` and its kin, in which a NaN replaces the value so far.
template <class Order, ties Ties> struct unless_beaten {
    static constexpr bool has_identity = false;
    template <class T, class E> GPUPP_DEVICE static T apply(T x, E e) {
        return Order::beats((E)x, e) | ((Ties == ties::first) & ((E)x == e)) ? x : (T)e;
    }
};

} // namespace op

namespace detail {

template <int Level, class T>
GPUPP_DEVICE const loop<T> &loop_at(const nested_loop<Level, T> &one) {
    return one;
}

// As plain loops, which the compiler knows best.
template <int Level, class Nest, class Body, class... Counters>
GPUPP_DEVICE void run_alone(const Nest &loops, Body &body, Counters... outer) {
    if constexpr (Level == Nest::depth) {
        body(outer...);
    } else {
        const auto &own = loop_at<Level>(loops);
        auto counter = own.start;
        using Step = traits::either<sizeof counter <= sizeof(int), decltype(+counter), long>;
        using Left = traits::word<decltype(counter)>;
        for (Left left = (Left)own.trips; left > 0; left--, counter += (Step)own.step)
            run_alone<Level + 1>(loops, body, outer..., counter);
    }
}

template <int Unroll, class Team, class Visit>
GPUPP_DEVICE void deal_out(const Team &threads, count items, Visit &&visit) {
    count index = threads.is_spare ? items : threads.lane;
    if constexpr (Unroll > 1) {
        GPUPP_NO_UNROLL
        for (; index + (count)(Unroll - 1) * threads.size < items;
             index += (count)Unroll * threads.size) {
            GPUPP_UNROLL
            for (unsigned nth = 0; nth < Unroll; nth++)
                visit(index + (count)nth * threads.size);
        }
    }
    GPUPP_NO_UNROLL
    for (; index < items; index += threads.size)
        visit(index);
}

// The teams of a block may be in different loops, so each has the same part of this in all of them.
// The gap between parts puts them in different banks.
template <unsigned LaneBytes> GPUPP_DEVICE char *tile_of(unsigned place, unsigned lanes) {
    constexpr unsigned gap = 16, most_teams = GPUPP_TEAM_BLOCK / 4;
    struct alignas(16) Tiles {
        char bytes[GPUPP_TEAM_BLOCK * LaneBytes + most_teams * gap];
    };
    GPUPP_SHARED(Tiles, tiles);
    return tiles.bytes + place * (lanes * LaneBytes + gap);
}

// In a team of several warps the first makes no terms. It folds one tile while the others work out
// the next.
template <int Terms, class Team, class Visit, class... Sums>
GPUPP_DEVICE void deal_out_in_order(Team &threads, count items, Visit &&visit, Sums &...sums) {
    constexpr unsigned lane_bytes = Terms * (Sums::term_bytes + ...);
    static_assert(Terms <= most_held_terms && lane_bytes <= 64);
    if (threads.lane >= threads.local_size)
        return;
    const unsigned lanes = threads.local_size, teams = block_size(0) / lanes;
    const unsigned folders = threads.kind == GPUPP_IN_WARP ? 0 : (warp_size + teams - 1) / teams;
    const unsigned makers = lanes - folders, maker = threads.local_lane - folders;
    const bool makes = maker < makers && !threads.is_spare;
    char *const tile = tile_of<(lane_bytes <= 32 ? 32 : 64)>(threads.place, lanes);
    GPUPP_NO_UNROLL
    for (count first = 0; first < items; first += Terms * makers) {
        const unsigned length =
            items - first < Terms * makers ? (unsigned)(items - first) : Terms * makers;
        if (makes && Terms > 1 && length == Terms * makers) {
            GPUPP_UNROLL
            for (int nth = 0; nth < Terms; nth++)
                visit(first + (nth * makers + maker)), (sums.hold(nth), ...);
        } else if (makes) {
            GPUPP_UNROLL
            for (int nth = 0; nth < Terms; nth++)
                if (nth * makers + maker < length)
                    visit(first + (nth * makers + maker)), (sums.hold(nth), ...);
        }
        threads.wait_locally();
        char *room = tile;
        if (makes)
            (sums.template lay_out<Terms>(room, maker, makers, lanes), ...);
        threads.wait_locally();
        const char *terms = tile;
        if (threads.is_leader())
            (sums.template fold<Terms>(terms, length, lanes), ...);
    }
}

} // namespace detail

// Runs this thread's iterations of a loop that its team shares. `Fastest` is as in a mapping.
template <int Unroll, int Fastest = 0, class Team, class Nest, class Body, class... Sums>
GPUPP_DEVICE void share(Team &threads, const Nest &loops, Body &&body, Sums &...sums) {
    if (threads.is_alone()) {
        detail::run_alone<0>(loops, body);
        return;
    }
    if constexpr (Team::may_share) {
        constexpr int unroll = Team::is_fast ? Unroll : 1;
        const detail::space<mapping<level::global, axes::all, fit::loop, Fastest>, Nest> space{
            loops};
        const auto visit = [&](count index) {
            (sums.begin(index), ...);
            space.template run<general>({index, 0, 0}, 0, 0, body);
        };
        if constexpr ((Sums::term_bytes + ... + 0) > 0)
            detail::deal_out_in_order<unroll>(threads, loops.iterations(), visit, sums...);
        else
            detail::deal_out<unroll>(threads, loops.iterations(), visit);
        (sums.end(), ...);
    }
}

} // namespace gpupp
