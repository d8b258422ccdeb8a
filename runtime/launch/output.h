/* Collects a kernel's calls of printf while it runs, and prints them afterwards. */
#pragma once

#include "base/list.h"

#include <gpupp/abi/launch.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A thread of its own empties the ring, since a launch may not return before its kernel ends. */
typedef struct {
    gpupp_output *ring;
    pthread_t thread;
    atomic_bool has_kernel_ended;
    LIST(uint64_t) words;
} OutputCollector;

void gpupp_output_begin(OutputCollector *collector, gpupp_output *ring, const char *place);

/* Once the kernel has ended. Returns false if a call was too large for the ring. */
bool gpupp_output_print(OutputCollector *collector);
