#include "base/device.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/loops.h"
#include "base/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum {
    NOT_STARTED,
    RUNNING,
    SWITCHED_OFF,
    UNUSABLE,
    FORKED,
    ENDED,          /* nothing can be done about that, so it is no error even under `require` */
    NO_SUCH_DEVICE, /* a wrong number is the user's slip, so there is no falling back */
} State;

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic State state;
static Device device;
static int chosen_number = -1;
static char why_not[MESSAGE_CAPACITY];
static atomic_bool has_said_why;
static atomic_bool has_reported_fault, is_exiting;
static atomic_long holding_count;
static volatile gpupp_stray *_Atomic stray; /* null until a kernel checks bounds */
static _Thread_local bool has_met_thread, has_met_managed_memory;

static void note_fork(void) {
    snprintf(why_not, sizeof why_not, "this process was forked after the GPU had started");
    atomic_store(&state, FORKED);
}

static State unusable(BackendStatus status) {
    snprintf(why_not, sizeof why_not, "%s",
             status == BACKEND_OK ? "no device was found" : gpupp_backend.last_error());
    return status == BACKEND_ENDED ? ENDED : UNUSABLE;
}

/* Registered after the vendor's library has started, so that it runs before that shuts down. */
static void report_fault_at_exit(void) {
    atomic_store(&is_exiting, true);
    if (gpupp_loops_in_flight().count > 0 && !has_reported_fault && gpupp_device_if_started())
        gpupp_device_wait("exit");
}

static int users_device(void) {
    return gpupp_backend.users_device ? gpupp_backend.users_device() : -1;
}

static bool open_device(int users_choice) {
    if (gpupp_backend.use_device(device.number) != BACKEND_OK)
        return false;
    if (gpupp_backend.claim_device)
        gpupp_backend.claim_device(device.number);
    bool is_open = gpupp_backend.device_limits(device.number, &device.limits) == BACKEND_OK &&
                   gpupp_backend.stream_create(&device.stream) == BACKEND_OK;
    if (users_choice >= 0 && users_choice != device.number)
        gpupp_backend.use_device(users_choice);
    return is_open;
}

static State start(const Settings *settings) {
    if (settings->offload == OFFLOAD_OFF)
        return SWITCHED_OFF;
    int count = 0;
    BackendStatus status = gpupp_backend.count_devices(&count);
    if (status != BACKEND_OK || count == 0)
        return unusable(status);

    long number = chosen_number >= 0 ? chosen_number : settings->device;
    if (number >= count) {
        snprintf(why_not, sizeof why_not, "GPUPP_DEVICE=%ld names no GPU; there %s %d, so use %s%d",
                 number, count == 1 ? "is" : "are", count, count == 1 ? "" : "0 to ", count - 1);
        return NO_SUCH_DEVICE;
    }
    int users_choice = chosen_number >= 0 ? -1 : users_device();
    number = number >= 0 ? number : users_choice;
    device.number = (int)(number >= 0 ? number : settings->local_rank % count);
    if (!open_device(users_choice))
        return unusable(BACKEND_FAILED);
    atomic_store(&stray, NULL);
    if (device.generation++ == 0) {
        pthread_atfork(NULL, NULL, note_fork);
        (void)atexit(report_fault_at_exit);
    }
    return RUNNING;
}

static bool is_gone(BackendStatus status) {
    return status == BACKEND_RESET || status == BACKEND_ENDED;
}

static inline BackendStatus claim_status(void) {
    bool can_ask = atomic_load(&state) == RUNNING && gpupp_backend.check_claim;
    return can_ask ? gpupp_backend.check_claim(is_exiting) : BACKEND_OK;
}

/* After a reset the device starts anew. */
OUT_OF_LINE static void give_up_claim(const char *place) {
    if (atomic_load(&holding_count) > 0)
        gpupp_fail(
            place,
            "data was still on the GPU, but %s; end gpu_data and call gpupp_data_end before that",
            gpupp_backend.last_error());
    pthread_mutex_lock(&start_lock);
    BackendStatus status = claim_status(); /* another thread may have come first */
    if (is_gone(status))
        atomic_store(&state, status == BACKEND_RESET ? NOT_STARTED : unusable(status));
    pthread_mutex_unlock(&start_lock);
}

OUT_OF_LINE static void start_once(void) {
    const Settings *settings = gpupp_settings();
    int saved_errno = errno;
    pthread_mutex_lock(&start_lock);
    const Doing before = gpupp_clock_switch(DOING_START_UP);
    if (atomic_load(&state) == NOT_STARTED)
        atomic_store(&state, start(settings));
    gpupp_clock_switch(before);
    pthread_mutex_unlock(&start_lock);
    errno = saved_errno;
}

OUT_OF_LINE static void explain_absence(const char *place) {
    if (atomic_load(&state) == SWITCHED_OFF)
        return;
    if (atomic_load(&state) == NO_SUCH_DEVICE)
        gpupp_fail(NULL, "%s", why_not);
    if (gpupp_settings()->offload == OFFLOAD_REQUIRE && atomic_load(&state) != ENDED)
        gpupp_fail(place, "GPUPP_OFFLOAD=require, but there is no usable GPU: %s", why_not);
    if (!atomic_load(&has_said_why) && !atomic_exchange(&has_said_why, true))
        gpupp_say("loops run on the host, since there is no usable GPU: %s", why_not);
}

