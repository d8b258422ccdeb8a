#include "base/list.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum { FEW = 32 };

void *gpupp_list_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    size_t grown = wanted + *capacity + 8;
    items = gpupp_need(NULL, reallocarray(items, grown, item_size));
    *capacity = grown;
    return items;
}

static void insertion_sort(Keyed *items, size_t count) {
    for (size_t next = 1; next < count; next++) {
        Keyed moved = items[next];
        size_t place = next;
        for (; place > 0 && items[place - 1].key > moved.key; place--)
            items[place] = items[place - 1];
        items[place] = moved;
    }
}

static void merge_sort(Keyed *items, size_t count, Keyed *spare) {
    if (count <= FEW) {
        insertion_sort(items, count);
        return;
    }
    size_t half = count / 2;
    merge_sort(items, half, spare);
    merge_sort(items + half, count - half, spare);
    if (items[half - 1].key <= items[half].key)
        return;
    memcpy(spare, items, half * sizeof *items);
    for (size_t left = 0, right = half, next = 0; left < half; next++)
        items[next] =
            right < count && items[right].key < spare[left].key ? items[right++] : spare[left++];
}

void gpupp_sort_keyed(Keyed *items, size_t count) {
    if (count <= FEW) {
        insertion_sort(items, count);
        return;
    }
    Keyed *spare = gpupp_need(NULL, malloc(count / 2 * sizeof *spare));
    merge_sort(items, count, spare);
    free(spare);
}
