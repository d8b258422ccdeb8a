/* What kind of memory lies at an address. Nothing here faults or changes errno. */
#pragma once

#include "base/range.h"

/* Whether the address is in a live frame of the calling thread. */
bool gpupp_is_on_stack(uintptr_t address);
/* The same for a range, but false in the frames that AddressSanitizer keeps elsewhere. */
bool gpupp_is_all_on_stack(Range range);

/* True in a coroutine, whose frames cannot be told from the heap. */
bool gpupp_runs_on_foreign_stack(void);

/* The part of the program, or of a library, that holds an address. */
typedef enum { IMAGE_NONE, IMAGE_CONSTANTS, IMAGE_VARIABLES, IMAGE_THREAD_LOCAL } ImagePart;
ImagePart gpupp_image_part_at(uintptr_t address);
Range gpupp_image_segment_at(uintptr_t address); /* empty if it is in none */

/* Whether the range is heap, static or privately mapped: not stack, thread-local or shared. */
bool gpupp_is_lasting_and_private(Range range);

typedef struct {
    Range hull;       /* from the first readable page to the last */
    Range nearest;    /* the unbroken readable stretch at, or else closest to, the given address */
    bool is_unbroken; /* all of the hull can be read */
    /* The hull of the readable pages that cannot be written back whole: read-only ones, and shared
     * ones, which a device or another process may be changing. */
    Range unwritable;
} Accessible;

/* Which parts of `range` are accessible. False if the system does not tell. */
bool gpupp_find_accessible(Range range, uintptr_t address, Accessible *found);

/* Copies the range, unseen by sanitizers. Pages that cannot be read give zeros, and false. */
bool gpupp_read_safely(void *to, Range from);

/* The first stretch of the range that AddressSanitizer allows; without it, the range. */
Range gpupp_unpoisoned_part(Range range);
