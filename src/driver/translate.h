/* The phases, from C sources to generated files. */
#pragma once

#include "driver/invocation.h"

/* Does what gpupp's arguments ask, and gives the exit status. */
int translate(const Invocation *run);
