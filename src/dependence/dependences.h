/* Reports the iterations of a launch or its gpu_loops that are proved to depend on each other. */
#pragma once

#include "facts/compiler.h"

void check_dependences(Compiler *compiler, Launch *launch);
