/* From gpupp's arguments to the front end's inputs. */
#pragma once

#include "driver/host.h"
#include "front/front.h"

typedef struct {
    /* In step with each other: the files to translate, then those of --with. */
    SourceVec sources;
    InputVec inputs;
    size_t translated_count;
    const char *host_messages; /* of the first one that the host compiler rejects, or NULL */
} Sources;

/* Reports files that cannot be read, and flags that kernels cannot honour. */
Sources gather_sources(const Invocation *run);
