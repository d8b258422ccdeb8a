#include "ir/expr.h"
#include "slice/slicer.h"

typedef VEC(Part *) Parts;

bool is_relevant(Slicer *slicer, const void *key) {
    if (map_get(&slicer->relevant, key))
        return true;
    Parts *askers = map_entry(slicer->arena, &slicer->askers, key, sizeof *askers);
    if (askers->count == 0 || askers->items[askers->count - 1] != slicer->part)
        VEC_PUSH(slicer->arena, *askers, slicer->part);
    return false;
}

void make_relevant(Slicer *slicer, const void *key) {
    const Parts *askers = map_get(&slicer->askers, key);
    if (!map_add(slicer->arena, &slicer->relevant, key) || !askers)
        return;
    VEC_EACH (part, *askers) {
        if (!(*part)->is_queued)
            VEC_PUSH(slicer->arena, slicer->queue, *part);
        (*part)->is_queued = true;
    }
}

const void *value_key(const Symbol *symbol) { return symbol_identity(symbol); }

const void *name_key(const Symbol *symbol) { return &symbol_identity(symbol)->type; }

const void *object_key(const Object *object) {
    return object->kind == OBJECT_VARIABLE && object->symbol ? value_key(object->symbol) : object;
}

void note_effect(Slicer *slicer) {
    if (slicer->part->function)
        make_relevant(slicer, effects_key(slicer->part->function));
}
