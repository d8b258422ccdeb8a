/* What a host file uses under --openmp-loops, so that a team launches a loop once. Part of host.h.
 */
#ifndef GPUPP_ABI_OPENMP_H
#define GPUPP_ABI_OPENMP_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* If there is a device, the regions in this scope get one thread. */
int gpupp_teams_shrink(const char *place);
void gpupp_teams_restore(const int *levels);
#define GPUPP_TEAM_OF_ONE(number, place)                                                           \
    const int gpupp_levels_##number                                                                \
        __attribute__((__cleanup__(gpupp_teams_restore), __unused__)) = gpupp_teams_shrink(place)

#define GPUPP_SHARED_INSTEAD_OF(none) shared

/* Whether this thread is one of several in a team, which may use the device. They all agree. */
int gpupp_team_launches(const char *place);

/* An `omp for` is `if (gpupp_team_runs_loop(launch, gpupp_team_leads(launch, place) && stub))`.
 * Thread 0 calls the stub while the others wait. If it declines, they share the loop as written. */
static __inline__ __attribute__((__unused__)) int gpupp_team_leads(gpupp_launch *gpupp_own,
                                                                   const char *gpupp_place) {
    int gpupp_is_first = 0;
    gpupp_own->is_for_team = gpupp_team_launches(gpupp_place);
    if (!gpupp_own->is_for_team)
        return 1;
#ifdef _OPENMP
#pragma omp barrier
#pragma omp master
#endif
    gpupp_is_first = 1;
    return gpupp_is_first;
}

static __inline__ __attribute__((__unused__)) int
gpupp_team_runs_loop(const gpupp_launch *gpupp_own, int gpupp_declined) {
#ifdef _OPENMP
    int gpupp_room = 0, *gpupp_common = 0;
    if (!gpupp_own->is_for_team)
        return gpupp_declined;
#pragma omp single copyprivate(gpupp_common)
    gpupp_common = &gpupp_room;
#pragma omp master
    *gpupp_common = gpupp_declined;
#pragma omp barrier
    gpupp_declined = *gpupp_common;
#pragma omp barrier
#endif
    (void)gpupp_own;
    return gpupp_declined;
}

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
