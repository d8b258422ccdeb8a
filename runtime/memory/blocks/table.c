#include "memory/blocks/table.h"
#include "memory/blocks/kept.h"

static size_t first_ending_above(const Table *table, uintptr_t address) {
    return range_search(table->entries.items, table->entries.count, sizeof(TableEntry), address);
}

Block *gpupp_table_next(const Table *table, Range *rest) {
    if (range_is_empty(*rest))
        return NULL;
    for (size_t i = first_ending_above(table, rest->begin); i < table->entries.count; i++) {
        const TableEntry *entry = &table->entries.items[i];
        if (entry->host.begin >= rest->end)
            break;
        if (entry->block) {
            rest->begin = entry->host.end;
            return entry->block;
        }
    }
    return NULL;
}

Block *gpupp_table_holding(const Table *table, Range range) {
    size_t index = first_ending_above(table, range.begin);
    if (index == table->entries.count)
        return NULL;
    const TableEntry *entry = &table->entries.items[index];
    return entry->host.begin <= range.begin && range.end <= entry->host.end ? entry->block : NULL;
}

Block *gpupp_table_below(const Table *table, uintptr_t address) {
    for (size_t i = first_ending_above(table, address); i-- > 0;)
        if (table->entries.items[i].block)
            return table->entries.items[i].block;
    return NULL;
}

Span gpupp_table_span_at(const Table *table, uintptr_t address) {
    const TableEntry *entries = table->entries.items;
    size_t index = first_ending_above(table, address);
    Span span = {EVERYTHING, HOST_NEWER};
    if (index < table->entries.count && entries[index].host.begin <= address) {
        if (entries[index].block)
            span = gpupp_span_at(&entries[index].block->spans, address);
        span.range = range_common(span.range, entries[index].host);
        return span;
    }
    if (index > 0)
        span.range.begin = entries[index - 1].host.end;
    if (index < table->entries.count)
        span.range.end = entries[index].host.begin;
    return span;
}

Range gpupp_table_hull(const Table *table) {
    const TableEntry *entries = table->entries.items;
    if (table->block_count == 0)
        return (Range){0};
    return (Range){entries[0].host.begin, entries[table->entries.count - 1].host.end};
}

static void close_gaps(Table *table) {
    size_t kept = 0;
    for (size_t i = 0; i < table->entries.count; i++)
        if (table->entries.items[i].block)
            table->entries.items[kept++] = table->entries.items[i];
    table->entries.count = kept;
}

void gpupp_table_add(Table *table, Block *blocks, size_t count) {
    if (table->entries.count > table->block_count)
        close_gaps(table);
    size_t old = table->block_count;
    LIST_RESERVE(table->entries, old + count);
    TableEntry *entries = table->entries.items;
    table->block_count = table->entries.count = old + count;
    while (count > 0) {
        Block *last = &blocks[count - 1];
        if (old > 0 && entries[old - 1].host.begin > last->host.begin) {
            entries[old + count - 1] = entries[old - 1];
            old--;
        } else {
            entries[old + count - 1] = (TableEntry){last->host, last};
            count--;
        }
    }
}

void gpupp_table_remove(Table *table, const Block *block) {
    table->entries.items[first_ending_above(table, block->host.begin)].block = NULL;
    table->block_count--;
    if (table->block_count < table->entries.count / 2 || table->block_count == 0)
        close_gaps(table);
}

void gpupp_table_host_writes(const Table *table, Range range) {
    Range rest = range;
    for (Block *block; (block = gpupp_table_next(table, &rest));) {
        gpupp_spans_set(&block->spans, range_common(range, block->host), HOST_NEWER);
        block->walk.host_writes = true;
        block_disturb(block, KEPT_AS_IS);
    }
}
