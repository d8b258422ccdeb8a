/* Timing, and the arrays of one row. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

double seconds_now(void);

/* while (timer_repeats(&timer)) { work } times the work once to warm up, and then often enough. */
typedef struct {
    int runs;
    double started, total;
    double samples[1001];
} Timer;

bool timer_repeats(Timer *timer);
double timer_median(Timer *timer);

/* The same well-mixed bits for the same index in every column. */
static inline uint32_t scrambled(uint64_t index) {
    index = (index + 1) * 0x9E3779B97F4A7C15U;
    return (uint32_t)(((index ^ index >> 29) * 0xBF58476D1CE4E5B9U) >> 32);
}

/* Zeroed; ends the program if there is no memory. */
void *new_array(size_t bytes);
