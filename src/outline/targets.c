/* Finds the variables that the `reduce` and `private` clauses stand for. */
#include "base/text.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/values.h"
#include "outline/outline.h"

#include <string.h>

typedef struct {
    Compiler *compiler;
    Nest *nest;
    Directive *directive; /* its own */
    ExprVec named;
    StmtVec before, after; /* around a gpu_loop */
} Targets;

static bool is_section(const Section *section) {
    return section->length.expr ||
           expr_without_conversions(section->base.expr)->type->kind == TYPE_ARRAY;
}

/* Makes `s.hist` read `s.hist[0:N]`, since a pointer will stand for the array. */
static void spell_out_section(Arena *arena, Section *section, const Type *array) {
    Place place = section->base.place;
    section->start = (Operand){"0", place, expr_integer(arena, &type_long, 0, place)};
    section->length = (Operand){arena_printf(arena, "%lld", (long long)array->length), place,
                                expr_integer(arena, &type_long, array->length, place)};
}

static Symbol *new_stand_in(Targets *targets, Operand *operand, Section *section, bool is_reduced) {
    Arena *arena = targets->compiler->arena;
    Nest *nest = targets->nest;
    Expr *member = expr_without_conversions(operand->expr);
    Expr *value = expr_convert(arena, type_decayed(arena, member->type), member);
    Symbol *symbol = symbol_new(arena, expr_as_name(arena, member),
                                type_with_const(arena, value->type, false), operand->place);
    Expr *name = expr_symbol(arena, symbol, operand->place);
    symbol->owner = nest->function;
    if (section && !section->length.expr)
        spell_out_section(arena, section, member->type);
    replace_all(arena, nest->body, NULL, value, name);
    VEC_PUSH(arena, nest->stand_ins, (StandIn){symbol, member, section != NULL, is_reduced});
    if (nest->launch) {
        VEC_PUSH(arena, targets->before, stmt_declaring(arena, symbol, expr_clone(arena, value)));
        if (is_reduced && !section)
            VEC_PUSH(arena, targets->after,
                     stmt_assigning(arena, expr_clone(arena, member), expr_clone(arena, name)));
    } else if (is_reduced && !section) {
        return symbol;
    } else {
        symbol->host_text = operand->text;
    }
    operand->expr = name;
    return symbol;
}

static bool is_lvalue(const Expr *expr) {
    while (expr->kind == EXPR_MEMBER)
        expr = expr->member.object;
    return expr->kind == EXPR_SYMBOL || expr_is_indirect(expr);
}

static const char *problem_with_target(Targets *targets, Expr *target, bool is_whole_array,
                                       bool is_reduced) {
    if (!is_lvalue(target))
        return "is not a variable or a member";
    if (expr_is_bit_field(target))
        return "is a bit-field; use a variable, and store it after the loop";
    if (is_whole_array && target->type->length < 0 &&
        (target->kind != EXPR_SYMBOL || !target->type->extent))
        return "has no known length; give one, as in '[0:n]'";
    if (is_reduced && target->kind == EXPR_SYMBOL &&
        nest_counts_with(targets->nest, target->symbol))
        return "is a counter of the loop";
    VEC_EACH (other, targets->named)
        if (expr_equal(*other, target))
            return "is already named in a 'reduce' or 'private' clause";
    VEC_PUSH(targets->compiler->arena, targets->named, target);
    return NULL;
}

/* `section` is NULL for a scalar. */
static Symbol *resolve(Targets *targets, Operand *operand, Section *section, bool is_reduced) {
    Expr *target = expr_without_conversions(operand->expr);
    const char *problem =
        problem_with_target(targets, target, section && !section->length.expr, is_reduced);
    if (problem) {
        diag_error(targets->compiler->diags, operand->place, "'%s' %s", operand->text, problem);
        return NULL;
    }
    return target->kind == EXPR_SYMBOL ? target->symbol
                                       : new_stand_in(targets, operand, section, is_reduced);
}

static const char *problem_with_type(ReduceOp op, const Type *type) {
    if (type->kind == TYPE_POINTER)
        return "needs a number, or a section of numbers such as 'p[0:n]'";
    if (!type_is_arithmetic(type))
        return "needs a number";
    if (type->is_const)
        return "cannot change a constant";
    switch (op) {
    case REDUCE_BIT_AND:
        return type_is_integer(type) ? NULL : "needs an integer; '&&' is the logical operator";
    case REDUCE_BIT_OR:
        return type_is_integer(type) ? NULL : "needs an integer; '||' is the logical operator";
    case REDUCE_BIT_XOR: return type_is_integer(type) ? NULL : "needs an integer";
    case REDUCE_MIN:
    case REDUCE_MAX:
    case REDUCE_MINLOC:
    case REDUCE_MAXLOC: return type->kind == TYPE_COMPLEX ? "needs a real number" : NULL;
    default: return NULL;
    }
}

