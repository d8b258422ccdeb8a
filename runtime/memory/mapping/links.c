/* Follows pointers inside data: row tables, and members that point elsewhere. */
#include "base/error.h"
#include "base/settings.h"
#include "memory/coherence/automatic.h"
#include "memory/coherence/listed.h"
#include "memory/coherence/on_device.h"
#include "memory/mapping/layout.h"
#include "track/address_space.h"
#include "track/allocations.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const gpupp_link *link; /* null in an empty slot */
    size_t need;
} Visit;

typedef struct {
    Layout *layout;
    Visit *visits; /* a hash table of the needs that hold pointers, so that each is walked once */
    size_t visit_count, capacity;
    const gpupp_link *row_link; /* which led to the last need, if more rows may join that */
    bool joins_rows;
    uint32_t table; /* these two are of the need whose pointers are being followed */
    uint8_t depth;
} Walk;

static RowSpacing *spacing_of(const Walk *walk) {
    return &walk->layout->tables.items[walk->table - 1].spacing;
}

static bool is_same_visit(const Need *known, const Need *need) {
    size_t size = need_element_size(need);
    return known->extent.begin == need->extent.begin && known->extent.end == need->extent.end &&
           known->pointer % size == need->pointer % size;
}

static Visit *slot_for(const Walk *walk, const gpupp_link *link, const Need *need) {
    size_t hash = need->extent.begin * 0x9E3779B97F4A7C15 >> 32;
    for (;; hash++) {
        Visit *slot = &walk->visits[hash & (walk->capacity - 1)];
        if (!slot->link ||
            (slot->link == link && is_same_visit(&walk->layout->needs.items[slot->need], need)))
            return slot;
    }
}

static void make_room_for_visit(Walk *walk) {
    if (2 * walk->visit_count < walk->capacity)
        return;
    Walk old = *walk;
    walk->capacity = old.capacity ? 4 * old.capacity : 64;
    walk->visits = gpupp_need(walk->layout->place, calloc(walk->capacity, sizeof(Visit)));
    for (const Visit *visit = old.visits; old.visits && visit < old.visits + old.capacity; visit++)
        if (visit->link)
            *slot_for(walk, visit->link, &walk->layout->needs.items[visit->need]) = *visit;
    free(old.visits);
}

static bool holds_pointers(const Need *need) {
    return need->element && need->element->link_count > 0;
}

static size_t add_target(Walk *walk, const gpupp_link *link, const Need *need) {
    walk->row_link = NULL;
    if (!holds_pointers(need)) {
        if (walk->joins_rows && need->home == HOME_HOST && !need->is_uncertain)
            walk->row_link = link;
        LIST_ADD(walk->layout->needs, *need);
        return walk->layout->needs.count - 1;
    }
    make_room_for_visit(walk);
    Visit *slot = slot_for(walk, link, need);
    if (!slot->link) {
        *slot = (Visit){link, walk->layout->needs.count};
        walk->visit_count++;
        LIST_ADD(walk->layout->needs, *need);
    } else {
        spacing_of(walk)->repeats[walk->depth] = true;
    }
    return slot->need;
}

/* Rows that were allocated one after another become one need. What lies between them is too short
 * to be anyone's block: it is the allocator's header, which cannot change until a row is freed. */
static bool joins_last_row(Need *rows, uintptr_t pointer) {
    if (pointer >= rows->extent.begin && pointer + need_element_size(rows) < rows->extent.end)
        return true;
    HostAllocation row;
    if (pointer < rows->extent.end || pointer - rows->extent.end >= gpupp_heap_gap_limit() ||
        !gpupp_allocation_holding(pointer, &row) || row.range.begin != pointer)
        return false;
    Range gap = {rows->extent.end, pointer};
    if (!rows->is_heap || !row.is_heap || row.may_have_holes ||
        range_size(gap) >= range_size(row.range) ||
        !range_contains(gpupp_unpoisoned_part(gap), gap) ||
        table_first(gpupp_listed(), row.range) || gpupp_is_device_allocation(&row, pointer))
        return false;
    rows->extent.end = rows->read.end = row.range.end;
    if (!range_is_empty(rows->written))
        rows->written.end = row.range.end;
    return true;
}

static Problem follow(Walk *walk, const gpupp_link *link, uintptr_t slot, uintptr_t value) {
    size_t last = walk->layout->needs.count - 1;
    spacing_of(walk)->is_written |= (link->access & GPUPP_WRITES) != 0;
    spacing_of(walk)->repeats[walk->depth] |=
        link == walk->row_link && range_holds(walk->layout->needs.items[last].extent, value);
    if (link == walk->row_link && joins_last_row(&walk->layout->needs.items[last], value)) {
        LIST_ADD(walk->layout->patches, (Patch){slot, value, last});
        return PROBLEM_NONE;
    }
    gpupp_array target = {.name = link->name,
                          .element = link->target,
                          .access = GPUPP_MAY_OVERREACH | GPUPP_READS_ANYWHERE |
                                    (link->access & (GPUPP_STEERS | GPUPP_STEERS_ALONE)) |
                                    (link->access & GPUPP_WRITES ? GPUPP_WRITES_ANYWHERE : 0)};
    Need need;
    Problem problem = gpupp_find_need(&target, value, &need);
    need.is_linked = true;
    need.table = walk->table;
    need.depth = (uint8_t)lesser(walk->depth + 1U, GPUPP_ROW_DEPTHS);
    if (problem != PROBLEM_NONE)
        LIST_ADD(walk->layout->needs, need);
    else if (need.home == HOME_HOST || need.home == HOME_LISTED)
        LIST_ADD(walk->layout->patches, (Patch){slot, value, add_target(walk, link, &need)});
    else if (need.home == HOME_DEVICE)
        add_target(walk, link, &need);
    else
        walk->layout->has_dead_links = true;
    return problem;
}

