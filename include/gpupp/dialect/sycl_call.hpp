// What the SYCL back end passes to a kernel's `invoke`.
#pragma once

#include <sycl/sycl.hpp>

#include <optional>

namespace gpupp {

// Every kernel asks for sub-groups of this size, which Intel's GPUs and CPUs all offer.
constexpr unsigned warp_size = 32;

struct block_shape {
    unsigned size[3];
};

struct sycl_call {
    sycl::handler *handler; // if null, `invoke` only fills in `id`
    sycl::nd_range<3> range;
    block_shape block;
    size_t shared_bytes;
    std::optional<sycl::kernel_id> id;
};

} // namespace gpupp
