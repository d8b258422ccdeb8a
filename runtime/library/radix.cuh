// A stable sort by one byte of the key at a time. One kernel counts the digits of all passes. In
// each pass a block ranks a tile of keys, and learns from the tiles before it where they go.
#pragma once

#include <gpupp/kernel.cuh>

namespace gpupp::radix {

constexpr unsigned digits = 256, groups = 16, lanes = has_lane_groups ? 32 : 1,
                   threads = groups * lanes;

// Even, so that the keys end where they began.
template <class Key> constexpr unsigned passes = sizeof(Key) < 2 ? 2 : sizeof(Key);

// As many as shared memory has room for.
template <class Key, bool HasValues>
constexpr unsigned tile_size =
    (sizeof(Key) + 2 * HasValues <= 4 ? 16 : 64 / (sizeof(Key) + 2 * HasValues)) * 512;

// Turns a key's bits into an unsigned number of the same order.
template <class Bits, bool IsReal> struct ordering {
    using Key = Bits;
    Key flip; // the sign bit, if there is one

    GPUPP_DEVICE Key last() const { return ~flip; }

    GPUPP_DEVICE unsigned digit(Key key, unsigned pass) const {
        Key rank = key ^ flip;
        if constexpr (IsReal) {
            constexpr Key infinity =
                (Key)(sizeof(Key) == sizeof(float) ? 0x7f800000 : 0x7ff0000000000000);
            const Key size = key & ~flip;
            rank = size > infinity ? ~Key(0) : key & flip ? flip - size : rank;
        }
        return (unsigned)(rank >> 8 * pass) % digits;
    }
};

// Zeroed device memory, after which each tile has a word for each digit.
struct tally {
    count tickets[8], totals[8][digits];
};

// A word holds a count, which is either its tile's or the place after that, and the pass.
constexpr unsigned flag_bits = 5;
GPUPP_DEVICE count word_of(count number, unsigned pass, bool is_place) {
    return number << flag_bits | (pass + 1) << 1 | is_place;
}

template <class Ordering, class Key = typename Ordering::Key>
__global__ void count_digits(gpupp_work, const Key *keys, count n, Ordering order, tally *all) {
    unsigned *const own = detail::shared_array<unsigned, passes<Key> * digits, 0>();
    for (unsigned k = thread_index(0); k < passes<Key> * digits; k += threads)
        own[k] = 0;
    barrier();
    constexpr unsigned run = 8;
    for (count first = (count)block_index(0) * threads * run + thread_index(0); first < n;
         first += (count)grid_size(0) * threads * run) {
        Key loaded[run];
        GPUPP_UNROLL
        for (unsigned k = 0; k < run; k++)
            loaded[k] = first + k * threads < n ? keys[first + k * threads] : 0;
        GPUPP_UNROLL
        for (unsigned k = 0; k < run; k++) {
            GPUPP_UNROLL
            for (unsigned pass = 0; pass < passes<Key>; pass++)
                if (first + k * threads < n)
                    native_add(&own[pass * digits + order.digit(loaded[k], pass)], 1u);
        }
    }
    barrier();
    for (unsigned k = thread_index(0); k < passes<Key> * digits; k += threads)
        if (own[k])
            native_add(&all->totals[k / digits][k % digits], (count)own[k]);
}

// The lanes of this thread's group that have the same digit.
GPUPP_DEVICE unsigned peers_of(unsigned digit) {
    unsigned peers = ~0u >> (32 - lanes);
    GPUPP_UNROLL
    for (unsigned bit = 1; bit < digits; bit *= 2)
        peers &= lanes_agreeing(digit, bit);
    return peers;
}

// Where the first of this tile's keys with that digit goes.
GPUPP_DEVICE count look_back(const tally *all, volatile count *words, count tile, unsigned pass,
                             unsigned digit) {
    count place = 0;
    for (unsigned lower = 0; tile == 0 && lower < digit; lower++)
        place += all->totals[pass][lower];
    constexpr unsigned batch = 8; // whose loads overlap
    for (; tile > 0; let_others_run()) {
        count seen[batch];
        GPUPP_UNROLL
        for (unsigned k = 0; k < batch; k++)
            seen[k] = k < tile ? words[(tile - 1 - k) * digits + digit] : 0;
        GPUPP_UNROLL
        for (unsigned k = 0; k < batch; k++) {
            if ((seen[k] >> 1 & 15) != pass + 1)
                break;
            place += seen[k] >> flag_bits;
            tile--;
            if (seen[k] & 1)
                return place;
        }
    }
    return place;
}

struct values {
    const char *from;
    char *to;
    size_t size;
    unsigned word; // 1, 4 or 8 bytes, to which both are aligned

