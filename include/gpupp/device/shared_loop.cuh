// A loop that a team shares, and the sums that its iterations add to.
//
// A sum is bound to its target before the loop, takes terms in it, and leaves the result in the
// target at its end. A thread that is alone updates the target itself, just as the serial loop
// does.
#pragma once

#include "steps.cuh"
#include "team.cuh"

namespace gpupp {

// Each thread has a copy of a variable; memory is the same for all, so only the leader stores
// there.
enum class target { variable, memory };

namespace detail {

enum { most_held_terms = 16, terms_in_flight = 8 };

// What a sum that may be reordered has no use for.
struct in_any_order {
    static constexpr unsigned term_bytes = 0;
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
    bool is_repeat = false;

  public:
    GPUPP_DEVICE free_sum(Team &threads, T &whole) : threads(threads), whole(whole), own{whole} {
        start<Op>(own.value, threads.is_leader());
    }
    GPUPP_DEVICE void begin(count, bool repeats) { is_repeat = repeats; }
    template <class E> GPUPP_DEVICE void take(E term) {
        if (threads.is_alone())
            whole = is_repeat ? whole : detail::reordered<Op>(whole, term);
        else
            own.value = is_repeat ? own.value : detail::reordered<Op>(own.value, term);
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
    GPUPP_DEVICE void begin(count index, bool) { now = {index + 1}; }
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
    bool is_repeat = false;

    struct alignas(16) run {
        E terms[16 / sizeof(E)];
    };

    GPUPP_DEVICE void take_run(const run next) {
        GPUPP_UNROLL
        for (unsigned k = 0; k < sizeof(run) / sizeof(E); k++)
            value = Op::apply(value, next.terms[k]);
    }

    // Keeps some runs on their way from shared memory. Returns how many it has taken.
    GPUPP_DEVICE unsigned fold_ahead(const run *runs, unsigned length) {
        constexpr unsigned lead = 4;
        if (length < 2 * lead)
            return 0;
        run ahead[lead];
        GPUPP_UNROLL
        for (unsigned nth = 0; nth < lead; nth++)
            ahead[nth] = runs[nth];
        unsigned done = lead;
        GPUPP_UNROLL_BY_2
        for (; done + lead <= length; done += lead) {
            GPUPP_UNROLL
            for (unsigned nth = 0; nth < lead; nth++) {
                const run next = ahead[nth];
                ahead[nth] = runs[done + nth];
                take_run(next);
            }
        }
        GPUPP_UNROLL
        for (unsigned nth = 0; nth < lead; nth++)
            take_run(ahead[nth]);
        return done;
    }

  public:
    static constexpr unsigned term_bytes = sizeof(E);

    GPUPP_DEVICE ordered_sum(Team &threads, T &whole)
        : threads(threads), whole(whole), value(whole) {}
    GPUPP_DEVICE void take(E next) {
        if (threads.is_alone())
            whole = is_repeat ? whole : Op::apply(whole, next);
        else
            term = next;
    }
    GPUPP_DEVICE void subtract(E next) { take(-next); }

    GPUPP_DEVICE void begin(count, bool repeats) {
        is_repeat = repeats;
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
        const run *const runs = (const run *)tile;
        unsigned done = 0;
        if constexpr (Terms > 1)
            done = fold_ahead(runs, length / width);
        GPUPP_UNROLL_BY_2
        for (; done < length / width; done++)
            take_run(runs[done]);
        GPUPP_NO_UNROLL
        for (unsigned at = done * width; at < length; at++)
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

namespace detail {

template <int Level, class T>
GPUPP_DEVICE const loop<T> &loop_at(const nested_loop<Level, T> &one) {
    return one;
}

// As plain loops, which the compiler knows best. It takes long to unroll them, which pays only if
// the arrays are apart.
template <bool IsFast, int Level, class Nest, class Body, class... Counters>
GPUPP_DEVICE void run_alone(const Nest &loops, Body &body, Counters... outer) {
    const auto &own = loop_at<Level>(loops);
    auto counter = own.start;
    using Step = traits::either<sizeof counter <= sizeof(int), decltype(+counter), long>;
    using Left = traits::word<decltype(counter)>;
    Left left = (Left)own.trips;
    if constexpr (Level + 1 < Nest::depth) {
        for (; left > 0; left--, counter += (Step)own.step)
            run_alone<IsFast, Level + 1>(loops, body, outer..., counter);
    } else if constexpr (IsFast) {
        for (; left > 0; left--, counter += (Step)own.step)
            body(outer..., counter);
    } else {
        GPUPP_NO_UNROLL
        for (; left > 0; left--, counter += (Step)own.step)
            body(outer..., counter);
    }
}

// Walks through a nest with a fixed stride, and divides only at the start.
template <int Fastest, class Nest> class cursor {
    static constexpr int depth = Nest::depth;
    using Mapping = mapping<level::global, axes::all, fit::loop, Fastest>;

  public:
    using Index =
        traits::either<depth == 1, traits::word<decltype(loop_at<0>(*(const Nest *)nullptr).start)>,
                       count>;
    Index position;

  private:
    const Nest &loops;
    const unsigned stride;
    Index index[depth], step[depth];

    GPUPP_DEVICE void split(Index number, Index (&digits)[depth]) const {
        GPUPP_UNROLL
        for (int nth = 0; nth < depth; nth++) {
            const int level = Mapping::loop_at(nth, depth);
            const Index rest = nth + 1 < depth ? number / (Index)loops.trips[level] : 0;
            digits[level] = number - rest * (Index)loops.trips[level];
            number = rest;
        }
    }

    template <class Body, int... Level> GPUPP_DEVICE void run(Body &body, levels<Level...>) const {
        body(loop_at<Level>(loops)[index[Level]]...);
    }

  public:
    // The nest must have an iteration.
    GPUPP_DEVICE cursor(const Nest &loops, Index first, unsigned stride)
        : position(first), loops(loops), stride(stride) {
        split(first, index);
        split(stride, step);
    }

    GPUPP_DEVICE void advance(bool moves = true) {
        bool carries = false;
        position += moves ? stride : 0;
        GPUPP_UNROLL
        for (int nth = 0; nth < depth; nth++) {
            const int level = Mapping::loop_at(nth, depth);
            index[level] += (moves ? step[level] : 0) + carries;
            carries = nth + 1 < depth && index[level] >= loops.trips[level];
            index[level] -= carries ? (Index)loops.trips[level] : 0;
        }
    }

    template <class Body> GPUPP_DEVICE void run(Body &body) const {
        run(body, typename levels_below<depth>::type{});
    }
};

// Calls visit(nth, repeats) for up to `Unroll` items, of which the first is there; `left` counts
// from it. A body that only adds to sums fills a short run by repeating its last item, since loads
// overlap only if no test stands between them.
template <int Unroll, bool IsPure, class Cursor, class Visit>
GPUPP_DEVICE void run_some(Cursor &at, unsigned left, unsigned stride, Visit &&visit) {
    GPUPP_UNROLL
    for (unsigned nth = 0; nth < Unroll; nth++) {
        if (IsPure || nth * stride < left)
            visit(nth, nth * stride >= left);
        at.advance((nth + 1) * stride < left);
    }
}

template <int Unroll, class Cursor, class Visit>
GPUPP_DEVICE void run_all(Cursor &at, Visit &&visit) {
    GPUPP_UNROLL
    for (unsigned nth = 0; nth < Unroll; nth++, at.advance())
        visit(nth, false);
}

template <int Unroll, bool IsPure, class Cursor, class Team, class Nest, class Body, class... Sums>
GPUPP_DEVICE void deal_out(const Team &threads, const Nest &loops, Body &body, Sums &...sums) {
    using Index = typename Cursor::Index;
    const auto [first, end, stride] =
        threads.template portion_of<Nest::depth>((Index)loops.iterations());
    if (threads.is_spare || first >= end)
        return;
    Cursor at(loops, first, stride);
    const auto visit = [&]([[maybe_unused]] unsigned nth, [[maybe_unused]] bool repeats) {
        (sums.begin(at.position, repeats), ...);
        at.run(body);
    };
    const unsigned round = Unroll * stride;
    Index left = end - first;
    GPUPP_NO_UNROLL
    for (; left > round - stride; left = left > round ? left - round : 0)
        run_all<Unroll>(at, visit);
    if constexpr (IsPure && Unroll > 1) {
        if (left > 0)
            run_some<Unroll - 1, true>(at, (unsigned)left, stride, visit);
    } else if constexpr (Unroll > 1) {
        GPUPP_NO_UNROLL
        for (; left > 0; left = left > stride ? left - stride : 0)
            run_all<1>(at, visit);
    }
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
template <int Terms, bool IsPure, class Cursor, class Team, class Nest, class Body, class... Sums>
GPUPP_DEVICE void deal_out_in_order(Team &threads, const Nest &loops, Body &body, Sums &...sums) {
    using Index = typename Cursor::Index;
    constexpr unsigned lane_bytes = Terms * (Sums::term_bytes + ...);
    static_assert(Terms <= most_held_terms && lane_bytes <= 64);
    Index left = (Index)loops.iterations();
    if (threads.nth_block > 0 || left == 0)
        return;
    const unsigned lanes = threads.local_size;
    const unsigned folders = threads.kind == GPUPP_IN_WARP || block_size(0) <= warp_size
                                 ? 0
                                 : warp_size >> threads.lane_bits();
    const unsigned makers = lanes - folders, maker = threads.local_lane - folders;
    const bool makes = maker < makers && !threads.is_spare;
    char *const tile = tile_of<(lane_bytes <= 32 ? 32 : 64)>(threads.place, lanes);
    Cursor at(loops, makes ? maker : 0, makers);
    const auto visit = [&](unsigned nth, bool repeats) {
        (sums.begin(at.position, repeats), ...);
        at.run(body);
        (sums.hold(nth), ...);
    };
    GPUPP_NO_UNROLL
    for (unsigned length; left > 0; left -= length) {
        length = left < Terms * makers ? (unsigned)left : Terms * makers;
        if (makes && (Terms == 1 ? maker < length : length == Terms * makers))
            run_all<Terms>(at, visit);
        else if (Terms > 1 && makes && maker < length)
            run_some<Terms, IsPure>(at, length - maker, makers, visit);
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

// What a shared loop's body does.
enum class effects { any, only_sums };

// Runs this thread's iterations of a loop that its team shares. `Fastest` is as in a mapping.
template <int Unroll, effects Effects = effects::any, int Fastest = 0, class Team, class Nest,
          class Body, class... Sums>
GPUPP_DEVICE void share(Team &threads, const Nest &loops, Body &&body, Sums &...sums) {
    if constexpr (Team::walks_rows && Effects == effects::only_sums && Nest::depth == 1 &&
                  Unroll > 1) {
        detail::deal_out<detail::terms_in_flight, true, detail::cursor<0, Nest>>(threads, loops,
                                                                                 body, sums...);
    } else if constexpr (!Team::may_share) {
        detail::run_alone<true, 0>(loops, body);
    } else {
        // A whole team of a fast variant is never alone.
        if constexpr (!Team::is_fast || traits::same<Team, typename Team::part>) {
            if (threads.is_alone())
                return detail::run_alone<Team::is_fast, 0>(loops, body);
        }
        constexpr int unroll = Team::is_fast ? Unroll : 1;
        constexpr bool is_pure = Effects == effects::only_sums;
        using Cursor = detail::cursor<Fastest, Nest>;
        if constexpr ((Sums::term_bytes + ... + 0) > 0)
            detail::deal_out_in_order<unroll, is_pure, Cursor>(threads, loops, body, sums...);
        else
            detail::deal_out<unroll, is_pure, Cursor>(threads, loops, body, sums...);
        (sums.end(), ...);
    }
}

// The same for a loop whose iterations hold shared loops too: body(part, counters...). A team of
// whole blocks splits, if that gives more of it work. `Traits` are those of the parts.
template <unsigned Traits, class Team, class Nest, class Body>
GPUPP_DEVICE void share_among_parts(Team &threads, const Nest &loops, Body &&body) {
    const count items = threads.is_spare ? 0 : loops.iterations();
    const auto has_lanes = [&](unsigned lanes) { return items <= threads.size / lanes; };
    const unsigned lane_bits = has_lanes(32) ? 5 : has_lanes(16) ? 4 : 3;
    const bool may_split = Team::is_fast && has_lane_groups && threads.kind >= GPUPP_IN_BLOCK;
    int kind = GPUPP_ALONE;
    if (may_split && Traits == (GPUPP_TEAM_ACROSS | GPUPP_TEAM_IN_STEP) && has_lanes(8) &&
        threads.local_size == GPUPP_TEAM_BLOCK)
        kind = GPUPP_INTERLEAVED;
    else if (may_split && (Traits & GPUPP_TEAM_ALONG || has_lanes(32)))
        kind = GPUPP_IN_WARP;
    typename Team::part part(threads, kind, kind == GPUPP_INTERLEAVED ? 8 - lane_bits : lane_bits);
    const auto with_part = [&](auto... counters) { body(part, counters...); };
    // The parts use the same shared memory as the whole.
    if (kind != GPUPP_ALONE)
        barrier();
    part.template take_turns<false>(items, [&](count item) {
        using Cursor = detail::cursor<0, Nest>;
        Cursor(loops, (typename Cursor::Index)item, 0).run(with_part);
    });
    if (kind != GPUPP_ALONE)
        barrier();
}

} // namespace gpupp
