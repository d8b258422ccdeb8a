/* Hash maps in an arena. A zeroed map is empty, and has keys of one kind: addresses or strings.
 * There is no iteration, so no output can depend on where something was allocated. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

/* Look-ups give NULL for an absent key. String keys are not copied. */
void *map_get(const Map *map, const void *key);
void map_put(Arena *arena, Map *map, const void *key, void *value);
/* The value for this key: if it has none, a new and zeroed one of `size` bytes. */
void *map_entry(Arena *arena, Map *map, const void *key, size_t size);
/* Uses the map as a set, and returns whether the key is new to it. */
bool map_add(Arena *arena, Map *map, const void *key);
void *map_get_string(const Map *map, const char *key);
void map_put_string(Arena *arena, Map *map, const char *key, void *value);

/* Continues `hash` (0 to start) over more bytes. The same on every machine. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);
