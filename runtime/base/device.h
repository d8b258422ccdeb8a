/* The process's one device, and the one in-order stream that all host threads share. */
#pragma once

#include "base/backend.h"

#include <gpupp/abi/launch.h>

typedef enum { COPY_UPLOAD, COPY_DOWNLOAD } CopyDirection;

typedef struct {
    int number;
    DeviceLimits limits;
    BackendStream *stream;
    /* Counts its starts, from 1. What was made on it in an earlier one has been destroyed. */
    unsigned generation;
} Device;

/* Starts the device on first use and after a reset, and makes it the calling thread's unless that
 * has chosen its own: call it before the back end.
 * Null means that all loops run on the host; under GPUPP_OFFLOAD=require that is an error. */
const Device *gpupp_device_start(const char *place);

/* The same, but null if nothing has started it yet. It never fails. */
const Device *gpupp_device_if_started(void);

/* Also once the device has shut down. Zeros if it never started. */
const DeviceLimits *gpupp_device_limits_seen(void);

/* Whether this process was forked from one whose device had started. Both functions above then give
 * null, and what only the device held is out of reach. */
bool gpupp_device_was_forked(void);

/* Counts the copies of the user's data on the device, to lose which is an error. */
void gpupp_device_count_holdings(int change);

/* Whether this device memory is managed, so that host code may touch it with no call to gpupp. */
bool gpupp_device_shares(const void *pointer);

/* The first notes device memory that the calling thread's launch uses. The second ends the launch,
 * and waits for it if nothing else would in time: for managed memory, or during exit. */
void gpupp_device_note_use(const void *pointer);
void gpupp_device_settle(const char *place);

/* Picks the device to start. False if another has started. */
bool gpupp_device_choose(int number);

/* Fails unless `status` is BACKEND_OK. `action` completes "cannot ...". If a kernel has faulted,
 * the message names the loops in flight instead. */
#define gpupp_check(status, place, ...)                                                            \
    do {                                                                                           \
        const BackendStatus checked = (status);                                                    \
        if (checked != BACKEND_OK)                                                                 \
            gpupp_fail_to(checked, place, __VA_ARGS__);                                            \
    } while (0)
void gpupp_fail_to(BackendStatus status, const char *place, const char *action, ...)
    __attribute__((format(printf, 3, 4), noreturn, cold));

/* Where kernels report an access outside an array; and BACKEND_LOST once one has. */
gpupp_stray *gpupp_device_stray(const char *place);
BackendStatus gpupp_device_stray_status(void);

/* Waits for all that is on the stream, and fails like gpupp_check. The device must have started. */
void gpupp_device_wait(const char *place);

/* The same for a caller that holds a lock, and passes the status to gpupp_check later. */
BackendStatus gpupp_device_try_wait(void);
