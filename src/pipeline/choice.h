/* A loop can be launched as it stands, rewritten as an idiom, as a wavefront, or in order with the
 * loops inside it spread. This tries those ways, and picks among them. */
#pragma once

#include "pipeline/stages.h"

/* `offer` is tried first at each call, if there is one. If no way works, `main` has the errors. */
typedef struct {
    Attempt offer, main;
} Choice;

/* Whether nothing is left for the device to check. */
bool attempt_is_proved(const Attempt *made);

/* Whether its check is all but sure to fail. */
bool attempt_seems_serial(const Attempt *made);

/* Whether it reorders floating-point sums that the user has not marked. */
bool choice_breaks_order(const Compiler *compiler, const Nest *parsed, const Choice *choice);

Choice choose_way(Compiler *compiler, const PipelineOptions *options, const Nest *parsed);
