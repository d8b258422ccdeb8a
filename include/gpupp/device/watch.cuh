// A thread's view of the shadow memory, in which iterations mark the cells that they use.
//
// A cell's word holds the last iteration that has used it, in what way, and whether others have
// too. Iterations may share a cell only if all use it in one way that allows that. The word only
// grows, so that a mark is one atomic maximum, and whoever comes second sees the other.
#pragma once

#include "atomic.cuh"
#include "space.cuh"

// Inlining marks is not worth its time in a file whose checks seldom run, or that has thousands.
#if defined(GPUPP_CALLS_MARKS) && defined(__CUDACC__)
#define GPUPP_MARKING __device__ __noinline__
#else
#define GPUPP_MARKING __device__
#endif

namespace gpupp {

class watch {
    static constexpr count many = 1ull << 63;
    static constexpr unsigned way_bits = 8, reading = GPUPP_CELL_READ, writing = GPUPP_CELL_WRITTEN;
    static constexpr unsigned polls_per_look = 256;

    // Stands in for a T until the end of the statement.
    template <class T> struct spare {
        alignas(T) char bytes[sizeof(T)];
        GPUPP_DEVICE spare() {}

        // Given two pointers that may each lead to a dying variable, nvcc 13.0 drops the stores
        // through both, wherever else they may lead. So it must not see what this one is.
        GPUPP_DEVICE T *address() {
            const volatile count hidden = (count)bytes;
            return (T *)hidden;
        }
    };

    gpupp_shadow *shadow;
    bool needs_atomics;
    count iteration = 0;
    count clock = 0, since = 0; // the iteration of a gpu_loop, and its first; else `since` is 0
    unsigned polls = 0;

    // Copied from the shadow, since the compiler would load them again after each atomic. Most
    // checks watch one stretch, and are steered by one array.
    gpupp_stretch lowest = {};
    count watched_end = 0;
    unsigned grain_bits = 0, words_per_cell = 0;
    bool may_be_stale = false, is_probe = false;
    mutable count valid_begin = 0, valid_end = 0; // of the last stretch that `bounded` found

    GPUPP_DEVICE static unsigned way_of(count word) { return word & writing; }
    GPUPP_DEVICE static count user_of(count word) { return (word & ~many) >> way_bits; }

    // The first that ends above the address.
    GPUPP_DEVICE static const gpupp_stretch *search(const gpupp_stretch *first, unsigned length,
                                                    count address) {
        while (length > 0) {
            const bool is_below = first[length / 2].end <= address;
            first += is_below ? length / 2 + 1 : 0;
            length = is_below ? (length - 1) / 2 : length / 2;
        }
        return first;
    }

    GPUPP_MARKING static const gpupp_stretch *holder(const gpupp_stretch *first, unsigned length,
                                                     const volatile void *pointer, count size) {
        const count address = (count)pointer;
        const gpupp_stretch *found = search(first, length, address);
        return found < first + length && found->begin <= address && size <= found->end - address
                   ? found
                   : nullptr;
    }

    GPUPP_DEVICE count *cell_at(const gpupp_stretch &stretch, count address) const {
        return stretch.cells + ((address - stretch.begin) >> grain_bits) * words_per_cell;
    }

    GPUPP_DEVICE count word_at(const volatile void *pointer) const {
        const gpupp_stretch *stretch = holder(shadow->watched, shadow->watched_count, pointer, 1);
        return stretch ? *(volatile count *)cell_at(*stretch, (count)pointer) : 0;
    }

    GPUPP_DEVICE static void raise(volatile unsigned &flag) {
        if (!flag)
            flag = 1;
    }

    GPUPP_DEVICE void note_meeting(unsigned way, bool is_last_store) const {
        if (is_last_store)
            raise(shadow->findings.stores_meet);
        else if (way <= GPUPP_FIRST_STORE_GROUP)
            raise(shadow->findings.updates_meet);
    }

    // These two return whether the use is allowed.
    GPUPP_DEVICE bool mark_among_launch(count *word, unsigned way, bool is_last_store) const {
        const count own = iteration << way_bits;
        // A look first spares the atomic on a cell that many read or update. A store seldom
        // finds a later one there.
        if (way != writing && !is_last_store) {
            const count known = *(volatile count *)word;
            if (known & many)
                return way_of(known) == way;
        }
        count old = native_max(word, own | way);
        if (old == 0 || old == (own | way))
            return true;
        if (old >> way_bits == iteration)
            return native_max(word, own | writing) >> way_bits == iteration;
        if (way == writing || way_of(old) != way)
            return false;
        note_meeting(way, is_last_store);
        return way_of(native_max(word, many | (user_of(old) > iteration ? old : own | way))) == way;
    }

