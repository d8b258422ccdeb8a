/* Functions that gpupp has read in the sources, but that the linker or the loader has replaced. */
#pragma once

/* Why no loop may be launched any more, or null. */
const char *gpupp_replacement(void);
