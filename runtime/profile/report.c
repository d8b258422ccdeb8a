#include "profile/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    REPEATS_WORTH_ADVICE = 3,
    MOST_ADVICE = 5,
    /* A loop is too short for the GPU if it is launched this often, with so few iterations on
     * average, and its kernel takes little more than an empty one. */
    SHORT_LOOP_LAUNCHES = 100,
    SHORT_LOOP_ITERATIONS = 1000,
    SHORT_KERNEL_NANOSECONDS = 20000,
};

/* A loop, or a host statement that made copies. */
typedef struct {
    const char *place;
    uint64_t launches, host_runs, kernel_nanoseconds, bytes[2], copy_nanoseconds;
} Row;

static double milliseconds(uint64_t nanoseconds) { return (double)nanoseconds / 1e6; }

static int by_place(const void *a, const void *b) {
    return strcmp(((const Row *)a)->place, ((const Row *)b)->place);
}

static int by_time(const void *a, const void *b) {
    const Row *first = a;
    const Row *second = b;
    uint64_t first_time = first->kernel_nanoseconds + first->copy_nanoseconds;
    uint64_t second_time = second->kernel_nanoseconds + second->copy_nanoseconds;
    return first_time == second_time ? by_place(a, b) : first_time > second_time ? -1 : 1;
}

static void add_row(Row *sum, const Row *row) {
    sum->launches += row->launches;
    sum->host_runs += row->host_runs;
    sum->kernel_nanoseconds += row->kernel_nanoseconds;
    sum->bytes[COPY_UPLOAD] += row->bytes[COPY_UPLOAD];
    sum->bytes[COPY_DOWNLOAD] += row->bytes[COPY_DOWNLOAD];
    sum->copy_nanoseconds += row->copy_nanoseconds;
}

/* Fills in one row per place, the costliest first, and returns how many. */
static size_t gather(Row *rows, const LoopRecord *loops, const CopyTotal *copies) {
    size_t count = 0;
    for (const LoopRecord *loop = loops; loop; loop = loop->next)
        if (loop->launches || loop->host_runs)
            rows[count++] = (Row){.place = loop->place,
                                  .launches = loop->launches,
                                  .host_runs = loop->host_runs,
                                  .kernel_nanoseconds = loop->kernel_nanoseconds};
    for (const CopyTotal *copy = copies; copy; copy = copy->next)
        rows[count++] = (Row){.place = copy->place,
                              .bytes = {copy->bytes[COPY_UPLOAD], copy->bytes[COPY_DOWNLOAD]},
                              .copy_nanoseconds = copy->nanoseconds};
    qsort(rows, count, sizeof *rows, by_place);
    size_t merged = 0;
    for (size_t i = 0; i < count; i++) {
        if (merged > 0 && by_place(&rows[merged - 1], &rows[i]) == 0)
            add_row(&rows[merged - 1], &rows[i]);
        else
            rows[merged++] = rows[i];
    }
    qsort(rows, merged, sizeof *rows, by_time);
    return merged;
}

static void print_row(FILE *out, int width, const Row *row) {
    fprintf(out, "  %-*s %9" PRIu64 " %9" PRIu64 " %11.3f %14" PRIu64 " %14" PRIu64 " %11.3f\n",
            width, row->place, row->launches + row->host_runs, row->host_runs,
            milliseconds(row->kernel_nanoseconds), row->bytes[COPY_UPLOAD],
            row->bytes[COPY_DOWNLOAD], milliseconds(row->copy_nanoseconds));
}

static void print_table(FILE *out, const LoopRecord *loops, const CopyTotal *copies) {
    size_t capacity = 1;
    for (const LoopRecord *loop = loops; loop; loop = loop->next)
        capacity++;
    for (const CopyTotal *copy = copies; copy; copy = copy->next)
        capacity++;
    Row *rows = calloc(capacity, sizeof *rows);
    if (!rows)
        return;
    size_t count = gather(rows, loops, copies);
    Row total = {.place = "total"};
    size_t width = strlen(total.place);
    for (size_t i = 0; i < count; i++) {
        add_row(&total, &rows[i]);
        width = strlen(rows[i].place) > width ? strlen(rows[i].place) : width;
    }
    fprintf(out, "gpupp: profile\n  %-*s %9s %9s %11s %14s %14s %11s\n", (int)width, "place",
            "calls", "on host", "kernel ms", "bytes up", "bytes down", "copy ms");
    for (size_t i = 0; i < count; i++)
        print_row(out, (int)width, &rows[i]);
    print_row(out, (int)width, &total);
    free(rows);
}

static const char *remedy_for(CopyCause cause) {
    switch (cause) {
    case COPY_FOR_LAUNCH:
        return "it does not stay on the GPU between this loop's launches; list it in a gpu_data "
               "around the code that repeats them";
    case COPY_FOR_REGION:
        return "this region is entered again and again; move it outside the loop that repeats it";
    case COPY_FOR_UPDATE: return "update less often, or only the part that is needed";
    case COPY_FOR_HOST_ACCESS:
        return "host code on this line uses it; make that code a gpu_launch too, or run it less "
               "often";
    case COPY_FOR_UNSEEN_CODE:
        return "gpupp cannot see what follows this line, so all data goes back; move that out of "
               "the repeated part, show its source with --with, or list the array in a gpu_data";
    case COPY_FOR_ROOM: return "the GPU's memory ran short; work on less data at a time";
    }
    return "";
}

static uint64_t repeats(const CopyTotal *copy) {
    const uint64_t *count = copy->count;
    return count[COPY_UPLOAD] > count[COPY_DOWNLOAD] ? count[COPY_UPLOAD] : count[COPY_DOWNLOAD];
}

/* An upload at a launch may only be the echo of a host line that took the array back. Names cannot
 * tell, since swaps and calls change them. */
static bool is_echo(const CopyTotal *copy, const CopyTotal *copies) {
    if (copy->cause != COPY_FOR_LAUNCH || copy->count[COPY_DOWNLOAD] >= REPEATS_WORTH_ADVICE)
        return false;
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
                copy->place, copy->name, copy->count[COPY_UPLOAD] + copy->count[COPY_DOWNLOAD],
                copy->bytes[COPY_UPLOAD] + copy->bytes[COPY_DOWNLOAD],
                milliseconds(copy->nanoseconds), remedy_for(copy->cause));
    }
}

static void advise_on_loops(FILE *out, const LoopRecord *loops) {
    for (const LoopRecord *loop = loops; loop; loop = loop->next) {
        uint64_t launches = loop->launches;
        if (launches >= SHORT_LOOP_LAUNCHES &&
            loop->iterations / launches < SHORT_LOOP_ITERATIONS &&
            loop->kernel_nanoseconds / launches < SHORT_KERNEL_NANOSECONDS)
            fprintf(out,
                    "gpupp: advice: %s: launched %" PRIu64 " times with %" PRIu64
                    " iterations on average, too few to pay for a launch; annotate an outer loop, "
                    "or add collapse or if()\n",
                    loop->place, launches, loop->iterations / launches);
    }
}

void gpupp_profile_report(FILE *out, const LoopRecord *loops, const CopyTotal *copies) {
    print_table(out, loops, copies);
    advise_on_copies(out, copies);
    advise_on_loops(out, loops);
}