static bool check_type(const Compiler *compiler, ReduceOp op, const Operand *operand,
                       bool is_section) {
    const Type *type = expr_without_conversions(operand->expr)->type;
    if (is_section && type->target)
        type = type_innermost(type->target);
    const char *problem = problem_with_type(op, type);
    if (is_section && (op == REDUCE_MINLOC || op == REDUCE_MAXLOC))
        diag_error(compiler->diags, operand->place, "'%s' cannot reduce a section or an array",
                   reduce_op_name(op));
    else if (problem)
        diag_error(compiler->diags, operand->place,
                   "%s'%s' has type '%s', but reducing with '%s' %s",
                   is_section ? "each element of " : "", operand->text,
                   type_describe(compiler->arena, type), reduce_op_name(op), problem);
    else
        return true;
    return false;
}

/* The launch's own reduction takes these updates, and has already replaced any member. */
static bool launch_reduces(const Targets *targets, const ReduceItem *item) {
    const Nest *launch = targets->nest->launch;
    if (!launch)
        return false;
    const Expr *target = expr_without_conversions(item->target.base.expr);
    const Symbol *symbol = target->kind == EXPR_SYMBOL ? target->symbol : NULL;
    VEC_EACH (stand_in, launch->stand_ins)
        if (expr_equal(stand_in->member, target))
            symbol = stand_in->symbol;
    const Reduction *outer = nest_reduction(launch, symbol);
    if (outer && outer->clause->op != item->op) {
        diag_error(targets->compiler->diags, item->target.base.place,
                   "'%s' is reduced with '%s' here, but with '%s' by the launch",
                   item->target.base.text, reduce_op_name(item->op),
                   reduce_op_name(outer->clause->op));
    }
    return outer != NULL;
}

static void read_reduction(Targets *targets, ReduceItem item) {
    Compiler *compiler = targets->compiler;
    Reduction reduction = {.is_section = is_section(&item.target)};
    if (!check_type(compiler, item.op, &item.target.base, reduction.is_section) ||
        (item.index.expr && !check_type(compiler, item.op, &item.index, false)) ||
        launch_reduces(targets, &item))
        return;
    reduction.value =
        resolve(targets, &item.target.base, reduction.is_section ? &item.target : NULL, true);
    reduction.index = item.index.expr ? resolve(targets, &item.index, NULL, true) : NULL;
    if (reduction.value && (reduction.index || !item.index.expr)) {
        VEC_PUSH(compiler->arena, targets->directive->reductions, item);
        VEC_PUSH(compiler->arena, targets->nest->reductions, reduction);
    }
}

/* A gpu_loop's stand-ins are ordinary variables of the block, set before it and stored after. */
static void surround(const Targets *targets) {
    Arena *arena = targets->compiler->arena;
    Nest *nest = targets->nest;
    Stmt *block = stmt_new(arena, STMT_BLOCK, nest->stmt->place);
    Stmt *moved = stmt_new(arena, STMT_DIRECTIVE, nest->stmt->place);
    moved->directive = nest->stmt->directive;
    block->block = targets->before;

    VEC_PUSH(arena, block->block, moved);
    VEC_EACH (store, targets->after)
        VEC_PUSH(arena, block->block, *store);
    stmt_replace(arena, nest->stmt, block);
    nest->stmt = moved;
}

/* The nest gets a directive of its own, whose clauses name the stand-ins. */
static void name_targets(Compiler *compiler, Nest *nest) {
    const Directive *written = nest->directive;
    Directive *own = ARENA_NEW(compiler->arena, Directive);
    Targets targets = {.compiler = compiler, .nest = nest, .directive = own};
    *own = *written;
    memset(&own->reductions, 0, sizeof own->reductions);
    memset(&own->privates, 0, sizeof own->privates);
    nest->directive = nest->stmt->directive.directive = own;
    VEC_EACH (item, written->reductions)
        read_reduction(&targets, *item);
    VEC_EACH (item, written->privates) {
        Section section = *item;
        if (resolve(&targets, &section.base, is_section(&section) ? &section : NULL, false))
            VEC_PUSH(compiler->arena, own->privates, section);
    }
    for (size_t i = 0; i < nest->reductions.count; i++)
        nest->reductions.items[i].clause = &own->reductions.items[i];
    if (targets.before.count > 0)
        surround(&targets);
}

static bool has_targets(const Nest *nest) {
    bool has_any = nest->directive->reductions.count > 0 || nest->directive->privates.count > 0;
    VEC_EACH (inner, nest->inner)
        has_any |= has_targets(*inner);
    return has_any;
}

const Nest *name_clause_targets(Compiler *compiler, const Nest *given) {
    if (!has_targets(given))
        return given;
    Nest *launch = nest_clone(compiler->arena, given);
    name_targets(compiler, launch);
    VEC_EACH (inner, launch->inner)
        name_targets(compiler, *inner);
    return launch;
}
