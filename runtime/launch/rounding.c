#include "launch/rounding.h"

#include "base/error.h"
#include "base/settings.h"
#include "launch/site.h"

#include <fenv.h>

static bool rounds_to_nearest(void) {
#ifdef __x86_64__
    /* Programs also set this register by itself, and fegetround reads the x87's. */
    enum { MXCSR_ROUNDING_BITS = 0x6000 };
    return !(__builtin_ia32_stmxcsr() & MXCSR_ROUNDING_BITS);
#else
    return fegetround() == FE_TONEAREST;
#endif
}

bool gpupp_declines_for_rounding(gpupp_site *site) {
    static const char reason[] = "a GPU rounds only to nearest, and this thread has set another "
                                 "mode; call fesetround(FE_TONEAREST) before the loop";
    if (!(site->traits & GPUPP_ROUNDS) || rounds_to_nearest())
        return false;
    if (gpupp_settings()->offload == OFFLOAD_REQUIRE)
        gpupp_fail(site->place, "GPUPP_OFFLOAD=require, but %s", reason);
    if (!atomic_exchange(&gpupp_site_state(site)->has_warned_of_rounding, true))
        gpupp_say("warning: %s: %s; this loop ran on the host", site->place, reason);
    return true;
}
