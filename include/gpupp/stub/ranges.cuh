// How a stub works out, and tells the runtime, which bytes its kernel touches.
#pragma once

#include "../abi/array.h"
#include "../device/basics.cuh"
#include "wide.cuh"

namespace gpupp {

// In one piece, gcc would use an instruction that is slow to start.
template <size_t Done = 0, class T> GPUPP_WRITTEN_OUT void zero_out(T &object) {
    constexpr size_t piece = sizeof object - Done < 64 ? sizeof object - Done : 64;
    __builtin_memset((char *)&object + Done, 0, piece);
    if constexpr (Done + piece < sizeof object)
        zero_out<Done + piece>(object);
}

// These two may be given a null or dangling pointer, on which `&p->member` would be undefined.
template <class Pointer> inline Pointer address_at(const volatile void *pointer, wide bytes) {
    return (Pointer)((size_t)pointer + bytes.as<size_t>());
}
// Zero if it cannot be read.
template <class T> inline T value_at(const volatile void *pointer, wide bytes) {
    T value;
    gpupp_load((void *)&value, address_at<const void *>(pointer, bytes), sizeof value, true);
    return value;
}

// The size of the string there, with its zero.
inline long string_size(const volatile void *pointer, wide bytes) {
    const char *const start = address_at<const char *>(pointer, bytes);
    for (long length = 0;; length++) {
        // A piece that is not readable as a whole comes as zeros, so each zero is checked.
        char piece[64];
        gpupp_load(piece, address_at<const void *>(start, length), sizeof piece, true);
        for (size_t i = 0; i < sizeof piece && piece[i] != 0; i++)
            length++;
        if (value_at<char>(start, length) == 0)
            return length + 1;
    }
}

// The description of an element that is one number.
template <class T> struct number_element {
    static constexpr int kind = traits::is_floating<T> ? GPUPP_FLOATING
                                : traits::is_signed<T> ? GPUPP_SIGNED
                                                       : GPUPP_UNSIGNED;
    static constexpr gpupp_numbers numbers = {0, 1, sizeof(T), kind, nullptr};
    static constexpr gpupp_element element = {sizeof(T), &numbers, 1, nullptr, 0};
};

template <class... T> using if_integers = char[(traits::is_integer<T> && ...) ? 1 : -1];

// Fills in a gpupp_array, in one statement:
//
//     gpupp::describe(array, "y", y).reads(0, n).may_write(1, n - 1, n >= 2);
//
// A range is a start and a length, in elements, as in x[start:length]. It counts only if its
// condition holds.
class describe {
    gpupp_array &array;
    long unit;
    gpupp_bytes certain = {0, 0}; // lies inside the object
    gpupp_bytes filled = {0, 0};

    static bool is_empty(gpupp_bytes range) { return range.begin >= range.end; }
    static bool holds(gpupp_bytes outer, gpupp_bytes inner) {
        return is_empty(inner) || (outer.begin <= inner.begin && inner.end <= outer.end);
    }
    static void widen(gpupp_bytes &range, gpupp_bytes added) {
        if (is_empty(range))
            range = added;
        else if (!is_empty(added))
            range = {added.begin < range.begin ? added.begin : range.begin,
                     added.end > range.end ? added.end : range.end};
    }

    // Its pointer, and all that it touches.
    static gpupp_bytes addresses_of(const gpupp_array &array) {
        long pointer;
        __builtin_memcpy(&pointer, array.slot, sizeof pointer);
        gpupp_bytes all = {0, 1};
        widen(all, array.read);
        widen(all, array.written);
        return {pointer + all.begin, pointer + all.end};
    }

    describe &flag(unsigned access, truth condition = true) {
        if (condition)
            array.access |= access;
        return *this;
    }

    describe &anywhere(unsigned access, truth condition) {
        if (condition)
            array.access |= access | GPUPP_MAY_OVERREACH |
                            (access == GPUPP_READS ? GPUPP_READS_ANYWHERE : GPUPP_WRITES_ANYWHERE);
        return *this;
    }

    GPUPP_WRITTEN_OUT bool to_bytes(long elements, long &bytes) const {
        return !__builtin_mul_overflow(elements, unit, &bytes) && offset(bytes).is_known;
    }

    GPUPP_WRITTEN_OUT gpupp_bytes add(unsigned access, offset start, offset length,
                                      truth condition) {
        gpupp_bytes range;
        if (!bool(condition) || !start.is_known || !length.is_known ||
            !to_bytes(start.value, range.begin) ||
            !to_bytes(start.value + length.value, range.end)) {
            anywhere(access, condition);
            return {0, 0};
        }
        if (!is_empty(range)) {
            array.access |= access;
            widen(access == GPUPP_READS ? array.read : array.written, range);
        }
        return range;
    }

