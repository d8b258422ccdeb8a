#include "emit/cxx/dialect.h"

#include <stdint.h>

const Dialect *dialect_of(Backend backend) {
    static const Dialect dialects[BACKEND_COUNT] = {
        [BACKEND_CUDA] = {.printf_arguments = 32},
        [BACKEND_EMU] = {.printf_arguments = 32},
        [BACKEND_HIP] = {.printf_arguments = SIZE_MAX},
        [BACKEND_SYCL] = {.printf_arguments = SIZE_MAX},
    };
    return &dialects[backend];
}
