// A kernel's printf. CUDA's own drops lines without a word once its buffer is full, so each call
// is sent to the host, which formats it. gpupp_output describes the records.
#pragma once

#include "library.cuh"

namespace gpupp {

// An argument for %s, of which at most `limit` bytes may be read.
struct text {
    const char *bytes;
    size_t length;

    GPUPP_DEVICE explicit text(const void *string, size_t limit = SIZE_MAX)
        : bytes(string ? (const char *)string : "(null)"), length(gpupp::strnlen(bytes, limit)) {}
};

namespace detail {

struct print_field {
    const char *bytes; // null for a number
    uint64_t value;    // the number, or the length of the text

    GPUPP_DEVICE count words() const { return bytes ? value / 8 + 1 : 1; }
    GPUPP_DEVICE uint64_t word(count index) const {
        uint64_t packed = bytes ? 0 : value;
        for (count k = 0; bytes && k < 8 && 8 * index + k < value; k++)
            packed |= uint64_t((unsigned char)bytes[8 * index + k]) << 8 * k;
        return packed;
    }
};

template <class T> GPUPP_DEVICE print_field field_of(T argument) {
    if constexpr (traits::same<T, text>)
        return {argument.bytes, argument.length};
    else if constexpr (traits::is_floating<T>)
        return {nullptr, bits_as<uint64_t>(double(argument))};
    else
        return {nullptr, (uint64_t)argument};
}

#if defined(__CUDACC__) || defined(__HIPCC__) || defined(SYCL_LANGUAGE_VERSION)
GPUPP_DEVICE uint64_t acquire(const uint64_t *word) {
    const uint64_t value = *(const volatile uint64_t *)word;
    fence_system();
    return value;
}
GPUPP_DEVICE void release(uint64_t *word, uint64_t value) {
    fence_system();
    *(volatile uint64_t *)word = value;
}
#else
inline uint64_t acquire(const uint64_t *word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
inline void release(uint64_t *word, uint64_t value) {
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}
#endif

__device__ inline void send(gpupp_stop_channel channel, const print_field *fields, int field_count,
                            count stream) {
    constexpr count capacity = GPUPP_OUTPUT_WORDS;
    count size = 1;
    for (int i = 0; i < field_count; i++)
        size += fields[i].words();
    if (size > capacity)
        size = 1, field_count = 0;

    gpupp_output &output = *channel.output;
    const count start = native_add(channel.printed, size);
    while (start + size > capacity && start + size > acquire(&output.taken) + capacity) {
    }
    count next = start + 1;
    GPUPP_NO_UNROLL
    for (int i = 0; i < field_count; i++) {
        GPUPP_NO_UNROLL
        for (count index = 0; index < fields[i].words(); index++)
            output.words[next++ % capacity] = fields[i].word(index);
    }
    release(&output.words[start % capacity], size | stream);
}

} // namespace detail

template <size_t Size, class... Arguments>
GPUPP_DEVICE int print(gpupp_stop_channel channel, const char (&format)[Size],
                       Arguments... arguments) {
    const detail::print_field fields[] = {{format, Size - 1}, detail::field_of(arguments)...};
    detail::send(channel, fields, 1 + sizeof...(arguments), 0);
    return 0; // unused, but `ok || printf(...)` needs a value
}

template <size_t Size, class... Arguments>
GPUPP_DEVICE int print_error(gpupp_stop_channel channel, const char (&format)[Size],
                             Arguments... arguments) {
    const detail::print_field fields[] = {{format, Size - 1}, detail::field_of(arguments)...};
    detail::send(channel, fields, 1 + sizeof...(arguments), GPUPP_FOR_STDERR);
    return 0;
}

} // namespace gpupp
