/* The guards of automatic residency, as edits of the user's text. */
#pragma once

#include "emit/host/directives.h"
#include "residency/residency.h"

/* Call it before the directives are wrapped, so that their guards come first. Declarations go to
 * `head`, before the user's first line. */
void wrap_guards(Edits *edits, Text *head, const Residency *residency, GlobalAddress *address_of,
                 void *context);

/* Tells the runtime, from a constructor, which functions need no listed data handed to them. */
void declare_entries(Text *tail, const Residency *residency);
