#include "analysis/flow/search.h"

#include <stdlib.h>

typedef VEC(int64_t) CutVec;

static int compare_cuts(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static size_t first_slice_from(const SliceVec *slices, int64_t bit) {
    size_t low = 0;
    size_t high = slices->count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (slices->items[middle].bits.begin < bit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SliceVec slice_accesses(Arena *arena, const EventVec *accesses, Bits all) {
    CutVec cuts = {0};
    VEC_PUSH(arena, cuts, all.begin);
    VEC_PUSH(arena, cuts, all.end);
    VEC_EACH (access, *accesses) {
        VEC_PUSH(arena, cuts, (*access)->location.bits.begin);
        VEC_PUSH(arena, cuts, (*access)->location.bits.end);
    }
    qsort(cuts.items, cuts.count, sizeof *cuts.items, compare_cuts);
    SliceVec slices = {0};
    for (size_t i = 1; i < cuts.count; i++)
        if (cuts.items[i - 1] != cuts.items[i])
            VEC_PUSH(arena, slices, (Slice){.bits = {cuts.items[i - 1], cuts.items[i]}});
    VEC_EACH (access, *accesses) {
        Bits bits = (*access)->location.bits;
        for (size_t i = first_slice_from(&slices, bits.begin);
             i < slices.count && slices.items[i].bits.begin < bits.end; i++)
            VEC_PUSH(arena, slices.items[i].accesses, *access);
    }
    return slices;
}

typedef struct {
    Arena *arena;
    Graph *graph;
    Map *live;
    Block *pending; /* a stack, linked through the blocks */
} Search;

static bool is_assigned_in(const Search *search, const Block *block) {
    return block->assignment_stamp == search->graph->searches;
}

static Search start_search(Arena *arena, Graph *graph, const Slice *slice, Map *live) {
    Search search = {.arena = arena, .graph = graph, .live = live};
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

/* Whether the entry is among the blocks that this adds. */
static bool spread(Search *search, Block *start, const void *reason) {
    bool reaches_entry = false;
    visit(search, start);
    while (search->pending) {
        Block *block = search->pending;
        search->pending = block->next_pending;
        reaches_entry |= block == search->graph->entry;
        if (search->live)
            map_put(search->arena, search->live, block, (void *)reason);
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
