/* A probe stands in for a directive in the text that clang is given:
 *
 *     if (gpupp_probe(7, (n), (a))); else        for (...)
 *
 * So clang types the operands in their scope, and the statement that follows becomes the probe's
 * child wherever it stands. The call stands alone for gpu_update, and for a gpu_atomic before a
 * declaration. */
#pragma once

#include "front/source/pragmas.h"

#define PROBE_FUNCTION "gpupp_probe"

void probe_insert(Reader *reader, Pragma *pragma, File *file, unsigned offset);
/* For a probe that does not parse where it stands: tries its other form, or withdraws it. */
void probe_reject(Reader *reader, Pragma *pragma);
/* The user's place for an offset in the probe's text. */
Place probe_place(const Pragma *pragma, unsigned within);
bool probe_has_operand_at(const Pragma *pragma, unsigned within);

/* Says what the directive must stand before. */
void probe_report_misplaced(Diags *diags, DirectiveKind kind, Place place);
