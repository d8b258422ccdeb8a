// Ending the program from a kernel. The thread leaves a report for the host and ends; a trap would
// take the device's data and the kernel's printed lines with it.
#pragma once

#include "loop.cuh"

namespace gpupp {

namespace detail {

__device__ inline void stop(gpupp_stop_channel channel, int kind, int code, const char *text,
                            long first = 0, long second = 0) {
    if (compare_and_swap(channel.claimed, 0u, 1u) == 0) {
        gpupp_stop_report &report = *channel.report;
        size_t length = 0;
        GPUPP_NO_UNROLL
        for (; text[length] && length < sizeof report.text - 1; length++)
            report.text[length] = text[length];
        report.text[length] = '\0';
        report.code = code;
        report.values[0] = first;
        report.values[1] = second;
        fence_system();
        *(volatile int *)&report.kind = kind;
        fence_system();
    }
}

} // namespace detail

GPUPP_DEVICE void stop_exit(gpupp_stop_channel channel, int status) {
    detail::stop(channel, GPUPP_EXITED, status, "");
    end_thread();
}

GPUPP_DEVICE void stop_abort(gpupp_stop_channel channel) {
    detail::stop(channel, GPUPP_ABORTED, 0, "");
    end_thread();
}

GPUPP_DEVICE void stop_assert(gpupp_stop_channel channel, const char *message) {
    detail::stop(channel, GPUPP_ASSERT_FAILED, 0, message);
    end_thread();
}

GPUPP_DEVICE void stop_with(gpupp_stop_channel channel, const char *error) {
    detail::stop(channel, GPUPP_FAILED, 0, error);
    end_thread();
}

// An error of gpupp's own. The thread goes on, so the caller must skip what cannot be done.
GPUPP_DEVICE void fail(gpupp_stop_channel channel, const char *message, long first = 0,
                       long second = 0) {
    detail::stop(channel, GPUPP_FAILED, 0, message, first, second);
}

// A gpu_loop whose counter might wrap or miss its bound.
template <class T, test Test, class Bound>
GPUPP_DEVICE loop<T> loop_of(gpupp_stop_channel channel, const char *message, T start, Bound bound,
                             long step) {
    loop<T> counted{start, step, 0};
    if (detail::count_trips<Test>(counted, bound))
        return counted;
    fail(channel, message);
    return {start, step, 0};
}

} // namespace gpupp
