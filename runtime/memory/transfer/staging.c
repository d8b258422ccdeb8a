#include "memory/transfer/staging.h"

#include <string.h>

static size_t first_piece_in(const Transfer *transfer, Range chunk) {
    size_t low = 0;
    for (size_t high = transfer->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const Piece *piece = &transfer->pieces[middle];
        if ((uintptr_t)piece->device + piece->bytes <= chunk.begin)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void exchange_with_host(const Transfer *transfer, Range chunk, char *buffer) {
    for (size_t i = first_piece_in(transfer, chunk); i < transfer->count; i++) {
        const Piece *piece = &transfer->pieces[i];
        Range part = range_common(chunk, range_at(piece->device, piece->bytes));
        if (range_is_empty(part))
            break;
        char *host = piece->host + (part.begin - (uintptr_t)piece->device);
        char *staged = buffer + (part.begin - chunk.begin);
        if (transfer->direction == COPY_UPLOAD)
            memcpy(staged, host, range_size(part));
        else
            memcpy(host, staged, range_size(part));
    }
}

BackendStatus gpupp_chunk_begin(const Transfer *transfer, Range chunk, char *buffer,
                                BackendStream *stream) {
    if (transfer->direction == COPY_DOWNLOAD)
        return gpupp_backend.download(stream, buffer, (void *)chunk.begin, range_size(chunk));
    exchange_with_host(transfer, chunk, buffer);
    return gpupp_backend.upload(stream, (void *)chunk.begin, buffer, range_size(chunk));
}

BackendStatus gpupp_chunk_end(const Transfer *transfer, Range chunk, char *buffer,
                              BackendStream *stream) {
    BackendStatus status = gpupp_backend.wait(stream);
    if (status == BACKEND_OK && transfer->direction == COPY_DOWNLOAD)
        exchange_with_host(transfer, chunk, buffer);
    return status;
}
