// What the SYCL back end passes to a kernel's `invoke`.
#pragma once

#include <sycl/sycl.hpp>

#include <optional>

namespace gpupp {

struct sycl_call {
    sycl::handler *handler; // if null, `invoke` only fills in `id`
    sycl::nd_range<3> range;
    size_t shared_bytes;
    std::optional<sycl::kernel_id> id;
};

} // namespace gpupp
