/* Runs a row's call on the host, checks it on the GPU, and then times it there. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    FLOATS,        /* from -1 to 1 */
    DOUBLES,       /* likewise */
    SIXTY_FOURTHS, /* floats whose sums are exact, so that fusing cannot change a choice */
    INTS,          /* from -16 to 15 */
    WIDE_INTS,
} Contents;

/* Random, and freed when the trial ends. */
void *trial_array(Contents contents, size_t count);

/* while (trial_goes_on()) CALL(loop)(n, AT(array)); */
bool trial_goes_on(void);
bool trial_is_on_host(void);
void *trial_address(void *array);

#define CALL(loop) (trial_is_on_host() ? serial_##loop : (loop))
#define AT(array) trial_address(array)

/* What a call has returned, which must be what the one on the host did. */
void trial_returned(long value);

/* Of the last trial: the median time of a call in seconds, or -1 if its result was wrong. */
double trial_seconds(void);
double trial_host_seconds(void);
bool trial_had_serial_bits(void);
