#include "profile/events.h"

#include "base/error.h"
#include "base/settings.h"
#include "profile/profile.h"

void gpupp_copy_ended(const CopyEvent *copy, uint64_t nanoseconds) {
    const Settings *settings = gpupp_settings();
    if (settings->profile)
        gpupp_profile_copy(copy, nanoseconds);
    if (settings->trace)
        gpupp_say("%s %s %s bytes=%zu", copy->direction == COPY_UPLOAD ? "upload" : "download",
                  copy->place, copy->name, copy->bytes);
}
