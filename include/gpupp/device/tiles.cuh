// A contraction in tiles. For each row and column:
//
//     sum = start(row, column);  for each depth, in order: step(sum, terms...);  finish(row,
//     column, sum);
//
// A block takes a tile of rows and columns. It loads each term once, into shared memory, and each
// of its threads keeps several sums in registers. Every sum takes the serial loop's steps, in their
// order.
#pragma once

#include "../abi/tiles.h"
#include "shared_loop.cuh"

namespace gpupp {

template <int Rows, int Columns, int Blocks> struct tiled : disjoint<1> {
    static constexpr int rows = Rows, columns = Columns;
    static constexpr int most_threads = GPUPP_TILE_BLOCK, resident_blocks = Blocks;
};

template <class T, int Count> struct terms_at {
    static constexpr int length = Count;
    T at[Count == 3 ? 4 : Count];
};
template <class T, class... More> GPUPP_DEVICE auto terms(T first, More... more) {
    return terms_at<T, 1 + sizeof...(More)>{{first, more...}};
}

// Which way a side's terms are neighbours in memory.
enum class along { side, depth };
// The matrix unit can take a `product`, sum += a * b.
enum class step { any, product };

namespace detail {

// One counter of a nest's iteration.
template <int Level, class Nest> GPUPP_DEVICE auto counter_at(const Nest &loops, unsigned index) {
    GPUPP_UNROLL
    for (int inner = Nest::depth - 1; inner > Level; inner--)
        index /= (unsigned)loops.trips[inner];
    return loop_at<Level>(loops)[Level == 0 ? index : index % (unsigned)loops.trips[Level]];
}

// Calls f with all of them.
template <int... Level, class... T, class F>
GPUPP_DEVICE void with_counters(const nest_at<levels<Level...>, T...> &loops, unsigned index,
                                F &&f) {
    f(counter_at<Level>(loops, index)...);
}

template <int... InOuter, class... T, int... InInner, class... U, class F>
GPUPP_DEVICE auto at_pair(const nest_at<levels<InOuter...>, T...> &outer, unsigned first,
                          const nest_at<levels<InInner...>, U...> &inner, unsigned second, F &&f) {
    return f(counter_at<InOuter>(outer, first)..., counter_at<InInner>(inner, second)...);
}

template <along Along, class Nest, class Load> struct side {
    static constexpr along runs = Along;
    const Nest loops;
    const Load load;

    // Beyond the end, a tile repeats the last.
    GPUPP_DEVICE unsigned clamped(unsigned index) const {
        const unsigned last = (unsigned)loops.iterations() - 1;
        return index < last ? index : last;
    }
};

// One side's terms for `Depth` steps, and a thread's share of the work of loading them.
template <class Terms, along Along, int Extent, int Depth, int Own> struct panel {
    static constexpr int most_run = sizeof(Terms) < 16 ? 16 / sizeof(Terms) : 1;
    static constexpr int run = most_run < Own ? most_run : Own,
                         pitch = Extent + (sizeof(Terms) < 4    ? 16
                                           : sizeof(Terms) < 16 ? 4
                                                                : 1);
    static constexpr int total = Extent * Depth,
                         shares = (total + GPUPP_TILE_BLOCK - 1) / GPUPP_TILE_BLOCK;
    struct alignas(16) stored {
        Terms at[Depth][pitch];
    };
    Terms held[shares];

    GPUPP_DEVICE static bool takes_part() {
        return total >= GPUPP_TILE_BLOCK || thread_index(0) < total;
    }
    GPUPP_DEVICE static unsigned across(int nth) {
        return Along == along::depth ? thread_index(0) / Depth + nth * (GPUPP_TILE_BLOCK / Depth)
                                     : thread_index(0) % Extent;
    }
    GPUPP_DEVICE static unsigned down(int nth) {
        return Along == along::depth ? thread_index(0) % Depth
                                     : thread_index(0) / Extent + nth * (GPUPP_TILE_BLOCK / Extent);
    }

    template <bool IsLast, class Side, class Nest>
    GPUPP_DEVICE void fetch(const Side &from, unsigned first, const Nest &depth, unsigned done) {
        const unsigned last = (unsigned)depth.iterations() - 1;
        GPUPP_UNROLL
        for (int nth = 0; nth < shares; nth++) {
            const unsigned k = done + down(nth);
            if (takes_part())
                held[nth] = at_pair(from.loops, from.clamped(first + across(nth)), depth,
                                    IsLast && k > last ? last : k, from.load);
        }
    }
    GPUPP_DEVICE void put(stored &to) const {
        GPUPP_UNROLL
        for (int nth = 0; nth < shares; nth++)
            if (takes_part())
                to.at[down(nth)][across(nth)] = held[nth];
    }
};

// A row and column have one sum, or several in a terms_at.
template <class Sums> struct each_of : levels<0> {};
template <class T, int Count> struct each_of<terms_at<T, Count>> : levels_below<Count>::type {};

template <int Nth, class Sum> GPUPP_DEVICE Sum &sum_at(Sum &only) { return only; }
template <int Nth, class T, int Count> GPUPP_DEVICE T &sum_at(terms_at<T, Count> &sums) {
    return sums.at[Nth];
}

template <class Step, class Sums, class A, class B, int... Nth, int... InA, int... InB>
GPUPP_DEVICE void take_step(Step &step, Sums &sums, const A &a, const B &b, levels<Nth...>,
                            levels<InA...>, levels<InB...>) {
    step(sum_at<Nth>(sums)..., a.at[InA]..., b.at[InB]...);
}

// Calls f(counters..., sums...).
template <class F, class Sums, int... Nth, class... Counters>
GPUPP_DEVICE void with_sums(F &f, Sums &sums, levels<Nth...>, Counters... counters) {
    f(counters..., sum_at<Nth>(sums)...);
}

template <class Variant, step Kind, class Rows, class Columns, class Depth, class Sum> class tile {
    template <class Side>
    using terms_of = decltype(at_pair(((Side *)nullptr)->loops, 0, *(Depth *)nullptr, 0,
                                      ((Side *)nullptr)->load));
    using A = terms_of<Rows>;
    using B = terms_of<Columns>;
    static constexpr bool by_matrix_unit =
        has_matrix_unit && Kind == step::product && Variant::columns >= 64 &&
        traits::same<Sum, double> && traits::same<A, terms_at<double, 1>> && traits::same<B, A>;
    static constexpr int widest = sizeof(A) > sizeof(B) ? sizeof(A) : sizeof(B), steps = widest <= 4
                                                                                             ? 16
                                                                                         : widest <=
                                                                                                 16
                                                                                             ? 8
                                                                                             : 4;
    static constexpr int wide = by_matrix_unit || Variant::columns < 64 ? 8 : 16,
                         high = GPUPP_TILE_BLOCK / wide;

  public:
    static constexpr int own_rows = Variant::rows / high, own_columns = Variant::columns / wide;
    Sum sums[own_rows][own_columns];

  private:
    // Unrolling further saves hardly an instruction, and is most of the time to compile. A light
    // tile keeps a loop too, or ptxas would move the next terms' loads behind the steps.
    static constexpr bool is_light = sizeof(sums) <= 64;
    static constexpr int most_unrolled = is_light ? steps / 2 : 256 / (own_rows * own_columns),
                         unrolled = steps < most_unrolled ? steps : most_unrolled;
    // The larger tiles have no registers for terms that are on their way.
    static constexpr bool fetches_ahead = is_light || unrolled == steps;
    static_assert(!by_matrix_unit || unrolled % 4 == 0);

    using RowPanel = panel<A, Rows::runs, Variant::rows, steps, own_rows>;
    using ColumnPanel = panel<B, Columns::runs, Variant::columns, steps, own_columns>;
    struct Panels {
        typename RowPanel::stored of_rows;
        typename ColumnPanel::stored of_columns;
    };

    template <class Step> GPUPP_DEVICE void step_all(const Panels &panels, int k, Step &step) {
        constexpr int row_run = by_matrix_unit ? 1 : RowPanel::run, column_run = ColumnPanel::run;
        A a[own_rows];
        B b[own_columns];
        GPUPP_UNROLL
        for (int r = 0; r < own_rows; r += row_run)
            copy_run<row_run>(&a[r], &panels.of_rows.at[k][row(r)]);
        GPUPP_UNROLL
        for (int c = 0; c < own_columns; c += column_run)
            copy_run<column_run>(&b[c], &panels.of_columns.at[k][column(c)]);
        GPUPP_UNROLL
        for (int r = 0; r < own_rows; r++) {
            GPUPP_UNROLL
            for (int c = 0; c < own_columns; c++)
                take_step(step, sums[r][c], a[r], b[c], each_of<Sum>{}, each_of<A>{}, each_of<B>{});
        }
    }

    template <int Length, class T> GPUPP_DEVICE static void copy_run(T *to, const T *from) {
        struct alignas(sizeof(T) < 16 ? Length * sizeof(T) : 16) whole {
            T at[Length];
        };
        const whole run = *(const whole *)from;
        GPUPP_UNROLL
        for (int nth = 0; nth < Length; nth++)
            to[nth] = run.at[nth];
    }

    GPUPP_DEVICE void multiply_four(const Panels &panels, int first) {
        const unsigned lane = thread_index(0) % 32, k = first + lane % 4;
        double a[own_rows], b[own_columns / 2];
        GPUPP_UNROLL
        for (int r = 0; r < own_rows; r++)
            a[r] = panels.of_rows.at[k][row(r)].at[0];
        GPUPP_UNROLL
        for (int c = 0; c < own_columns; c += 2)
            b[c / 2] = panels.of_columns.at[k][column(c) - lane % 4 * 2 + lane / 4].at[0];
        each([&](int r, int c) {
            if (r % 2 == 0 && c % 2 == 0)
                multiply_add_16x8x4(&sums[r][c], &sums[r + 1][c], a[r], a[r + 1], b[c / 2]);
        });
    }

  public:
    // Within the tile. A thread's are in short runs, so that it reads 16 bytes at a time.
    GPUPP_DEVICE static unsigned row(int r) {
        const unsigned warp = thread_index(0) / 32, lane = thread_index(0) % 32;
        if (by_matrix_unit)
            return warp / 2 * (Variant::rows / 4) + r * 8 + lane / 4;
        constexpr int run = RowPanel::run;
        return (r / run * high + warp / (wide / 8) * 4 + lane / 16 * 2 + lane % 2) * run + r % run;
    }
    GPUPP_DEVICE static unsigned column(int c) {
        const unsigned warp = thread_index(0) / 32, lane = thread_index(0) % 32;
        if (by_matrix_unit)
            return warp % 2 * (Variant::columns / 2) + c / 2 * 8 + lane % 4 * 2 + c % 2;
        constexpr int run = ColumnPanel::run;
        return (c / run * wide + warp % (wide / 8) * 8 + lane / 2 % 8) * run + c % run;
    }

    template <class Visit> GPUPP_DEVICE static void each(Visit &&visit) {
        GPUPP_UNROLL
        for (int r = 0; r < own_rows; r++) {
            GPUPP_UNROLL
            for (int c = 0; c < own_columns; c++)
                visit(r, c);
        }
    }

    // One of the panels fills while the other is read.
    struct alignas(16) Room {
        Panels panels[2];
    };

    template <class Start, class Step>
    GPUPP_DEVICE void work_out(Room &room, const Rows &rows, unsigned first_row,
                               const Columns &columns, unsigned first_column, const Depth &depth,
                               Start &start, Step &step) {
        RowPanel of_rows;
        ColumnPanel of_columns;
        const unsigned length = (unsigned)depth.iterations(), whole = length / steps * steps;
        unsigned turn = 0;
        const auto publish = [&] {
            turn ^= 1;
            of_rows.put(room.panels[turn].of_rows);
            of_columns.put(room.panels[turn].of_columns);
            barrier();
        };
        const auto fetch = [&](unsigned done) {
            of_rows.template fetch<false>(rows, first_row, depth, done);
            of_columns.template fetch<false>(columns, first_column, depth, done);
        };
        if (fetches_ahead && whole > 0)
            fetch(0);
        each([&](int r, int c) {
            sums[r][c] = at_pair(rows.loops, rows.clamped(first_row + row(r)), columns.loops,
                                 columns.clamped(first_column + column(c)), start);
        });
        GPUPP_NO_UNROLL
        for (unsigned done = 0; done < whole; done += steps) {
            if (!fetches_ahead)
                fetch(done);
            publish();
            if (fetches_ahead && done + steps < whole)
                fetch(done + steps);
            GPUPP_NO_UNROLL
            for (int first = 0; first < steps; first += unrolled) {
                GPUPP_UNROLL
                for (int k = 0; k < unrolled; k += by_matrix_unit ? 4 : 1) {
                    if constexpr (by_matrix_unit)
                        multiply_four(room.panels[turn], first + k);
                    else
                        step_all(room.panels[turn], first + k, step);
                }
            }
        }
        if (whole == length)
            return;
        of_rows.template fetch<true>(rows, first_row, depth, whole);
        of_columns.template fetch<true>(columns, first_column, depth, whole);
        publish();
        GPUPP_NO_UNROLL
        for (unsigned k = 0; k < length - whole; k++)
            step_all(room.panels[turn], k, step);
    }
};

template <class Variant, step Kind, class Rows, class Columns, class Depth, class Start, class Step,
          class Finish>
GPUPP_DEVICE void contract_tile(const Rows &rows, unsigned first_row, const Columns &columns,
                                const Depth &depth, Start &start, Step &step, Finish &finish) {
    using Sum = decltype(at_pair(rows.loops, 0, columns.loops, 0, start));
    using Tile = tile<Variant, Kind, Rows, Columns, Depth, Sum>;
    using Room = typename Tile::Room;
    GPUPP_SHARED(Room, room);
    const unsigned first_column = block_index(1) * Variant::columns;
    if (first_column >= columns.loops.iterations())
        return;
    Tile own;
    own.work_out(room, rows, first_row, columns, first_column, depth, start, step);
    own.each([&](int r, int c) {
        const unsigned row = first_row + own.row(r), column = first_column + own.column(c);
        // With the test inside, the sums share the divisions that give their counters.
        at_pair(rows.loops, row, columns.loops, column, [&](auto... counters) {
            if (row == rows.clamped(row) && column == columns.clamped(column))
                with_sums(finish, own.sums[r][c], each_of<Sum>{}, counters...);
        });
    });
}

} // namespace detail

// The rows or the columns: load(their counters..., the depth's...) gives their terms.
template <along Along, class Nest, class Load>
GPUPP_DEVICE auto side(const Nest &loops, const Load &load) {
    return detail::side<Along, Nest, Load>{loops, load};
}

// The next of the arrays in which the parts of a launch leave values for each other.
template <class T> GPUPP_DEVICE T *take_rows(char *&room, long length) {
    T *const rows = (T *)room;
    room += (length * sizeof(T) + GPUPP_ROWS_ALIGNMENT - 1) / GPUPP_ROWS_ALIGNMENT *
            GPUPP_ROWS_ALIGNMENT;
    return rows;
}

// For a part that is no product: a thread takes each iteration.
template <class Nest, class Body> GPUPP_DEVICE void for_each_row(const Nest &loops, Body &&body) {
    const unsigned row = block_index(0) * GPUPP_TILE_BLOCK + thread_index(0);
    if (row < loops.iterations())
        detail::with_counters(loops, row, body);
}

// Calls body(counters...) for this block's member of the batch.
template <class Nest, class Body> GPUPP_DEVICE void in_batch(const Nest &loops, Body &&body) {
    detail::with_counters(loops, block_index(2), body);
}

template <class Variant, step Kind = step::any, class Rows, class Columns, class Depth, class Start,
          class Step, class Finish>
GPUPP_DEVICE void contract(const Rows &rows, const Columns &columns, const Depth &depth,
                           Start &&start, Step &&step, Finish &&finish) {
    detail::contract_tile<Variant, Kind>(rows, block_index(0) * Variant::rows, columns, depth,
                                         start, step, finish);
}

// The same, where `columns.loops(row)` is the loop over that row's columns, and its limits move by
// at most one from a row to the next. Only rows and columns that the serial loop has are loaded.
template <class Variant, step Kind = step::any, class Rows, class Columns, class Depth, class Start,
          class Step, class Finish>
GPUPP_DEVICE void contract_triangle(const Rows &rows, const Columns &columns, const Depth &depth,
                                    Start &&start, Step &&step, Finish &&finish) {
    const auto &all_rows = detail::loop_at<0>(rows.loops);
    unsigned first = block_index(0) * Variant::rows, last = rows.clamped(first + Variant::rows - 1);
    while (first < last && columns.loops(all_rows[first]).trips == 0)
        first++;
    while (first < last && columns.loops(all_rows[last]).trips == 0)
        last--;
    auto hull = columns.loops(all_rows[first]);
    const auto other = columns.loops(all_rows[last]);
    const auto end = hull.end() > other.end() ? hull.end() : other.end();
    hull.start = hull.start < other.start ? hull.start : other.start;
    hull.trips = (count)end - (count)hull.start;

    const auto is_inside = [&](auto row, auto column) {
        const auto own = columns.loops(row);
        return (count)column - (count)own.start < own.trips;
    };
    auto some_rows = all_rows.first(last + 1 - first);
    some_rows.start = all_rows[first];
    const auto start_inside = [&](auto row, auto column) {
        return is_inside(row, column) ? start(row, column) : decltype(start(row, column)){};
    };
    const auto finish_inside = [&](auto row, auto column, auto... sums) {
        if (is_inside(row, column))
            finish(row, column, sums...);
    };
    detail::contract_tile<Variant, Kind>(side<Rows::runs>(nest(some_rows), rows.load), 0,
                                         side<Columns::runs>(nest(hull), columns.load), depth,
                                         start_inside, step, finish_inside);
}

// The same, where one thread finishes all columns of a row, in order. It runs
// whole_row(each_column, counters...), which must call each_column(finish) once, and end there if
// that returns false.
template <class Variant, class Rows, class Columns, class Depth, class Start, class Step,
          class WholeRow>
GPUPP_DEVICE void contract_in_order(const Rows &rows, const Columns &columns, const Depth &depth,
                                    Start &&start, Step &&step, WholeRow &&whole_row) {
    using Sum = decltype(detail::at_pair(rows.loops, 0, columns.loops, 0, start));
    using Tile = detail::tile<Variant, step::any, Rows, Columns, Depth, Sum>;
    union Room {
        typename Tile::Room for_terms;
        Sum sums[Variant::rows][Variant::columns + 1];
    };
    static_assert(Variant::rows == GPUPP_TILE_BLOCK);
    GPUPP_SHARED(Room, room);
    const unsigned first_row = block_index(0) * Variant::rows, row = first_row + thread_index(0);
    const unsigned width = (unsigned)columns.loops.iterations();
    const bool has_row = row == rows.clamped(row);
    const auto each_column = [&](auto &&finish) {
        GPUPP_NO_UNROLL
        for (unsigned first = 0; first < width; first += Variant::columns) {
            Tile own;
            own.work_out(room.for_terms, rows, first_row, columns, first, depth, start, step);
            barrier();
            own.each([&](int r, int c) { room.sums[own.row(r)][own.column(c)] = own.sums[r][c]; });
            barrier();
            const unsigned length = !has_row                           ? 0
                                    : width - first < Variant::columns ? width - first
                                                                       : Variant::columns;
            for (unsigned c = 0; c < length; c++)
                detail::with_sums(finish, room.sums[thread_index(0)][c], detail::each_of<Sum>{},
                                  detail::loop_at<0>(columns.loops)[first + c]);
            barrier();
        }
        return has_row;
    };
    detail::with_counters(rows.loops, rows.clamped(row),
                          [&](auto... counters) { whole_row(each_column, counters...); });
}

} // namespace gpupp
