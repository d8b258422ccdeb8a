/* Tells the runtime the sizes of a file's static arrays and structs, since any file's loop may be
 * handed a pointer into one. */
#pragma once

#include "emit/host/edits.h"
#include "ir/ir.h"

/* Those at file scope go into a constructor in `tail`. */
void declare_statics(Edits *edits, Text *tail, const Unit *unit);
