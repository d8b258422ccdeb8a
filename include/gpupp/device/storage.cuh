// Where a kernel keeps arrays of run-time size, and threads' private copies.
#pragma once

#include "basics.cuh"

namespace gpupp {

template <class T> GPUPP_DEVICE T *in_shared(size_t offset) {
    return (T *)(dynamic_shared() + offset);
}

// A reduced section's place in the dynamic shared memory, where it has 2^copy_bits copies.
struct section_slot {
    size_t offset;
    unsigned copy_bits;
};

// Scratch is laid out array by array: `offset` counts the bytes of one thread's earlier arrays.
struct scratch_slot {
    size_t offset, size;
};

template <class T>
GPUPP_DEVICE T *in_scratch(const gpupp_work &work, scratch_slot slot, long owner = thread_id()) {
    return (T *)(work.scratch + slot.offset * thread_count() + slot.size * owner);
}

template <class T> GPUPP_DEVICE void copy_object(T &to, const void *from) {
    __builtin_memcpy((void *)&to, from, sizeof to);
}

// Gives a shared variable its initial value.
template <class T> GPUPP_DEVICE void initialize(const volatile void *to, const T &value) {
    __builtin_memcpy((void *)to, (const void *)&value, sizeof value);
}

namespace detail {

template <class T>
GPUPP_DEVICE T *copy_section(T *to, T *original, gpupp_bytes bytes, unsigned first, unsigned step) {
    const T *from = (const T *)((const char *)original + bytes.begin);
    const count length = (bytes.end - bytes.begin) / sizeof(T);
    for (count k = first; k < length; k += step)
        copy_object(to[k], (const void *)(from + k));
    return (T *)((char *)to - bytes.begin);
}

} // namespace detail

// These return a pointer that is indexed as the original is.
template <class T>
GPUPP_DEVICE T *private_copy(const gpupp_work &work, scratch_slot slot, T *original,
                             gpupp_bytes bytes) {
    return detail::copy_section(in_scratch<T>(work, slot), original, bytes, 0, 1);
}

// Where a block runs each iteration, its threads share the leader's copy.
template <class T>
GPUPP_DEVICE T *block_copy(const gpupp_work &work, scratch_slot slot, T *original,
                           gpupp_bytes bytes) {
    T *const leaders = in_scratch<T>(work, slot, thread_id() - thread_in_block());
    T *const copy =
        detail::copy_section(leaders, original, bytes, thread_in_block(), threads_per_block());
    barrier();
    return copy;
}

// A private section of constant size, which may live in registers.
template <class T, long Start, long Length> struct private_array {
    traits::plain<T> items[Length];

    GPUPP_DEVICE explicit private_array(const T *original) {
        for (long k = 0; k < Length; k++)
            copy_object(items[k], (const void *)(original + Start + k));
    }
    GPUPP_DEVICE T *origin() { return items - Start; }
};

} // namespace gpupp
