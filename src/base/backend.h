/* The kinds of device that code can be generated for. */
#pragma once

typedef enum { BACKEND_CUDA, BACKEND_EMU, BACKEND_HIP, BACKEND_SYCL, BACKEND_COUNT } Backend;

static inline const char *backend_name(Backend backend) {
    static const char *const names[BACKEND_COUNT] = {"cuda", "emu", "hip", "sycl"};
    return names[backend];
}
