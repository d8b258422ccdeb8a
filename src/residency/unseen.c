/* Code that gets no guards inside: an unseen call, or a macro that holds one. Automatic data is
 * flushed before it, and the listed data that it may use is handed over. It errs towards handing
 * over everything. */
#include "ir/expr.h"
#include "ir/walk.h"
#include "residency/lvalues.h"
#include "residency/placer.h"

#include <string.h>

static bool is_named(const Function *function, const char *part) {
    return function && !function->body && strstr(function->name, part);
}

/* A library's own structs, such as a FILE or a mutex, do not point into the user's arrays. */
static bool may_hold_users_pointer(const Type *type) {
    type = type_innermost(type);
    if (type->kind == TYPE_RECORD && (type->record->is_library || !type->record->is_complete))
        return !type->record->is_library;
    if (type->kind == TYPE_RECORD) {
        VEC_EACH (field, type->record->fields)
            if (may_hold_users_pointer(field->type))
                return true;
        return false;
    }
    return type->kind == TYPE_POINTER;
}

/* MPI's handles are pointers, but it takes buffers as plain bytes. */
static bool leads_further(const Expr *call, const Expr *argument) {
    const Function *callee = call->call.function;
    const Expr *given = expr_without_casts(argument);
    int64_t null;
    if (is_named(callee, "MPI_") || expr_constant(given, &null))
        return false;
    if (argument->type->kind != TYPE_POINTER)
        return may_hold_users_pointer(argument->type);
    const Type *target = given->type->target ? given->type->target : &type_void;
    if (expr_is_address(given) || given->type->kind == TYPE_ARRAY || target->kind != TYPE_VOID)
        return may_hold_users_pointer(target);
    return !callee || !callee->is_library;
}

ArgumentUses handed_arguments(Placer *placer, const Expr *call) {
    ArgumentUses uses = {0};
    for (size_t i = 0; i < call->call.arguments.count; i++) {
        const Expr *argument = call->call.arguments.items[i];
        const Type *type = argument->type;
        if (type->kind == TYPE_POINTER && expr_without_casts(argument)->kind != EXPR_STRING &&
            pointee_may_be_resident(&placer->functions.guarded_variables, argument) &&
            !pointer_is_updated(&placer->functions.regions, placer->function, argument))
            VEC_PUSH(
                placer->arena, uses,
                (ArgumentUse){i, .is_write = !type_innermost(type->target)->is_const, .unit = 1});
    }
    return uses;
}

static bool has_effect(const Expr *expr, const void *unused) {
    (void)unused;
    return expr->kind == EXPR_CALL || expr->kind == EXPR_STATEMENTS ||
           expr->kind == EXPR_UNSUPPORTED || expr_written_lvalue(expr) ||
           (expr_is_load(expr) && lvalue_synchronises(expr));
}

/* The text of an expression that can be evaluated once more, just before the call. */
static const char *repeatable_text(const Placer *placer, const Stmt *flushed, const Expr *call,
                                   const Expr *part) {
    const char *text = placer->own->unit->file->text + part->span.begin;
    const size_t length = part->span.end - part->span.begin;
    if (flushed->kind != STMT_EXPRESSION || flushed->expression != call || length == 0 ||
        expr_find(part, has_effect, NULL) || strcspn(text, "\r\n") < length)
        return NULL;
    return arena_strndup(placer->arena, text, length);
}

Demand demand_for_call(Placer *placer, const Stmt *flushed, const Expr *call, Use use) {
    Demand demand = {DEMAND_HANDED, use, .may_go_up = placer->functions.regions.has_device_updates};
    const Function *callee = call ? call->call.function : NULL;
    if (callee && !callee->body && !callee->is_library)
        demand.callee = callee->name;
    else if (call && !callee)
        demand.callee_pointer = repeatable_text(placer, flushed, call, call->call.pointer);
    return demand;
}

typedef struct {
    Placer *placer;
    const Stmt *flushed;
    Demands demands;
    bool touches, has_directive, jumps;
} Survey;

static bool is_more_than_members(const Expr *expr, const void *unused) {
    (void)unused;
    return expr->kind != EXPR_SYMBOL && expr->kind != EXPR_MEMBER && !expr_is_dereference(expr);
}

static const char *start_text(Arena *arena, const Expr *pointer) {
    const Expr *start = pointer_start(pointer);
    return expr_find(start, is_more_than_members, NULL)
               ? NULL
               : arena_printf(arena, "%s%s", start->type->kind == TYPE_POINTER ? "" : "&",
                              expr_describe(arena, start));
}

