/* Checks that each iteration reads only such scratch space as it has written itself. */
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "slice/slicer.h"

bool is_checked_scratch(const Nest *launch, const Symbol *symbol) {
    const Idioms *idioms = launch->idioms;
    for (size_t i = 0; idioms && symbol && i < idioms->checked_scratch.count; i++)
        if (symbol_identity(idioms->checked_scratch.items[i]) == symbol_identity(symbol))
            return true;
    return false;
}

bool may_be_scratch(const Slicer *slicer, const Expr *lvalue, bool is_write) {
    const ObjectVec objects = objects_of(slicer, lvalue, is_write);
    VEC_EACH (object, objects)
        if ((*object)->kind == OBJECT_VARIABLE &&
            is_checked_scratch(slicer->launch, (*object)->symbol))
            return true;
    return false;
}

Expr *mark_scratch(Slicer *slicer, const Expr *lvalue, Expr *pointer) {
    /* An update stores only what it must already have found written. */
    const bool is_read = may_be_scratch(slicer, lvalue, false);
    Expr *call =
        watch_call(slicer->arena, is_read ? "reads_back" : "fills", pointer->type, pointer->place);
    VEC_PUSH(slicer->arena, call->call.arguments, pointer);
    if (!is_read)
        refine_grain(slicer, lvalue->type->align);
    note_effect(slicer);
    return call;
}

/* The value is worked out first, so that the mark of the store cannot vouch for its reads. */
Expr *slice_scratch_store(Slicer *slicer, const Expr *store) {
    Arena *arena = slicer->arena;
    Expr *target = slice_use(slicer, store->assign.target, true);
    Symbol *value = symbol_new(arena, "value", store->assign.value->type, store->place);
    Expr *all = expr_new(arena, EXPR_STATEMENTS, store->type, store->place);
    all->statements =
        stmt_block(arena, stmt_declaring(arena, value, slice_value(slicer, store->assign.value)),
                   stmt_assigning(arena, target, expr_symbol(arena, value, store->place)));
    return all;
}

static bool steers(const Slice *slice, const Symbol *symbol) {
    return map_get(&slice->steering, name_key(symbol)) != NULL;
}

bool scratch_can_be_checked(const Nest *launch, const Slice *slice) {
    VEC_EACH (variable, launch->variables)
        if (variable->role > ROLE_TEMPORARY && steers(slice, variable->symbol))
            return false;
    return !idioms_keep_order(launch->idioms) && !launch->idioms->checks_moves &&
           !launch->effects.uses_order && !launch->effects.uses_thread_id &&
           !launch->effects.captures_atomically;
}

static bool is_alike_in_all_iterations(const Slicer *slicer, const Slice *slice) {
    VEC_EACH (loop, slicer->launch->loops)
        if (loop->is_ragged || steers(slice, loop->counter))
            return false;
    VEC_EACH (object, slicer->dependence->objects)
        if ((*object)->is_written && (*object)->kind != OBJECT_VARIABLE &&
            map_get(&slice->steering, *object))
            return false;
    return true;
}

void spare_repeated_checks(const Slicer *slicer, const Slice *slice, Stmt *body) {
    Arena *arena = slicer->arena;
    if (!is_alike_in_all_iterations(slicer, slice))
        return;
    Stmt *checks = stmt_new(arena, STMT_BLOCK, body->place);
    checks->block = body->block;
    body->block = (StmtVec){0};
    VEC_PUSH(arena, body->block,
             stmt_if(arena, watch_call(arena, "has_more_to_learn", &type_int, body->place), checks,
                     NULL));
}
