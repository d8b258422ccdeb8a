/* Leaves the header with one counter. Its other variables get their first values from `starts` and
 * their steps at the end of the body; its other tests become breaks. */
#include "check/host_code.h"
#include "facts/exits.h"
#include "idioms/rewriter.h"
#include "ir/values.h"
#include "outline/helpers.h"

typedef struct {
    Symbol *symbol;
    Expr *value;
    bool is_declared;
} Setting;

typedef struct {
    const Rewriter *rewriter;
    Arena *arena;
    Uses loop, body;
    VEC(Setting) settings;
    ExprVec steps, tests;
    size_t counting; /* the test that bounds the loop */
    Expr *rotated;   /* the `i--` in it, which has been moved to the start and the steps; or NULL */
} Header;

static bool is_inner_change(const Expr *expr, const void *step) {
    return expr != step && expr->kind == EXPR_UNARY && expr_written_lvalue(expr) &&
           expr->unary.operand->kind == EXPR_SYMBOL;
}

static bool orders_operands(const Expr *expr, const void *unused) {
    (void)unused;
    return expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_CALL ||
           expr->kind == EXPR_STATEMENTS || expr_is_comma(expr) ||
           (expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op));
}

/* Makes `j = i++` read `j = i, i++`. */
static void add_step(Header *header, Expr *step) {
    Arena *arena = header->arena;
    Expr *inner =
        expr_find(step, orders_operands, NULL) ? NULL : expr_find(step, is_inner_change, step);
    if (!inner) {
        VEC_PUSH(arena, header->steps, step);
        return;
    }
    Expr *change = expr_moved(arena, inner);
    *inner = *expr_clone(arena, change->unary.operand);
    const bool is_late = unary_op_is_postfix(change->unary.op);
    add_step(header, is_late ? step : change);
    add_step(header, is_late ? change : step);
}

static bool read_settings(Header *header) {
    VEC_EACH (item, header->rewriter->loop->loop.init) {
        const Stmt *init = *item;
        ExprVec stores = {0};
        if (init->kind == STMT_DECLARE)
            VEC_PUSH(header->arena, header->settings,
                     (Setting){init->declare.symbol, init->declare.initializer, true});
        else if (init->kind == STMT_EXPRESSION)
            split_operands(header->arena, init->expression, BINARY_COMMA, &stores);
        VEC_EACH (store, stores) {
            if (!expr_is_plain_store(*store) || (*store)->assign.target->kind != EXPR_SYMBOL)
                return false;
            VEC_PUSH(header->arena, header->settings,
                     (Setting){(*store)->assign.target->symbol, (*store)->assign.value, false});
        }
    }
    VEC_EACH (setting, header->settings)
        if (!type_is_scalar(setting->symbol->type) ||
            (setting->is_declared && setting->symbol->is_address_taken) ||
            (setting->value && (setting->value->kind == EXPR_INITIALIZER ||
                                !expr_is_pure(header->rewriter->calls, setting->value))))
            return false;
    return true;
}

static Expr *step_of(const Header *header, const Symbol *symbol) {
    Expr *found = NULL;
    VEC_EACH (step, header->steps) {
        const Uses uses = uses_of(header->arena, header->rewriter->calls, NULL, *step);
        if (uses_has(&uses, symbol, ASSIGNED | NAMED_BY_CALLEE) && found)
            return NULL;
        found = uses_has(&uses, symbol, ASSIGNED) ? *step : found;
    }
    return found;
}

/* What each iteration adds to a variable that only the header changes; or NULL. */
static Expr *amount_of(const Header *header, Symbol *symbol) {
    const Rewriter *rewriter = header->rewriter;
    LoopForm form;
    if (!step_counts(header->arena, step_of(header, symbol), &form) || form.counter != symbol ||
        !expr_is_stable(&header->loop, form.step) ||
        usage_write(usage_in_code(rewriter, rewriter->body, symbol)))
        return NULL;
    Expr *amount = expr_convert(header->arena, &type_long, expr_clone(header->arena, form.step));
    return form.counts_down ? expr_unary(header->arena, UNARY_NEGATE, &type_long, amount) : amount;
}

static bool is_stepped(const Expr *expr, const void *header) {
    return expr->kind == EXPR_SYMBOL && step_of(header, expr->symbol);
}

