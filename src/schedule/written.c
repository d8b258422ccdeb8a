/* Which memory a part of a launch changes, and so cannot load ahead of time. */
#include "ir/expr.h"
#include "schedule/contractor.h"

/* The variable from which an lvalue is reached by arithmetic alone, or NULL. */
static const Symbol *base_of(const Expr *expr);

static const Symbol *origin_of(const Expr *pointer) {
    if (expr_decayed_array(pointer))
        return base_of(expr_decayed_array(pointer));
    if (pointer->kind == EXPR_CONVERT)
        return origin_of(pointer->convert.operand);
    if (pointer->kind == EXPR_BINARY && !expr_is_comma(pointer))
        return origin_of(pointer->binary.left->type->kind == TYPE_POINTER ? pointer->binary.left
                                                                          : pointer->binary.right);
    return expr_is_address(pointer) ? base_of(pointer->unary.operand)
           : pointer->kind == EXPR_SYMBOL && pointer->type->kind == TYPE_POINTER ? pointer->symbol
                                                                                 : NULL;
}

static const Symbol *base_of(const Expr *expr) {
    if (expr_enclosing_lvalue(expr))
        return base_of(expr_enclosing_lvalue(expr));
    if (!expr_is_indirect(expr))
        return expr->kind == EXPR_SYMBOL ? expr->symbol : NULL;
    return origin_of(expr->kind == EXPR_INDEX ? expr->index.pointer : expr->unary.operand);
}

/* An lvalue in a helper has the destinations of all its calls, of which a copy names its own. */
static ObjectVec narrowed(const Expr *lvalue, ObjectVec objects) {
    const Symbol *base = objects.count > 1 ? base_of(lvalue) : NULL;
    VEC_EACH (object, objects)
        if (base && (*object)->symbol &&
            symbol_identity((*object)->symbol) == symbol_identity(base) &&
            ((*object)->kind == OBJECT_ROOT || (*object)->symbol->type->kind == TYPE_ARRAY))
            return (ObjectVec){object, 1, 1};
    return objects;
}

static bool is_memory(const Object *object) {
    return object->kind != OBJECT_VARIABLE ||
           (object->symbol && object->symbol->type->kind == TYPE_ARRAY);
}

static bool note_write(Expr *expr, void *context) {
    Arranger *arranger = context;
    const Destinations *all = map_get(&arranger->trace->destinations, expr_identity(expr));
    const ObjectVec objects = all ? narrowed(expr, all->written) : (ObjectVec){0};
    VEC_EACH (object, objects)
        if (is_memory(*object))
            VEC_PUSH(arranger->arena, arranger->written, *object);
    if (expr->kind == EXPR_CALL && expr->call.function && expr->call.function->body &&
        function_effects(arranger->compiler->calls, expr->call.function)->writes_memory)
        VEC_EACH (access, arranger->trace->accesses)
            if ((*access)->is_write)
                VEC_PUSH(arranger->arena, arranger->written, (*access)->object);
    return true;
}

void note_writes(Arranger *arranger, Stmt *code) {
    arranger->written = (ObjectVec){0};
    walk_stmt(&(Walker){.expr = note_write, .context = arranger}, code);
}

static bool any_is_written(const Arranger *arranger, ObjectVec objects) {
    VEC_EACH (object, objects)
        VEC_EACH (written, arranger->written)
            if (*object == *written)
                return true;
    return false;
}

static bool is_written_memory(const Expr *expr, const void *context) {
    const Arranger *arranger = context;
    const Destinations *all = map_get(&arranger->trace->destinations, expr_identity(expr));
    if (expr->kind == EXPR_CALL && expr->call.function && expr->call.function->body) {
        const Effects *effects = function_effects(arranger->compiler->calls, expr->call.function);
        return effects->reads_memory || effects->writes_memory;
    }
    return expr->kind == EXPR_STATEMENTS ||
           (all && (any_is_written(arranger, narrowed(expr, all->read)) ||
                    any_is_written(arranger, narrowed(expr, all->written))));
}

bool touches_written(const Arranger *arranger, const Expr *expr) {
    return expr_find(expr, is_written_memory, arranger);
}

bool stmt_touches_written(const Arranger *arranger, Stmt *stmt) {
    return stmt_find(stmt, is_written_memory, arranger);
}
