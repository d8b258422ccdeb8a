/* Puts in the calls of <gpupp/device/bounds.cuh> that the footprint asks for. */
#include "base/text.h"
#include "footprint/root_ranges.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/library.h"
#include "repair/repair.h"
#include "repair/sites.h"

#include <gpupp/abi/array.h>

/* Takes over `operand`. */
static Expr *call_on(Arena *arena, const char *method, const Candidates *candidates,
                     Expr *operand) {
    StringVec numbers = {0};
    VEC_EACH (root, candidates->roots)
        VEC_PUSH(arena, numbers, arena_printf(arena, "%zu", (*root)->window - 1));
    Expr *call = bounds_call(
        arena, arena_printf(arena, "%s<%s>", method, string_join(arena, &numbers, ", ")),
        operand->type, operand->place);
    VEC_PUSH(arena, call->call.arguments, operand);
    return call;
}

static void wrap(Arena *arena, const char *method, const Candidates *candidates, Expr *expr) {
    *expr = *call_on(arena, method, candidates, expr_moved(arena, expr));
}

static bool is_converted(const Repair *repair, const Expr *expr) {
    return map_get(&repair->launch->footprint->converted, expr_identity(expr)) != NULL;
}

static bool convert(Expr *expr, void *context) {
    Repair *repair = context;
    walk_expr_children(&(Walker){.expr = convert, .context = repair}, expr);
    const Candidates *candidates =
        map_get(&repair->launch->footprint->converted, expr_identity(expr));
    if (candidates)
        wrap(repair->compiler->arena,
             candidates->roots.count > 1 || candidates->has_other_targets ? "on_host_if_in"
                                                                          : "on_host",
             candidates, expr);
    return false;
}

static void convert_all(Repair *repair, Stmt *code) {
    walk_stmt(&(Walker){.expr = convert, .context = repair}, code);
}

const Nest *repair_addresses(Compiler *compiler, const Launch *launch) {
    if (!launch->footprint->has_conversions)
        return launch->nest;
    return edit_sites(compiler, launch, is_converted, convert_all);
}

static bool is_checked(const Repair *repair, const Expr *expr) {
    const Footprint *footprint = repair->launch->footprint;
    return map_get(&footprint->checked, expr_identity(expr)) ||
           map_get(&footprint->checked_arguments, expr_identity(expr));
}

/* Whether it is `root[e]`, where `e` fits an int, so that the subscript itself can be checked. */
static bool is_plain_subscript(const Nest *launch, const Expr *lvalue, const Root *root) {
    if (lvalue->kind != EXPR_INDEX || root->pointer ||
        !type_holds_values_of(&type_int, lvalue->index.offset->type) ||
        lvalue->type->size != root->ranges->element->size)
        return false;
    const Expr *array = expr_decayed_array(lvalue->index.pointer);
    const Expr *base = array ? array : lvalue->index.pointer;
    const Variable *variable = nest_variable(launch, root->symbol);
    return base->kind == EXPR_SYMBOL && base->symbol == root->symbol &&
           (array || !variable || variable->role == ROLE_VALUE || variable->role == ROLE_REDUCED);
}

/* The element that the lvalue is a member of, if checking that will do; else the lvalue. */
static Expr *checked_part(Expr *lvalue, const Candidates *candidates) {
    Expr *element = lvalue;
    while (element->kind == EXPR_MEMBER)
        element = element->member.object;
    const bool is_element = expr_is_indirect(element) && !expr_enclosing_lvalue(element) &&
                            candidates->roots.count == 1 &&
                            type_same(element->type, candidates->roots.items[0]->ranges->element);
    return is_element && element->type->size <= GPUPP_LARGEST_CHECKED_ELEMENT ? element : lvalue;
}

