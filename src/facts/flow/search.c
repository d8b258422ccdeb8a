#include "facts/flow/search.h"

#include <stdlib.h>

static int compare_numbers(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static void sort_without_repeats(NumberVec *numbers) {
    if (numbers->count == 0)
        return;
    qsort(numbers->items, numbers->count, sizeof *numbers->items, compare_numbers);
    size_t kept = 1;
    for (size_t i = 1; i < numbers->count; i++)
        if (numbers->items[i] != numbers->items[kept - 1])
            numbers->items[kept++] = numbers->items[i];
    numbers->count = kept;
}

static size_t count_below(const NumberVec *sorted, int64_t limit) {
    size_t low = 0;
    size_t high = sorted->count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (sorted->items[middle] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SliceVec slice_accesses(Arena *arena, const EventVec *accesses, Bits all, NumberVec stops) {
    NumberVec cuts = {0};
    VEC_PUSH(arena, cuts, all.begin);
    VEC_PUSH(arena, cuts, all.end);
    VEC_EACH (access, *accesses) {
        VEC_PUSH(arena, cuts, (*access)->location.bits.begin);
        VEC_PUSH(arena, cuts, (*access)->location.bits.end);
    }
    sort_without_repeats(&cuts);
    sort_without_repeats(&stops);
    SliceVec slices = {0};
    for (size_t i = 1; i < cuts.count; i++)
        VEC_PUSH(arena, slices,
                 (Slice){.bits = {cuts.items[i - 1], cuts.items[i]}, .stops = stops});
    VEC_EACH (access, *accesses) {
        Bits bits = (*access)->location.bits;
        for (size_t i = count_below(&cuts, bits.begin);
             i < slices.count && cuts.items[i] < bits.end; i++)
            VEC_PUSH(arena, slices.items[i].accesses, *access);
    }
    return slices;
}

typedef struct {
    Arena *arena;
    Graph *graph;
    const Slice *slice;
    Map *live;
    Block *pending; /* a stack, linked through the blocks */
} Search;

static bool is_assigned_in(const Search *search, const Block *block) {
    return block->assignment_stamp == search->graph->searches;
}

static Search start_search(Arena *arena, Graph *graph, const Slice *slice, Map *live) {
    Search search = {.arena = arena, .graph = graph, .slice = slice, .live = live};
    graph->searches++;
    VEC_EACH (item, slice->accesses) {
        const Event *access = *item;
        Block *block = access->block;
        if ((access->kind == EVENT_ASSIGN || access->kind == EVENT_FORGET) &&
            (!is_assigned_in(&search, block) || access->order < block->first_assignment)) {
            block->assignment_stamp = graph->searches;
            block->first_assignment = access->order;
        }
    }
    return search;
}

static void visit(Search *search, Block *block) {
    if (block->visit_stamp == search->graph->searches)
        return;
    block->visit_stamp = search->graph->searches;
    block->next_pending = search->pending;
    search->pending = block;
}

/* The earliest point of its run from which nothing happens to the variable until the block. */
static Block *quiet_since(const Search *search, Block *block) {
    if (!block->run)
        return block;
    const NumberVec *stops = &search->slice->stops;
    size_t earlier = count_below(stops, block->order + 1);
    int64_t last_stop = earlier > 0 ? stops->items[earlier - 1] : 0;
    return block->run->points.items[count_below(&block->run->orders, last_stop)];
}

/* Whether the entry is among the blocks that this adds. */
static bool spread(Search *search, Block *start, const void *reason) {
    bool reaches_entry = false;
    visit(search, start);
    while (search->pending) {
        Block *block = search->pending;
        search->pending = block->next_pending;
        reaches_entry |= block == search->graph->entry;
        if (search->live && block->is_landmark)
            map_put(search->arena, search->live, block, (void *)reason);
        Block *earlier = quiet_since(search, block);
        if (earlier != block) {
            visit(search, earlier);
            continue;
        }
        VEC_EACH (predecessor, block->predecessors)
            if (!is_assigned_in(search, *predecessor))
                visit(search, *predecessor);
    }
    return reaches_entry;
}

const Event *search_from_reads(Arena *arena, Graph *graph, const Slice *slice, Map *live) {
    Search search = start_search(arena, graph, slice, live);
    const Event *exposed = NULL;
    VEC_EACH (item, slice->accesses) {
        const Event *access = *item;
        Block *block = access->block;
        if ((access->kind == EVENT_READ || access->kind == EVENT_ATOMIC) &&
            (!is_assigned_in(&search, block) || access->order <= block->first_assignment) &&
            spread(&search, block, access))
            exposed = access;
    }
    return exposed;
}

bool search_from_exit(Arena *arena, Graph *graph, const Slice *slice, Map *live) {
    Search search = start_search(arena, graph, slice, live);
    return spread(&search, graph->exit, graph);
}
