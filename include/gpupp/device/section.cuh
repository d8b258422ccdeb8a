// A reduced section. Its updates are atomic; where it fits in shared memory each block updates
// copies of its own, and adds those to the real one at the end.
//
// A small section has a copy for each lane of a warp, interleaved so that each lane has its own
// bank of the shared memory. Its speed then does not depend on the data.
#pragma once

#include "atomic.cuh"
#include "storage.cuh"

namespace gpupp {

template <class Variant, class Op, class T> class section {
    T *whole, *copies;
    unsigned length, copy_count, own_copy;

    GPUPP_DEVICE T start_of(unsigned k) const {
        if constexpr (Op::has_identity)
            return Op::template identity<T>();
        else
            return *(volatile T *)&whole[k];
    }

    GPUPP_DEVICE bool is_changed(unsigned k, T merged) const {
        if constexpr (__is_class(T))
            return true;
        else
            return bits_as<count>(merged) != bits_as<count>(start_of(k));
    }

  public:
    GPUPP_DEVICE section(const volatile void *pointer, gpupp_bytes bytes, section_slot slot)
        : whole((T *)((char *)pointer + bytes.begin)) {
        if constexpr (Variant::is_disjoint) {
            copies = in_shared<T>(slot.offset);
            length = (unsigned)((bytes.end - bytes.begin) / sizeof(T));
            copy_count = 1u << slot.copy_bits;
            own_copy = thread_in_block() & (copy_count - 1);
            for (unsigned at = thread_in_block(); at < length * copy_count;
                 at += threads_per_block())
                copies[at] = start_of(at >> slot.copy_bits);
            barrier();
        }
    }

    // What this thread updates in place of an element.
    GPUPP_DEVICE T &operator[](const volatile T &element) const {
        if constexpr (!Variant::is_disjoint)
            return (T &)element;
        const unsigned offset = (unsigned)(size_t)&element - (unsigned)(size_t)whole;
        return *(T *)((char *)(copies + own_copy) + offset * copy_count);
    }

    GPUPP_DEVICE void reduce() const {
        if constexpr (Variant::is_disjoint) {
            barrier();
            for (unsigned k = thread_in_block(); k < length; k += threads_per_block()) {
                const T *const of_element = copies + k * copy_count;
                T merged = of_element[own_copy];
                for (unsigned other = 1; other < copy_count; other++)
                    merged = Op::combine(merged, of_element[own_copy ^ other]);
                if (is_changed(k, merged))
                    atomic_combine<Op>(whole[k], merged);
            }
        }
    }
};

} // namespace gpupp
