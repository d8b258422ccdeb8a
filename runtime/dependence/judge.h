/* The tests that the host makes before anything goes up. They err towards a check. */
#pragma once

#include "memory/mapping/layout.h"

#include <gpupp/abi/launch.h>

typedef struct {
    bool updates_meet;
    bool needs_check; /* of the needs that are marked as suspects */
    bool has_overlap; /* a second name is among the reasons */
    bool may_probe;   /* a probe that passes would do for the check */
    bool is_dependent, has_cursor_fallen, reads_old_scratch;
    /* Where iterations meet or may: in `name`, which is also `other` unless that is null. */
    const char *name, *other;
} Judgement;

/* Also holds the request's results and sections. Fills in `probe` if that is given and may do. */
Judgement gpupp_judge(const gpupp_site *site, const gpupp_request *request, Layout *layout,
                      gpupp_probe *probe);

/* Whether iterations of the loops that gpupp has chosen to spread may meet. It errs towards yes. */
bool gpupp_must_keep_order(const gpupp_request *request, Layout *layout);
