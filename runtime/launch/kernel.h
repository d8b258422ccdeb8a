/* One run of a loop's kernel, from its data going up to its answer. */
#pragma once

#include "launch/mailbox.h"
#include "launch/site.h"
#include "memory/mapping/launch_data.h"

typedef struct {
    const Device *device;
    gpupp_site *site;
    const gpupp_request *request;
    bool data_may_stay;
    bool must_end; /* the caller needs the kernel to have ended */

    /* Set by gpupp_kernel_start. */
    LaunchData *data;
    Mailbox *mailbox; /* null for a kernel that has nothing to say */
    uint64_t number;  /* among all launches */
    bool has_ended;
} KernelRun;

/* Places the data and queues the kernel, and waits for it if anything but its reductions asks for
 * that. If the kernel stops the program, this does not return. The caller finishes `data`. False if
 * the loop must run on the host instead. */
bool gpupp_kernel_start(KernelRun *run, const Shapes *shapes);

/* The bytes that gpupp_result.offset counts from, once they are there. */
const char *gpupp_kernel_results(const KernelRun *run);
