#include "profile/report.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A loop, or a host statement that made copies. */
typedef struct {
    const char *place;
    uint64_t figures[LOOP_FIGURES], bytes[2], copy_time;
    bool leaves_gaps; /* it cannot have moved all of its ranges in that time */
} Row;

static int by_place(const void *a, const void *b) {
    return strcmp(((const Row *)a)->place, ((const Row *)b)->place);
}

static int by_time(const void *a, const void *b) {
    const Row *first = a, *second = b;
    const uint64_t first_time = first->figures[LOOP_LAUNCH_TIME] + first->copy_time;
    const uint64_t second_time = second->figures[LOOP_LAUNCH_TIME] + second->copy_time;
    return first_time == second_time ? by_place(a, b) : first_time > second_time ? -1 : 1;
}

static void add_row(Row *sum, const Row *row) {
    for (size_t i = 0; i < LOOP_FIGURES; i++)
        sum->figures[i] += row->figures[i];
    sum->bytes[COPY_UPLOAD] += row->bytes[COPY_UPLOAD];
    sum->bytes[COPY_DOWNLOAD] += row->bytes[COPY_DOWNLOAD];
    sum->copy_time += row->copy_time;
}

/* Fills in one row per place, the costliest first, and returns how many. */
static size_t gather(Row *rows, const Profile *profile) {
    size_t count = 0;
    for (const LoopRecord *loop = profile->loops; loop; loop = loop->next) {
        if (!loop->figures[LOOP_LAUNCHES] && !loop->figures[LOOP_HOST_RUNS])
            continue;
        for (size_t i = 0; i < LOOP_FIGURES; i++)
            rows[count].figures[i] = loop->figures[i];
        rows[count++].place = loop->place;
    }
    for (const CopyTotal *copy = profile->copies; copy; copy = copy->next)
        rows[count++] = (Row){.place = copy->place,
                              .bytes = {copy->bytes[COPY_UPLOAD], copy->bytes[COPY_DOWNLOAD]},
                              .copy_time = copy->nanoseconds};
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

static void print_row(FILE *out, const DeviceLimits *device, int width, const Row *row) {
    const uint64_t *figures = row->figures;
    const uint64_t launches = figures[LOOP_LAUNCHES], kernel = figures[LOOP_KERNEL_TIME];
    fprintf(out,
            "  %-*s %7" PRIu64 " %7" PRIu64 " %10.3f %12" PRIu64 " %12" PRIu64 " %10.3f %10.3f",
            width, row->place, launches + figures[LOOP_HOST_RUNS], figures[LOOP_HOST_RUNS],
            milliseconds(kernel), row->bytes[COPY_UPLOAD], row->bytes[COPY_DOWNLOAD],
            milliseconds(row->copy_time), milliseconds(rest_of(figures[LOOP_LAUNCH_TIME], kernel)));
    const bool has_bandwidth = launches > 0 && kernel > 0 && !row->leaves_gaps;
    if (launches > 0 && kernel > 0)
        fprintf(out, " %9" PRIu64, figures[LOOP_THREADS] / launches);
    if (has_bandwidth)
        fprintf(out, " %7.1f", (double)figures[LOOP_TRAFFIC] / (double)kernel);
    if (has_bandwidth && device->bytes_per_second > 0)
        fprintf(out, " %6.0f%%", share_of_peak(device, figures[LOOP_TRAFFIC], kernel));
    fputc('\n', out);
}

static void print_wall_clock(FILE *out, const Profile *profile, uint64_t kernels) {
    const uint64_t start_up = gpupp_clock_total(DOING_START_UP),
                   copies = gpupp_clock_total(DOING_COPIES),
                   launches = gpupp_clock_total(DOING_LAUNCHES);
    fprintf(out,
            "  wall clock %.3f ms = kernels %.3f + copies %.3f + runtime %.3f + start-up %.3f + "
            "host code %.3f\n",
            milliseconds(profile->wall_nanoseconds), milliseconds(kernels), milliseconds(copies),
            milliseconds(rest_of(launches, kernels)), milliseconds(start_up),
            milliseconds(rest_of(profile->wall_nanoseconds, start_up + copies + launches)));
}

static void print_heading(FILE *out, const DeviceLimits *device, int width) {
    fputs("gpupp: profile", out);
    if (device->processors > 0)
        fprintf(out, " on %s, which holds %d threads", device->name,
                device->processors * device->threads_per_processor);
    if (device->bytes_per_second > 0)
        fprintf(out, " and moves up to %.0f GB/s", device->bytes_per_second / 1e9);
    fprintf(out, "\n  %-*s %7s %7s %10s %12s %12s %10s %10s %9s %7s%s\n", width, "place", "calls",
            "on host", "kernel ms", "bytes up", "bytes down", "copy ms", "runtime ms", "threads",
            "GB/s", device->bytes_per_second > 0 ? " of peak" : "");
}

void gpupp_profile_report(FILE *out, const Profile *profile) {
    size_t capacity = 1;
    for (const LoopRecord *loop = profile->loops; loop; loop = loop->next)
        capacity++;
    for (const CopyTotal *copy = profile->copies; copy; copy = copy->next)
        capacity++;
    Row *rows = calloc(capacity, sizeof *rows);
    if (!rows)
        return;
    const size_t count = gather(rows, profile);
    Row total = {.place = "total"};
    size_t width = strlen(total.place);
    for (size_t i = 0; i < count; i++) {
        rows[i].leaves_gaps = share_of_peak(profile->device, rows[i].figures[LOOP_TRAFFIC],
                                            rows[i].figures[LOOP_KERNEL_TIME]) > 100;
        total.leaves_gaps |= rows[i].leaves_gaps;
        add_row(&total, &rows[i]);
        width = strlen(rows[i].place) > width ? strlen(rows[i].place) : width;
    }
    print_heading(out, profile->device, (int)width);
    for (size_t i = 0; i < count; i++)
        print_row(out, profile->device, (int)width, &rows[i]);
    print_row(out, profile->device, (int)width, &total);
    print_wall_clock(out, profile, total.figures[LOOP_KERNEL_TIME]);
    free(rows);
}
