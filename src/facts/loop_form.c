
#include "facts/loop_form.h"
#include "ir/expr.h"

typedef struct {
    Arena *arena;
    LoopForm *form;
    const char **why;
    Place *where;
} Reader;

static bool refuse(const Reader *reader, Place place, const char *why) {
    *reader->why = why;
    *reader->where = place;
    return false;
}

static bool is_counter(const Expr *expr, const Symbol *counter) {
    expr = expr_without_conversions(expr);
    return expr->kind == EXPR_SYMBOL && expr->symbol == counter;
}

/* A cast that the comparison would make anyway, as in `(size_t)i < n`, changes nothing. */
static bool compares_counter(const Expr *side, const Symbol *counter) {
    if (side->kind == EXPR_CONVERT && type_is_integer(counter->type) &&
        type_same(side->type, type_common(side->type, counter->type)))
        side = side->convert.operand;
    return is_counter(side, counter);
}

/* The amount and direction of `i += s` or `i = i + s`. */
static bool read_amount(LoopForm *form, const Expr *step) {
    BinaryOp op = step->assign.op;
    Expr *amount = step->assign.value;
    if (op == BINARY_NONE) {
        const Expr *sum = amount;
        if (sum->kind == EXPR_CONVERT && type_is_integer(sum->type))
            sum = sum->convert.operand;
        if (sum->kind != EXPR_BINARY)
            return false;
        op = sum->binary.op;
        if (is_counter(sum->binary.left, form->counter))
            amount = sum->binary.right;
        else if (op == BINARY_ADD && is_counter(sum->binary.right, form->counter))
            amount = sum->binary.left;
        else
            return false;
    }
    form->step = expr_without_conversions(amount);
    form->counts_down = op == BINARY_SUBTRACT;
    return op == BINARY_ADD || op == BINARY_SUBTRACT;
}

static bool read_step(const Reader *reader) {
    LoopForm *form = reader->form;
    const Expr *step = form->stmt->loop.step;
    if (!step)
        return refuse(reader, form->stmt->place, "the loop has no step, such as 'i++'");
    if (expr_is_comma(step))
        return refuse(reader, step->place,
                      "the step may change only the counter; compute the other variables from the "
                      "counter in the body");
    const Expr *changed = expr_written_lvalue(step);
    if (!changed || changed->kind != EXPR_SYMBOL)
        return refuse(reader, step->place, "the step must change a variable, as 'i++' does");
    Symbol *counter = form->counter = changed->symbol;
    if (counter->type->kind != TYPE_INTEGER && counter->type->kind != TYPE_POINTER)
        return refuse(reader, step->place,
                      arena_printf(reader->arena,
                                   "the counter '%s' has type '%s'; count with an integer, and "
                                   "compute '%s' from it in the body",
                                   counter->name, type_describe(reader->arena, counter->type),
                                   counter->name));
    if (step->kind == EXPR_UNARY) {
        form->step = expr_integer(reader->arena, &type_int, 1, step->place);
        form->counts_down =
            step->unary.op == UNARY_PRE_DECREMENT || step->unary.op == UNARY_POST_DECREMENT;
        return true;
    }
    if (!read_amount(form, step) || expr_mentions(form->step, counter))
        return refuse(reader, step->place,
                      arena_printf(reader->arena,
                                   "the step must add a fixed amount to '%s', or subtract one",
                                   counter->name));
    if (!type_is_integer(form->step->type))
        return refuse(reader, step->place, "the step must be an integer");
    return true;
}

static bool read_test(const Reader *reader) {
    LoopForm *form = reader->form;
    const char *name = form->counter->name;
    const Expr *test = form->stmt->loop.condition;
    if (!test)
        return refuse(reader, form->stmt->place,
                      arena_printf(reader->arena, "the loop has no test, such as '%s < n'", name));
    test = expr_without_conversions(test);
    if (is_counter(test, form->counter) && type_is_integer(test->type)) {
        form->test = BINARY_NOT_EQUAL;
        form->bound = expr_integer(reader->arena, type_promoted(test->type), 0, test->place);
        return true;
    }
    if (test->kind == EXPR_BINARY && test->binary.op == BINARY_AND)
        return refuse(reader, test->place,
                      "the test must be a single comparison; compute one bound before the loop, "
                      "or test the rest in the body");
    if (test->kind == EXPR_BINARY && binary_op_compares(test->binary.op)) {
        bool is_mirrored = !compares_counter(test->binary.left, form->counter);
        form->test = is_mirrored ? binary_op_mirrored(test->binary.op) : test->binary.op;
        form->bound = is_mirrored ? test->binary.left : test->binary.right;
        if (form->test != BINARY_EQUAL && !expr_mentions(form->bound, form->counter) &&
            (!is_mirrored || compares_counter(test->binary.right, form->counter)))
            return true;
    }
    return refuse(reader, test->place,
                  arena_printf(reader->arena,
                               "the test must compare '%s' alone with a bound, by <, <=, >, >= "
                               "or !=",
                               name));
}

