#include "launch/mailbox.h"

#include "base/error.h"
#include "memory/mapping/loans.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_RESULT_CAPACITY = 2048, SPINS_PER_ROUND = 2048, MOST_ROUNDS = 64 };

/* A thread that ends leaves its mailbox to the next one. Pinning memory takes milliseconds, and the
 * vendor's runtime may not be called while a thread is ending. */
static pthread_mutex_t spares_lock = PTHREAD_MUTEX_INITIALIZER;
static Mailbox *spares;
static pthread_key_t owner_key;
static _Thread_local Mailbox *own_mailbox;

static void hand_on(void *ended_threads_mailbox) {
    Mailbox *mailbox = ended_threads_mailbox;
    own_mailbox = NULL;
    pthread_mutex_lock(&spares_lock);
    mailbox->next_spare = spares;
    spares = mailbox;
    pthread_mutex_unlock(&spares_lock);
}

static void make_owner_key(void) { pthread_key_create(&owner_key, hand_on); }

static Mailbox *take_mailbox(const char *place) {
    pthread_mutex_lock(&spares_lock);
    Mailbox *mailbox = spares;
    if (mailbox)
        spares = mailbox->next_spare;
    pthread_mutex_unlock(&spares_lock);
    if (!mailbox)
        mailbox = gpupp_need(place, calloc(1, sizeof *mailbox));

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_owner_key);
    pthread_setspecific(owner_key, mailbox);
    return mailbox;
}

static void grow_replies(Mailbox *mailbox, const char *place, size_t result_bytes) {
    size_t capacity = result_bytes > LEAST_RESULT_CAPACITY ? result_bytes : LEAST_RESULT_CAPACITY;
    void *replies = NULL;
    gpupp_check(gpupp_backend.allocate_pinned(sizeof(Replies) + capacity, &replies), place,
                "pin %zu bytes of host memory for the loop's results", capacity);
    if (mailbox->replies) {
        /* The last kernel may have answered without having ended. */
        gpupp_device_wait(place);
        gpupp_backend.release_pinned(mailbox->replies);
    }
    mailbox->replies = memset(replies, 0, sizeof(Replies));
    mailbox->result_capacity = capacity;
}

static void clear_counters(Mailbox *mailbox, const Device *device, const char *place) {
    gpupp_check(
        gpupp_backend.fill(device->stream, mailbox->counters, 0, offsetof(Counters, meeting.slots)),
        place, "clear device memory");
}

Counters *gpupp_counters(const Device *device, const char *place) {
    if (!own_mailbox)
        own_mailbox = take_mailbox(place);
    Mailbox *mailbox = own_mailbox;
    if (mailbox->generation != device->generation)
        *mailbox = (Mailbox){.generation = device->generation};
    if (!mailbox->counters) {
        mailbox->counters = gpupp_pool_take(place, "results", sizeof(Counters));
        clear_counters(mailbox, device, place);
    }
    return mailbox->counters;
}

Mailbox *gpupp_mailbox(const Device *device, const char *place, size_t result_bytes) {
    gpupp_counters(device, place);
    Mailbox *mailbox = own_mailbox;
    if (!mailbox->replies || result_bytes > mailbox->result_capacity)
        grow_replies(mailbox, place, result_bytes);
    return mailbox;
}

gpupp_output *gpupp_mailbox_output(Mailbox *mailbox, const char *place) {
    if (!mailbox->output) {
        void *ring = NULL;
        gpupp_check(gpupp_backend.allocate_pinned(sizeof(gpupp_output), &ring), place,
                    "pin %zu bytes of host memory for what the loop prints", sizeof(gpupp_output));
        mailbox->output = memset(ring, 0, sizeof(gpupp_output));
    }
    return mailbox->output;
}

void gpupp_mailbox_reset(Mailbox *mailbox, const Device *device, const char *place) {
    mailbox->replies->report.kind = GPUPP_RUNNING;
    clear_counters(mailbox, device, place);
}

static void relax(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

bool gpupp_await(const char *place, bool (*has_come)(const void *context), const void *context) {
    bool is_idle = false;
    for (int round = 0; round < MOST_ROUNDS && !is_idle; round++) {
        for (int spin = 0; spin < SPINS_PER_ROUND; spin++) {
            if (has_come(context))
                return true;
            relax();
        }
        gpupp_check(gpupp_backend.poll(gpupp_device_if_started()->stream, &is_idle), place,
                    "wait for the kernel");
    }
    gpupp_device_wait(place);
    return false;
}
