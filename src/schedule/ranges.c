/* Loop headers and subscripts as polynomials, so that two spellings of one value are equal. */
#include "algebra/as_expr.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "schedule/untuner.h"

static bool is_exact(const Type *type) {
    return type->kind == TYPE_INTEGER && type->size <= type_long.size &&
           (type->is_signed || type->size == type_long.size);
}

static bool is_in_range(const Untuner *untuner, const Type *type) {
    return is_exact(type) && (type->is_signed || untuner->is_in_header);
}

/* The value of a body that only chooses what to return, or NULL. */
static Expr *returned_by(Arena *arena, Stmt *const *stmts, size_t count) {
    const Stmt *first = count ? sole_statement(*stmts) : NULL;
    if (!first || first->kind != STMT_IF)
        return first && first->kind == STMT_RETURN ? expr_clone(arena, first->expression) : NULL;
    Expr *then = returned_by(arena, &first->branch.then, 1),
         *otherwise = first->branch.otherwise ? returned_by(arena, &first->branch.otherwise, 1)
                                              : returned_by(arena, stmts + 1, count - 1);
    return then && otherwise
               ? expr_choice(arena, expr_clone(arena, first->branch.condition), then, otherwise)
               : NULL;
}

static Expr *value_of_call(const Untuner *untuner, const Expr *call) {
    const Function *callee = call->call.function;
    Calls *calls = untuner->arranger.compiler->calls;
    if (!callee || !callee->body || callee->parameters.count != call->call.arguments.count ||
        function_effects(calls, callee)->calls.count > 0 || !expr_is_pure(calls, (Expr *)call))
        return NULL;
    Expr *value = returned_by(untuner->arena, callee->body->block.items, callee->body->block.count);
    if (!value || !expr_is_pure(calls, value))
        return NULL;
    for (size_t i = 0; i < callee->parameters.count; i++)
        replace_all(untuner->arena, NULL, value,
                    expr_symbol(untuner->arena, callee->parameters.items[i], call->place),
                    call->call.arguments.items[i]);
    return value;
}

/* What is at least 0 just if the comparison holds, or NULL. */
static const Poly *slack_of(const Untuner *untuner, const Expr *test) {
    test = expr_without_conversions(test);
    const BinaryOp op = test->kind == EXPR_BINARY ? test->binary.op : BINARY_NONE;
    if (op < BINARY_LESS || op > BINARY_GREATER_EQUAL ||
        !is_in_range(untuner, test->binary.left->type))
        return NULL;
    const Poly *rise = poly_subtract(untuner->algebra, poly_of_expr(untuner, test->binary.right),
                                     poly_of_expr(untuner, test->binary.left));
    return poly_plus(
        untuner->algebra,
        poly_times(untuner->algebra, rise, op == BINARY_LESS || op == BINARY_LESS_EQUAL ? 1 : -1),
        -(op == BINARY_LESS || op == BINARY_GREATER));
}

static const Poly *poly_of_minimum(const Untuner *untuner, const Expr *choice) {
    Algebra *algebra = untuner->algebra;
    const Poly *then = poly_of_expr(untuner, choice->conditional.then),
               *otherwise = poly_of_expr(untuner, choice->conditional.otherwise),
               *excess = poly_subtract(algebra, poly_subtract(algebra, otherwise, then),
                                       slack_of(untuner, choice->conditional.condition));
    return poly_is(excess, 0) || poly_is(excess, 1) ? poly_apply(algebra, ATOM_MIN, then, otherwise)
                                                    : NULL;
}

