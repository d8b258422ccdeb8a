/* Keeps the device's data coherent around a loop that runs on the host. */
#pragma once

#include <gpupp/abi/array.h>
#include <stdbool.h>

/* For a loop that runs on the host: brings all that it may touch up to date, and notes what it may
 * write. Nothing is left to do for automatic data afterwards. */
void gpupp_data_to_host(const char *place, const gpupp_array *arrays, size_t count);
/* Whether that would copy nothing. */
bool gpupp_data_is_on_host(const gpupp_array *arrays, size_t count);