    GPUPP_WRITTEN_OUT describe &add_certain(unsigned access, offset start, offset length,
                                            truth condition) {
        widen(certain, add(access, start, length, condition));
        return *this;
    }
    GPUPP_WRITTEN_OUT describe &add_filled(offset start, offset length, truth condition) {
        const gpupp_bytes range = add(GPUPP_WRITES, start, length, condition);
        widen(certain, range);
        if (is_empty(filled) || (range.begin <= filled.end && filled.begin <= range.end))
            widen(filled, range);
        return *this;
    }

  public:
    // The runtime redirects `pointer` to the device for the time of the launch.
    template <class T>
    describe(gpupp_array &array, const char *name, T *const &pointer,
             const gpupp_element &element = number_element<traits::element<T>>::element)
        : array(array), unit((long)element.size) {
        zero_out(array);
        array.name = name;
        array.slot = (void *)&pointer;
        array.element = &element;
    }
    describe(const describe &) = delete;

    ~describe() {
        if (!holds(certain, array.read) || !holds(certain, array.written))
            array.access |= GPUPP_MAY_OVERREACH;
        if (!is_empty(filled) && holds(filled, array.written) &&
            !(array.access & GPUPP_WRITES_ANYWHERE))
            array.access |= GPUPP_WRITES_ALL;
    }

    // The ranges that follow count bytes.
    describe &in_bytes() {
        unit = 1;
        return *this;
    }
    describe &declared(wide elements) {
        array.declared = {0, (elements * array.element->size).as<long>()};
        return *this;
    }
    describe &guarded_local() { return flag(GPUPP_GUARDED_LOCAL); }
    describe &section() { return flag(GPUPP_IS_SECTION); }
    describe &has_copies() { return flag(GPUPP_HAS_COPIES); }
    describe &may_collide(truth condition = true) { return flag(GPUPP_MAY_COLLIDE, condition); }
    describe &may_wrap(truth condition = true) { return flag(GPUPP_MAY_WRAP, condition); }
    describe &steers() { return flag(GPUPP_STEERS | GPUPP_STEERS_ALONE); }
    describe &steers_if_arrays_overlap() { return flag(GPUPP_STEERS); }
    describe &located_by(gpupp_window &window) {
        array.window = &window;
        return *this;
    }
    describe &checked_against(gpupp_window &window) {
        return located_by(window).flag(GPUPP_IS_CHECKED);
    }
    describe &moves_with(size_t earlier_array) {
        array.moves_with = earlier_array + 1;
        return *this;
    }
    // After the ranges. Pointers that can be equal on the host must move by the same distance.
    describe &may_equal(const gpupp_array *arrays, size_t earlier_array) {
        const gpupp_bytes own = addresses_of(array), other = addresses_of(arrays[earlier_array]);
        if (!array.moves_with && own.begin < other.end && other.begin < own.end)
            moves_with(earlier_array);
        return *this;
    }
    describe &listed(int motion) {
        array.motion = motion;
        array.is_listed_whole = 1;
        return *this;
    }
    describe &listed(int motion, gpupp_bytes section) {
        array.motion = motion;
        widen(array.listed, section);
        return *this;
    }

    // Both ends of these ranges lie inside the object.
    GPUPP_CALLED describe &reads(offset start, offset length, truth condition = true) {
        return add_certain(GPUPP_READS, start, length, condition);
    }
    GPUPP_CALLED describe &writes(offset start, offset length, truth condition = true) {
        return add_certain(GPUPP_WRITES, start, length, condition);
    }
    GPUPP_CALLED describe &fills(offset start, offset length, truth condition = true) {
        return add_filled(start, length, condition);
    }
    // With plain integers, as in reads(0, n), most of the work folds away.
    template <class Start, class Length, class = if_integers<Start, Length>>
    describe &reads(Start start, Length length) {
        return add_certain(GPUPP_READS, start, length, true);
    }
    template <class Start, class Length, class = if_integers<Start, Length>>
    describe &fills(Start start, Length length) {
        return add_filled(start, length, true);
    }

    GPUPP_CALLED describe &may_read(offset start, offset length, truth condition = true) {
        add(GPUPP_READS, start, length, condition);
        return *this;
    }
    GPUPP_CALLED describe &may_write(offset start, offset length, truth condition = true) {
        add(GPUPP_WRITES, start, length, condition);
        return *this;
    }
    // The bytes that are used from each stored pointer. Those of the array itself have depth 0.
    GPUPP_CALLED describe &in_rows(int depth, offset start, offset length, truth condition = true) {
        if (!start.is_known || !length.is_known || !offset(start.value + length.value).is_known)
            return anywhere_in_rows(depth, condition);
        if (condition)
            widen(array.in_rows[depth], {start.value, start.value + length.value});
        return *this;
    }

    describe &anywhere_in_rows(int depth, truth condition = true) {
        if (condition)
            widen(array.in_rows[depth], {0, 1L << 60});
        return *this;
    }

    describe &may_read_anywhere(truth condition = true) { return anywhere(GPUPP_READS, condition); }
    describe &may_write_anywhere(truth condition = true) {
        return anywhere(GPUPP_WRITES, condition);
    }
};

} // namespace gpupp
