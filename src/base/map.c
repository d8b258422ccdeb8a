#include "base/map.h"

#include <stdbool.h>
#include <string.h>

/* Open addressing with linear probing, never more than half full. */
typedef struct MapEntry {
    const void *key;
    void *value;
    uint32_t hash;
    bool used;
} MapEntry;

typedef enum { KEY_ADDRESS, KEY_STRING } KeyKind;

/* FNV-1a, with its offset basis folded in so that 0 starts a hash. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    const uint64_t basis = 0xcbf29ce484222325U;
    hash ^= basis;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash ^ basis;
}

static uint32_t hash_key(KeyKind kind, const void *key) {
    uint64_t bits = kind == KEY_STRING ? hash_bytes(0, key, strlen(key)) : (uintptr_t)key;
    return (uint32_t)(((bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15U) >> 32);
}

/* The key's entry, or the unused one where it belongs. */
static MapEntry *find(const Map *map, KeyKind kind, const void *key, uint32_t hash) {
    for (size_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->used || entry->key == key)
            return entry;
        if (kind == KEY_STRING && entry->hash == hash && strcmp(entry->key, key) == 0)
            return entry;
    }
}

static void grow(Arena *arena, Map *map, KeyKind kind) {
    const Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->entries = arena_alloc(arena, map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used)
            *find(map, kind, old.entries[i].key, old.entries[i].hash) = old.entries[i];
}

static void *get(const Map *map, KeyKind kind, const void *key) {
    return map->count ? find(map, kind, key, hash_key(kind, key))->value : NULL;
}

static void put(Arena *arena, Map *map, KeyKind kind, const void *key, void *value) {
    if (2 * map->count >= map->capacity)
        grow(arena, map, kind);
    uint32_t hash = hash_key(kind, key);
    MapEntry *entry = find(map, kind, key, hash);
    map->count += !entry->used;
    *entry = (MapEntry){.key = key, .value = value, .hash = hash, .used = true};
}

void *map_get(const Map *map, const void *key) { return get(map, KEY_ADDRESS, key); }

void map_put(Arena *arena, Map *map, const void *key, void *value) {
    put(arena, map, KEY_ADDRESS, key, value);
}

void *map_entry(Arena *arena, Map *map, const void *key, size_t size) {
    void *entry = map_get(map, key);
    if (!entry) {
        entry = arena_alloc(arena, size);
        map_put(arena, map, key, entry);
    }
    return entry;
}

bool map_add(Arena *arena, Map *map, const void *key) {
    if (map_get(map, key))
        return false;
    map_put(arena, map, key, map);
    return true;
}

void *map_get_string(const Map *map, const char *key) { return get(map, KEY_STRING, key); }

void map_put_string(Arena *arena, Map *map, const char *key, void *value) {
    put(arena, map, KEY_STRING, key, value);
}