    // A cell that other threads use too is used in one way, so a race for this word does no harm.
    GPUPP_DEVICE bool mark_among_inner(count &word, unsigned way) const {
        const count old = word, own = clock << way_bits;
        if (user_of(old) < since || old >> way_bits == clock) {
            word = own | (user_of(old) < since || way_of(old) == way ? way : writing);
            return true;
        }
        word = many | own | way;
        note_meeting(way, false);
        return way != writing && way_of(old) == way;
    }

    GPUPP_DEVICE void note_conflict(count address) const {
        *(volatile count *)&shadow->findings.conflict = address;
    }

    // Stores that overlap only in part cannot be ordered, so all cells but the first differ in way.
    GPUPP_MARKING void mark(count address, count size, unsigned way,
                            bool is_last_store = false) const {
        if (size == 0 || (is_probe && way == reading) || address >= watched_end ||
            address + size <= lowest.begin)
            return;
        const count grain = 1u << grain_bits, end = address + size;
        GPUPP_NO_UNROLL
        for (count at = address & -grain; at < end && at < watched_end;) {
            const gpupp_stretch stretch =
                at < lowest.end ? lowest : *search(shadow->watched, shadow->watched_count, at);
            GPUPP_NO_UNROLL
            for (at = at < stretch.begin ? stretch.begin : at; at < stretch.end && at < end;
                 at += grain) {
                count *const cell = cell_at(stretch, at);
                const unsigned own_way = is_last_store && at > address ? way + reading : way;
                if (is_probe ||
                    (!stretch.is_own && !mark_among_launch(cell, own_way, is_last_store)) ||
                    (since && !mark_among_inner(cell[1], way)))
                    note_conflict(at < address ? address : at);
            }
        }
    }

    // A store that was left out may have been to these bytes, by another name.
    GPUPP_MARKING void expect_fresh(count address, count size) const {
        for (count at = address; may_be_stale && at < address + size; at++) {
            const count word = word_at((const void *)at);
            if (word != 0 && way_of(word) != reading)
                note_conflict(at);
        }
    }

    // A cell of scratch space holds the last iteration that has written it.
    GPUPP_MARKING bool mark_scratch(count address, count size, bool is_write) const {
        const gpupp_stretch *const stretch =
            address - lowest.begin < lowest.end - lowest.begin
                ? &lowest
                : holder(shadow->watched, shadow->watched_count, (const void *)address, size);
        bool is_written = true;
        if (!stretch || !stretch->is_own)
            return true;
        GPUPP_NO_UNROLL
        for (count at = address & -(1ull << grain_bits); at < address + size && at < stretch->end;
             at += 1u << grain_bits) {
            count &cell = *cell_at(*stretch, at);
            if (is_write)
                cell = iteration;
            else
                is_written &= cell == iteration;
        }
        return is_written;
    }

  public:
    // In the disjoint variants of a loop's own kernel, the iterations are known not to meet.
    GPUPP_DEVICE explicit watch(const gpupp_work &work, bool is_disjoint = false)
        : shadow(is_disjoint ? nullptr : work.shadow),
          needs_atomics(!is_disjoint && work.updates_meet) {
        is_probe = shadow && shadow->reply;
        if (!shadow || shadow->watched_count == 0)
            return;
        lowest = shadow->watched[0];
        watched_end = shadow->watched[shadow->watched_count - 1].end;
        grain_bits = shadow->grain_bits;
        words_per_cell = shadow->words_per_cell;
        may_be_stale = shadow->may_be_stale;
    }

    GPUPP_DEVICE void begin(rank at) { iteration = at.value; }

    // For the loop's own kernel.

    GPUPP_DEVICE bool updates_meet() const { return needs_atomics; }

    // Where to store, so that the last iteration's value stays.
    template <class T> GPUPP_DEVICE T *if_last(T *target, spare<T> &&other = {}) const {
        return shadow && user_of(word_at(target)) > iteration ? other.address() : target;
    }

    // For the kernel that checks it. These mark `size` bytes from `offset`, and return the pointer.

    template <class T>
    GPUPP_DEVICE T *reads(T *pointer, count size = sizeof(T), count offset = 0) const {
        mark((count)pointer + offset, size, reading);
        return pointer;
    }
    template <class T>
    GPUPP_DEVICE T *writes(T *pointer, count size = sizeof(T), count offset = 0) const {
        mark((count)pointer + offset, size, writing);
        return pointer;
    }
    template <unsigned Group, class T>
    GPUPP_DEVICE T *shares(T *pointer, count size = sizeof(T), count offset = 0) const {
        mark((count)pointer + offset, size, 1 + Group);
        return pointer;
    }
    template <unsigned Group, class T> GPUPP_DEVICE T *stores(T *pointer) const {
        mark((count)pointer, sizeof(T), 1 + Group, true);
        return pointer;
    }

