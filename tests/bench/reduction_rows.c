/* Reductions, timed until the result is in a host variable. */
#include "rows.h"

#include <math.h>
#include <stdlib.h>

static float uniform(long index) { return (float)(scrambled(index) >> 8) / (1 << 24); }

double row_dot(int n) {
    RESIDENT(double, x, n, scrambled(i) % 100);
    RESIDENT(double, y, n, scrambled(i + n) % 100);
    double expected = 0;
    for (int i = 0; i < n; i++)
        expected += x[i] * y[i];
    Timer timer = {0};
    bool is_right = true;
    while (timer_repeats(&timer))
        is_right &= dot(n, x, y) == expected;
    RELEASE(x), RELEASE(y);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

double row_sum(int n) {
    if (!sum)
        return ROW_ABSENT;
    RESIDENT(float, x, n, uniform(i));
    double expected = 0;
    for (int i = 0; i < n; i++)
        expected += x[i];
    Timer timer = {0};
    bool is_right = true;
    while (timer_repeats(&timer))
        is_right &= fabs(sum(n, x) - expected) <= 1e-4 * expected;
    RELEASE(x);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

static double extreme_row(int n, bool finds_place) {
    RESIDENT(float, x, n, uniform(i));
    int least = 0, most = 0;
    for (int i = 0; i < n; i++) {
        least = x[i] < x[least] ? i : least;
        most = x[i] > x[most] ? i : most;
    }
    Timer timer = {0};
    bool is_right = true;
    while (timer_repeats(&timer))
        is_right &= finds_place ? place_of_least(n, x) == least : largest(n, x) == x[most];
    RELEASE(x);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

double row_max(int n) { return largest ? extreme_row(n, false) : ROW_ABSENT; }
double row_minloc(int n) { return place_of_least ? extreme_row(n, true) : ROW_ABSENT; }

static double histogram_row(int n, unsigned percent_in_one_bin,
                            void (*count)(int, const unsigned char *, unsigned *)) {
    if (!count)
        return ROW_ABSENT;
    RESIDENT(unsigned char, x, n,
             (scrambled(i) >> 8) % 100 < percent_in_one_bin ? 7 : scrambled(i));
    RESIDENT(unsigned, bins, BINS, 0);
    Timer timer = {0};
    while (timer_repeats(&timer)) {
        count(n, x, bins);
        wait_for_device();
    }
    FETCH(bins);
    for (int i = 0; i < n; i++)
        bins[x[i]]--;
    bool is_right = true;
    for (int bin = 0; bin < BINS; bin++)
        is_right &= bins[bin] == 0;
    RELEASE(x), RELEASE(bins);
    return is_right ? timer_median(&timer) : ROW_WRONG;
}

double row_histogram(int n) { return histogram_row(n, 0, histogram); }
double row_skewed_histogram(int n) { return histogram_row(n, 90, histogram); }
double row_bare_histogram(int n) { return histogram_row(n, 0, bare_histogram); }
