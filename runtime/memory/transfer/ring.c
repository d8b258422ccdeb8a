#include "memory/transfer/ring.h"

#include "base/device.h"
#include "base/threads.h"
#include "memory/transfer/staging.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    MOST_LANES = 8, /* a lane is a thread, the caller's first, with two slots that take turns */
    SMALLEST_TRANSFER = 1 << 20,
    SMALLEST_CHUNK = 128 << 10,
    SMALLEST_SLOT = 128 << 10,
    LARGEST_SLOT = 2 << 20, /* so at most 32 MiB are locked */
    /* Locking a byte takes as long as the ring saves on moving six, so the ring grows only to this
     * fraction of all that has been moved, or is about to be. */
    MOVED_PER_LOCKED_BYTE = 8,
    SLOT_GROWTH = 4,
};

typedef struct {
    const Transfer *transfer;
    uintptr_t end;
    size_t chunk_bytes;
    _Atomic uintptr_t next;
    atomic_bool has_failed;
} Job;

typedef struct {
    BackendStream *streams[2];
    char *slots[2];
} Lane;

/* Held for a whole transfer. */
static pthread_mutex_t ring_lock = PTHREAD_MUTEX_INITIALIZER;
static Lane lanes[MOST_LANES];
static size_t lane_count, slot_bytes, moved_bytes;
static char *locked_memory;
static bool cannot_grow;
static unsigned generation;

static pthread_mutex_t job_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t job_offered = PTHREAD_COND_INITIALIZER;
static pthread_cond_t helpers_left = PTHREAD_COND_INITIALIZER;
static Job *offered_job;
static size_t vacancies, helper_count;

static Range claim_chunk(Job *job) {
    uintptr_t begin = atomic_fetch_add(&job->next, job->chunk_bytes);
    return job->has_failed ? (Range){0}
                           : (Range){begin, lesser(job->end, begin + job->chunk_bytes)};
}

static void work_on(Job *job, const Lane *lane) {
    Range chunks[2] = {{0}};
    for (int turn = 0;; turn ^= 1) {
        char *slot = lane->slots[turn];
        BackendStream *stream = lane->streams[turn];
        if (!range_is_empty(chunks[turn]) &&
            gpupp_chunk_end(job->transfer, chunks[turn], slot, stream) != BACKEND_OK)
            job->has_failed = true;
        chunks[turn] = claim_chunk(job);
        if (range_is_empty(chunks[turn])) {
            if (range_is_empty(chunks[turn ^ 1]))
                return;
        } else if (gpupp_chunk_begin(job->transfer, chunks[turn], slot, stream) != BACKEND_OK) {
            job->has_failed = true;
            chunks[turn] = (Range){0};
        }
    }
}

static void *help(void *lane) {
    gpupp_device_if_started();
    pthread_mutex_lock(&job_lock);
    for (;;) {
        while (vacancies == 0)
            pthread_cond_wait(&job_offered, &job_lock);
        Job *job = offered_job;
        vacancies--;
        helper_count++;
        pthread_mutex_unlock(&job_lock);
        work_on(job, lane);
        pthread_mutex_lock(&job_lock);
        if (--helper_count == 0)
            pthread_cond_signal(&helpers_left);
    }
    return NULL;
}

static bool start_helper(Lane *lane) {
    pthread_t thread;
    return gpupp_thread_start(&thread, COPY_THREAD, help, lane) && pthread_detach(thread) == 0;
}

static bool open_lane(Lane *lane) {
    if (gpupp_backend.stream_create(&lane->streams[0]) != BACKEND_OK)
        return false;
    if (gpupp_backend.stream_create(&lane->streams[1]) == BACKEND_OK) {
        if (lane == lanes || start_helper(lane))
            return true;
        gpupp_backend.stream_destroy(lane->streams[1]);
    }
    gpupp_backend.stream_destroy(lane->streams[0]);
    return false;
}

static void open_lanes(void) {
    cpu_set_t allowed;
    size_t wanted = MOST_LANES;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        wanted = lesser(wanted, (size_t)CPU_COUNT(&allowed));
    while (lane_count < wanted && open_lane(&lanes[lane_count]))
        lane_count++;
}

static void grow(size_t following_bytes) {
    size_t affordable = (moved_bytes + following_bytes) / MOVED_PER_LOCKED_BYTE / MOST_LANES / 2;
    size_t bytes = 0;
    for (size_t size = SMALLEST_SLOT; size <= lesser(affordable, LARGEST_SLOT); size *= SLOT_GROWTH)
        bytes = size;
    if (bytes <= slot_bytes || cannot_grow)
        return;
    if (lane_count == 0)
        open_lanes();
    void *memory;
    cannot_grow = lane_count == 0 ||
                  gpupp_backend.allocate_pinned(2 * lane_count * bytes, &memory) != BACKEND_OK;
    if (cannot_grow)
        return;
    if (locked_memory)
        gpupp_backend.release_pinned(locked_memory);
    locked_memory = memory;
    slot_bytes = bytes;
    for (size_t slot = 0; slot < 2 * lane_count; slot++)
        lanes[slot / 2].slots[slot % 2] = locked_memory + slot * bytes;
}

/* A reset of the device leaves the helpers, but neither their streams nor their slots. */
static void renew(void) {
    generation = gpupp_device_if_started()->generation;
    locked_memory = NULL;
    slot_bytes = moved_bytes = 0;
    for (size_t i = 0; i < 2 * lane_count; i++)
        cannot_grow |= gpupp_backend.stream_create(&lanes[i / 2].streams[i % 2]) != BACKEND_OK;
}

static bool share_out(const Transfer *transfer, Range range) {
    size_t even_share = round_up(range_size(range) / (2 * lane_count), 4096);
    Job job = {.transfer = transfer,
               .end = range.end,
               .chunk_bytes = lesser(slot_bytes, greater(even_share, SMALLEST_CHUNK)),
               .next = range.begin};

    pthread_mutex_lock(&job_lock);
    offered_job = &job;
    vacancies = lesser(lane_count, range_size(range) / job.chunk_bytes) - 1;
    pthread_cond_broadcast(&job_offered);
    pthread_mutex_unlock(&job_lock);

    work_on(&job, &lanes[0]);

    pthread_mutex_lock(&job_lock);
    vacancies = 0;
    while (helper_count > 0)
        pthread_cond_wait(&helpers_left, &job_lock);
    offered_job = NULL;
    pthread_mutex_unlock(&job_lock);
    return !job.has_failed;
}

/* A forked child, which lacks the helpers, has no device either and so never comes here. */
bool gpupp_ring_transfer(const Transfer *transfer) {
    Range range = transfer_device_range(transfer);
    if (range_size(range) < SMALLEST_TRANSFER)
        return false;
    pthread_mutex_lock(&ring_lock);
    if (generation != gpupp_device_if_started()->generation)
        renew();
    moved_bytes += range_size(range);
    grow(transfer->following_bytes);
    /* The lanes' streams are not ordered with the main one. */
    bool is_done =
        slot_bytes > 0 && gpupp_device_try_wait() == BACKEND_OK && share_out(transfer, range);
    pthread_mutex_unlock(&ring_lock);
    return is_done;
}
