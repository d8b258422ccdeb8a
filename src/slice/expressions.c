#include "ir/expr.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "slice/slicer.h"

#include <string.h>

Expr *sequence(Arena *arena, Expr *first, Expr *second) {
    if (!first || !second)
        return first ? first : second;
    return expr_binary(arena, BINARY_COMMA, second->type, first, second);
}

static Expr *copy_of(const Slicer *slicer, const Expr *expr) {
    Expr *copy = ARENA_NEW(slicer->arena, Expr);
    *copy = *expr;
    return copy;
}

static bool is_part_of_number(const Expr *expr) {
    return expr->kind == EXPR_UNARY &&
           (expr->unary.op == UNARY_REAL || expr->unary.op == UNARY_IMAGINARY);
}

static bool is_lvalue(const Expr *expr) {
    if (expr->kind == EXPR_MEMBER || is_part_of_number(expr))
        return is_lvalue(expr->kind == EXPR_MEMBER ? expr->member.object : expr->unary.operand);
    return expr->kind == EXPR_SYMBOL || expr_is_indirect(expr);
}

Expr *slice_place(Slicer *slicer, const Expr *lvalue) {
    if (!is_lvalue(lvalue))
        return slice_value(slicer, lvalue);
    Expr *copy = copy_of(slicer, lvalue);
    if (lvalue->kind == EXPR_SYMBOL) {
        make_relevant(slicer, name_key(lvalue->symbol));
    } else if (lvalue->kind == EXPR_MEMBER) {
        copy->member.object = slice_place(slicer, lvalue->member.object);
    } else if (lvalue->kind == EXPR_INDEX) {
        copy->index.pointer = slice_value(slicer, lvalue->index.pointer);
        copy->index.offset = slice_value(slicer, lvalue->index.offset);
    } else {
        copy->unary.operand =
            (is_part_of_number(lvalue) ? slice_place : slice_value)(slicer, lvalue->unary.operand);
    }
    return copy;
}

typedef struct {
    Slicer *slicer;
    Expr *all;
} Gathered;

static bool gather_effects(Expr *expr, void *context) {
    Gathered *gathered = context;
    gathered->all =
        sequence(gathered->slicer->arena, gathered->all, slice_effects(gathered->slicer, expr));
    return false;
}

static Expr *effects_of_operands(Slicer *slicer, const Expr *expr) {
    Gathered gathered = {slicer, NULL};
    walk_expr_children(&(Walker){.expr = gather_effects, .context = &gathered}, (Expr *)expr);
    return gathered.all;
}

Expr *slice_place_effects(Slicer *slicer, const Expr *lvalue) {
    if (!is_lvalue(lvalue))
        return slice_effects(slicer, lvalue);
    if (lvalue->kind == EXPR_MEMBER || is_part_of_number(lvalue))
        return slice_place_effects(slicer, expr_enclosing_lvalue(lvalue));
    return effects_of_operands(slicer, lvalue);
}

static Expr *slice_call(Slicer *slicer, const Expr *call, bool needs_value) {
    const Function *function = call->call.function;
    if (needs_value && call->type->kind != TYPE_VOID)
        make_relevant(slicer, result_key(function));
    if (is_relevant(slicer, effects_key(function)))
        note_effect(slicer);
    else if (!needs_value)
        return effects_of_operands(slicer, call);
    Expr *copy = copy_of(slicer, call), *others = NULL;
    copy->type = is_relevant(slicer, result_key(function)) ? call->type : &type_void;
    copy->call.arguments = (ExprVec){0};
    for (size_t i = 0; i < call->call.arguments.count; i++) {
        const Expr *argument = call->call.arguments.items[i];
        if (is_relevant(slicer, name_key(function->parameters.items[i])))
            VEC_PUSH(slicer->arena, copy->call.arguments, slice_value(slicer, argument));
        else
            others = sequence(slicer->arena, others, slice_effects(slicer, argument));
    }
    return sequence(slicer->arena, others, copy);
}

