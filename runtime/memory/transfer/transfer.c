#include "memory/transfer/transfer.h"

#include "base/device.h"
#include "base/error.h"
#include "memory/transfer/ring.h"
#include "memory/transfer/staging.h"

#include <stdlib.h>

enum { BUFFER_BYTES = 1 << 20 };

static BackendStatus through_one_buffer(const Transfer *transfer, BackendStream *stream) {
    Range rest = transfer_device_range(transfer);
    char *buffer = gpupp_need(NULL, malloc(greater(lesser(range_size(rest), BUFFER_BYTES), 1)));
    BackendStatus status = BACKEND_OK;
    for (; !range_is_empty(rest) && status == BACKEND_OK; rest.begin += BUFFER_BYTES) {
        Range chunk = {rest.begin, lesser(rest.end, rest.begin + BUFFER_BYTES)};
        status = gpupp_chunk_begin(transfer, chunk, buffer, stream);
        if (status == BACKEND_OK && transfer->direction == COPY_DOWNLOAD)
            status = gpupp_chunk_end(transfer, chunk, buffer, stream);
    }
    free(buffer);
    return status;
}

BackendStatus gpupp_transfer(const Transfer *transfer) {
    if (gpupp_ring_transfer(transfer))
        return BACKEND_OK;
    BackendStream *stream = gpupp_device_if_started()->stream;
    const Piece *piece = transfer->pieces;
    BackendStatus status = BACKEND_NEEDS_BUFFER;
    if (transfer->count == 1 && !piece->twin)
        status = transfer->direction == COPY_UPLOAD
                     ? gpupp_backend.upload(stream, piece->device, piece->host, piece->bytes)
                     : gpupp_backend.download(stream, piece->host, piece->device, piece->bytes);
    return status == BACKEND_NEEDS_BUFFER ? through_one_buffer(transfer, stream) : status;
}