const Device *gpupp_device_start(const char *place) {
    if (is_gone(claim_status()))
        give_up_claim(place);
    if (atomic_load(&state) == NOT_STARTED)
        start_once();
    const Device *started = gpupp_device_if_started();
    if (!started)
        explain_absence(place);
    return started;
}

/* If this fails, so does the caller's next step, which reports it. */
OUT_OF_LINE static void meet_thread(void) {
    has_met_thread = users_device() >= 0 || gpupp_backend.use_device(device.number) == BACKEND_OK;
}

const Device *gpupp_device_if_started(void) {
    if (atomic_load(&state) != RUNNING)
        return NULL;
    if (!has_met_thread)
        meet_thread();
    return &device;
}

const DeviceLimits *gpupp_device_limits_seen(void) { return &device.limits; }

void gpupp_device_count_holdings(int change) { atomic_fetch_add(&holding_count, change); }

void gpupp_device_note_use(const void *pointer) {
    has_met_managed_memory |= gpupp_device_shares(pointer);
}

bool gpupp_device_shares(const void *pointer) {
    return gpupp_backend.is_managed && gpupp_backend.is_managed(pointer);
}

void gpupp_device_settle(const char *place) {
    if (has_met_managed_memory || atomic_load_explicit(&is_exiting, memory_order_relaxed))
        gpupp_device_wait(place);
    has_met_managed_memory = false;
}

bool gpupp_device_was_forked(void) { return atomic_load(&state) == FORKED; }

bool gpupp_device_choose(int number) {
    pthread_mutex_lock(&start_lock);
    bool is_possible = atomic_load(&state) != RUNNING || device.number == number;
    chosen_number = number;
    pthread_mutex_unlock(&start_lock);
    return is_possible;
}

gpupp_stray *gpupp_device_stray(const char *place) {
    if (!atomic_load(&stray)) {
        void *pinned = NULL;
        gpupp_check(gpupp_backend.allocate_pinned(sizeof(gpupp_stray), &pinned), place,
                    "pin host memory for the loop's bounds checks");
        *(gpupp_stray *)pinned = (gpupp_stray){0};
        if (!atomic_compare_exchange_strong(&stray, &(volatile gpupp_stray *){NULL}, pinned))
            gpupp_backend.release_pinned(pinned);
    }
    return (gpupp_stray *)atomic_load(&stray);
}

BackendStatus gpupp_device_stray_status(void) {
    const volatile gpupp_stray *found = atomic_load(&stray);
    return found && found->name ? BACKEND_LOST : BACKEND_OK;
}

__attribute__((noreturn)) static void report_fault(const char *place) {
    const char *cause = gpupp_backend.last_error();
    atomic_store(&has_reported_fault, true);
    if (gpupp_device_stray_status() != BACKEND_OK) {
        const gpupp_stray found = *atomic_load(&stray);
        gpupp_fail(found.place,
                   "the loop reaches outside '%s', or outside the section of it that is listed; "
                   "check the subscripts, or list all that it uses as %s[start:length]",
                   found.name, found.name);
    }
    LoopsInFlight loops = gpupp_loops_in_flight();
    if (loops.count == 0)
        gpupp_fail(place, "the GPU faulted while none of gpupp's loops was in flight: %s", cause);
    char stack_advice[MESSAGE_CAPACITY / 4] = "";
    if (loops.one_recurses)
        snprintf(stack_advice, sizeof stack_advice,
                 "; if recursion outgrew its %zu bytes of stack, raise GPUPP_STACK_SIZE",
                 gpupp_settings()->stack_bytes);
    if (loops.count == 1)
        gpupp_fail(loops.places,
                   "this loop faulted on the GPU: %s%s; to find the statement, build with "
                   "--backend=emu -g -fsanitize=address",
                   cause, stack_advice);
    gpupp_fail(place,
               "one of the loops in flight (%s) faulted on the GPU: %s%s; GPUPP_PROFILE=1 waits "
               "after each loop, and so tells which",
               loops.places, cause, stack_advice);
}

void gpupp_fail_to(BackendStatus status, const char *place, const char *action, ...) {
    if (status == BACKEND_LOST)
        report_fault(place);
    char text[MESSAGE_CAPACITY / 2];
    va_list arguments;
    va_start(arguments, action);
    vsnprintf(text, sizeof text, action, arguments);
    va_end(arguments);
    gpupp_fail(place, "cannot %s: %s", text, gpupp_backend.last_error());
}

BackendStatus gpupp_device_try_wait(void) {
    uint64_t last_launch = gpupp_last_launch();
    BackendStatus status = gpupp_backend.wait(device.stream);
    if (status == BACKEND_OK)
        status = gpupp_device_stray_status();
    status = is_gone(status) ? BACKEND_OK : status; /* then nothing is running */
    if (status == BACKEND_OK)
        gpupp_launches_ended(last_launch);
    return status;
}

void gpupp_device_wait(const char *place) {
    gpupp_check(gpupp_device_try_wait(), place, "wait for the GPU");
}