    // For memory that may be an iteration's copy of scratch space.
    template <class T> GPUPP_DEVICE T *fills(T *pointer) const {
        mark_scratch((count)pointer, sizeof(T), true);
        return pointer;
    }
    template <class T> GPUPP_DEVICE T *reads_back(T *pointer) const {
        if (mark_scratch((count)pointer, sizeof(T), false))
            return pointer;
        note_conflict(GPUPP_SCRATCH_UNWRITTEN);
        if constexpr (can_end_thread)
            stop();
        __builtin_memset((void *)pointer, 0, sizeof(T));
        return pointer;
    }
    // For iterations that all use it alike. One stretch is the scratch space.
    GPUPP_DEVICE bool has_more_to_learn() const {
        return iteration == 1 || shadow->watched_count > 1;
    }

    // Until a dependence is found, the check may follow values that the serial loop has replaced
    // by then. So it does not trust its pointers or divisors, and its loops look out for the end.
    template <class T>
    GPUPP_DEVICE T *bounded(T *pointer, count size = sizeof(T), count offset = 0,
                            spare<T> &&other = {}) const {
        const count address = (count)pointer + offset;
        if (valid_begin <= address && address < valid_end && size <= valid_end - address)
            return pointer;
        if (const gpupp_stretch *valid =
                holder(shadow->valid, shadow->valid_count, (const void *)address, size)) {
            valid_begin = valid->begin;
            valid_end = valid->end;
            return pointer;
        }
        __builtin_memset(other.bytes, 0, sizeof(T));
        return other.address();
    }
    // These two mark what is really read, or written too.
    template <class T>
    GPUPP_DEVICE T *loads(T *pointer, count size = sizeof(T), count offset = 0,
                          spare<T> &&other = {}) const {
        expect_fresh((count)pointer + offset, size);
        return bounded(reads(pointer, size, offset), size, offset, (spare<T> &&)other);
    }
    template <int Group = -1, bool IsLastStore = false, class T>
    GPUPP_DEVICE T *uses(T *pointer, count size = sizeof(T), count offset = 0,
                         spare<T> &&other = {}) const {
        if (is_probe) {
            note_conflict((count)pointer | 1);
            __builtin_memset(other.bytes, 0, sizeof(T));
            return other.address();
        }
        expect_fresh((count)pointer + offset, size);
        mark((count)pointer + offset, size, Group < 0 ? writing : 1 + Group, IsLastStore);
        return bounded(pointer, size, offset, (spare<T> &&)other);
    }
    GPUPP_DEVICE void loads_string(const void *text, count limit = ~0ull) const {
        for (count at = 0; at < limit && *loads((const char *)text + at); at++) {
        }
    }
    template <class T> GPUPP_DEVICE T never_negative(T move) const {
        if (shadow && move < 0)
            note_conflict(GPUPP_CURSOR_FELL);
        return move;
    }
    template <class T> GPUPP_DEVICE static T divisor(T value) { return value ? value : 1; }

    // False if a minimum, or a maximum, is sure to leave the bits of its target as they are.
    template <class T> GPUPP_DEVICE static bool may_lower(T target, T value) {
        count bits[2] = {};
        if constexpr (sizeof(T) <= sizeof(count)) {
            __builtin_memcpy(&bits[0], &target, sizeof(T));
            __builtin_memcpy(&bits[1], &value, sizeof(T));
        }
        return !(target < value) && !(target == value && bits[0] == bits[1]);
    }
    template <class T> GPUPP_DEVICE static bool may_raise(T target, T value) {
        return may_lower(value, target);
    }
    // The same for an integer and |, &, || or &&.
    template <class T, class E> GPUPP_DEVICE static bool may_set_bits(T target, E value) {
        return (T)(target | value) != target;
    }
    template <class T, class E> GPUPP_DEVICE static bool may_clear_bits(T target, E value) {
        return (T)(target & value) != target;
    }
    template <class T> GPUPP_DEVICE static bool may_set(T target, bool value) {
        return (T)(target || value) != target;
    }
    template <class T> GPUPP_DEVICE static bool may_clear(T target, bool value) {
        return (T)(target && value) != target;
    }

    GPUPP_DEVICE void poll() {
        if constexpr (can_end_thread) {
            if (++polls % polls_per_look != 0)
                return;
            let_others_run();
            if (*(volatile count *)&shadow->findings.conflict)
                stop();
        }
    }
    [[noreturn]] GPUPP_DEVICE static void stop() { end_thread(); }

    // Before each iteration of a gpu_loop, and after them all.
    GPUPP_DEVICE void next() {
        clock++;
        since = since ? since : clock;
        poll();
    }
    GPUPP_DEVICE void leave() { since = 0; }
};

} // namespace gpupp
