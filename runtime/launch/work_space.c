/* Memory for the library of whole-array functions. */
#include "base/device.h"
#include "base/error.h"
#include "memory/blocks/pool.h"
#include "memory/mapping/loans.h"

#include <gpupp/abi/library.h>

#include <stdlib.h>

void *gpupp_borrow(const char *place, size_t bytes, size_t zeroed) {
    void *memory = gpupp_pool_take(place, "its work space", bytes);
    gpupp_check(gpupp_backend.fill(gpupp_device_if_started()->stream, memory, 0, zeroed), place,
                "prepare the kernel");
    return memory;
}

void gpupp_give_back(void *device, size_t bytes) { gpupp_pool_keep(device, bytes); }

void *gpupp_host_room(const char *place, size_t bytes) { return gpupp_need(place, malloc(bytes)); }
