/* Large transfers, by a few threads through page-locked buffers. The driver copies ordinary memory
 * through one such buffer on one thread, and so gets a fraction of what the bus carries. */
#pragma once

#include "memory/transfer/transfer.h"

/* Completes the transfer. False if it is not worth it, or if anything failed: the plain way is then
 * to be taken, which also gives the error on the calling thread. */
bool gpupp_ring_transfer(const Transfer *transfer);
