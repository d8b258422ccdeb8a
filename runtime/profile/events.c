#include "profile/events.h"

#include "base/error.h"
#include "base/settings.h"
#include "profile/profile.h"

#include <time.h>

static uint64_t nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uint64_t gpupp_copy_begins(void) { return gpupp_settings()->profile ? nanoseconds_now() : 0; }

void gpupp_copy_ended(uint64_t began, const CopyEvent *copy) {
    const Settings *settings = gpupp_settings();
    if (settings->profile)
        gpupp_profile_copy(copy, nanoseconds_now() - began);
    if (settings->trace)
        gpupp_say("%s %s %s bytes=%zu", copy->direction == COPY_UPLOAD ? "upload" : "download",
                  copy->place, copy->name, copy->bytes);
}