/* The serial program has one thread, whose addresses are surely in bounds. */
static Expr *slice_any_call(Slicer *slicer, const Expr *call, bool needs_value) {
    const LibraryFunction *library = library_function(call->call.function);
    if (!library)
        return slice_call(slicer, call, needs_value);
    if (is_helper_call(call, "gpupp_watch.never_negative")) {
        note_effect(slicer);
        return slice_library_call(slicer, call, true);
    }
    if (library->kind == LIBRARY_THREAD)
        return needs_value
                   ? expr_integer(slicer->arena, call->type,
                                  strcmp(library->name, "gpupp_thread_id") != 0, call->place)
                   : NULL;
    if (library->kind != LIBRARY_STOP)
        return slice_library_call(slicer, call, needs_value);
    note_effect(slicer);
    return watch_call(slicer->arena, "stop", &type_void, call->place);
}

static Expr *slice_statements(Slicer *slicer, const Expr *expr) {
    const StmtVec *stmts = &expr->statements->block;
    Expr *copy = copy_of(slicer, expr);
    StmtVec reversed = {0};
    slicer->follows = (Follows){true, true};
    for (size_t i = stmts->count; i-- > 0;)
        if (i + 1 == stmts->count && stmts->items[i]->kind == STMT_EXPRESSION &&
            expr->type->kind != TYPE_VOID)
            VEC_PUSH(slicer->arena, reversed,
                     stmt_of_expr(slicer->arena, slice_value(slicer, stmts->items[i]->expression)));
        else
            slice_stmt(slicer, stmts->items[i], &reversed);
    copy->statements = block_of_reversed(slicer->arena, &reversed, expr->place);
    return copy;
}

/* Where iterations do depend on each other, a divisor may be a zero that the serial loop has
 * replaced by then. */
static Expr *slice_right_operand(Slicer *slicer, const Expr *binary) {
    const Expr *right = binary->binary.right, *bare = expr_without_casts(right);
    Expr *value = slice_value(slicer, right);
    const Variable *variable =
        bare->kind == EXPR_SYMBOL ? nest_variable(slicer->launch, bare->symbol) : NULL;
    if ((binary->binary.op != BINARY_DIVIDE && binary->binary.op != BINARY_REMAINDER) ||
        !type_is_integer(binary->type) || expr_constant(right, &(int64_t){0}) ||
        (variable && variable->role == ROLE_VALUE))
        return value;
    Expr *call = watch_call(slicer->arena, "divisor", right->type, right->place);
    VEC_PUSH(slicer->arena, call->call.arguments, value);
    return call;
}

static void slice_items(Slicer *slicer, const Expr *expr, Expr *copy) {
    memset(&copy->initializer, 0, sizeof copy->initializer);
    VEC_EACH (item, expr->initializer)
        VEC_PUSH(slicer->arena, copy->initializer,
                 (InitializerItem){item->position, slice_value(slicer, item->value)});
}

static bool is_loaded(const Expr *expr) {
    return is_lvalue(expr) && expr->type->kind != TYPE_ARRAY && expr->type->kind != TYPE_VOID;
}