/* What each iteration adds to an expression; NULL if that is not fixed. */
static Expr *slope_of(const Header *header, const Expr *expr) {
    Arena *arena = header->arena;
    if (!expr_find(expr, is_stepped, header))
        return expr_is_stable(&header->loop, expr) ? expr_integer(arena, &type_long, 0, expr->place)
                                                   : NULL;
    if (expr->kind == EXPR_SYMBOL)
        return amount_of(header, expr->symbol);
    if (expr->kind == EXPR_CONVERT)
        return expr->type->kind == expr->convert.operand->type->kind &&
                       expr->type->size >= expr->convert.operand->type->size &&
                       (expr->type->kind != TYPE_POINTER ||
                        expr->type->target->size == expr->convert.operand->type->target->size)
                   ? slope_of(header, expr->convert.operand)
                   : NULL;
    if (expr->kind != EXPR_BINARY || expr->type->kind == TYPE_FLOATING)
        return NULL;
    const Expr *left = expr->binary.left, *right = expr->binary.right;
    const bool varies_left = expr_find(left, is_stepped, header);
    Expr *a = slope_of(header, left), *b = slope_of(header, right);
    if (!a || !b)
        return NULL;
    if (expr->binary.op == BINARY_ADD || expr->binary.op == BINARY_SUBTRACT)
        return expr_long(arena, expr->binary.op, a, b);
    if (expr->binary.op != BINARY_MULTIPLY || (varies_left && expr_find(right, is_stepped, header)))
        return NULL;
    return expr_long(arena, BINARY_MULTIPLY, varies_left ? a : b,
                     expr_clone(arena, varies_left ? right : left));
}

static Expr *moved_by_one(Arena *arena, Expr *value, bool goes_up) {
    const Type *type = value->type;
    return expr_cast(arena, type,
                     expr_arithmetic(arena, goes_up ? BINARY_ADD : BINARY_SUBTRACT, value,
                                     expr_integer(arena, &type_int, 1, value->place)));
}

/* `i-- > 0` is a step before each test: one before the loop, and one after each iteration. */
static void rotate_step(Header *header, Expr *test) {
    const Rewriter *rewriter = header->rewriter;
    Expr *change = expr_without_conversions(test->binary.left);
    const Expr *target = change->kind == EXPR_UNARY ? expr_written_lvalue(change) : NULL;
    if (!target || target->kind != EXPR_SYMBOL || step_of(header, target->symbol))
        return;
    Symbol *symbol = target->symbol;
    header->rotated = expr_moved(header->arena, change);
    VEC_PUSH(header->arena, header->steps, header->rotated);
    *change = *name_of(rewriter, symbol);
}

static bool is_bounding(const Header *header, const Expr *test, bool is_first) {
    if (test->kind != EXPR_BINARY || !binary_op_compares(test->binary.op) ||
        test->binary.op == BINARY_EQUAL || !expr_find(test, is_stepped, header))
        return false;
    const Expr *sides[] = {test->binary.left, test->binary.right};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const bool is_bound = is_first &&
                              expr_without_conversions(sides[1 - i])->kind == EXPR_SYMBOL &&
                              !expr_find(sides[i], expr_is_set_in, &header->body) &&
                              !expr_find(sides[i], is_stepped, header);
        if (!is_bound && !slope_of(header, sides[i]))
            return false;
    }
    return true;
}

static bool read_tests(Header *header) {
    Arena *arena = header->arena;
    split_operands(arena, header->rewriter->loop->loop.condition, BINARY_AND, &header->tests);
    if (header->tests.count == 0)
        return false;
    Expr **first = &header->tests.items[0];
    *first = expr_without_conversions(*first);
    if (type_is_integer((*first)->type) &&
        ((*first)->kind == EXPR_SYMBOL || expr_written_lvalue(*first)))
        *first = expr_arithmetic(arena, BINARY_NOT_EQUAL, *first,
                                 expr_integer(arena, &type_int, 0, (*first)->place));
    if ((*first)->kind == EXPR_BINARY && binary_op_compares((*first)->binary.op))
        rotate_step(header, *first);
    while (header->counting < header->tests.count &&
           !is_bounding(header, header->tests.items[header->counting], header->counting == 0))
        if (!expr_is_pure(header->rewriter->calls, header->tests.items[header->counting++]))
            return false;
    return header->counting < header->tests.count && (!header->rotated || header->counting == 0);
}

/* In terms of what is there before the loop. */
static Expr *at_start(const Header *header, const Expr *expr) {
    const Rewriter *rewriter = header->rewriter;
    Expr *value = expr_clone(header->arena, expr);
    const Uses uses = uses_of(header->arena, NULL, NULL, value);
    VEC_EACH (symbol, uses.symbols)
        if (map_get(&rewriter->idioms->starts, *symbol) || step_of(header, *symbol))
            replace_symbol(rewriter, NULL, value, *symbol, start_of(rewriter, *symbol));
    return value;
}

