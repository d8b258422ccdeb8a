#include "profile/profile.h"

#include "base/clock.h"
#include "base/device.h"
#include "base/settings.h"
#include "profile/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUCKET_COUNT = 1021 };

static pthread_mutex_t copies_lock = PTHREAD_MUTEX_INITIALIZER;
static CopyTotal *copies, *buckets[BUCKET_COUNT];
/* The process that recorded last, so that a forked child does not repeat its parent's report. */
static _Atomic pid_t recorder;

void gpupp_profile_add(LoopRecord *loop, LoopFigure figure, uint64_t amount) {
    if (!gpupp_settings()->profile)
        return;
    atomic_store(&recorder, getpid());
    atomic_fetch_add(&loop->figures[figure], amount);
}

static size_t hash(size_t seed, const char *text) {
    for (; *text; text++)
        seed = seed * 31 + (unsigned char)*text;
    return seed;
}

/* Null if the host is out of memory, which only makes the profile incomplete. */
static CopyTotal *total_for(const CopyEvent *copy) {
    CopyTotal **bucket = &buckets[hash(hash(0, copy->place), copy->name) % BUCKET_COUNT];
    for (CopyTotal *total = *bucket; total; total = total->next_in_bucket)
        if (total->cause == copy->cause && strcmp(total->place, copy->place) == 0 &&
            strcmp(total->name, copy->name) == 0)
            return total;

    size_t place_bytes = strlen(copy->place) + 1;
    size_t name_bytes = strlen(copy->name) + 1;
    CopyTotal *total = malloc(sizeof *total + place_bytes + name_bytes);
    if (!total)
        return NULL;
    char *text = (char *)(total + 1);
    *total = (CopyTotal){.next = copies,
                         .next_in_bucket = *bucket,
                         .place = memcpy(text, copy->place, place_bytes),
                         .name = memcpy(text + place_bytes, copy->name, name_bytes),
                         .cause = copy->cause};
    copies = *bucket = total;
    return total;
}

void gpupp_profile_copy(const CopyEvent *copy, uint64_t nanoseconds) {
    atomic_store(&recorder, getpid());
    pthread_mutex_lock(&copies_lock);
    CopyTotal *total = total_for(copy);
    if (total) {
        if (total->count[copy->direction]++ == 0)
            total->first_address[copy->direction] = copy->address;
        total->at_first_address[copy->direction] +=
            copy->address == total->first_address[copy->direction];
        total->bytes[copy->direction] += copy->bytes;
        total->nanoseconds += nanoseconds;
    }
    pthread_mutex_unlock(&copies_lock);
}

/* A destructor runs after the atexit functions, which may launch too. */
__attribute__((destructor)) static void report_at_exit(void) {
    if (atomic_load(&recorder) != getpid())
        return;
    pthread_mutex_lock(&copies_lock);
    const Profile profile = {gpupp_loops(), copies, gpupp_device_limits_seen(), gpupp_clock_wall()};
    gpupp_profile_report(stderr, &profile);
    gpupp_profile_advise(stderr, &profile);
    pthread_mutex_unlock(&copies_lock);
}
