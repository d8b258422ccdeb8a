#include "emit/cxx/dialect.h"

#include <stdint.h>

const Dialect *dialect_of(Backend backend) {
    static const Dialect dialects[BACKEND_COUNT] = {
        [BACKEND_CUDA] = {"printf", 32},
        [BACKEND_EMU] = {"printf", 32},
        [BACKEND_HIP] = {"printf", SIZE_MAX},
        [BACKEND_SYCL] = {"::sycl::ext::oneapi::experimental::printf", SIZE_MAX},
    };
    return &dialects[backend];
}
