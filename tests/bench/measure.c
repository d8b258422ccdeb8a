#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FEWEST_SAMPLES = 3 };
static const double enough_seconds = 0.05;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool timer_repeats(Timer *timer) {
    double now = seconds_now();
    int samples = timer->runs - 1;
    if (samples > 0) {
        timer->samples[samples - 1] = now - timer->started;
        timer->total += now - timer->started;
    }
    if (samples == (int)(sizeof timer->samples / sizeof *timer->samples) ||
        (samples >= FEWEST_SAMPLES && timer->total > enough_seconds))
        return false;
    timer->runs++;
    timer->started = seconds_now();
    return true;
}

static int ascending(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double timer_median(Timer *timer) {
    size_t samples = (size_t)timer->runs - 1;
    qsort(timer->samples, samples, sizeof *timer->samples, ascending);
    return timer->samples[samples / 2];
}

void *new_array(size_t bytes) {
    void *array = calloc(bytes, 1);
    if (!array) {
        fprintf(stderr, "out of memory for %zu bytes\n", bytes);
        exit(1);
    }
    return array;
}