static const Poly *poly_of_binary(const Untuner *untuner, const Expr *expr) {
    Algebra *algebra = untuner->algebra;
    if (!type_is_integer(expr->binary.left->type) || !type_is_integer(expr->binary.right->type))
        return NULL;
    const Poly *a = poly_of_expr(untuner, expr->binary.left),
               *b = poly_of_expr(untuner, expr->binary.right);
    const Wide constant =
        is_in_range(untuner, expr->type) && poly_is_constant(b) ? poly_constant_term(b) : 0;
    const Poly *quotient = constant > 0 ? poly_apply(algebra, ATOM_QUOTIENT, a, b) : NULL;
    switch (expr->binary.op) {
    case BINARY_ADD: return poly_add(algebra, a, b);
    case BINARY_SUBTRACT: return poly_subtract(algebra, a, b);
    case BINARY_MULTIPLY: return poly_multiply(algebra, a, b);
    case BINARY_DIVIDE: return quotient;
    case BINARY_REMAINDER: return poly_subtract(algebra, a, poly_multiply(algebra, quotient, b));
    case BINARY_BIT_AND:
        return constant < 0 && (-constant & ~constant) == 0
                   ? poly_times(
                         algebra,
                         poly_apply(algebra, ATOM_FLOOR, a, poly_constant(algebra, -constant)),
                         -constant)
                   : NULL;
    default: return NULL;
    }
}

static const Poly *poly_of_operation(const Untuner *untuner, const Expr *expr) {
    int64_t value;
    if (!is_exact(expr->type))
        return NULL;
    if (expr_constant(expr, &value))
        return poly_constant(untuner->algebra, value);
    if (expr->kind == EXPR_CONVERT)
        return type_is_integer(expr->convert.operand->type) &&
                       (expr->type->size == type_long.size ||
                        type_holds_values_of(expr->type, expr->convert.operand->type))
                   ? poly_of_expr(untuner, expr->convert.operand)
                   : NULL;
    if (expr->kind == EXPR_CALL) {
        const Expr *returned = value_of_call(untuner, expr);
        return returned ? poly_of_expr(untuner, returned) : NULL;
    }
    return expr->kind == EXPR_BINARY ? poly_of_binary(untuner, expr)
           : expr->kind == EXPR_CONDITIONAL && expr->conditional.then
               ? poly_of_minimum(untuner, expr)
               : NULL;
}

typedef struct {
    const Untuner *untuner;
    const Symbol *only;
} Speller;

static void spell_operands(Speller *speller, Expr *expr);

const Poly *poly_of_expr(const Untuner *untuner, const Expr *expr) {
    const Poly *poly = poly_of_operation(untuner, expr);
    if (poly)
        return poly;
    Expr *input = expr_clone(untuner->arena, expr);
    spell_operands(&(Speller){untuner, NULL}, input);
    return poly_input(untuner->algebra, input);
}

static Expr *spelt(const Untuner *untuner, const Poly *poly, const Type *type) {
    Expr *expr = poly_as_expr(untuner->arena, poly, untuner->root->place);
    /* Arithmetic in long is for sums and products. */
    const Expr *bare = expr && expr->kind == EXPR_CONVERT ? expr->convert.operand : expr;
    return expr ? expr_convert(untuner->arena, type,
                               type_same(bare->type, type) ? (Expr *)bare : expr)
                : NULL;
}

bool poly_names(const Untuner *untuner, const Poly *poly, const Symbol *symbol) {
    const Expr *expr = spelt(untuner, poly, &type_long);
    return !expr || expr_mentions(expr, symbol);
}

bool poly_is_set_in(const Untuner *untuner, const Poly *poly, const Uses *uses) {
    const Expr *expr = spelt(untuner, poly, &type_long);
    return !expr || expr_find(expr, expr_is_set_in, uses);
}

static void add_ends(const Untuner *untuner, PolyVec *ends, const Poly *end) {
    for (int i = 0; end && i < end->count; i++) {
        const Term *term = &end->terms[i];
        if (term->degree != 1 || term->coefficient != 1 || term->factors[0]->kind != ATOM_MIN)
            continue;
        const Poly *rest =
            poly_subtract(untuner->algebra, end, poly_of_terms(untuner->algebra, term, 1));
        for (int side = 0; side < 2; side++)
            add_ends(untuner, ends,
                     poly_add(untuner->algebra, rest, term->factors[0]->operands[side]));
        return;
    }
    VEC_PUSH(untuner->arena, *ends, end);
}

