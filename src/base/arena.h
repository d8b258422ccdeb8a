/* One arena owns everything that a run allocates; nothing is freed singly. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);

/* Zeroed memory. Running out of memory ends the program with a message. */
void *arena_alloc(Arena *arena, size_t bytes);
#define ARENA_NEW(arena, T) ((T *)arena_alloc((arena), sizeof(T)))

char *arena_strdup(Arena *arena, const char *text);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Of all that was allocated, to notice a change. */
uint64_t arena_checksum(const Arena *arena);
