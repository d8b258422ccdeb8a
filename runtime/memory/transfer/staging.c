#include "memory/transfer/staging.h"

#include <stdatomic.h>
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

/* Another thread may be writing, so the host's bytes must be read only once. */
static void stage_with_twin(char *staged, const char *host, char *twin, size_t bytes) {
    memcpy(staged, host, bytes);
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(twin, staged, bytes);
}

/* An equal byte is stored in the twin, where it does no harm, which saves a branch. */
static void store_changes(char *host, const char *staged, char *twin, size_t bytes) {
    enum { STRIDE = 64 };
    for (size_t at = 0; at < bytes; at += STRIDE) {
        const size_t size = lesser(STRIDE, bytes - at);
        if (memcmp(staged + at, twin + at, size) == 0)
            continue;
        for (size_t i = at; i < at + size; i++)
            (staged[i] == twin[i] ? twin : host)[i] = staged[i];
        memcpy(twin + at, staged + at, size);
    }
}

static void exchange_with_host(const Transfer *transfer, Range chunk, char *buffer) {
    for (size_t i = first_piece_in(transfer, chunk); i < transfer->count; i++) {
        const Piece *piece = &transfer->pieces[i];
        Range part = range_common(chunk, range_at(piece->device, piece->bytes));
        if (range_is_empty(part))
            break;
        char *host = piece->host + (part.begin - (uintptr_t)piece->device);
        char *staged = buffer + (part.begin - chunk.begin);
        char *twin = piece->twin ? piece->twin + (host - piece->host) : NULL;
        if (twin && transfer->direction == COPY_UPLOAD)
            stage_with_twin(staged, host, twin, range_size(part));
        else if (twin)
            store_changes(host, staged, twin, range_size(part));
        else if (transfer->direction == COPY_UPLOAD)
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