/* `bytes` are those of `table`, which need not begin or end with an element. */
static Problem follow_in_element(Walk *walk, const gpupp_element *element, uintptr_t start,
                                 Range table, const char *bytes) {
    for (const gpupp_link *link = element->links; link < element->links + element->link_count;
         link++)
        for (size_t i = 0; i < link->count && !link->array; i++) {
            uintptr_t value, slot = start + link->offset + i * sizeof value;
            if (!range_contains(table, (Range){slot, slot + sizeof value}))
                continue;
            memcpy(&value, bytes + (slot - table.begin), sizeof value);
            walk->layout->has_dead_links |= !value;
            Problem problem = value ? follow(walk, link, slot, value) : PROBLEM_NONE;
            if (problem != PROBLEM_NONE)
                return problem;
        }
    return PROBLEM_NONE;
}

static void patch_single_pointers(Layout *layout, const Need *table) {
    const gpupp_element *element = table->element;
    for (const gpupp_link *link = element->links; link < element->links + element->link_count;
         link++) {
        uintptr_t slot = table->pointer + link->offset;
        if (link->array && range_contains(table->read, (Range){slot, slot + sizeof slot}))
            LIST_ADD(layout->patches,
                     (Patch){slot, layout->needs.items[link->array - 1].pointer, link->array - 1});
    }
}

static Problem follow_in_table(Walk *walk, Need table) {
    const char *place = walk->layout->place;
    walk->row_link = walk->table == table.table ? walk->row_link : NULL;
    walk->table = table.table;
    walk->depth = table.depth;
    gpupp_fetch(gpupp_automatic(), table.read, place, COPY_FOR_LAUNCH);
    gpupp_fetch(gpupp_listed(), table.read, place, COPY_FOR_LAUNCH);
    char *copy = table.is_uncertain ? gpupp_need(place, malloc(range_size(table.read))) : NULL;
    if (copy)
        gpupp_read_safely(copy, table.read);

    patch_single_pointers(walk->layout, &table);
    Problem problem = PROBLEM_NONE;
    for (uintptr_t start = need_whole_elements(&table, table.read).begin;
         start < table.read.end && problem == PROBLEM_NONE; start += need_element_size(&table))
        problem = follow_in_element(walk, table.element, start, table.read,
                                    copy ? copy : (const char *)table.read.begin);
    free(copy);
    return problem;
}

/* A table in device memory is taken to hold device pointers. */
static bool has_links(const Need *need) {
    return holds_pointers(need) && need->home != HOME_DEVICE && !range_is_empty(need->read);
}

/* Rows that are cut from one allocation are apart if the loop stays within the gap between them. */
static void measure_gaps(const Layout *layout, uint32_t number, unsigned depth) {
    RowTable *table = &layout->tables.items[number];
    if (table->kept || !table->spacing.is_written || !table->spacing.repeats[depth])
        return;
    LIST(Keyed) pointers = {0};
    for (size_t i = 0; i < layout->patches.count; i++) {
        const Patch *patch = &layout->patches.items[i];
        Need *target = &layout->needs.items[patch->target];
        if (target->table == number + 1 && target->depth == depth + 1)
            LIST_ADD(pointers, (Keyed){patch->value, target});
    }
    gpupp_sort_keyed(pointers.items, pointers.count);
    size_t least = SIZE_MAX;
    for (size_t i = 1; i < pointers.count; i++)
        if (ranges_overlap(((Need *)pointers.items[i].item)->extent,
                           ((Need *)pointers.items[i - 1].item)->extent))
            least = lesser(least, pointers.items[i].key - pointers.items[i - 1].key);
    table->spacing.least_gap[depth] = least;
    free(pointers.items);
}

Problem gpupp_follow_links(Layout *layout) {
    /* Verification names a difference by its index in a row. */
    Walk walk = {.layout = layout, .joins_rows = !gpupp_settings()->verify};
    Problem problem = PROBLEM_NONE;
    for (size_t i = 0; i < layout->needs.count && problem == PROBLEM_NONE; i++) {
        Need *need = &layout->needs.items[i];
        if (!has_links(need) || (need->table && layout->tables.items[need->table - 1].kept))
            continue;
        if (!need->table) {
            LIST_ADD(layout->tables, (RowTable){.need = i});
            need->table = (uint32_t)layout->tables.count;
        }
        size_t first = layout->patches.count;
        problem = follow_in_table(&walk, layout->needs.items[i]);
        layout->needs.items[i].first_patch = (uint32_t)first;
        layout->needs.items[i].patch_count = (uint32_t)(layout->patches.count - first);
    }
    if (walk.visits)
        free(walk.visits);
    for (uint32_t table = 0; table < layout->tables.count && problem == PROBLEM_NONE; table++)
        for (unsigned depth = 0; depth < GPUPP_ROW_DEPTHS; depth++)
            measure_gaps(layout, table, depth);
    return problem;
}

bool gpupp_rows_repeat(const Layout *layout, const gpupp_array *arrays) {
    for (size_t i = 0; i < layout->tables.count; i++) {
        const RowTable *table = &layout->tables.items[i];
        for (unsigned depth = 0; table->spacing.is_written && depth <= GPUPP_ROW_DEPTHS; depth++) {
            const gpupp_bytes used =
                depth < GPUPP_ROW_DEPTHS ? arrays[table->need].in_rows[depth] : (gpupp_bytes){0};
            if (table->spacing.repeats[depth] &&
                (used.begin >= used.end ||
                 (size_t)(used.end - used.begin) > table->spacing.least_gap[depth]))
                return true;
        }
    }
    return false;
}
