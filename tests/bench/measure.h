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
uint32_t scrambled(uint64_t index);

/* Zeroed; ends the program if there is no memory. */
void *new_array(size_t bytes);
