#include "base/events.h"

#include "base/error.h"
#include "base/settings.h"

uint64_t gpupp_copy_begins(void) { return 0; }

void gpupp_copy_ended(uint64_t began, const CopyEvent *copy) {
    (void)began;
    if (gpupp_settings()->trace)
        gpupp_say("%s %s %s bytes=%zu", copy->direction == COPY_UPLOAD ? "upload" : "download",
                  copy->place, copy->name, copy->bytes);
}
