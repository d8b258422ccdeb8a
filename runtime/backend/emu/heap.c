#include "backend/emu/heap.h"

#include "backend/emu/sanitizers.h"

#include <stdlib.h>
#include <string.h>

/* Sorted by address. An outgrown table is kept, which at most doubles the space. */
typedef struct Table {
    struct Table *outgrown;
    size_t capacity;
    Allocation items[];
} Table;

static Table *table;
static size_t count;

void *gpupp_heap_new_block(size_t bytes) {
    void *block;
    return posix_memalign(&block, 256, bytes) == 0 ? block : NULL;
}

void gpupp_heap_scramble(void *memory, size_t bytes) {
    enum { MOST_AT_ONCE = 16384 }; /* so that the source stays in the cache */
    const uint64_t rubbish = HEAP_RUBBISH;
    size_t done = bytes < sizeof rubbish ? bytes : sizeof rubbish;
    if (done > 0)
        memcpy(memory, &rubbish, done);
    while (done < bytes) {
        size_t step = done < MOST_AT_ONCE ? done : MOST_AT_ONCE;
        step = step < bytes - done ? step : bytes - done;
        memcpy((char *)memory + done, memory, step);
        done += step;
    }
}

static size_t count_starting_by(const void *pointer) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)table->items[middle].start <= (uintptr_t)pointer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool grow(void) {
    size_t capacity = count > 0 ? 2 * count : 64;
    Table *grown = malloc(sizeof *grown + capacity * sizeof(Allocation));
    if (!grown)
        return false;
    *grown = (Table){table, capacity};
    if (table)
        memcpy(grown->items, table->items, count * sizeof(Allocation));
    table = grown;
    return true;
}

bool gpupp_heap_add(Allocation allocation) {
    if ((!table || count == table->capacity) && !grow())
        return false;
    size_t index = count_starting_by(allocation.start);
    Allocation *slot = &table->items[index];
    memmove(slot + 1, slot, (count++ - index) * sizeof *slot);
    *slot = allocation;
    gpupp_heap_set_accessible(slot, slot->start, slot->bytes, false);
    return true;
}

void gpupp_heap_remove(const Allocation *allocation) {
    gpupp_heap_set_accessible(allocation, allocation->start, allocation->bytes, true);
    size_t index = (size_t)(allocation - table->items);
    memmove(&table->items[index], allocation + 1, (--count - index) * sizeof *allocation);
}

const Allocation *gpupp_heap_find(const void *pointer) {
    size_t below = count_starting_by(pointer);
    if (below == 0)
        return NULL;
    const Allocation *nearest = &table->items[below - 1];
    return (uintptr_t)pointer - (uintptr_t)nearest->start < nearest->bytes ? nearest : NULL;
}

void gpupp_heap_set_accessible(const Allocation *allocation, const void *start, size_t bytes,
                               bool is_accessible) {
    if (!HAS_ADDRESS_SANITIZER)
        return;
    /* The sanitizer cannot poison part of an 8-byte granule and leave the rest. */
    size_t offset = (size_t)((const char *)start - allocation->start);
    size_t begin = offset / 8 * 8;
    size_t end = (offset + bytes + 7) / 8 * 8;
    end = end < allocation->bytes ? end : allocation->bytes;
    if (is_accessible)
        __asan_unpoison_memory_region(allocation->start + begin, end - begin);
    else
        __asan_poison_memory_region(allocation->start + begin, end - begin);
}

void gpupp_heap_set_device_accessible(int device, bool is_accessible) {
    for (size_t i = 0; HAS_ADDRESS_SANITIZER && i < count; i++) {
        const Allocation *allocation = &table->items[i];
        if (allocation->device == device)
            gpupp_heap_set_accessible(allocation, allocation->start, allocation->bytes,
                                      is_accessible);
    }
}
