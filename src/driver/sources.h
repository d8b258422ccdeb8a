/* From gpupp's arguments to the front end's inputs. */
#pragma once

#include "driver/host.h"
#include "front/front.h"

typedef struct {
    /* In step with each other. */
    SourceVec sources;
    InputVec inputs;
    StringVec output_folders;
    const char *host_messages; /* of the first one that the host compiler rejects, or NULL */
} Sources;

/* Reports files that cannot be read, and flags that kernels cannot honour. For each source of a
 * link, the file of --members has its folder and arguments as quoted words, and then a zero byte.
 */
Sources gather_sources(const Invocation *run);