static bool is_set_by_header(const Expr *expr, const void *header) {
    VEC_EACH (setting, ((const Header *)header)->settings)
        if (expr->kind == EXPR_SYMBOL && expr->symbol == setting->symbol)
            return true;
    return false;
}

static void set_start(const Header *header, Symbol *symbol, Expr *value) {
    const Rewriter *rewriter = header->rewriter;
    if (!expr_is_stable(&header->loop, value) || expr_find(value, is_set_by_header, header)) {
        expand_accessors(header->arena, rewriter->calls, value);
        check_host_can_run(rewriter->compiler, NULL, value, "the loop's start");
        value = name_of(rewriter,
                        nest_add_snapshot(header->arena, rewriter->nest,
                                          arena_printf(header->arena, "%s_before", symbol->name),
                                          value, true));
    }
    map_put(header->arena, &rewriter->idioms->starts, symbol, value);
}

static bool is_declared(const Header *header, const Symbol *symbol) {
    VEC_EACH (setting, header->settings)
        if (setting->symbol == symbol && setting->is_declared)
            return true;
    return false;
}

static void count_with(const Header *header, Symbol *counter, Expr *start, Expr *step) {
    Stmt *loop = header->rewriter->loop;
    loop->loop.init = (StmtVec){0};
    VEC_PUSH(header->arena, loop->loop.init, stmt_declaring(header->arena, counter, start));
    loop->loop.condition = header->tests.items[header->counting];
    loop->loop.step = step;
}

static Expr *stepping(const Header *header, Symbol *counter, Expr *amount) {
    Expr *step = expr_assignment(header->arena, name_of(header->rewriter, counter), amount);
    step->assign.op = BINARY_ADD;
    step->assign.computed_as = &type_long;
    step->assign.value = amount;
    int64_t value;
    if (expr_constant(amount, &value) && value < 0 && value > INT32_MIN)
        step->assign.op = BINARY_SUBTRACT, value = -value;
    if (expr_constant(amount, &(int64_t){0}) && value == (int32_t)value)
        step->assign.value =
            expr_convert(header->arena, &type_long,
                         expr_integer(header->arena, &type_int, value, amount->place));
    return step;
}

/* Whether anything sees a variable after its step, other than the test. */
static bool needs_its_step(const Header *header, Symbol *symbol) {
    VEC_EACH (step, header->steps)
        if (*step != step_of(header, symbol) && expr_mentions(*step, symbol))
            return true;
    return is_read_later(header->rewriter, symbol) || symbol_is_static(symbol) ||
           symbol->is_address_taken;
}

/* For `i < n`, `i + 1 < n` and `i-- > 0`: what is compared does the counting, and `i` follows it.
 * Returns `i`, or NULL. */
static Symbol *count_with_side(const Header *header, Expr *side, const Expr *other) {
    const Rewriter *rewriter = header->rewriter;
    Arena *arena = header->arena;
    const bool is_sum = side->kind == EXPR_BINARY &&
                        (side->binary.op == BINARY_ADD || side->binary.op == BINARY_SUBTRACT) &&
                        expr_is_stable(&header->loop, side->binary.right) &&
                        side->type->kind == side->binary.left->type->kind;
    const Expr *named = is_sum ? expr_without_conversions(side->binary.left) : side;
    if (named->kind != EXPR_SYMBOL || !is_stepped(named, header) ||
        expr_find(other, is_stepped, header))
        return NULL;
    Symbol *symbol = named->symbol;
    Expr *amount = amount_of(header, symbol);
    const bool is_late = header->rotated && unary_op_is_postfix(header->rotated->unary.op);
    const bool goes_up = header->rotated && unary_op_increments(header->rotated->unary.op);
    Symbol *counter = new_variable(rewriter, symbol->name, "tested", side->type);
    counter->stands_for = symbol->name;
    Expr *start = at_start(header, side), *value = name_of(rewriter, counter);
    if (is_sum)
        value = expr_arithmetic(arena, side->binary.op == BINARY_ADD ? BINARY_SUBTRACT : BINARY_ADD,
                                value, expr_clone(arena, side->binary.right));
    else if (is_late)
        value = moved_by_one(arena, value, goes_up);
    else if (header->rotated)
        start = moved_by_one(arena, start, goes_up);
    if (value->kind == EXPR_SYMBOL && is_declared(header, symbol) &&
        !needs_its_step(header, symbol))
        counter = symbol;
    else if (is_declared(header, symbol))
        add_at_start(rewriter,
                     stmt_declaring(arena, symbol, expr_convert(arena, symbol->type, value)));
    else
        add_at_start(rewriter, assigning(rewriter, symbol, value));
    *side = *name_of(rewriter, counter);
    count_with(header, counter, start, stepping(header, counter, amount));
    return symbol;
}