Expr *slice_value(Slicer *slicer, const Expr *expr) {
    if (!expr)
        return NULL;
    if (is_lvalue(expr))
        return is_loaded(expr) ? slice_use(slicer, expr, false) : slice_place(slicer, expr);
    Expr *copy = copy_of(slicer, expr);
    switch (expr->kind) {
    case EXPR_UNARY:
        copy->unary.operand = unary_op_increments(expr->unary.op)
                                  ? slice_use(slicer, expr->unary.operand, true)
                              : expr_is_address(expr) ? slice_place(slicer, expr->unary.operand)
                                                      : slice_value(slicer, expr->unary.operand);
        break;
    case EXPR_BINARY:
        if (expr_is_comma(expr)) {
            Expr *right = slice_value(slicer, expr->binary.right);
            return sequence(slicer->arena, slice_effects(slicer, expr->binary.left), right);
        }
        copy->binary.right = slice_right_operand(slicer, expr);
        copy->binary.left = slice_value(slicer, expr->binary.left);
        break;
    case EXPR_ASSIGN:
        if (expr_is_plain_store(expr) && may_be_scratch(slicer, expr->assign.target, true))
            return slice_scratch_store(slicer, expr);
        copy->assign.target = slice_use(slicer, expr->assign.target, true);
        copy->assign.value = slice_value(slicer, expr->assign.value);
        break;
    case EXPR_CONDITIONAL:
        copy->conditional.then = slice_value(slicer, expr->conditional.then);
        copy->conditional.otherwise = slice_value(slicer, expr->conditional.otherwise);
        copy->conditional.condition = slice_value(slicer, expr->conditional.condition);
        break;
    case EXPR_CONVERT: copy->convert.operand = slice_value(slicer, expr->convert.operand); break;
    case EXPR_CALL: return slice_any_call(slicer, expr, true);
    case EXPR_MEMBER: copy->member.object = slice_value(slicer, expr->member.object); break;
    case EXPR_INITIALIZER: slice_items(slicer, expr, copy); break;
    case EXPR_COMPOUND_LITERAL:
        copy->compound_literal = slice_value(slicer, expr->compound_literal);
        break;
    case EXPR_STATEMENTS: return slice_statements(slicer, expr);
    default: break;
    }
    return copy;
}

static Expr *as_void(Arena *arena, Expr *effects, Place place) {
    return expr_convert(arena, &type_void,
                        effects ? effects : expr_integer(arena, &type_int, 0, place));
}

/* `then` and `otherwise` may be NULL. */
static Expr *effects_of_choice(Slicer *slicer, const Expr *condition, const Expr *then,
                               const Expr *otherwise) {
    Expr *first = slice_effects(slicer, then), *second = slice_effects(slicer, otherwise);
    if (!first && !second)
        return slice_effects(slicer, condition);
    Expr *choice = expr_new(slicer->arena, EXPR_CONDITIONAL, &type_void, condition->place);
    choice->conditional.condition = slice_value(slicer, condition);
    choice->conditional.then = as_void(slicer->arena, first, choice->place);
    choice->conditional.otherwise = as_void(slicer->arena, second, choice->place);
    return choice;
}

static Expr *effects_of_statements(Slicer *slicer, const Expr *expr) {
    slicer->follows = (Follows){true, true};
    Expr *copy = expr_new(slicer->arena, EXPR_STATEMENTS, &type_void, expr->place);
    copy->statements = slice_block(slicer, expr->statements);
    return copy->statements ? copy : NULL;
}

Expr *slice_effects(Slicer *slicer, const Expr *expr) {
    if (!expr)
        return NULL;
    const Expr *target = expr_written_lvalue(expr);
    if (target && is_stored(slicer, target))
        return slice_value(slicer, expr);
    if (target) {
        Expr *value = slice_effects(slicer, expr->kind == EXPR_ASSIGN ? expr->assign.value : NULL);
        return sequence(slicer->arena, value, slice_mark(slicer, target, true));
    }
    if (is_lvalue(expr))
        return is_loaded(expr) ? slice_mark(slicer, expr, false)
                               : slice_place_effects(slicer, expr);
    if (expr_is_address(expr))
        return slice_place_effects(slicer, expr->unary.operand);
    if (expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op)) {
        const bool is_and = expr->binary.op == BINARY_AND;
        return effects_of_choice(slicer, expr->binary.left, is_and ? expr->binary.right : NULL,
                                 is_and ? NULL : expr->binary.right);
    }
    switch (expr->kind) {
    case EXPR_CONDITIONAL:
        return effects_of_choice(slicer, expr->conditional.condition, expr->conditional.then,
                                 expr->conditional.otherwise);
    case EXPR_CALL: return slice_any_call(slicer, expr, false);
    case EXPR_STATEMENTS: return effects_of_statements(slicer, expr);
    default: return effects_of_operands(slicer, expr);
    }
}
