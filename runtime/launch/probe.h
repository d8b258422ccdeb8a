/* The host's side of a gpupp_probe. */
#pragma once

#include "launch/mailbox.h"
#include "memory/mapping/layout.h"

/* Queues the probe. Returns what the loop's own kernel needs as gpupp_work.probed, which will then
 * answer in the mailbox's `verdict`; or null if the loop has too many arrays, or one of unknown
 * size. */
const gpupp_shadow *gpupp_probe_start(const gpupp_site *site, const gpupp_request *request,
                                      const Layout *layout, gpupp_probe *probe, Mailbox *mailbox);

/* Waits until that kernel has started. */
bool gpupp_probe_passes(const char *place, Mailbox *mailbox);