static void survey_unseen_call(Survey *survey, const Expr *call) {
    Placer *placer = survey->placer;
    survey->jumps |= is_named(call->call.function, "longjmp") && call->call.function->is_library;
    survey->touches |= handed_arguments(placer, call).count > 0;
    VEC_EACH (argument, call->call.arguments) {
        Demand demand = demand_for_call(placer, survey->flushed, call, USE_WRITE);
        const Type *target = (*argument)->type->target;
        if (leads_further(call, *argument)) {
            VEC_PUSH(placer->arena, survey->demands, demand);
        } else if (target && !type_innermost(target)->is_const && demand.may_go_up &&
                   pointer_is_updated(&placer->functions.regions, placer->function, *argument)) {
            demand.is_updated = true;
            demand.pointer = start_text(placer->arena, *argument);
            if (demand.pointer)
                VEC_PUSH(placer->arena, survey->demands, demand);
        }
    }
}

static bool survey_operands(Survey *survey, const ExprVec *operands) {
    VEC_EACH (operand, *operands)
        survey->touches |=
            (*operand)->type->kind == TYPE_POINTER && !(*operand)->type->target->is_atomic &&
            pointee_may_be_resident(&survey->placer->functions.guarded_variables, *operand);
    return true;
}

static bool survey_expr(Expr *expr, void *context) {
    Survey *survey = context;
    Placer *placer = survey->placer;
    survey->touches |=
        expr_is_load(expr) && lvalue_may_be_resident(&placer->functions.guarded_variables, expr);
    if (expr->kind == EXPR_UNSUPPORTED)
        return survey_operands(survey, &expr->unsupported.operands);
    if (expr->kind != EXPR_CALL)
        return true;
    const Call call = call_read(&placer->functions, expr);
    if (call.kind == CALL_UNSEEN)
        survey_unseen_call(survey, expr);
    else if (call.callee && call.callee->is_editable)
        placer_enqueue(placer, call.callee);
    else if (call.callee && call.kind == CALL_VISIBLE)
        survey->touches |= (call.callee->traits & TOUCHES) != 0;
    else if (call.callee)
        VEC_PUSH(placer->arena, survey->demands,
                 (Demand){DEMAND_HANDED, USE_WRITE, .callee = call.callee->function->name});
    survey->touches |= call.library.uses.count > 0;
    return true;
}

static bool survey_stmt(Stmt *stmt, void *context) {
    Survey *survey = context;
    if (stmt->kind == STMT_UNSUPPORTED)
        return survey_operands(survey, &stmt->unsupported.operands);
    survey->has_directive |= stmt->kind == STMT_DIRECTIVE &&
                             directive_changes_host_code(stmt->directive.directive->kind);
    return !stmt_is_launch(&survey->placer->functions, stmt);
}

Demands demand_flush(Placer *placer, Stmt *stmt, const char *why, const char *remedy) {
    Survey survey = {.placer = placer, .flushed = stmt};
    VEC_PUSH(placer->arena, survey.demands,
             (Demand){DEMAND_FLUSH, USE_WRITE, .why = why, .remedy = remedy, .code = stmt,
                      .is_for_listed =
                          !((placer->may_hold | placer_leaves(placer, stmt)) & AUTOMATIC_DATA)});
    if (!placer->functions.meets_listed_data)
        return survey.demands;
    walk_stmt(&(Walker){survey_stmt, survey_expr, &survey}, stmt);
    if (survey.touches && survey.has_directive) {
        VEC_PUSH(placer->arena, survey.demands, demand_for_call(placer, stmt, NULL, USE_WRITE));
    } else if (survey.touches) {
        const Demands listed = summarize_listed(placer, stmt);
        /* The accesses come first, as they do in a call's arguments. */
        Demands all = {0};
        VEC_PUSH(placer->arena, all, survey.demands.items[0]);
        VEC_EACH (demand, listed)
            VEC_PUSH(placer->arena, all, *demand);
        for (size_t i = 1; i < survey.demands.count; i++)
            VEC_PUSH(placer->arena, all, survey.demands.items[i]);
        survey.demands = all;
    }
    if (survey.jumps)
        VEC_PUSH(placer->arena, survey.demands, (Demand){.kind = DEMAND_JUMP});
    return survey.demands;
}
