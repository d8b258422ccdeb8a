/* libclang is not the user's compiler. System headers must see it as it is, but in the user's own
 * files the macros that tell compilers apart are renamed to ones with the host compiler's values.
 */
#pragma once

#include "front/source/reader.h"

/* The #define lines for the new names. */
const char *disguise_definitions(Reader *reader);
void disguise_file(Reader *reader, File *file);

/* The name as the user wrote it. */
const char *disguise_removed(const char *name);
