// Runs a launch's iterations tile by tile, in their serial order; see <gpupp/abi/order.h>.
//
// The body comes in phases. Between two, a tile waits until all earlier ones have finished the
// first, and learns from them what each scan has come to.
#pragma once

#include "bounds.cuh"
#include "reduce.cuh"

namespace gpupp {

namespace detail {

// Shared memory for objects whose types may have constructors.
template <class T, unsigned Length, unsigned Number> GPUPP_DEVICE T *shared_array() {
    struct alignas(16) Room {
        char bytes[Length * sizeof(T)];
    };
    GPUPP_SHARED(Room, room);
    return (T *)room.bytes;
}

// A full tile has all its iterations, but not the last, and the usual block.
template <bool IsFull> struct tile_kind {
    static constexpr bool is_full = IsFull;
};

template <unsigned End, class Kind, class Body>
GPUPP_DEVICE void for_each_below(Kind, Body &&body) {
    for (unsigned k = thread_in_block(); k < End; k += threads_per_block()) {
        body(k);
        if (Kind::is_full)
            break;
    }
}

} // namespace detail

// For a thread with many iterations of a tile. The bounds leave a processor room for four blocks.
template <int Unroll> struct long_runs : disjoint<Unroll> {
    static constexpr int most_threads = 1024, resident_blocks = 1;
};

// Whether phases pass anything on in memory, and not only through scans.
enum class fences { none, needed };

class order {
    static constexpr count nobody = ~0ull;
    static constexpr unsigned polls_per_look = 64;

    volatile count *const words; // the next ticket; the complement of the first iteration that left
    const volatile unsigned *const stopped;
    const count iterations;
    const unsigned tile_size;
    const bool has_fences;
    count ring, slots = 0; // the tiles that have slots; the words that this tile's waits have used
    count leaver = nobody;
    unsigned polls = 0, own_leaver = ~0u; // the first of this thread's items to leave

    GPUPP_DEVICE count first_leaver() const { return ~words[1]; }

    // A thread that has called exit would be waited for in vain.
    GPUPP_DEVICE void end_if_stopped() const {
        if constexpr (can_end_thread)
            if (stopped && *stopped)
                end_thread();
    }

    // Each word holds 32 bits of the value, and the number of the tile that wrote it.
    template <class T> GPUPP_DEVICE volatile count *word_of(count of, bool is_result) const {
        return words + slots +
               (is_result * ring + of % GPUPP_ORDER_RING) * detail::words<T>::length;
    }

  public:
    count tile = 0, first = 0;
    unsigned length = 0, item = 0; // of the tile; the running iteration, within it
    bool is_inside = false;        // a full tile is running, so `is_last` costs nothing
    unsigned slot = 0; // of its step, with gaps that spread the threads' runs over the banks

    GPUPP_DEVICE static constexpr unsigned slot_of(unsigned item) { return item + item / 32; }

    GPUPP_DEVICE order(const gpupp_work &work, count iterations, unsigned tile_size, fences kind,
                       bool may_stop)
        : words(work.order), stopped(may_stop ? work.stop.claimed : nullptr),
          iterations(iterations), tile_size(tile_size), has_fences(kind == fences::needed) {
        const count tiles = (iterations - 1) / tile_size + 1;
        ring = tiles < GPUPP_ORDER_RING ? tiles : (count)GPUPP_ORDER_RING;
    }

    GPUPP_DEVICE bool next_tile() {
        GPUPP_SHARED(count, ticket);
        barrier();
        if (is_leader())
            ticket = native_add((count *)words, 1ull);
        barrier();
        end_if_stopped();
        tile = ticket;
        if (tile > (iterations - 1) / tile_size)
            return false;
        first = tile * tile_size;
        length = iterations - first < tile_size ? (unsigned)(iterations - first) : tile_size;
        slots = GPUPP_ORDER_HEADER_WORDS;
        own_leaver = ~0u;
        return true;
    }

    // A word of a wavefront's own.
    GPUPP_DEVICE volatile count &progress_of(count strip) const { return words[slots + strip]; }
    GPUPP_DEVICE void pause() const {
        end_if_stopped();
        let_others_run();
    }

    // Tells later tiles this one's step, or the result up to its end.
    template <class T> GPUPP_DEVICE void publish(const T &value, bool is_result) const {
        const detail::words<T> bits = bits_as<detail::words<T>>(value);
        fence();
        GPUPP_UNROLL
        for (int k = 0; k < bits.length; k++)
            word_of<T>(tile, is_result)[k] = (tile + 1) << 32 | bits.at[k];
    }

    // With `or_later`, it is enough that a later tile has taken the slot.
    template <class T>
    GPUPP_DEVICE T await(count from, bool is_result, bool or_later = false) const {
        detail::words<T> bits;
        for (;; pause()) {
            bool is_whole = true;
            GPUPP_UNROLL
            for (int k = 0; k < bits.length; k++) {
                const count word = word_of<T>(from, is_result)[k];
                const int lead = (int)((unsigned)(word >> 32) - (unsigned)(from + 1));
                bits.at[k] = (unsigned)word;
                is_whole &= lead == 0 || (or_later && lead > 0);
            }
            if (is_whole)
                return bits_as<T>(bits);
        }
    }

    // Before this tile takes over the slots of an earlier one, all who read those must be done.
    template <class T> GPUPP_DEVICE void await_slots() const {
        if (tile < GPUPP_ORDER_RING)
            return;
        for (unsigned k = thread_in_block(); k <= GPUPP_ORDER_WINDOW; k += threads_per_block())
            await<T>(tile - GPUPP_ORDER_RING + k, true, true);
    }
    template <class T> GPUPP_DEVICE void end_wait() {
        slots += 2 * ring * detail::words<T>::length;
        end_if_stopped();
    }
    GPUPP_DEVICE void fence() const {
        if (has_fences)
            fence_device();
    }

