#include "launch/openmp.h"

#include "base/device.h"
#include "base/settings.h"

#include <gpupp/abi/host.h>

int omp_in_parallel(void) __attribute__((weak));
int omp_get_max_active_levels(void) __attribute__((weak));
void omp_set_max_active_levels(int levels) __attribute__((weak));

enum { UNCHANGED = -1 };

bool gpupp_is_in_team(void) { return omp_in_parallel && omp_in_parallel(); }

/* GPUPP_VERIFY would compare before the other threads had done their shares. */
int gpupp_team_launches(const char *place) {
    return gpupp_is_in_team() && !gpupp_settings()->verify && gpupp_device_start(place);
}

/* Unlike the number of threads, this overrides a num_threads clause. */
int gpupp_teams_shrink(const char *place) {
    if (!omp_set_max_active_levels || gpupp_is_in_team() || !gpupp_device_start(place))
        return UNCHANGED;
    const int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    return levels;
}

void gpupp_teams_restore(const int *levels) {
    if (*levels != UNCHANGED)
        omp_set_max_active_levels(*levels);
}
