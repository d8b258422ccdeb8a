// Deals a nest's iterations out to threads. gpupp_mapping and gpupp_work describe how.
#pragma once

#include "loop.cuh"

namespace gpupp {

// The variants of a kernel, as in gpupp_variant.
struct general {
    static constexpr bool is_disjoint = false, is_one_pass = false, is_packed = false;
    static constexpr bool has_teams = true;
    static constexpr int unroll = 1, block = 1;
    static constexpr int most_threads = 0, resident_blocks = 0; // launch bounds, if not 0
};
// `Block` is the block size that it is fastest for.
template <int Unroll, int Block = 256> struct disjoint : general {
    static constexpr bool is_disjoint = true, has_teams = false;
    static constexpr int unroll = Unroll, block = Block;
};
template <int Unroll> struct one_pass : disjoint<Unroll> {
    static constexpr bool is_one_pass = true;
};
template <int Pack> struct packed : disjoint<Pack> {
    static constexpr bool is_packed = true;
};

// Few threads each walk a row, so each needs the registers to keep many loads in flight.
struct walking : disjoint<1> {
    static constexpr int most_threads = 1024, resident_blocks = 1;
};

constexpr bool in_several_passes = false;

template <int Threads, int Blocks, bool IsOnePass = true> struct teamed : disjoint<1> {
    static constexpr bool has_teams = true, is_one_pass = IsOnePass;
    static constexpr int most_threads = Threads, resident_blocks = Blocks;
};

// A pointer that is __restrict__ in the variants that rule out overlap.
template <class Variant, class T> struct array_in {
    using type = T *__restrict__;
};
template <class T> struct array_in<general, T> {
    using type = T *;
};
template <class Variant, class T> using array = typename array_in<Variant, T>::type;

// The same for an array in which a team's threads see each other's stores, across a barrier that
// __restrict__ would let the compiler ignore.
template <class Variant, class T>
using team_array = array<traits::either<Variant::has_teams, general, Variant>, T>;

// Lets the compiler merge a packed variant's neighbouring accesses into 16-byte ones.
template <class Variant, class... Pointers> GPUPP_DEVICE void align(Pointers &...pointers) {
    if constexpr (Variant::is_packed)
        ((pointers = assume_aligned<16>(pointers)), ...);
}

enum class level { global, block, thread };
enum class fit { loop, direct, exact };

// A decimal digit per axis, the first axis last. `all` is the order of thread numbers.
// clang-format off
enum class axes {
    all = 0, x = 1, y = 2, z = 3,
    xy = 21, xz = 31, yx = 12, yz = 32, zx = 13, zy = 23,
    xyz = 321, xzy = 231, yxz = 312, yzx = 132, zxy = 213, zyx = 123,
};
// clang-format on

// `Fastest` is the loop, counted from the innermost, that takes the first dimension.
template <level Level, axes Axes, fit Fit = fit::loop, int Fastest = 0> struct mapping {
    static constexpr level on = Level;
    static constexpr fit fitting = Fit;
    static constexpr bool has_axes = Axes != axes::all;
    static constexpr int axis_count = (int)Axes > 99 ? 3 : (int)Axes > 9 ? 2 : 1;

    GPUPP_ANYWHERE static constexpr int axis(int nth) {
        return (int)Axes / (nth == 0 ? 1 : nth == 1 ? 10 : 100) % 10 - 1;
    }
    GPUPP_ANYWHERE static constexpr bool names(int wanted) {
        return !has_axes || axis(0) == wanted || axis(1) == wanted || axis(2) == wanted;
    }
    // The nth fastest of `depth` loops, counted from the outermost.
    GPUPP_ANYWHERE static constexpr int loop_at(int nth, int depth) {
        return depth - 1 - (nth == 0 ? Fastest : nth <= Fastest ? nth - 1 : nth);
    }
};

// An iteration's place in the serial order, from 1. A body may ask for it after its counters.
struct rank {
    count value;
};

namespace detail {

// One of `total` positions along a dimension.
struct position {
    count index, total;
};

template <level Level> GPUPP_DEVICE position on_axis(int axis) {
    if constexpr (Level == level::thread)
        return {thread_index(axis), block_size(axis)};
    else if constexpr (Level == level::block)
        return {block_index(axis), grid_size(axis)};
    else
        return {(count)block_index(axis) * block_size(axis) + thread_index(axis),
                (count)grid_size(axis) * block_size(axis)};
}

template <level Level> GPUPP_DEVICE position on_all_axes() {
    if constexpr (Level == level::thread)
        return {thread_in_block(), threads_per_block()};
    else if constexpr (Level == level::block)
        return {block_in_grid(), blocks_per_grid()};
    else
        return {(count)thread_id(), (count)thread_count()};
}

template <class Mapping, int Dimension, bool IsLast> GPUPP_DEVICE position on_dimension() {
    if constexpr (!Mapping::has_axes) {
        return on_all_axes<Mapping::on>();
    } else {
        position flat{0, 1};
        GPUPP_UNROLL
        for (int nth = Dimension; nth < (IsLast ? Mapping::axis_count : Dimension + 1); nth++) {
            const position next = on_axis<Mapping::on>(Mapping::axis(nth));
            flat = {flat.index + flat.total * next.index, flat.total * next.total};
        }
        return flat;
    }
}

template <class Mapping> GPUPP_DEVICE bool is_idle() {
    return (!Mapping::names(0) && on_axis<Mapping::on>(0).index != 0) ||
           (!Mapping::names(1) && on_axis<Mapping::on>(1).index != 0) ||
           (!Mapping::names(2) && on_axis<Mapping::on>(2).index != 0);
}

// A position's items: `length` of them, `spacing` apart, from `first`; then again after `period`.
struct share {
    count first, spacing, length, period;
};

template <class Mapping>
GPUPP_DEVICE share share_of(position at, count per_thread, int schedule, int dimension) {
    const count period = at.total * per_thread;
    if (schedule == GPUPP_SCHEDULE_BLOCKED)
        return {at.index * per_thread, 1, per_thread, period};
    if (Mapping::on == level::global && schedule == GPUPP_SCHEDULE_TILED) {
        const int axis = Mapping::axis(dimension);
        const unsigned lane = Mapping::has_axes ? thread_index(axis) : thread_in_block();
        const unsigned lanes = Mapping::has_axes ? block_size(axis) : threads_per_block();
        return {(at.index - lane) * per_thread + lane, lanes, per_thread, period};
    }
    return {at.index, at.total, per_thread, period};
}

// Calls visit(index, ahead) for the item at index + ahead. An unrolled run has no test between its
// items, so their loads overlap. At the usual spacing the distances are constants, which shows the
// compiler that one item's store is not the next one's load, and that rows share their neighbours.
template <int Unroll, int UsualSpacing, class Visit>
GPUPP_DEVICE void walk(const share &mine, count extent, Visit &&visit) {
    GPUPP_NO_UNROLL
    for (count first = mine.first; first < extent; first += mine.period) {
        count index = first, left = mine.length;
        const auto run_unrolled = [&](count spacing, auto &&visit_nth) {
            GPUPP_NO_UNROLL
            for (; left >= Unroll && index + (Unroll - 1) * spacing < extent;
                 left -= Unroll, index += Unroll * spacing) {
                GPUPP_UNROLL
                for (int nth = 0; nth < Unroll; nth++)
                    visit_nth(nth);
            }
        };
        if constexpr (Unroll > 1) {
            if (mine.spacing == UsualSpacing)
                run_unrolled(UsualSpacing, [&](int nth) { visit(index, nth * UsualSpacing); });
            else if constexpr (UsualSpacing > 1)
                run_unrolled(mine.spacing, [&](int nth) { visit(index + nth * mine.spacing, 0); });
        }
        GPUPP_NO_UNROLL
        for (; left > 0 && index < extent; left--, index += mine.spacing)
            visit(index, 0);
    }
}

// A position's one run of neighbouring rows.
template <int Unroll, class Visit>
GPUPP_DEVICE void walk_rows(count position, count rows, count extent, Visit &&visit) {
    const count first = position * rows, end = first + rows < extent ? first + rows : extent;
    if (first + Unroll == end) {
        GPUPP_UNROLL
        for (int nth = 0; nth < Unroll; nth++)
            visit(first, nth);
    } else {
        GPUPP_NO_UNROLL
        for (count index = first; index < end; index++)
            visit(index, 0);
    }
}

// A dimension that is not unrolled needs only one loop, which saves registers.
template <class Visit>
GPUPP_DEVICE void walk_once(position at, count per_thread, int schedule, count extent,
                            Visit &&visit) {
    const bool is_blocked = schedule == GPUPP_SCHEDULE_BLOCKED;
    const count first = is_blocked ? at.index * per_thread : at.index;
    const count end = is_blocked && first + per_thread < extent ? first + per_thread : extent;
    GPUPP_NO_UNROLL
    for (count index = first; index < end; index += is_blocked ? 1 : at.total)
        visit(index, 0);
}

template <int... Levels> struct levels {};
template <int Depth, int... Levels>
struct levels_below : levels_below<Depth - 1, Depth - 1, Levels...> {};
template <int... Levels> struct levels_below<0, Levels...> {
    using type = levels<Levels...>;
};

template <int Level, class T> struct nested_loop : loop<T> {
    // A sum in the counter's own type cannot wrap, which tells the compiler that addresses follow
    // each other. A packed variant's first counter is a multiple of the pack.
    template <class Variant> GPUPP_DEVICE T counter(count index, int ahead) const {
        if (Variant::unroll == 1 || this->step != 1)
            return (*this)[index + ahead];
        T first = (*this)[index];
        if constexpr (traits::is_integer<T> && sizeof(T) == 4)
            GPUPP_HIDE_ORIGIN(first);
        if constexpr (Variant::is_packed)
            first &= ~(T)(Variant::unroll - 1);
        return (T)(first + ahead);
    }
};

template <class Body, class... Counters>
__device__ auto takes_rank(int, Body *body, Counters... counters)
    -> decltype((void)(*body)(counters..., rank{}), char());
template <class... Counters> __device__ long takes_rank(long, const void *, Counters...);

// An iteration, which lies at index + ahead in each loop.
template <int Depth> struct place_in_nest {
    count index[Depth];
    int ahead[Depth];
};

template <class Levels, class... T> struct nest_at;
template <int... Level, class... T>
struct nest_at<levels<Level...>, T...> : nested_loop<Level, T>... {
    static constexpr int depth = sizeof...(T);
    count trips[depth];

