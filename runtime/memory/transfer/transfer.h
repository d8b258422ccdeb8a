/* Moves bytes between ordinary host memory and one stretch of device memory. */
#pragma once

#include "base/device.h"

typedef struct {
    char *host, *device;
    size_t bytes;
    char *twin; /* or null; gets a copy, and a download stores only the bytes that differ from it */
} Piece;

/* Pieces in order of device address. The device's bytes between them are read too, or overwritten.
 */
typedef struct {
    CopyDirection direction;
    const Piece *pieces;
    size_t count;
    size_t following_bytes; /* of the transfers that come straight after this one */
} Transfer;

/* In the order of the stream. A download is complete only after a wait. */
BackendStatus gpupp_transfer(const Transfer *transfer);
