/* For structs that every launch clears or copies. */
#pragma once

#include <stddef.h>

/* Given the size, gcc would replace memset and memcpy by instructions that are slow to start. */
static inline size_t hidden_size(size_t size) {
    __asm__("" : "+r"(size));
    return size;
}
