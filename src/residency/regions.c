#include "residency/regions.h"

#include "ir/expr.h"
#include "ir/stmt.h"
#include "ir/walk.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Regions regions;
    Map *listed;
    Function *function;
    Map lent;          /* the addresses that go straight to a call, and so into no section */
    Map with_regions;  /* functions */
    bool has_open_end; /* gpupp_data_begin, whose region may outlast its function */
    SymbolVec exposed; /* the variables that a pointer may lead to */
} Survey;

bool stmt_moves_listed_data(const Stmt *stmt) {
    return stmt_is_directive(stmt, DIRECTIVE_DATA) || stmt_is_directive(stmt, DIRECTIVE_UPDATE);
}

const Expr *pointer_start(const Expr *pointer) {
    pointer = expr_without_casts(pointer);
    if (expr_is_address(pointer) && pointer->unary.operand->kind == EXPR_INDEX)
        return pointer_start(pointer->unary.operand->index.pointer);
    if (pointer->kind == EXPR_BINARY && pointer->binary.left->type->kind == TYPE_POINTER &&
        !expr_is_comma(pointer))
        return pointer_start(pointer->binary.left);
    if (pointer->kind == EXPR_INDEX && pointer->type->kind == TYPE_ARRAY)
        return pointer_start(pointer->index.pointer);
    return expr_is_address(pointer) ? pointer->unary.operand : pointer;
}

static void note_update(Survey *survey, const Expr *base, bool goes_up) {
    ExprVec *bases =
        map_entry(survey->arena, &survey->regions.updated, survey->function, sizeof(ExprVec));
    VEC_PUSH(survey->arena, *bases, (Expr *)pointer_start(base));
    survey->regions.has_updates = true;
    survey->regions.has_device_updates |= goes_up;
}

static bool survey_stmt(Stmt *stmt, void *context) {
    Survey *survey = context;
    if (!stmt_moves_listed_data(stmt))
        return true;
    VEC_EACH (item, stmt->directive.directive->data) {
        const Expr *base = expr_without_conversions(item->section.base.expr);
        if (stmt_is_directive(stmt, DIRECTIVE_UPDATE)) {
            note_update(survey, base, item->motion == DATA_DEVICE);
            continue;
        }
        survey->regions.has_any = true;
        map_add(survey->arena, &survey->with_regions, survey->function);
        if (base->type->kind != TYPE_POINTER && expr_variable(base))
            map_add(survey->arena, survey->listed, expr_variable(base));
    }
    return true;
}

static void survey_call(Survey *survey, const Expr *call) {
    const Function *callee = call->call.function;
    const char *name = callee && callee->is_library ? callee->name : "";
    const bool goes_up = strcmp(name, "gpupp_update_device") == 0;
    if (strcmp(name, "gpupp_data_begin") == 0) {
        survey->regions.has_any = survey->has_open_end = true;
        return;
    }
    if ((goes_up || strcmp(name, "gpupp_update_host") == 0) && call->call.arguments.count > 0)
        note_update(survey, call->call.arguments.items[0], goes_up);
    VEC_EACH (argument, call->call.arguments)
        map_add(survey->arena, &survey->lent, expr_without_casts(*argument));
}

static bool survey_expr(Expr *expr, void *context) {
    Survey *survey = context;
    Symbol *variable = expr->kind == EXPR_SYMBOL ? expr->symbol : NULL;
    if (expr->kind == EXPR_CALL)
        survey_call(survey, expr);
    else if (variable && variable->is_address_taken && !type_is_scalar(variable->type))
        VEC_PUSH(survey->arena, survey->exposed, variable);
    else if (expr_is_address(expr) && !map_get(&survey->lent, expr) &&
             expr_variable(expr->unary.operand))
        VEC_PUSH(survey->arena, survey->exposed, expr_variable(expr->unary.operand));
    return true;
}

Regions regions_survey(Arena *arena, const UnitVec *units, Map *listed) {
    Survey survey = {.arena = arena, .listed = listed};
    VEC_EACH (unit, *units)
        VEC_EACH (function, (*unit)->functions) {
            survey.function = *function;
            walk_stmt(&(Walker){survey_stmt, survey_expr, &survey}, (*function)->body);
        }
    VEC_EACH (item, survey.exposed) {
        const Symbol *variable = *item;
        const bool meets_region =
            survey.has_open_end ||
            (symbol_is_static(variable) ? survey.regions.has_any
                                        : map_get(&survey.with_regions, variable->owner) != NULL);
        if (meets_region && !type_innermost(variable->type)->is_const)
            map_add(arena, listed, variable);
    }
    return survey.regions;
}

bool pointer_is_updated(const Regions *regions, const Function *function, const Expr *pointer) {
    const ExprVec *bases = map_get(&regions->updated, function);
    for (size_t i = 0; bases && i < bases->count; i++)
        if (expr_equal(bases->items[i], pointer_start(pointer)))
            return true;
    return false;
}