static void read_ends(const Untuner *untuner, Range *range, const Expr *test) {
    test = expr_without_conversions(test);
    if (test->kind == EXPR_BINARY && test->binary.op == BINARY_AND) {
        read_ends(untuner, range, test->binary.left);
        read_ends(untuner, range, test->binary.right);
        return;
    }
    add_ends(untuner, &range->ends,
             poly_add(untuner->algebra, poly_plus(untuner->algebra, slack_of(untuner, test), 1),
                      range->value));
}

bool read_range(const Untuner *given, Stmt *loop, Range *range) {
    Untuner own = *given, *untuner = &own;
    own.is_in_header = true;
    Arena *arena = untuner->arena;
    Calls *calls = untuner->arranger.compiler->calls;
    if (loop->kind != STMT_FOR || !loop->loop.condition || !loop->loop.step)
        return false;
    Stmt header = *loop;
    header.loop.condition = expr_written_lvalue(loop->loop.step);
    LoopForm form;
    if (!header.loop.condition || !loop_counts(arena, &header, &form) || form.counts_down ||
        !is_exact(form.counter->type) || form.counter->type->size < type_int.size ||
        !expr_is_pure(calls, loop->loop.condition) || !expr_is_pure(calls, form.start) ||
        !expr_is_pure(calls, form.step))
        return false;
    *range = (Range){loop, form.counter, poly_of_expr(untuner, header.loop.condition),
                     loop->loop.init.count ? poly_of_expr(untuner, form.start) : NULL,
                     .step = poly_of_expr(untuner, form.step)};
    read_ends(untuner, range, loop->loop.condition);
    const Uses body = uses_of(arena, NULL, loop->loop.body, NULL);
    bool is_fixed = !expr_find(loop->loop.condition, expr_is_set_in, &body) &&
                    !expr_find(loop->loop.step, expr_is_set_in, &body) &&
                    !touches_written(&untuner->arranger, loop->loop.condition) &&
                    !touches_written(&untuner->arranger, form.start) &&
                    !touches_written(&untuner->arranger, form.step) &&
                    (!loop->loop.init.count || !poly_names(untuner, range->start, form.counter));
    VEC_EACH (end, range->ends)
        is_fixed &= !poly_names(untuner, *end, form.counter);
    return is_fixed;
}

bool write_range(const Untuner *untuner, const Range *range) {
    Arena *arena = untuner->arena;
    Stmt *loop = range->loop;
    const Type *type = range->counter->type;
    const Poly *least = range->ends.items[0];
    VEC_EACH (end, range->ends)
        least = poly_apply(untuner->algebra, ATOM_MIN, least, *end);
    const Atom *atom = poly_atom(least);
    const Type *input =
        atom && atom->kind == ATOM_INPUT && atom->expr->type->is_signed == type->is_signed
            ? atom->expr->type
            : NULL;
    if (!type->is_signed && !input) /* it must not wrap */
        least = poly_apply(untuner->algebra, ATOM_MAX, least, poly_constant(untuner->algebra, 0));
    Expr *start = spelt(untuner, range->start, type), *step = spelt(untuner, range->step, type),
         *end = spelt(untuner, least,
                      input             ? input
                      : type->is_signed ? &type_long
                                        : type),
         *counter = expr_symbol(arena, range->counter, loop->place);
    if (!start || !step || !end)
        return false;
    const bool is_declared = !loop->loop.init.count ||
                             loop->loop.init.items[0]->kind == STMT_DECLARE ||
                             !stmt_mentions(loop->loop.init.items[0], range->counter);
    loop->loop.init =
        stmt_block(arena,
                   is_declared ? stmt_declaring(arena, range->counter, start)
                               : stmt_assigning(arena, expr_clone(arena, counter), start),
                   NULL)
            ->block;
    loop->loop.condition = expr_arithmetic(arena, BINARY_LESS, expr_clone(arena, counter), end);
    loop->loop.step =
        poly_is(range->step, 1)
            ? expr_unary(arena, UNARY_POST_INCREMENT, type, counter)
            : expr_assignment(arena, counter,
                              expr_arithmetic(arena, BINARY_ADD, expr_clone(arena, counter), step));
    return true;
}

