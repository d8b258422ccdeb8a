/* Loops that touch each element once, launches with next to no work, and copies. */
#include "rows.h"

#include <stdlib.h>

double row_triad(int n) {
    RESIDENT(double, a, n, 0);
    RESIDENT(double, b, n, scrambled(i) % 1000);
    RESIDENT(double, c, n, scrambled(i + n) % 1000);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        triad(n, a, b, c, 3);
        wait_for_device();
    }
    FETCH(a);
    bool is_right = true;
    for (int i = 0; i < n; i++)
        is_right &= a[i] == b[i] + 3 * c[i];
    RELEASE(a), RELEASE(b), RELEASE(c);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

static bool holds_multiples(int n, const float *x, const float *y, int factor) {
    bool is_right = true;
    for (int i = 0; i < n; i++)
        is_right &= y[i] == 1 + (float)factor * x[i];
    return is_right;
}

double row_saxpy(int n) {
    RESIDENT(float, x, n, scrambled(i) % 1000);
    RESIDENT(float, y, n, 1);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        saxpy(n, 2, x, y);
        wait_for_device();
    }
    FETCH(y);
    bool is_right = holds_multiples(n, x, y, 2 * timer.runs);
    RELEASE(x), RELEASE(y);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

double row_with_copies(int n) {
    FILLED(float, x, n, scrambled(i) % 1000);
    FILLED(float, y, n, 1);
    Timer timer = {0};
    while (timer_repeats(&timer))
        saxpy_with_copies(n, 2, x, y);
    bool is_right = holds_multiples(n, x, y, 2 * timer.runs);
    free(x), free(y);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

#define BLEND_ROW(row, T, blend)                                                                   \
    double row(int n) {                                                                            \
        RESIDENT(T, out, n, 0);                                                                    \
        RESIDENT(T, x, n, scrambled(i));                                                           \
        RESIDENT(T, y, n, scrambled(i) >> 16);                                                     \
        Timer timer = {0};                                                                         \
        while (timer_repeats(&timer)) {                                                            \
            blend(n, out, x, y);                                                                   \
            wait_for_device();                                                                     \
        }                                                                                          \
        FETCH(out);                                                                                \
        bool is_right = true;                                                                      \
        for (int i = 0; i < n; i++)                                                                \
            is_right &= out[i] == (3 * x[i] + y[i]) >> 2;                                          \
        RELEASE(out), RELEASE(x), RELEASE(y);                                                      \
        return is_right ? timer_median(&timer) : ROW_WRONG;                                        \
    }

BLEND_ROW(row_bytes, unsigned char, blend_bytes)
static BLEND_ROW(timed_shorts, unsigned short, blend_shorts)

    double row_shorts(int n) {
    return blend_shorts ? timed_shorts(n) : ROW_ABSENT;
}

enum { QUEUED = 500 };

static double tiny_row(int n, int launches, void (*add_one)(int, double *)) {
    if (!add_one)
        return ROW_ABSENT;
    RESIDENT(double, a, n, i);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        for (int launch = 0; launch < launches; launch++)
            add_one(n, a);
        wait_for_device();
    }
    FETCH(a);
    bool is_right = true;
    for (int i = 0; i < n; i++)
        is_right &= a[i] == i + launches * timer.runs;
    RELEASE(a);
    return is_right ? timer_median(&timer) / launches : ROW_WRONG;
}

double row_tiny_waited(int n) { return tiny_row(n, 1, increment); }
double row_tiny_queued(int n) { return tiny_row(n, QUEUED, increment); }
double row_trusted_queued(int n) { return tiny_row(n, QUEUED, trusted_increment); }

static double strided_row(int n, void (*add)(int, int, double *, const double *, const double *)) {
    if (!add)
        return ROW_ABSENT;
    RESIDENT(double, out, 2 * n, 0);
    RESIDENT(double, x, n, i);
    RESIDENT(double, y, n, 1);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        for (int launch = 0; launch < QUEUED; launch++)
            add(n, 2, out, x, y);
        wait_for_device();
    }
    FETCH(out);
    bool is_right = true;
    for (int i = 0; i < 2 * n; i++)
        is_right &= out[i] == (i % 2 ? 0 : (x[i / 2] + 1) * QUEUED * timer.runs);
    RELEASE(out), RELEASE(x), RELEASE(y);
    return is_right ? timer_median(&timer) / QUEUED : ROW_WRONG;
}

double row_strided(int n) { return strided_row(n, strided_add); }
double row_trusted_strided(int n) { return strided_row(n, trusted_strided_add); }

/* A copy of what has not changed could be skipped, so the device changes the array each time. That
 * takes under a thirtieth of the fastest copy's time. */
static double copy_row(int n, bool is_upload) {
    if (!send_to_device)
        return ROW_ABSENT;
    RESIDENT(double, a, n, i);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        if (is_upload)
            send_to_device(a, a_bytes);
        increment(n, a);
        if (!is_upload)
            FETCH(a);
        wait_for_device();
    }
    FETCH(a);
    bool is_right = true;
    for (int i = 0; i < n; i++)
        is_right &= a[i] == i + (is_upload ? 1 : timer.runs);
    RELEASE(a);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

double row_upload(int n) { return copy_row(n, true); }
double row_download(int n) { return copy_row(n, false); }
