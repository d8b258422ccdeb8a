/* A probe stands in for a directive in the text that clang is given:
 *
 *     if (gpupp_probe(7, (n), (a))); else        for (...)
 *
 * So clang types the operands in their scope, and the statement that follows becomes the probe's
 * child wherever it stands. The probe of gpu_update is the call alone. */
#pragma once

#include "front/pragmas.h"

#define PROBE_FUNCTION "gpupp_probe"

void probe_insert(Reader *reader, Pragma *pragma, File *file, unsigned offset);
/* The user's place for an offset in the probe's text. */
Place probe_place(const Pragma *pragma, unsigned within);
bool probe_has_operand_at(const Pragma *pragma, unsigned within);

/* Says what the directive must stand before. */
void probe_report_misplaced(Diags *diags, DirectiveKind kind, Place place);
