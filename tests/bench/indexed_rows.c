/* Loops that read or write through an index array, which is a permutation. */
#include "rows.h"

#include <stdlib.h>

typedef void Move(int n, const int *at, const double *x, double *y);

/* How far an index may be from its place. Near ones cost the loop itself the least. */
enum { NEAR = 32, ANYWHERE = 1 << 30 };

static void shuffle(int n, int *at, int window) {
    for (int i = 0; i < n; i++) {
        const int other = i - (int)(scrambled(i) % (i % window + 1));
        at[i] = at[other];
        at[other] = i;
    }
}

static double gather_row(int n, int window) {
    if (!gather)
        return ROW_ABSENT;
    FILLED(int, at, n, 0);
    shuffle(n, at, window);
    keep_on_device(at, at_bytes);
    RESIDENT(double, x, n, i);
    RESIDENT(double, y, n, -1);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        gather(n, at, x, y);
        wait_for_device();
    }
    FETCH(y);
    bool is_right = true;
    for (int i = 0; i < n; i++)
        is_right &= y[i] == at[i];
    RELEASE(at), RELEASE(x), RELEASE(y);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

double row_gather(int n) { return gather_row(n, ANYWHERE); }
double row_near_gather(int n) { return gather_row(n, NEAR); }

/* Each sample begins with indices that have just been sent, and so with no verdict on them. */
static double scatter_row(int n, int window, int launches, Move *move) {
    if (!move)
        return ROW_ABSENT;
    FILLED(int, at, n, 0);
    shuffle(n, at, window);
    keep_on_device(at, at_bytes);
    RESIDENT(double, x, n, i);
    RESIDENT(double, y, n, -1);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        const double paused = seconds_now();
        send_to_device(at, at_bytes);
        wait_for_device();
        timer.started += seconds_now() - paused;
        for (int launch = 0; launch < launches; launch++)
            move(n, at, x, y);
        wait_for_device();
    }
    FETCH(y);
    bool is_right = true;
    for (int i = 0; i < n; i++)
        is_right &= y[at[i]] == i;
    RELEASE(at), RELEASE(x), RELEASE(y);
    return is_right ? timer_median(&timer) / launches : ROW_WRONG;
}

#define SCATTER_ROWS(name, window, launches)                                                       \
    double row_##name(int n) { return scatter_row(n, window, launches, scatter); }                 \
    double row_trusted_##name(int n) { return scatter_row(n, window, launches, trusted_scatter); }

SCATTER_ROWS(scatter, ANYWHERE, 100)
SCATTER_ROWS(first_scatter, ANYWHERE, 1)
SCATTER_ROWS(near_scatter, NEAR, 100)
SCATTER_ROWS(first_near_scatter, NEAR, 1)
