/* Whether a loop may run on the device this time, and the data's way there if it may. */
#pragma once

#include "dependence/check.h"
#include "memory/mapping/launch_data.h"

typedef struct {
    LaunchData *data;
    DataFacts facts;
    bool updates_meet, keeps_order; /* as in gpupp_work */
    Shadow shadow;                  /* the caller gives it back to the pool */
    Judgement found;
    gpupp_probe *probe; /* or null; if it does not pass, the caller must ask for the check */
} Admission;

/* If it returns false the loop must run on the host, and the user has been told why. */
bool gpupp_admit(gpupp_site *site, const gpupp_request *request, bool data_may_stay,
                 gpupp_probe *room, Admission *admission);
/* The same answer, after a probe that has not passed. */
bool gpupp_admit_by_check(gpupp_site *site, const gpupp_request *request, Admission *admission);

/* The same answer, for what does not depend on the data: the rounding mode, replaced functions. */
bool gpupp_admit_setting(gpupp_site *site);