static bool read_start(const Reader *reader) {
    LoopForm *form = reader->form;
    const StmtVec *init = &form->stmt->loop.init;
    if (init->count == 0) {
        form->start = expr_symbol(reader->arena, form->counter, form->stmt->place);
        return true;
    }
    const Stmt *first = init->items[0];
    if (first->kind == STMT_DECLARE && first->declare.symbol == form->counter)
        form->start = first->declare.initializer;
    if (first->kind == STMT_EXPRESSION && expr_is_plain_store(first->expression) &&
        is_counter(first->expression->assign.target, form->counter))
        form->start = first->expression->assign.value;
    if (form->start && init->count == 1)
        return true;
    return refuse(reader, first->place,
                  arena_printf(reader->arena,
                               "the loop's header must give the counter '%s' its first value, "
                               "and do nothing else; move the rest before the loop",
                               form->counter->name));
}

bool loop_form_read(Arena *arena, Stmt *loop, LoopForm *form, const char **why, Place *where) {
    *form = (LoopForm){.stmt = loop};
    const Reader reader = {arena, form, why, where};
    return read_step(&reader) && read_test(&reader) && read_start(&reader);
}

bool loop_counts(Arena *arena, const Stmt *stmt, LoopForm *form) {
    return stmt->kind == STMT_FOR &&
           loop_form_read(arena, (Stmt *)stmt, form, &(const char *){NULL}, &(Place){0});
}

bool step_counts(Arena *arena, Expr *step, LoopForm *form) {
    Stmt loop = {.kind = STMT_FOR};
    loop.loop.step = step;
    *form = (LoopForm){.stmt = &loop};
    const bool counts = read_step(&(Reader){arena, form, &(const char *){NULL}, &(Place){0}});
    form->stmt = NULL;
    return counts;
}

/* The step's value if it is a constant that leads towards the bound; else 0. */
static int64_t constant_stride(const LoopForm *loop) {
    int64_t step;
    if (!expr_constant(loop->step, &step) || step == INT64_MIN || loop->test == BINARY_NOT_EQUAL)
        return 0;
    bool is_upwards = loop->test == BINARY_LESS || loop->test == BINARY_LESS_EQUAL;
    int64_t stride = is_upwards != loop->counts_down ? step : -step;
    return stride > 0 ? stride : 0;
}

static bool test_is_strict(const LoopForm *loop) {
    return loop->test == BINARY_LESS || loop->test == BINARY_GREATER;
}

bool loop_may_not_end(const LoopForm *loop) {
    const Type *counter = loop->counter->type, *bound = loop->bound->type;
    int64_t stride = constant_stride(loop);
    if (stride == 0 || bound->kind == TYPE_FLOATING)
        return true;
    if (counter->kind == TYPE_POINTER)
        return false;
    if (counter->is_signed && counter->size >= type_int.size)
        return !bound->is_signed && loop->test != BINARY_LESS;
    return !(stride == 1 && test_is_strict(loop) && type_same(counter, bound));
}

/* A counter that steps by one passes no value over, so if it wraps, no value fails the test. */
bool loop_may_wrap_and_end(const LoopForm *loop) {
    const Type *counter = loop->counter->type, *bound = loop->bound->type;
    const int64_t stride = constant_stride(loop);
    int64_t start;
    if (!loop_may_not_end(loop))
        return false;
    if (stride == 0 || !type_is_integer(bound) || counter->is_signed)
        return true;
    const bool is_upwards = loop->test == BINARY_LESS || loop->test == BINARY_LESS_EQUAL;
    if (stride == 1)
        return !type_holds_values_of(bound, counter);
    return !(is_upwards && counter->size == type_long.size && stride <= INT16_MAX &&
             expr_constant(loop->start, &start) && start >= 0);
}

bool loop_header_is_constant(const LoopForm *loop) {
    int64_t value;
    return !loop_may_not_end(loop) && expr_constant(loop->start, &value) &&
           expr_constant(loop->bound, &value);
}

uint64_t loop_constant_trips(const LoopForm *loop) {
    int64_t start, bound, stride = constant_stride(loop);
    if (stride == 0 || loop_may_not_end(loop) || !expr_constant(loop->start, &start) ||
        !expr_constant(loop->bound, &bound) || start < 0 || bound < 0)
        return 0;
    bool is_upwards = loop->test == BINARY_LESS || loop->test == BINARY_LESS_EQUAL;
    int64_t distance = (is_upwards ? bound - start : start - bound) - test_is_strict(loop);
    return distance < 0 ? 0 : (uint64_t)(distance / stride) + 1;
}

bool is_short(const LoopForm *loops, size_t count) {
    enum { FEWEST_TRIPS = 24 };
    uint64_t trips = 1;
    for (size_t i = 0; i < count && trips < FEWEST_TRIPS; i++) {
        if (!loop_header_is_constant(&loops[i]) || loop_constant_trips(&loops[i]) >= FEWEST_TRIPS)
            return false;
        trips *= loop_constant_trips(&loops[i]);
    }
    return trips < FEWEST_TRIPS;
}
