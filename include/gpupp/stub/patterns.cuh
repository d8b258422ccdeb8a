// How a stub describes its accesses, once the runtime has found that they may meet:
//
//     add.writes(0, 8, 4).parallel(1, 4, 0, n - 1);
//
// is 4 bytes of array 0, at offset 8 + 4 * k, for k from 0 to n - 1 in the parallel loop number 1.
#pragma once

#include "../abi/independence.h"
#include "wide.cuh"

// They are seldom called, and a stub may have many calls.
#define GPUPP_SELDOM __attribute__((cold, noinline))

namespace gpupp {

class patterns {
    gpupp_pattern *const first;
    size_t used = 0;
    gpupp_pattern *last = nullptr;

    long offset(const wide &value) {
        last->is_anywhere |= !value.is_offset();
        return value.as<long>();
    }

    GPUPP_SELDOM patterns &add(size_t array, bool is_write, const wide &start, const wide &size,
                               truth condition) {
        last = first + used;
        used += bool(condition);
        *last = {};
        last->array = array;
        last->is_write = is_write;
        last->group = -1;
        last->start = offset(start);
        last->size = offset(size);
        return *this;
    }

    GPUPP_SELDOM patterns &axis(int loop, int kind, const wide &stride, const wide &low,
                                const wide &high) {
        last->axes[last->axis_count++] = {loop, kind, offset(stride), offset(low), offset(high)};
        return *this;
    }

  public:
    explicit patterns(gpupp_pattern *room) : first(room) {}
    size_t count() const { return used; }

    patterns &reads(size_t array, wide start, wide size, truth condition = true) {
        return add(array, false, start, size, condition);
    }
    patterns &writes(size_t array, wide start, wide size, truth condition = true) {
        return add(array, true, start, size, condition);
    }
    patterns &reads_anywhere(size_t array) { return reads(array, wide(1) / 0, 0); }
    patterns &writes_anywhere(size_t array) { return writes(array, wide(1) / 0, 0); }

    patterns &parallel(int loop, wide stride, wide low, wide high) {
        return axis(loop, GPUPP_MARKED, stride, low, high);
    }
    patterns &chosen(int loop, wide stride, wide low, wide high) {
        return axis(loop, GPUPP_CHOSEN, stride, low, high);
    }
    patterns &serial(int loop, wide stride, wide low, wide high) {
        return axis(loop, GPUPP_IN_ORDER, stride, low, high);
    }

    patterns &shares(int group) {
        last->group = group;
        return *this;
    }
    patterns &shares_if_atomic(int group) {
        last->is_atomic_if_needed = true;
        return shares(group);
    }
};

} // namespace gpupp
