#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer every allocation gets a block of its own, so that overruns show. */
#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_BYTES = 0 };
#else
enum { BLOCK_BYTES = 64 * 1024 };
#endif

typedef struct Block {
    struct Block *next;
    size_t size;
    alignas(max_align_t) char bytes[];
} Block;

struct Arena {
    Block *blocks;
    char *spare;
    size_t spare_bytes;
};

static _Noreturn void out_of_memory(void) {
    fputs("gpupp: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

Arena *arena_new(void) {
    Arena *arena = calloc(1, sizeof *arena);
    if (!arena)
        out_of_memory();
    return arena;
}

void arena_free(Arena *arena) {
    while (arena->blocks) {
        Block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    free(arena);
}

static char *add_block(Arena *arena, size_t bytes) {
    Block *block = bytes < SIZE_MAX / 2 ? calloc(1, sizeof *block + bytes) : NULL;
    if (!block)
        out_of_memory();
    block->next = arena->blocks;
    block->size = bytes;
    arena->blocks = block;
    return block->bytes;
}

void *arena_alloc(Arena *arena, size_t bytes) {
    if (bytes == 0)
        bytes = 1;
    if (bytes > BLOCK_BYTES / 4)
        return add_block(arena, bytes);
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (bytes > arena->spare_bytes) {
        arena->spare = add_block(arena, BLOCK_BYTES);
        arena->spare_bytes = BLOCK_BYTES;
    }
    char *memory = arena->spare;
    arena->spare += bytes;
    arena->spare_bytes -= bytes;
    return memory;
}

char *arena_strdup(Arena *arena, const char *text) {
    return arena_strndup(arena, text, strlen(text));
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
    char small[256];
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(small, sizeof small, format, copy);
    va_end(copy);
    if (length < 0)
        out_of_memory();
    if ((size_t)length < sizeof small)
        return arena_strndup(arena, small, (size_t)length);
    char *text = arena_alloc(arena, (size_t)length + 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

uint64_t arena_checksum(const Arena *arena) {
    uint64_t sum = 0;
    for (const Block *block = arena->blocks; block; block = block->next)
        for (size_t i = 0; i < block->size; i++)
            sum = sum * 257 + (unsigned char)block->bytes[i];
    return sum;
}
