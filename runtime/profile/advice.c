/* What to change, for the costs that a profile shows. */
#include "base/clock.h"
#include "profile/report.h"

#include <inttypes.h>

enum {
    REPEATS_WORTH_ADVICE = 3,
    MOST_ADVICE = 5,
    LEAST_BYTES_WORTH_A_LAUNCH = 16 << 10,
    SHARE_WORTH_ADVICE = 20,          /* a loop must take one part in so many of the run */
    SHORT_KERNEL_NANOSECONDS = 20000, /* little more than an empty one takes */
    SLOW_LAUNCH_NANOSECONDS = 100000,
    FEW_THREADS_FRACTION = 16,
    POOR_PERCENT_OF_PEAK = 5,
};

static uint64_t copy_count(const CopyTotal *copy) {
    return copy->count[COPY_UPLOAD] + copy->count[COPY_DOWNLOAD];
}

static uint64_t copy_bytes(const CopyTotal *copy) {
    return copy->bytes[COPY_UPLOAD] + copy->bytes[COPY_DOWNLOAD];
}

static const char *remedy_for(const CopyTotal *copy) {
    switch (copy->cause) {
    case COPY_FOR_LAUNCH:
        return "it does not stay on the GPU between this loop's launches; list it in a gpu_data "
               "around the code that repeats them";
    case COPY_FOR_REGION:
        return "this region is entered again and again; move it outside the loop that repeats it";
    case COPY_FOR_UPDATE: return "update less often, or only the part that is needed";
    case COPY_FOR_HOST_ACCESS:
        return copy_bytes(copy) / copy_count(copy) < LEAST_BYTES_WORTH_A_LAUNCH
                   ? "host code on this line waits for the GPU each time; run it less often"
                   : "host code on this line uses it; make that code a gpu_launch too, or run it "
                     "less often";
    case COPY_FOR_UNSEEN_CODE:
        return "gpupp cannot see what follows this line, so all data goes back; move that out of "
               "the repeated part, build it with gpupp-cc, or list the array in a gpu_data";
    case COPY_FOR_ROOM: return "the GPU's memory ran short; work on less data at a time";
    }
    return "";
}

/* One pass through many rows of one name is no repetition. */
static uint64_t repeats(const CopyTotal *copy) {
    enum { MANY_COPIES = 100 };
    const bool counts_all = copy->cause == COPY_FOR_HOST_ACCESS ? copy_count(copy) >= MANY_COPIES
                                                                : copy->cause != COPY_FOR_REGION;
    const uint64_t *count = counts_all ? copy->count : copy->at_first_address;
    return count[COPY_UPLOAD] > count[COPY_DOWNLOAD] ? count[COPY_UPLOAD] : count[COPY_DOWNLOAD];
}

/* An upload at a launch may only be the echo of a host line that took the array back. Names cannot
 * tell, since swaps and calls change them. */
static bool is_echo(const CopyTotal *copy, const CopyTotal *copies) {
    if (copy->cause != COPY_FOR_LAUNCH || copy->count[COPY_DOWNLOAD] >= REPEATS_WORTH_ADVICE)
        return false;
    if (copy->at_first_address[COPY_UPLOAD] == 1) /* new data each time, as far as is known */
        return true;
    for (const CopyTotal *other = copies; other; other = other->next) {
        bool takes_it = other->cause == COPY_FOR_UNSEEN_CODE || other->cause == COPY_FOR_ROOM ||
                        other->cause == COPY_FOR_HOST_ACCESS;
        if (takes_it && 2 * repeats(other) >= repeats(copy) &&
            repeats(other) >= REPEATS_WORTH_ADVICE)
            return true;
    }
    return false;
}

static void advise_on_copies(FILE *out, const CopyTotal *copies) {
    const CopyTotal *worst[MOST_ADVICE + 1] = {0};
    for (const CopyTotal *copy = copies; copy; copy = copy->next) {
        if (repeats(copy) < REPEATS_WORTH_ADVICE || is_echo(copy, copies))
            continue;
        size_t rank = MOST_ADVICE;
        for (; rank > 0 && (!worst[rank - 1] || worst[rank - 1]->nanoseconds < copy->nanoseconds);
             rank--)
            worst[rank] = worst[rank - 1];
        worst[rank] = copy;
    }
    for (size_t rank = 0; rank < MOST_ADVICE && worst[rank]; rank++) {
        const CopyTotal *copy = worst[rank];
        fprintf(out,
                "gpupp: advice: %s: '%s' was copied %" PRIu64 " times (%" PRIu64
                " bytes, %.3f ms): %s\n",
                copy->place, copy->name, copy_count(copy), copy_bytes(copy),
                milliseconds(copy->nanoseconds), remedy_for(copy));
    }
}

