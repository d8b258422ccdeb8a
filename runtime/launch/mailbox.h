/* The memory through which a host thread's kernels answer it. */
#pragma once

#include "base/device.h"

#include <gpupp/abi/launch.h>

enum { MAILBOX_PARTIAL_BYTES = 64 << 10, MOST_PROBED_ARRAYS = 8 };

typedef struct {
    gpupp_shadow shadow;
    gpupp_stretch watched[MOST_PROBED_ARRAYS], valid[MOST_PROBED_ARRAYS];
} ProbeTables;

/* Host memory that the device can write. */
typedef struct {
    gpupp_stop_report report;
    uint64_t verdict; /* of a probe */
    _Alignas(64) char results[];
} Replies;

/* Device memory. */
typedef struct {
    unsigned ticket, claimed; /* zero between kernels, as is the next */
    unsigned long long printed;
    gpupp_meeting meeting;
    ProbeTables probe;
    _Alignas(256) char partials[MAILBOX_PARTIAL_BYTES];
} Counters;

typedef struct Mailbox {
    Replies *replies;
    size_t result_capacity;
    Counters *counters;
    ProbeTables sent;     /* what `counters` holds */
    gpupp_output *output; /* null until a kernel prints */
    unsigned generation;  /* the device's */
    struct Mailbox *next_spare;
} Mailbox;

/* The calling thread's, with room for that many bytes of results. A thread waits for each kernel
 * that uses its mailbox, so one is enough. */
Mailbox *gpupp_mailbox(const Device *device, const char *place, size_t result_bytes);

/* Just that part of it, which spares pinning memory. */
Counters *gpupp_counters(const Device *device, const char *place);

gpupp_output *gpupp_mailbox_output(Mailbox *mailbox, const char *place);

/* Makes it usable again after a kernel that printed, or did not run to its end. */
void gpupp_mailbox_reset(Mailbox *mailbox, const Device *device, const char *place);

/* Watches for an answer, which is quicker than waiting for the stream. The stream is asked between
 * rounds, as a faulted kernel never answers. False if it has waited for the stream after all. */
bool gpupp_await(const char *place, bool (*has_come)(const void *context), const void *context);