    template <class Word> GPUPP_DEVICE void move_as(count source, count target) const {
        for (size_t at = 0; at < size; at += sizeof(Word))
            *(Word *)(to + target * size + at) = *(const Word *)(from + source * size + at);
    }
    GPUPP_DEVICE void move(count source, count target) const {
        word == 8   ? move_as<count>(source, target)
        : word == 4 ? move_as<unsigned>(source, target)
                    : move_as<char>(source, target);
    }
};

template <class Ordering, bool HasValues, class Key = typename Ordering::Key>
__global__ void __launch_bounds__(threads, 2)
    move_keys(gpupp_work, const Key *from, Key *to, const char *values_from, char *values_to,
              size_t value_size, count n, Ordering order, unsigned pass, tally *all) {
    constexpr unsigned size = tile_size<Key, HasValues>, items = size / threads;
    struct Room {
        count tile, shift[digits];
        unsigned short counts[groups][digits], totals[digits], sums[16],
            source[HasValues ? size : 1];
        Key sorted[size];
    };
    GPUPP_SHARED(Room, room);
    const unsigned thread = thread_index(0), group = thread / lanes, lane = thread % lanes;
    if (thread == 0)
        room.tile = native_add(&all->tickets[pass], 1ull);
    for (unsigned k = thread; k < groups * digits; k += threads)
        room.counts[k / digits][k % digits] = 0;
    barrier();
    const count tile = room.tile, first = tile * size;
    const unsigned length = n - first < size ? (unsigned)(n - first) : size;
    const unsigned start = group * items * lanes + lane;
    volatile count *const words = (count *)(all + 1);

    // What lies past the end counts as the greatest key, and so stays there.
    Key keys[items];
    unsigned places[items]; // a digit, and above it a rank within the group
    const Key *const own = from + first + start;
    GPUPP_UNROLL
    for (unsigned k = 0; k < items; k++)
        keys[k] = start + k * lanes < length ? own[k * lanes] : order.last();
    GPUPP_UNROLL
    for (unsigned k = 0; k < items; k++) {
        const unsigned digit = order.digit(keys[k], pass);
        const unsigned peers = peers_of(digit);
        const unsigned rank =
            room.counts[group][digit] + gpupp::popcount(peers & ((1u << lane) - 1));
        barrier_in_group(lanes);
        if (peers >> lane == 1)
            room.counts[group][digit] = (unsigned short)(rank + 1);
        barrier_in_group(lanes);
        places[k] = rank * digits + digit;
    }
    barrier();
    for (unsigned digit = thread; digit < digits; digit += threads) {
        unsigned total = 0;
        GPUPP_UNROLL
        for (unsigned k = 0; k < groups; k++)
            total += room.counts[k][digit];
        room.totals[digit] = (unsigned short)total;
        if (tile > 0)
            words[tile * digits + digit] = word_of(total, pass, false);
    }
    barrier();
    if (thread < 16) {
        unsigned sum = 0;
        GPUPP_UNROLL
        for (unsigned k = 0; k < 16; k++)
            sum += room.totals[thread * 16 + k];
        room.sums[thread] = (unsigned short)sum;
    }
    barrier();
    for (unsigned digit = thread; digit < digits; digit += threads) {
        unsigned place = 0;
        GPUPP_UNROLL
        for (unsigned k = 0; k < 15; k++)
            place += (k < digit / 16 ? room.sums[k] : 0) +
                     (k < digit % 16 ? room.totals[digit / 16 * 16 + k] : 0);
        room.shift[digit] = -(count)place;
        GPUPP_UNROLL
        for (unsigned k = 0; k < groups; k++) {
            const unsigned own = room.counts[k][digit];
            room.counts[k][digit] = (unsigned short)place;
            place += own;
        }
    }
    barrier();
    GPUPP_UNROLL
    for (unsigned k = 0; k < items; k++) {
        const unsigned place = room.counts[group][places[k] % digits] + places[k] / digits;
        room.sorted[place] = keys[k];
        if (HasValues)
            room.source[place] = (unsigned short)(start + k * lanes);
    }
    for (unsigned digit = thread; digit < digits; digit += threads) {
        const count place = look_back(all, words, tile, pass, digit);
        words[tile * digits + digit] = word_of(place + room.totals[digit], pass, true);
        room.shift[digit] += place;
    }
    barrier();
    const size_t bits = (size_t)values_from | (size_t)values_to | value_size;
    const values carried = {values_from, values_to, value_size,
                            bits % 8 == 0   ? 8u
                            : bits % 4 == 0 ? 4u
                                            : 1u};
    GPUPP_UNROLL
    for (unsigned k = 0; k < items; k++) {
        const unsigned place = thread + k * threads;
        if (place >= length)
            break;
        const Key key = room.sorted[place];
        const count target = room.shift[order.digit(key, pass)] + place;
        to[target] = key;
        if (HasValues)
            carried.move(first + room.source[place], target);
    }
}

} // namespace gpupp::radix