static bool is_usual(const LoopRecord *loop, LoopFigure figure) {
    return 2 * loop->figures[figure] > loop->figures[LOOP_LAUNCHES];
}

static const char *remedy_for_runtime(const LoopRecord *loop) {
    if (loop->figures[LOOP_LAUNCHES] < REPEATS_WORTH_ADVICE)
        return NULL;
    if (is_usual(loop, LOOP_CHECKS))
        return "most launches first check on the GPU that iterations are independent; if you are "
               "sure that they are, add 'independent'";
    return is_usual(loop, LOOP_WALKS)
               ? "most launches follow each pointer in an array anew; keep host code from using "
                 "its rows between launches, remove any gpu_data, or make it one flat array"
               : NULL;
}

static const char *remedy_for_kernel(const LoopRecord *loop, const DeviceLimits *device) {
    const uint64_t threads = loop->figures[LOOP_THREADS] / loop->figures[LOOP_LAUNCHES];
    if (is_usual(loop, LOOP_CAUTIOUS))
        return "its arrays overlap or its iterations may meet, so it runs in a slower way; "
               "--report shows what each launch tests";
    if (threads * FEW_THREADS_FRACTION <
        (uint64_t)device->processors * (uint64_t)device->threads_per_processor)
        return "its threads leave most of the GPU idle; remove clauses that fix its shape, or see "
               "with --report why its inner loops run in order";
    const double share =
        share_of_peak(device, loop->figures[LOOP_TRAFFIC], loop->figures[LOOP_KERNEL_TIME]);
    return share > 0 && share < POOR_PERCENT_OF_PEAK && !is_usual(loop, LOOP_TILED)
               ? "it uses little of the memory's bandwidth; unless it computes much for each "
                 "byte, look in --report for atomic updates and loops that run in order"
               : NULL;
}

static void advise_on_loop(FILE *out, const Profile *profile, const LoopRecord *loop,
                           bool may_fuse) {
    const uint64_t launches = loop->figures[LOOP_LAUNCHES], all = loop->figures[LOOP_LAUNCH_TIME],
                   kernel = loop->figures[LOOP_KERNEL_TIME], runtime = rest_of(all, kernel);
    const uint64_t run = rest_of(profile->wall_nanoseconds, gpupp_clock_total(DOING_START_UP));
    if (launches == 0 || all * SHARE_WORTH_ADVICE < run)
        return;
    const char *remedy = NULL;
    if (runtime > kernel && runtime / launches > SLOW_LAUNCH_NANOSECONDS)
        remedy = remedy_for_runtime(loop);
    else if (kernel / launches > SLOW_LAUNCH_NANOSECONDS)
        remedy = remedy_for_kernel(loop, profile->device);
    else if (kernel / launches < SHORT_KERNEL_NANOSECONDS && launches >= 100 && !may_fuse)
        remedy = "launching takes longer than its work; if the loop around it has only parallel "
                 "loops and scalar code, put the pragma there, so that they become one kernel";
    if (remedy)
        fprintf(out, "gpupp: advice: %s: its launches took %.3f ms: %s\n", loop->place,
                milliseconds(all), remedy);
}

void gpupp_profile_advise(FILE *out, const Profile *profile) {
    advise_on_copies(out, profile->copies);
    bool may_fuse = false;
    for (const LoopRecord *loop = profile->loops; loop; loop = loop->next)
        if (loop->figures[LOOP_NOT_FUSED] > 0) {
            may_fuse = true;
            fprintf(out,
                    "gpupp: note: %s: the launches in this loop were timed one by one; without "
                    "the profile, short ones run as one kernel\n",
                    loop->place);
        }
    for (const LoopRecord *loop = profile->loops; loop; loop = loop->next)
        advise_on_loop(out, profile, loop, may_fuse);
}