const Poly *exact_end(const Untuner *untuner, const Range *range) {
    Algebra *algebra = untuner->algebra;
    const Poly *length = poly_subtract(algebra, range->ends.items[0], range->start);
    const Poly *trips =
        poly_apply(algebra, ATOM_FLOOR,
                   poly_plus(algebra, poly_add(algebra, length, range->step), -1), range->step);
    return poly_add(algebra, range->start, poly_multiply(algebra, trips, range->step));
}

/* Takes the offsets off a pointer, and adds them to `offset`. */
static Expr *without_offsets(const Untuner *untuner, Expr *pointer, const Poly **offset) {
    const Expr *element = expr_is_address(pointer) ? pointer->unary.operand : NULL;
    Expr *base = NULL, *amount = NULL;
    if (element && element->kind == EXPR_INDEX) {
        base = element->index.pointer;
        amount = element->index.offset;
    } else if (pointer->kind == EXPR_BINARY && pointer->binary.op == BINARY_ADD) {
        const bool is_left = pointer->binary.left->type->kind == TYPE_POINTER;
        base = is_left ? pointer->binary.left : pointer->binary.right;
        amount = is_left ? pointer->binary.right : pointer->binary.left;
    } else if (pointer->kind == EXPR_CONVERT &&
               pointer->convert.operand->type->kind == TYPE_POINTER &&
               type_same(pointer->type->target, pointer->convert.operand->type->target)) {
        base = pointer->convert.operand;
    }
    if (amount)
        *offset = poly_add(untuner->algebra, *offset, poly_of_expr(untuner, amount));
    return base ? without_offsets(untuner, base, offset) : pointer;
}

static bool may_wrap(const Expr *expr, const void *unused) {
    (void)unused;
    return expr->kind == EXPR_BINARY && expr->binary.op == BINARY_MULTIPLY &&
           type_is_integer(expr->type) && !expr->type->is_signed;
}

static bool spell(Expr *expr, void *context) {
    Speller *speller = context;
    const Untuner *untuner = speller->untuner;
    if (speller->only && !expr_mentions(expr, speller->only))
        return false;
    if (!expr_is_pure(untuner->arranger.compiler->calls, expr))
        return true;
    const Expr *whole = expr_find(expr, may_wrap, NULL)
                            ? NULL
                            : spelt(untuner, poly_of_operation(untuner, expr), expr->type);
    if (whole)
        *expr = *whole;
    else
        spell_operands(speller, expr);
    return false;
}

static void spell_operands(Speller *speller, Expr *expr) {
    const Untuner *untuner = speller->untuner;
    const Walker walker = {.expr = spell, .context = speller};
    const bool has_offset = expr->kind == EXPR_INDEX;
    const Poly *offset =
        has_offset ? poly_of_expr(untuner, expr->index.offset) : poly_constant(untuner->algebra, 0);
    Expr *base =
             !expr_is_indirect(expr)
                 ? NULL
                 : without_offsets(untuner, has_offset ? expr->index.pointer : expr->unary.operand,
                                   &offset),
         *whole = base ? spelt(untuner, offset, &type_long) : NULL;
    if (!whole) {
        walk_expr_children(&walker, expr);
        return;
    }
    walk_expr(&walker, base);
    *expr = (Expr){EXPR_INDEX, expr->type, expr->place, .original = expr_identity(expr),
                   .index = {base, whole}};
}

void spell_alike(const Untuner *untuner, Stmt *code, const Symbol *only) {
    walk_stmt(&(Walker){.expr = spell, .context = &(Speller){untuner, only}}, code);
}

