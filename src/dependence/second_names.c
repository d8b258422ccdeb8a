#include "dependence/second_names.h"

#include "ir/expr.h"

static bool is_declared(const Object *object) {
    return object->kind == OBJECT_ROOT && !object->parent && object->symbol && object->address &&
           object->symbol->type->kind != TYPE_POINTER &&
           (object->symbol->type->kind == TYPE_ARRAY || expr_is_address(object->address));
}

bool type_may_hold(const Type *whole, const Type *part) {
    whole = type_innermost(whole);
    if (whole->kind == TYPE_COMPLEX && type_may_hold(whole->target, part))
        return true;
    if (whole->kind != TYPE_RECORD)
        return whole->kind == part->kind && whole->size == part->size;
    VEC_EACH (field, whole->record->fields)
        if (type_may_hold(field->type, part))
            return true;
    return part->kind == TYPE_RECORD && whole->record == part->record;
}

static bool may_be_same(const Access *access, const Expr *lvalue) {
    const Expr *used = access->expr;
    if (is_declared(access->object) && expr_variable(lvalue) &&
        expr_variable(lvalue) != access->object->symbol)
        return false;
    if (used->kind == EXPR_CALL || access->is_partial || used->type->size == 1)
        return true;
    if (used->kind == EXPR_MEMBER && type_is_scalar(used->type) && type_is_scalar(lvalue->type) &&
        !expr_is_indirect(lvalue))
        return lvalue->kind == EXPR_MEMBER && (lvalue->member.field == used->member.field ||
                                               used->member.object->type->record->is_union);
    return type_may_hold(used->type, type_innermost(lvalue->type)) ||
           type_may_hold(lvalue->type, used->type);
}

bool lvalue_may_be_reached(const Dependence *dependence, const Expr *lvalue, bool only_writes) {
    const Symbol *whole = expr_variable(lvalue);
    if (whole && (!symbol_may_have_alias(whole) || symbol_is_embedded(whole)))
        return false;
    VEC_EACH (object, dependence->objects) {
        const Traffic *traffic = dependence_traffic(dependence, *object);
        if (traffic->is_own || (only_writes && !(*object)->is_written))
            continue;
        VEC_EACH (access, traffic->accesses)
            if (((*access)->is_write || !only_writes) && may_be_same(*access, lvalue))
                return true;
    }
    return false;
}

bool may_name_copied(const Expr *lvalue, const Variable *variable) {
    const Type *type = variable->symbol->type;
    if (expr_variable(lvalue) || variable->role == ROLE_VALUE || variable->role == ROLE_MEMORY)
        return false;
    if (variable->role == ROLE_PRIVATE_SECTION && type->kind == TYPE_POINTER)
        return type_may_hold(type->target, lvalue->type);
    const Expr *part = lvalue->kind == EXPR_MEMBER ? lvalue->member.object : lvalue;
    return symbol_may_have_alias(variable->symbol) && type_may_hold(type, part->type);
}

static bool is_load(const Expr *expr, const void *context) {
    (void)context;
    return expr_is_indirect(expr) || expr->kind == EXPR_CALL;
}

/* Not so `sizes[0]`, if that names an array which the launch does not write under that name. */
static bool may_load_anything(const Expr *expr, const void *context) {
    const Dependence *dependence = context;
    if (!is_load(expr, NULL))
        return false;
    const Expr *array = expr;
    while (array && array->kind == EXPR_INDEX)
        array = expr_decayed_array(array->index.pointer);
    if (!array || array->kind != EXPR_SYMBOL)
        return true;
    const Variable *variable = nest_variable(dependence->launch, array->symbol);
    VEC_EACH (object, dependence->objects)
        if ((*object)->symbol == array->symbol && (*object)->is_written)
            return true;
    return variable && variable->role != ROLE_MEMORY;
}

static bool header_has(const LoopForm *loop, ExprTest *test, const Dependence *dependence) {
    return expr_find(loop->start, test, dependence) || expr_find(loop->bound, test, dependence) ||
           expr_find(loop->step, test, dependence);
}

/* What the kernel has copies of, of which the originals may be in the memory that it uses. */
typedef struct {
    bool exist, are_changed, are_pointed_at;
} Copies;

static Copies copies_in(const Dependence *dependence, const Nest *launch) {
    Copies copies = {.are_changed = launch->stand_ins.count > 0};
    VEC_EACH (hoisted, launch->hoisted)
        copies.are_changed |= hoisted->symbol->is_snapshot && !hoisted->is_certain;
    copies.are_pointed_at = copies.are_changed;
    VEC_EACH (hoisted, launch->hoisted)
        copies.are_pointed_at |=
            hoisted->symbol->type->kind != TYPE_POINTER && !hoisted->symbol->is_snapshot;
    VEC_EACH (loop, launch->loops) {
        copies.exist |= header_has(loop, is_load, dependence);
        copies.are_pointed_at |= header_has(loop, may_load_anything, dependence);
    }
    VEC_EACH (variable, launch->variables) {
        const bool is_pointer = variable->symbol->type->kind == TYPE_POINTER,
                   is_changed = variable->role != ROLE_VALUE;
        const bool is_section = is_pointer && (variable->role == ROLE_PRIVATE_SECTION ||
                                               variable->role == ROLE_REDUCED);
        const Expr *name =
            expr_symbol(dependence->trace->algebra->arena, variable->symbol, NO_PLACE);
        if (variable->role == ROLE_MEMORY ||
            !(is_section || (!is_pointer && lvalue_may_be_reached(dependence, name, !is_changed))))
            continue;
        copies.exist = true;
        copies.are_changed |= is_changed;
        copies.are_pointed_at |= is_section;
    }
    copies.exist |= copies.are_pointed_at;
    return copies;
}

static bool may_be_pointed_at(const Dependence *dependence, const Object *object) {
    return !dependence_traffic(dependence, object)->is_own &&
           (!is_declared(object) || symbol_may_have_alias(object->symbol));
}

void find_second_names(Dependence *dependence, const Nest *launch) {
    const Copies copies = copies_in(dependence, launch);
    bool has_pointer = copies.are_pointed_at, writes = copies.are_changed;
    size_t names = copies.exist;
    VEC_EACH (object, dependence->objects) {
        if (!may_be_pointed_at(dependence, *object))
            continue;
        names++;
        has_pointer |= !is_declared(*object);
        writes |= (*object)->is_written;
    }
    VEC_EACH (object, dependence->objects) {
        Traffic *traffic = map_get(&dependence->traffic, *object);
        traffic->has_second_name =
            names > 1 && has_pointer && writes && may_be_pointed_at(dependence, *object);
    }
}
