/* For the code that every launch runs. The driver evicts it between launches, so the cache lines
 * that it spans count as much as its instructions. */
#pragma once

#include <stddef.h>
#include <string.h>

/* For what a launch on resident data skips. Inlined, it would spread its caller over more lines,
 * and make that save registers before its early exit. */
#define OUT_OF_LINE __attribute__((noinline))

/* For a variable that only its own module's inline functions use. */
#define MODULE_PRIVATE __attribute__((visibility("hidden")))

/* Given the size, gcc would replace memset and memcpy by instructions that are slow to start. */
static inline size_t hidden_size(size_t size) {
    __asm__("" : "+r"(size));
    return size;
}

/* For a small constant size. In pieces, it becomes plain stores. */
static inline void zero_out(void *object, size_t size) {
    enum { PIECE = 64 };
#pragma GCC unroll 8
    for (size_t done = 0; done < size; done += PIECE)
        memset((char *)object + done, 0, size - done < PIECE ? size - done : PIECE);
}
