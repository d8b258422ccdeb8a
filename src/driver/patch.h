/* The output of --suggest. */
#pragma once

#include "base/source.h"
#include "base/text.h"

/* Appends a unified diff that puts a gpu_launch above the line of each place. */
void write_patch(Text *out, const SourceFile *file, PlaceVec loops);