static void check_lvalue(const Repair *repair, Expr *lvalue, const Candidates *candidates) {
    Arena *arena = repair->compiler->arena;
    lvalue = checked_part(lvalue, candidates);
    if (candidates->roots.count == 1 &&
        is_plain_subscript(repair->launch->nest, lvalue, candidates->roots.items[0])) {
        wrap(arena, "index", candidates, lvalue->index.offset);
        lvalue->index.offset->type = lvalue->index.offset->call.function->result = &type_int;
        return;
    }
    Expr *whole = addressable_part(lvalue);
    const bool is_element = whole == lvalue && candidates->roots.count == 1 &&
                            lvalue->type->size == candidates->roots.items[0]->ranges->element->size;
    Expr *call = call_on(arena, is_element ? "element" : "within", candidates,
                         expr_address_of(arena, whole));
    if (whole != lvalue) {
        const int64_t run[] = {lvalue_bytes(lvalue), offset_in_addressable(lvalue)};
        for (size_t i = 0; i < COUNT_OF(run); i++)
            VEC_PUSH(arena, call->call.arguments,
                     expr_integer(arena, &type_int, run[i], call->place));
    }
    Expr *checked = expr_unary(arena, UNARY_DEREFERENCE, whole->type, call);
    checked->original = expr_identity(whole); /* by which a schedule knows what it touches */
    *whole = *checked;
}

static void check_arguments(const Repair *repair, const Expr *call) {
    Arena *arena = repair->compiler->arena;
    const LibraryFunction *function = library_function(call->call.function);
    const ExprVec *arguments = &call->call.arguments;
    VEC_EACH (argument, *arguments) {
        const Candidates *candidates =
            map_get(&repair->launch->footprint->checked_arguments, expr_identity(*argument));
        Expr *bytes = arguments->items[arguments->count - 1];
        if (!candidates || (function->kind == LIBRARY_MEMORY &&
                            !expr_is_repeatable(repair->compiler->calls, bytes)))
            continue;
        wrap(arena, "within", candidates, *argument);
        if (function->kind == LIBRARY_MEMORY)
            VEC_PUSH(arena, (*argument)->call.arguments, expr_clone(arena, bytes));
    }
}

static bool check_stmt(Stmt *stmt, void *context);

static bool check_expr(Expr *expr, void *context) {
    Repair *repair = context;
    walk_expr_children(&(Walker){check_stmt, check_expr, repair}, expr);
    const Candidates *candidates =
        map_get(&repair->launch->footprint->checked, expr_identity(expr));
    if (candidates)
        check_lvalue(repair, expr, candidates);
    else if (expr->kind == EXPR_CALL)
        check_arguments(repair, expr);
    return false;
}

/* What is read in place of a stray element could keep such a loop from ending. */
static bool may_run_on(const Repair *repair, Stmt *stmt) {
    int64_t test = 1;
    if ((stmt->kind != STMT_FOR && stmt->kind != STMT_WHILE && stmt->kind != STMT_DO) ||
        (stmt->loop.condition && expr_constant(stmt->loop.condition, &test) && test == 0))
        return false;
    return !loop_counts(repair->compiler->arena, stmt, &(LoopForm){0}) &&
           repair_concerns(repair, stmt);
}

static bool check_stmt(Stmt *stmt, void *context) {
    const Repair *repair = context;
    Arena *arena = repair->compiler->arena;
    if (may_run_on(repair, stmt)) {
        Expr *holds = bounds_call(arena, "hold", &type_bool, stmt->place);
        Expr **condition = &stmt->loop.condition;
        *condition =
            *condition ? expr_binary(arena, BINARY_AND, &type_int, holds, *condition) : holds;
    }
    return true;
}

static void check_all(Repair *repair, Stmt *code) {
    walk_stmt(&(Walker){check_stmt, check_expr, repair}, code);
}

const Nest *check_bounds(Compiler *compiler, const Launch *launch) {
    if (!launch->footprint->has_checks)
        return launch->nest;
    return edit_sites(compiler, launch, is_checked, check_all);
}
