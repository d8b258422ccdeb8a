/* A transfer that passes through host buffers, a chunk at a time. */
#pragma once

#include "base/range.h"
#include "memory/transfer/transfer.h"

static inline Range transfer_device_range(const Transfer *transfer) {
    const Piece *last = &transfer->pieces[transfer->count - 1];
    return (Range){(uintptr_t)transfer->pieces[0].device, (uintptr_t)last->device + last->bytes};
}

/* Queues the copy of one chunk of the device range, having filled the buffer for an upload. */
BackendStatus gpupp_chunk_begin(const Transfer *transfer, Range chunk, char *buffer,
                                BackendStream *stream);

/* Waits for it, and after a download empties the buffer. */
BackendStatus gpupp_chunk_end(const Transfer *transfer, Range chunk, char *buffer,
                              BackendStream *stream);
