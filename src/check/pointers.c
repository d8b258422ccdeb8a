/* The device has addresses of its own, so none of its pointers may reach the host. */
#include "check/checks.h"
#include "facts/trace/trace.h"
#include "ir/expr.h"

static void note_launch(Diags *diags, const Nest *launch, Place place) {
    const Place start = launch->directive->place;
    const Span span = launch->stmt->span;
    if (!place_is_in(place, start.file) || place.offset < span.begin || place.offset >= span.end)
        diag_note(diags, start, "reached from this gpu_launch");
}

static void check_wild_accesses(Diags *diags, const Nest *launch, const Trace *trace) {
    Map reported = {0};
    VEC_EACH (item, trace->accesses) {
        const Access *access = *item;
        if (access->object->kind != OBJECT_WILD ||
            !map_add(trace->algebra->arena, &reported, access->object))
            continue;
        diag_error(diags, access->expr->place, "%s", access->object->problem);
        note_launch(diags, launch, access->expr->place);
        diag_note(diags, launch->directive->place,
                  "keep the data in arrays that typed pointers lead to, and link it by index");
    }
}

static void note_followed_fields(Arena *arena, const Object *object, Map *fields) {
    VEC_EACH (link, object->links)
        if (link_is_followed(*link)) {
            map_put(arena, fields,
                    (*link)->leaf->field ? (const void *)(*link)->leaf->field : fields, *link);
            note_followed_fields(arena, *link, fields);
        }
}

/* A null pointer is the same on both sides, and one that is never followed stays the host's. */
static bool is_harmless(const PointerStore *store, const Map *followed_fields) {
    const Expr *place = store->expr;
    const Field *field = store->leaf                  ? store->leaf->field
                         : place->kind == EXPR_MEMBER ? place->member.field
                                                      : NULL;
    if (map_get(followed_fields, field ? (const void *)field : followed_fields))
        return false;
    if (!store->source)
        return true;
    return store->leaf && store->source->parent && !link_is_followed(store->source);
}

static void check_stores(Diags *diags, const Nest *launch, const Trace *trace) {
    Arena *arena = trace->algebra->arena;
    Map followed_fields = {0}, reported = {0};
    VEC_EACH (root, trace->roots)
        if (!(*root)->parent)
            note_followed_fields(arena, *root, &followed_fields);
    VEC_EACH (store, trace->pointer_stores) {
        if (store->destination->kind == OBJECT_WILD || is_harmless(store, &followed_fields) ||
            !map_add(arena, &reported, store->expr))
            continue;
        const Place place = store->expr->place;
        if (store->leaf)
            diag_error(diags, place,
                       "this copy stores the pointer '%s[]%s' where it may be read after the loop",
                       store->destination->name, store->leaf->path);
        else
            diag_error(diags, place, "'%s' stores a pointer where it may be read after the loop",
                       expr_describe(arena, store->expr));
        note_launch(diags, launch, place);
        diag_note(diags, place, "the device's addresses mean nothing on the host; %s",
                  store->leaf ? "copy the other members one by one" : "store an index instead");
    }
}

void check_pointers(Compiler *compiler, Launch *launch) {
    check_wild_accesses(compiler->diags, launch->nest, launch->trace);
    check_stores(compiler->diags, launch->nest, launch->trace);
}
