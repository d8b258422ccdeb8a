#include "memory/blocks/kept.h"

#include "base/error.h"

/* Enough for each loop of a multigrid cycle at each level. */
enum { MOST_KEPT_TABLES = 512 };

_Thread_local KeptTable *gpupp_newest_kept;
static _Thread_local unsigned long last_number;

static void keep_at_most(size_t room) {
    for (KeptTable **link = &gpupp_newest_kept; *link;) {
        KeptTable *table = *link;
        if (table->is_intact && room > 0) {
            room--;
            link = &table->next;
            continue;
        }
        *link = table->next;
        free(table->touched.items);
        free(table->written.items);
        free(table);
    }
}

void gpupp_kept_add(const KeptTable *table) {
    keep_at_most(MOST_KEPT_TABLES - 1);
    KeptTable *added = gpupp_need(NULL, malloc(sizeof *added));
    *added = *table;
    added->next = gpupp_newest_kept;
    added->is_intact = true;
    added->number = ++last_number;
    gpupp_newest_kept = added;
}

KeptTable *gpupp_kept_find(const gpupp_element *element, uintptr_t pointer, Range slots) {
    KeptTable *table = gpupp_newest_kept;
    while (table && !(table->is_intact && table->element == element && table->pointer == pointer &&
                      range_contains(table->slots, slots)))
        table = table->next;
    return table;
}

void gpupp_kept_free_all(void) { keep_at_most(0); }

void gpupp_kept_spoil(Range range, bool also_readers) {
    for (KeptTable *table = gpupp_newest_kept; table; table = table->next)
        table->is_intact =
            table->is_intact &&
            !stretches_overlap(also_readers ? &table->touched : &table->written, range);
}

static bool writes_into(const KeptTable *writer, const KeptTable *other) {
    for (size_t i = 0; i < writer->written.count; i++)
        if (stretches_overlap(&other->touched, writer->written.items[i]))
            return true;
    return false;
}

bool gpupp_kept_are_apart(KeptTable *a, const KeptTable *b) {
    const size_t count = sizeof a->apart_from / sizeof *a->apart_from;
    for (size_t i = 0; i < count; i++)
        if (a->apart_from[i] == b->number)
            return true;
    if (writes_into(a, b) || writes_into(b, a))
        return false;
    for (size_t i = count - 1; i > 0; i--)
        a->apart_from[i] = a->apart_from[i - 1];
    a->apart_from[0] = b->number;
    return true;
}