    // A wait that carries no value.
    GPUPP_DEVICE void wait_for_earlier() {
        await_slots<bool>();
        barrier();
        if (is_leader())
            publish(true, false);
        for (unsigned k = thread_in_block(); k < GPUPP_ORDER_WINDOW && k < tile;
             k += threads_per_block())
            await<bool>(tile - 1 - k, k == GPUPP_ORDER_WINDOW - 1);
        fence();
        barrier();
        if (is_leader())
            publish(true, true);
        end_wait<bool>();
    }

    // In a search: this iteration leaves the loop, if it is reached.
    GPUPP_DEVICE void leave() { own_leaver = item < own_leaver ? item : own_leaver; }
    // At the end of that phase. No more tiles are handed out.
    GPUPP_DEVICE void announce_leaver() const {
        if (own_leaver == ~0u || first + own_leaver >= first_leaver())
            return;
        native_max((count *)words + 1, ~(first + own_leaver));
        native_max((count *)words, nobody / 2);
        fence_device();
    }
    // After the wait that follows, only those up to the first such iteration go on.
    GPUPP_DEVICE void drop_unreached() {
        leaver = first_leaver();
        length = leaver < first            ? 0
                 : leaver - first < length ? (unsigned)(leaver - first) + 1
                                           : length;
    }
    GPUPP_DEVICE bool holds_last() const {
        return leaver - first < length || first + length == iterations;
    }
    GPUPP_DEVICE bool is_last() const {
        return !is_inside && item < length &&
               (first + item == leaver || first + item + 1 == iterations);
    }

    // These two keep an iteration that is never reached from running for ever, or from trapping.
    GPUPP_DEVICE bool still_matters() {
        if (++polls % polls_per_look != 0)
            return true;
        pause();
        const bool matters = item <= own_leaver && first + item <= first_leaver();
        polls -= !matters;
        return matters;
    }
    template <class T> GPUPP_DEVICE static T divisor(T value) { return value ? value : 1; }
};

// A variable's value in each iteration of a tile, from one phase to another.
template <class T, unsigned Tile, unsigned Number> GPUPP_DEVICE T *held() {
    return detail::shared_array<T, Tile, Number>();
}

// Runs the phases for each tile that this block draws. Those of a full tile are one stretch of
// code, so a later one finds in registers what an earlier one has loaded.
template <class Variant, unsigned Tile, class Phases>
GPUPP_DEVICE void for_each_tile(order &tiles, Phases &&phases) {
    while (tiles.next_tile()) {
        if constexpr (Variant::unroll > 1) {
            if (!tiles.holds_last() && threads_per_block() == GPUPP_ORDER_BLOCK) {
                phases(detail::tile_kind<true>{});
                continue;
            }
        }
        phases(detail::tile_kind<false>{});
    }
}

// Runs a phase for this thread's iterations of the tile: body(counters...).
template <class Variant, unsigned Tile, class Kind, class Nest, class Body>
GPUPP_DEVICE void for_each_in_tile(Kind, order &tiles, const Nest &loops, Body &&body) {
    const unsigned thread = thread_in_block(), threads = threads_per_block();
    const auto run = [&](unsigned item) {
        tiles.item = item;
        tiles.slot = order::slot_of(item);
        detail::run_nth(loops, tiles.first + item, body);
    };
    tiles.is_inside = Kind::is_full;
    if constexpr (Kind::is_full) {
        const detail::space<mapping<level::global, axes::all>, Nest> space{loops};
        GPUPP_UNROLL
        for (unsigned nth = 0; nth < Tile; nth += GPUPP_ORDER_BLOCK) {
            tiles.item = thread + nth;
            tiles.slot = order::slot_of(thread) + order::slot_of(nth);
            loops.template run<Variant>(space.place({tiles.first + thread, 0, 0}, 0, nth), body);
        }
    } else {
        // The launch ends with its last tile, which would wait for each of its loads in turn.
        constexpr unsigned batch = Variant::unroll > GPUPP_ORDER_SHORT_RUN ? 8 : 1;
        unsigned item = thread;
        GPUPP_NO_UNROLL
        for (; batch > 1 && item + (batch - 1) * threads < tiles.length; item += batch * threads) {
            GPUPP_UNROLL
            for (unsigned nth = 0; nth < batch; nth++)
                run(item + nth * threads);
        }
        GPUPP_NO_UNROLL
        for (; item < tiles.length; item += threads)
            run(item);
    }
}

// The same where a stray access counts only if its iteration turns out to be reached.
template <class Variant, unsigned Tile, class Kind, class Nest, class Body>
GPUPP_DEVICE void for_each_in_tile(Kind kind, order &tiles, bounds &checks, const Nest &loops,
                                   Body &&body) {
    for_each_in_tile<Variant, Tile>(
        kind, tiles, loops, [&](auto... arguments) -> decltype(body(arguments...)) {
            const auto set_aside = at_end([&] { checks.set_aside(tiles.item); });
            return body(arguments...);
        });
}

// After drop_unreached(), a tile may no longer be full.
template <class Kind, class Phases>
GPUPP_DEVICE void for_reached(Kind kind, const order &tiles, Phases &&phases) {
    if constexpr (Kind::is_full)
        if (!tiles.holds_last() && tiles.length > 0)
            return phases(kind);
    phases(detail::tile_kind<false>{});
}

// For a phase that only sets variables, of which the last iteration's count.
template <class Kind, class Phase>
GPUPP_DEVICE void for_last_reached(Kind, const order &tiles, Phase &&phase) {
    if (tiles.holds_last())
        phase(detail::tile_kind<false>{});
}

} // namespace gpupp