Stmt *shifted(const Untuner *untuner, const Stmt *code, Symbol *variable, const Poly *by) {
    Arena *arena = untuner->arena;
    Stmt *copy = stmt_clone(arena, code);
    Expr *name = expr_symbol(arena, variable, code->place),
         *amount = spelt(untuner, by, variable->type);
    replace_all(arena, copy, NULL, name,
                expr_arithmetic(arena, BINARY_ADD, expr_clone(arena, name), amount));
    return copy;
}

static Expr *as_expression(Arena *arena, const Stmt *stmt) {
    Symbol *variable = NULL;
    Expr **value = stmt_given_value(stmt, &variable);
    return value ? expr_assignment(arena, expr_symbol(arena, variable, stmt->place), *value)
           : stmt->kind == STMT_EXPRESSION ? stmt->expression
                                           : NULL;
}

static bool are_equal(Arena *arena, Stmt *a, Stmt *b);

static bool all_are_equal(Arena *arena, StmtVec a, StmtVec b) {
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (!are_equal(arena, a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

static bool are_equal(Arena *arena, Stmt *a, Stmt *b) {
    if (!a || !b)
        return a == b;
    a = sole_statement(a);
    b = sole_statement(b);
    if (as_expression(arena, a))
        return expr_equal(as_expression(arena, a), as_expression(arena, b));
    if (a->kind != b->kind)
        return false;
    if (a->kind == STMT_IF)
        return expr_equal(a->branch.condition, b->branch.condition) &&
               are_equal(arena, a->branch.then, b->branch.then) &&
               are_equal(arena, a->branch.otherwise, b->branch.otherwise);
    if (a->kind == STMT_FOR)
        return all_are_equal(arena, a->loop.init, b->loop.init) &&
               expr_equal(a->loop.condition, b->loop.condition) &&
               expr_equal(a->loop.step, b->loop.step) &&
               are_equal(arena, a->loop.body, b->loop.body);
    return a->kind == STMT_BLOCK ? all_are_equal(arena, a->block, b->block) : a->kind == STMT_EMPTY;
}

bool have_same_effect(const Untuner *untuner, const Stmt *a, const Stmt *b) {
    Stmt *copies[] = {stmt_clone(untuner->arena, a), stmt_clone(untuner->arena, b)};
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        spell_alike(untuner, copies[i], NULL);
    return are_equal(untuner->arena, copies[0], copies[1]);
}

static bool add_hazard(Untuner *untuner, Expr *left, BinaryOp op) {
    Arena *arena = untuner->arena;
    VEC_PUSH(arena, untuner->made->hazards,
             expr_arithmetic(arena, op, left, expr_integer(arena, &type_int, 0, left->place)));
    return true;
}

static Expr *spelt_for_stub(const Untuner *untuner, const Poly *poly) {
    Expr *expr = spelt(untuner, poly, &type_long);
    return expr && is_known_early(&untuner->arranger, expr) ? expr : NULL;
}

bool assume_not_positive(Untuner *untuner, const Poly *value) {
    if (!value || poly_is_constant(value))
        return value && poly_constant_term(value) <= 0;
    Expr *tested = spelt_for_stub(untuner, value);
    return tested && add_hazard(untuner, tested, BINARY_GREATER);
}

bool assume_multiple(Untuner *untuner, const Poly *value, const Poly *of) {
    Arena *arena = untuner->arena;
    if (value && poly_is_constant(of) &&
        (poly_is_constant(value) || poly_is_multiple(value, poly_constant_term(of))))
        return poly_is_multiple(value, poly_constant_term(of));
    Expr *dividend = spelt_for_stub(untuner, value),
         *divisor = spelt_for_stub(untuner, poly_apply(untuner->algebra, ATOM_MAX, of,
                                                       poly_constant(untuner->algebra, 1)));
    return dividend && divisor &&
           add_hazard(untuner, expr_arithmetic(arena, BINARY_REMAINDER, dividend, divisor),
                      BINARY_NOT_EQUAL);
}