    GPUPP_DEVICE explicit nest_at(const loop<T> &...loops)
        : nested_loop<Level, T>{loops}..., trips{loops.trips...} {}

    GPUPP_DEVICE count iterations() const { return (trips[Level] * ...); }

    // nvcc copies the body anew for each function that it passes through, so those are few.
    template <class Variant, class Body>
    GPUPP_DEVICE auto run(const place_in_nest<depth> &at, Body &body) const {
        if constexpr (sizeof takes_rank(0, &body, T{}...) == sizeof(char)) {
            count order = 0;
            ((order = order * trips[Level] + at.index[Level] + at.ahead[Level]), ...);
            return body(nested_loop<Level, T>::template counter<Variant>(at.index[Level],
                                                                         at.ahead[Level])...,
                        rank{order + 1});
        } else {
            return body(nested_loop<Level, T>::template counter<Variant>(at.index[Level],
                                                                         at.ahead[Level])...);
        }
    }
};

// A nest seen as the dimensions of its mapping: one loop each, and all the rest in the last.
template <class Mapping, class Nest> struct space {
    static constexpr int depth = Nest::depth;
    static constexpr int dimensions = depth < Mapping::axis_count ? depth : Mapping::axis_count;
    const Nest &nest;

    template <int Dimension> GPUPP_DEVICE static position here() {
        return on_dimension<Mapping, Dimension, Dimension == dimensions - 1>();
    }

    GPUPP_DEVICE count extent(int dimension) const {
        count product = 1;
        GPUPP_UNROLL
        for (int nth = 0; nth < depth; nth++)
            if (nth == dimension || (nth > dimension && dimension == dimensions - 1))
                product *= nest.trips[Mapping::loop_at(nth, depth)];
        return product;
    }

    // The iteration that lies `distance` beyond a point, along the dimension `moved`.
    GPUPP_DEVICE place_in_nest<depth> place(const count (&point)[3], int moved = 0,
                                            int distance = 0) const {
        const bool is_linearised = moved == dimensions - 1 && depth > dimensions;
        count rest = point[dimensions - 1] + (is_linearised ? distance : 0);
        place_in_nest<depth> at;
        GPUPP_UNROLL
        for (int nth = 0; nth < depth; nth++) {
            const int level = Mapping::loop_at(nth, depth);
            at.ahead[level] = nth == moved && !is_linearised ? distance : 0;
            if (nth < dimensions - 1) {
                at.index[level] = point[nth];
            } else if (nth < depth - 1) {
                at.index[level] = rest % nest.trips[level];
                rest /= nest.trips[level];
            } else {
                at.index[level] = rest;
            }
        }
        return at;
    }

    // Without a gpupp_work, as in a gpu_loop, a position takes every `total`th item.
    template <class Variant, int Dimension, class Visit>
    GPUPP_DEVICE void along(const gpupp_work *work, Visit &&visit) const {
        constexpr bool is_unrolled = Dimension == (dimensions > 1);
        const position at = here<Dimension>();
        const count items = extent(Dimension);
        if constexpr (Variant::is_one_pass && !is_unrolled) {
            if (at.index < items)
                visit(at.index, 0);
        } else if constexpr (Variant::is_one_pass) {
            walk_rows<Variant::unroll>(at.index, work->per_thread[Dimension], items, visit);
        } else if (!work) {
            // With constant sizes the second test lets the compiler drop the loop.
            for (count index = at.index; index < items; index += at.total) {
                visit(index, 0);
                if (items <= at.total)
                    break;
            }
        } else if constexpr (is_unrolled) {
            const share mine = share_of<Mapping>(at, work->per_thread[Dimension],
                                                 work->schedule[Dimension], Dimension);
            walk<Variant::unroll, Dimension == 0 ? Variant::block : 1>(mine, items, visit);
        } else {
            walk_once(at, work->per_thread[Dimension], work->schedule[Dimension], items, visit);
        }
    }

    // For a thread that has at most one iteration.
    template <int Dimension> GPUPP_DEVICE bool finds(count (&point)[3]) const {
        if constexpr (Dimension < dimensions) {
            point[Dimension] = here<Dimension>().index;
            return Mapping::fitting == fit::exact || point[Dimension] < extent(Dimension);
        }
        return true;
    }

    // The unrolled dimension is walked innermost, so that its loads overlap. Each lambda costs the
    // compiler time, so there are no more than needed.
    template <class Variant, class Body>
    GPUPP_DEVICE void for_each(const gpupp_work *work, Body &body) const {
        if (is_idle<Mapping>())
            return;
        if constexpr (Mapping::fitting != fit::loop ||
                      (Variant::is_one_pass && Variant::unroll == 1)) {
            count point[3] = {};
            if (finds<2>(point) && finds<0>(point) && finds<1>(point))
                nest.template run<Variant>(place(point), body);
        } else if constexpr (dimensions == 1) {
            along<Variant, 0>(work, [&](count x, int ahead) {
                nest.template run<Variant>(place({x, 0, 0}, 0, ahead), body);
            });
        } else {
            const auto plane = [&](count z, int) {
                along<Variant, 0>(work, [&](count x, int) {
                    along<Variant, 1>(work, [&](count y, int ahead) {
                        nest.template run<Variant>(place({x, y, z}, 1, ahead), body);
                    });
                });
            };
            if constexpr (dimensions == 2)
                plane(0, 0);
            else
                along<Variant, 2>(work, plane);
        }
    }

    // Where each loop has a dimension: the thread's position in each loop. To keep the order, it
    // takes whole iterations of the outermost, so that one copy of the body serves both ways.
    template <int Nth = 0>
    GPUPP_DEVICE static void find_positions(bool keeps_order, position (&mine)[depth]) {
        constexpr int own = Mapping::loop_at(Nth, depth);
        mine[own] = !keeps_order ? here<Nth>()
                    : own == 0   ? on_all_axes<level::global>()
                                 : position{0, 1};
        if constexpr (Nth + 1 < depth)
            find_positions<Nth + 1>(keeps_order, mine);
    }

    // Nests the loops as the serial program does. The schedule is cyclic, which covers them with
    // any grid.
    template <int Level = 0, class Body>
    GPUPP_DEVICE void walk_from(const position (&mine)[depth], place_in_nest<depth> &at,
                                Body &body) const {
        GPUPP_NO_UNROLL
        for (count index = mine[Level].index; index < nest.trips[Level];
             index += mine[Level].total) {
            at.index[Level] = index;
            if constexpr (Level + 1 < depth)
                walk_from<Level + 1>(mine, at, body);
            else
                nest.template run<general>(at, body);
        }
    }

    // In one expression, so that what the bodies return lasts until all have run.
    template <class Body, int... Nth>
    GPUPP_DEVICE void run_pack(count first, Body &body, levels<Nth...>) const {
        ((void)nest.template run<packed<sizeof...(Nth)>>(place({first, 0, 0}, 0, Nth), body), ...);
    }

    template <int Pack, class Body> GPUPP_DEVICE void for_each_pack(Body &body) const {
        const position at = here<0>();
        const count items = extent(0);
        GPUPP_NO_UNROLL
        for (count first = at.index * Pack; first < items; first += at.total * Pack) {
            if (first + Pack <= items) {
                run_pack(first, body, typename levels_below<Pack>::type{});
            } else {
                GPUPP_NO_UNROLL
                for (count index = first; index < items; index++)
                    nest.template run<general>(place({index, 0, 0}), body);
            }
        }
    }
};

} // namespace detail

// Collapsed loops, the outermost first.
template <class... T> GPUPP_DEVICE auto nest(const loop<T> &...loops) {
    return detail::nest_at<typename detail::levels_below<sizeof...(T)>::type, T...>(loops...);
}

// Runs this thread's iterations of a gpu_launch: body(counters...).
template <class Variant, class Mapping = mapping<level::global, axes::all>, class Nest, class Body>
GPUPP_DEVICE void for_each(const gpupp_work &work, const Nest &loops, Body &&body) {
    const detail::space<Mapping, Nest> space{loops};
    if constexpr (Variant::is_packed)
        space.template for_each_pack<Variant::unroll>(body);
    else
        space.template for_each<Variant>(&work, body);
}

namespace detail {

// Runs the iteration that has this many before it, in the serial order.
template <class Nest, class Body>
GPUPP_DEVICE void run_nth(const Nest &loops, count nth, Body &body) {
    const space<mapping<level::global, axes::all>, Nest> flat{loops};
    loops.template run<general>(flat.place({nth, 0, 0}), body);
}

// Runs every `stride`th group of `length` iterations, from group number `first` on.
template <class Nest, class Body>
GPUPP_DEVICE void run_groups(const Nest &loops, count first, count stride, count length,
                             Body &body) {
    const count iterations = loops.iterations();
    GPUPP_NO_UNROLL
    for (count begin = first * length; begin < iterations; begin += stride * length) {
        GPUPP_NO_UNROLL
        for (count nth = begin; nth < begin + length; nth++)
            run_nth(loops, nth, body);
    }
}

template <class Nest> GPUPP_DEVICE count inner_iterations(const Nest &loops) {
    count product = 1;
    GPUPP_UNROLL
    for (int level = 1; level < Nest::depth; level++)
        product *= loops.trips[level];
    return product;
}

} // namespace detail

// The same, where gpupp has chosen to collapse the inner loops, and the launch may forbid that.
template <class Variant, class Mapping = mapping<level::global, axes::all>, class Nest, class Body>
GPUPP_DEVICE void for_each_of_nest(const gpupp_work &work, const Nest &loops, Body &&body) {
    using Space = detail::space<Mapping, Nest>;
    if constexpr (Variant::is_disjoint) {
        for_each<Variant, Mapping>(work, loops, body);
    } else if constexpr (Space::dimensions == Nest::depth && Mapping::on == level::global &&
                         Mapping::fitting == fit::loop) {
        if (!work.keeps_order && detail::is_idle<Mapping>())
            return;
        detail::position mine[Nest::depth];
        detail::place_in_nest<Nest::depth> at = {};
        Space::find_positions(work.keeps_order, mine);
        Space{loops}.walk_from(mine, at, body);
    } else if (work.keeps_order) {
        detail::run_groups(loops, thread_id(), thread_count(), detail::inner_iterations(loops),
                           body);
    } else {
        for_each<Variant, Mapping>(work, loops, body);
    }
}

// Runs this thread's iterations of a gpu_loop.
template <class Mapping = mapping<level::thread, axes::all>, class Nest, class Body>
GPUPP_DEVICE void for_each_in_block(const Nest &loops, Body &&body) {
    detail::space<Mapping, Nest>{loops}.template for_each<general>(nullptr, body);
}

} // namespace gpupp