static void count_with_difference(const Header *header, Expr *test) {
    Arena *arena = header->arena;
    Expr *left = test->binary.left, *right = test->binary.right;
    Symbol *counter = new_variable(header->rewriter, "gap", "", &type_long);
    counter->stands_for = expr_find(test, is_stepped, header)->symbol->name;
    Expr *amount =
        expr_long(arena, BINARY_SUBTRACT, slope_of(header, left), slope_of(header, right));
    Expr *start = (left->type->kind == TYPE_POINTER ? expr_arithmetic : expr_long)(
        arena, BINARY_SUBTRACT, at_start(header, left), at_start(header, right));
    *test = *expr_arithmetic(arena, test->binary.op, name_of(header->rewriter, counter),
                             expr_integer(arena, &type_int, 0, test->place));
    count_with(header, counter, start, stepping(header, counter, amount));
}

static void add_breaks(const Header *header) {
    Arena *arena = header->arena;
    for (size_t i = header->tests.count; i-- > 0;) {
        Expr *test = header->tests.items[i];
        Stmt *jump = stmt_new(arena, STMT_BREAK, test->place);
        jump->target = header->rewriter->loop;
        if (i != header->counting)
            add_at_start(header->rewriter, stmt_if(arena, expr_not(arena, test), jump, NULL));
    }
}

static bool needs_rewriting(const Rewriter *rewriter) {
    LoopForm form;
    return rewriter->loop == rewriter->outermost &&
           (!loop_counts(rewriter->arena, rewriter->loop, &form) ||
            (exits_of(rewriter->arena, rewriter->loop).count > 0 &&
             is_read_later(rewriter, form.counter)));
}

/* What the header sets and the body leaves alone. */
static void spell_out_constants(const Header *header) {
    const Rewriter *rewriter = header->rewriter;
    VEC_EACH (setting, header->settings) {
        if (!setting->value || step_of(header, setting->symbol) ||
            usage_write(usage_in_code(rewriter, rewriter->body, setting->symbol)))
            continue;
        Expr *start = start_of(rewriter, setting->symbol);
        replace_symbol(rewriter, rewriter->loop, NULL, setting->symbol, start);
        if (!setting->is_declared)
            add_at_start(rewriter, assigning(rewriter, setting->symbol, start));
    }
}

void simplify_header(const Rewriter *rewriter) {
    Arena *arena = rewriter->arena;
    Stmt *loop = rewriter->loop, rest = *loop;
    rest.loop.init = (StmtVec){0};
    Header header = {rewriter, arena, uses_of(arena, rewriter->calls, &rest, NULL),
                     .body = uses_of(arena, rewriter->calls, rewriter->body, NULL)};
    ExprVec steps = {0};
    split_operands(arena, loop->loop.step, BINARY_COMMA, &steps);
    VEC_EACH (step, steps)
        add_step(&header, *step);
    if (!needs_rewriting(rewriter) || !read_settings(&header) || !read_tests(&header))
        return;
    Expr *test = header.tests.items[header.counting];
    Expr *left = expr_without_conversions(test->binary.left),
         *right = expr_without_conversions(test->binary.right);
    if (header.rotated && expr_find(right, is_stepped, &header))
        return;
    VEC_EACH (setting, header.settings) {
        Expr *zero = expr_convert(arena, setting->symbol->type,
                                  expr_integer(arena, &type_int, 0, loop->place));
        set_start(&header, setting->symbol,
                  setting->value ? at_start(&header, setting->value) : zero);
        VEC_PUSH(arena, rewriter->idioms->set_by_header, setting->symbol);
        rewriter->idioms->needs_iterations |= !setting->is_declared;
    }
    rewriter->idioms->needs_iterations |= header.rotated != NULL;
    add_breaks(&header);
    Symbol *follower = count_with_side(&header, left, right);
    follower = follower ? follower : count_with_side(&header, right, left);
    if (!follower)
        count_with_difference(&header, test);
    const bool is_stepped_in_body = !follower || needs_its_step(&header, follower);
    VEC_EACH (step, header.steps)
        if (is_stepped_in_body || *step != step_of(&header, follower))
            add_at_ends(rewriter, stmt_of_expr(arena, *step), false);
    spell_out_constants(&header);
}
