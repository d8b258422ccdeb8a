// A reduced section. Its updates are atomic; where it fits in shared memory each block updates a
// copy of its own, and adds that to the real one at the end.
#pragma once

#include "atomic.cuh"

namespace gpupp {

template <class Variant, class Op, class Item> class section {
    using T = traits::element<Item>;
    T *whole, *copy;
    unsigned length;

  public:
    // Redirects `pointer` to the block's copy.
    GPUPP_DEVICE section(Item *&pointer, gpupp_bytes bytes, size_t shared_offset) {
        if constexpr (Variant::is_disjoint) {
            whole = (T *)((char *)pointer + bytes.begin);
            copy = (T *)(dynamic_shared() + shared_offset);
            length = (unsigned)((bytes.end - bytes.begin) / sizeof(T));
            pointer = (Item *)((char *)copy - bytes.begin);
            for (unsigned k = thread_in_block(); k < length; k += threads_per_block())
                if constexpr (Op::has_identity)
                    copy[k] = Op::template identity<T>();
                else
                    copy[k] = *(volatile T *)&whole[k];
            barrier();
        }
    }

    GPUPP_DEVICE void reduce() const {
        if constexpr (Variant::is_disjoint) {
            barrier();
            for (unsigned k = thread_in_block(); k < length; k += threads_per_block())
                if (is_changed(k))
                    atomic_combine<Op>(whole[k], copy[k]);
        }
    }

  private:
    GPUPP_DEVICE bool is_changed(unsigned k) const {
        if constexpr (!Op::has_identity)
            return copy[k] != *(volatile T *)&whole[k];
        else if constexpr (__is_class(T))
            return true;
        else
            return bits_as<count>(copy[k]) != bits_as<count>(Op::template identity<T>());
    }
};

template <class Variant, class Op, class Item>
GPUPP_DEVICE section<Variant, Op, Item> open_section(Item *&pointer, gpupp_bytes bytes,
                                                     size_t shared_offset) {
    return {pointer, bytes, shared_offset};
}

} // namespace gpupp
