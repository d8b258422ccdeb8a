/* `while (n--) s += *p++;` becomes a loop whose counter is what the test compares. Each iteration
 * works out its own `n` and `p` from that, and the originals get their last values afterwards. */
#include "respell/inductions.h"

/* for (counter = start; counter TEST bound; counter += stride), where the counter is `offset` more
 * than the tested variable is at the start of the body. */
typedef struct {
    Speller *speller;
    Arena *arena;
    Position *at;
    Stmt *loop;
    Uses uses;
    Inductions inductions;
    const Induction *tested;
    const Expr *test_step; /* the `n--` in the test, or NULL */
    Expr *offset;          /* of the variable's type, or an integer if that is a pointer; or NULL */
    bool subtracts_offset;
    BinaryOp test;
    Expr *start, *bound;
    int64_t stride;
    Symbol *counter;
} Counting;

static Expr *number(const Counting *counting, int64_t value) {
    return expr_integer(counting->arena, &type_int, value, counting->loop->place);
}

static Expr *name_of(const Counting *counting, Symbol *symbol) {
    return expr_symbol(counting->arena, symbol, counting->loop->place);
}

static bool is_constant(const Expr *expr, int64_t wanted) {
    int64_t value;
    return expr_constant(expr, &value) && value == wanted;
}

static Expr *moved(const Counting *counting, Expr *value, bool is_back, Expr *by) {
    if (is_constant(by, 0))
        return value;
    if (!is_back && type_is_integer(value->type) && is_constant(value, 0))
        return expr_convert(counting->arena, value->type, by);
    return expr_convert(
        counting->arena, value->type,
        expr_arithmetic(counting->arena, is_back ? BINARY_SUBTRACT : BINARY_ADD, value, by));
}

static bool read_side(Counting *counting, Expr *side) {
    Expr *named = side = expr_without_conversions(side);
    counting->test_step = side->kind == EXPR_UNARY && expr_written_lvalue(side) ? side : NULL;
    counting->offset = NULL;
    if (counting->test_step) {
        named = side->unary.operand;
    } else if (side->kind == EXPR_BINARY &&
               (side->binary.op == BINARY_ADD || side->binary.op == BINARY_SUBTRACT) &&
               type_is_integer(side->binary.right->type) &&
               expr_is_stable(&counting->uses, side->binary.right)) {
        named = side->binary.left;
        counting->offset = side->binary.right;
        counting->subtracts_offset = side->binary.op == BINARY_SUBTRACT;
    }
    const Induction *tested = counting->tested =
        named->kind == EXPR_SYMBOL ? induction_of(&counting->inductions, named->symbol) : NULL;
    return tested && expr_constant(tested->amount, &counting->stride) && counting->stride != 0 &&
           counting->stride == (int16_t)counting->stride &&
           (!counting->test_step || tested->steps.count == 1);
}

static bool read_test(Counting *counting) {
    Expr *test = counting->loop->loop.condition;
    if (!test)
        return false;
    test = expr_without_conversions(test);
    if (test->kind != EXPR_BINARY || !binary_op_compares(test->binary.op)) {
        counting->test = BINARY_NOT_EQUAL;
        counting->bound = expr_convert(counting->arena, test->type, number(counting, 0));
        return type_is_integer(test->type) && read_side(counting, test);
    }
    const bool is_left = read_side(counting, test->binary.left);
    counting->test = is_left ? test->binary.op : binary_op_mirrored(test->binary.op);
    counting->bound = is_left ? test->binary.right : test->binary.left;
    return (is_left || read_side(counting, test->binary.right)) &&
           !expr_find(counting->bound, expr_is_set_in, &counting->uses) &&
           expr_is_pure(counting->speller->compiler->calls, counting->bound);
}

static bool only_steps(const Counting *counting, const Expr *step) {
    if (step && expr_is_comma(step))
        return only_steps(counting, step->binary.left) && only_steps(counting, step->binary.right);
    const Expr *target = step ? expr_written_lvalue(step) : NULL;
    return !step || (target && target->kind == EXPR_SYMBOL &&
                     induction_of(&counting->inductions, target->symbol));
}

/* A signed counter or a pointer cannot reach its bound by wrapping round. */
static void order_test(Counting *counting) {
    const Type *type = counting->tested->symbol->type;
    const bool goes_up = counting->stride > 0;
    if (counting->test == BINARY_NOT_EQUAL &&
        (type->kind == TYPE_POINTER || (type->is_signed && counting->bound->type->is_signed) ||
         (counting->stride == 1 && is_constant(counting->start, 0)) ||
         (counting->stride == -1 && is_constant(counting->bound, 0))))
        counting->test = goes_up ? BINARY_LESS : BINARY_GREATER;
}

static void find_start(Counting *counting) {
    counting->start = value_before(counting->speller, counting->at, counting->tested->symbol);
    if (counting->offset)
        counting->start = moved(counting, counting->start, counting->subtracts_offset,
                                expr_clone(counting->arena, counting->offset));
    if (!counting->test_step)
        return;
    if (unary_op_is_postfix(counting->test_step->unary.op)) {
        counting->offset = number(counting, 1);
        counting->subtracts_offset = counting->stride > 0;
    } else {
        counting->start =
            moved(counting, counting->start, counting->stride < 0, number(counting, 1));
    }
}

static Stmt *new_header(const Counting *counting) {
    Arena *arena = counting->arena;
    const int64_t stride = counting->stride, length = stride > 0 ? stride : -stride;
    Stmt *loop = stmt_new(arena, STMT_FOR, counting->loop->place);
    VEC_PUSH(arena, loop->loop.init,
             stmt_declaring(arena, counting->counter, expr_clone(arena, counting->start)));
    loop->loop.condition = expr_binary(
        arena, counting->test, &type_int,
        expr_convert(arena, counting->bound->type, name_of(counting, counting->counter)),
        expr_clone(arena, counting->bound));
    Expr *counter = name_of(counting, counting->counter);
    if (length == 1) {
        loop->loop.step =
            expr_unary(arena, stride > 0 ? UNARY_POST_INCREMENT : UNARY_POST_DECREMENT,
                       counter->type, counter);
        return loop;
    }
    Expr *step = loop->loop.step = expr_new(arena, EXPR_ASSIGN, counter->type, counter->place);
    step->assign.op = stride > 0 ? BINARY_ADD : BINARY_SUBTRACT;
    step->assign.target = counter;
    step->assign.computed_as = counter->type;
    step->assign.value = counter->type->kind == TYPE_POINTER
                             ? number(counting, length)
                             : expr_convert(arena, counter->type, number(counting, length));
    return loop;
}

/* How far the counter has to go from its start, as a long. */
static Expr *distance_to(const Counting *counting, Expr *end) {
    Arena *arena = counting->arena;
    Expr *start = expr_convert(arena, end->type, expr_clone(arena, counting->start));
    Expr *high = counting->stride > 0 ? end : start, *low = counting->stride > 0 ? start : end;
    if (end->type->kind == TYPE_POINTER)
        return expr_arithmetic(arena, BINARY_SUBTRACT, high, low);
    return expr_long(arena, BINARY_SUBTRACT, high, low);
}

static Expr *in_strides(const Counting *counting, Expr *distance) {
    return expr_long(counting->arena, BINARY_DIVIDE, distance,
                     number(counting, counting->stride > 0 ? counting->stride : -counting->stride));
}

static Expr *trips(const Counting *counting) {
    Arena *arena = counting->arena;
    const Expr *bound = counting->bound;
    const bool is_strict = counting->test == BINARY_LESS || counting->test == BINARY_GREATER;
    const int64_t length = counting->stride > 0 ? counting->stride : -counting->stride;
    Expr *runs = expr_binary(arena, counting->test, &type_int,
                             expr_convert(arena, bound->type, expr_clone(arena, counting->start)),
                             expr_clone(arena, bound));
    Expr *room = expr_long(arena, BINARY_ADD, distance_to(counting, expr_clone(arena, bound)),
                           number(counting, length - is_strict));
    return expr_choice(arena, runs, in_strides(counting, room),
                       expr_integer(arena, &type_long, 0, bound->place));
}

static Expr *stepped(const Counting *counting, const Induction *induction, Expr *from,
                     Expr *times) {
    Arena *arena = counting->arena;
    const Type *type = induction->symbol->type;
    const bool is_back = is_constant(induction->amount, -1);
    Expr *by = is_back || is_constant(induction->amount, 1)
                   ? times
                   : expr_arithmetic(arena, BINARY_MULTIPLY,
                                     type->kind == TYPE_INTEGER && !type->is_signed
                                         ? expr_cast(arena, &type_unsigned_long, times)
                                         : times,
                                     expr_clone(arena, induction->amount));
    return moved(counting, from, is_back, by);
}

/* The tested variable comes last, since the others' values may name it. */
static void add_last_values(const Counting *counting, const Inductions *needed) {
    Arena *arena = counting->arena;
    for (int others = 0; others < 2; others++)
        VEC_EACH (induction, *needed) {
            const bool is_tested = induction->symbol == counting->tested->symbol;
            if (is_tested == others)
                continue;
            Expr *times = expr_long(arena, BINARY_ADD, trips(counting),
                                    number(counting, is_tested && counting->test_step));
            insert_after(counting->speller, counting->at,
                         stmt_assigning(arena, name_of(counting, induction->symbol),
                                        stepped(counting, induction,
                                                name_of(counting, induction->symbol), times)));
        }
}

static Expr *value_in_body(const Counting *counting, const Induction *induction) {
    Expr *counter = name_of(counting, counting->counter);
    if (induction != counting->tested)
        return stepped(counting, induction,
                       value_before(counting->speller, counting->at, induction->symbol),
                       in_strides(counting, distance_to(counting, counter)));
    return counting->offset ? moved(counting, counter, !counting->subtracts_offset,
                                    expr_clone(counting->arena, counting->offset))
                            : counter;
}

static Stmt *new_body(const Counting *counting) {
    Arena *arena = counting->arena;
    Stmt *body = counting->loop->loop.body;
    ExprVec values = {0};
    VEC_EACH (induction, counting->inductions)
        VEC_PUSH(arena, values, value_in_body(counting, induction));
    if (body->kind != STMT_BLOCK)
        body = stmt_block(arena, body, NULL);
    StmtVec stmts = {0};
    for (size_t i = 0; i < values.count; i++) {
        Symbol *symbol = counting->inductions.items[i].symbol, *own = counting->counter;
        drop_last_steps(body, &counting->inductions.items[i]);
        const Uses uses = uses_of(arena, NULL, body, NULL);
        const Expr *value = values.items[i];
        if (uses_has(&uses, symbol, NAMED) && (value->kind != EXPR_SYMBOL || value->symbol != own ||
                                               uses_has(&uses, symbol, ASSIGNED))) {
            own = new_local(counting->speller, symbol->name, symbol->type, symbol->place);
            VEC_PUSH(arena, stmts, stmt_declaring(arena, own, values.items[i]));
        }
        replace_all(arena, body, NULL, name_of(counting, symbol), name_of(counting, own));
    }
    VEC_EACH (stmt, body->block)
        if ((*stmt)->kind != STMT_EMPTY || (*stmt)->comments.count)
            VEC_PUSH(arena, stmts, *stmt);
    body->block = stmts;
    return body;
}

static void add_before(const Counting *counting, Expr *init) {
    if (expr_is_comma(init)) {
        add_before(counting, init->binary.left);
        add_before(counting, init->binary.right);
    } else {
        insert_before(counting->speller, counting->at, stmt_of_expr(counting->arena, init));
    }
}

static void move_init_out(const Counting *counting) {
    const StmtVec init = counting->loop->loop.init;
    counting->loop->loop.init = (StmtVec){0};
    VEC_EACH (stmt, init)
        if ((*stmt)->kind == STMT_EXPRESSION)
            add_before(counting, (*stmt)->expression);
        else
            insert_before(counting->speller, counting->at, *stmt);
}

/* What stood between this loop and the one around it would keep the two from being collapsed. */
static void drop_unused_start(const Counting *counting, Symbol *symbol) {
    Position *at = counting->at;
    StmtVec *all = &at->block->block;
    for (size_t i = at->index; i-- > 0;) {
        Symbol *given = NULL;
        Expr **value = stmt_given_value(all->items[i], &given);
        if (given != symbol)
            continue;
        const Uses none = uses_of(counting->arena, NULL, NULL, NULL);
        if (value && expr_is_stable(&none, *value) && !all->items[i]->comments.count &&
            !(all->items[i]->kind == STMT_DECLARE
                  ? stmt_mentions(at->block, symbol)
                  : is_read_after(counting->speller, &(Position){at->block, i, at->loop, at->outer},
                                  symbol))) {
            for (all->count--, at->index--; i < all->count; i++)
                all->items[i] = all->items[i + 1];
        }
        return;
    }
}

static bool counts_already(const Counting *counting) {
    LoopForm form;
    if (counting->inductions.count > 1 || !loop_counts(counting->arena, counting->loop, &form) ||
        counting->loop->loop.init.count == 0 || form.test == BINARY_NOT_EQUAL)
        return false;
    return counting->loop->loop.init.items[0]->kind == STMT_DECLARE ||
           !is_read_after(counting->speller, counting->at, form.counter);
}

/* With the first statements out of the header. False, with no change, if it cannot be counted. */
static bool rewrite(Counting *counting) {
    Arena *arena = counting->arena;
    const Symbol *tested = counting->tested->symbol;
    find_start(counting);
    order_test(counting);
    counting->counter =
        new_local(counting->speller,
                  counting->offset ? arena_printf(arena, "%s_tested", tested->name) : tested->name,
                  tested->type, tested->place);
    counting->counter->stands_for = tested->name;
    Stmt *header = new_header(counting);
    Inductions needed = {0};
    VEC_EACH (induction, counting->inductions)
        if (is_read_after(counting->speller, counting->at, induction->symbol))
            VEC_PUSH(arena, needed, *induction);
    LoopForm form;
    if (!loop_counts(arena, header, &form) || loop_may_wrap_and_end(&form) ||
        counting->bound->type->size > type_long.size ||
        (needed.count > 0 && !expr_is_stable(&counting->uses, counting->bound)))
        return false;
    header->loop.body = new_body(counting);
    counting->loop->kind = STMT_FOR;
    counting->loop->loop = header->loop;
    add_last_values(counting, &needed);
    for (size_t i = counting->inductions.count; i-- > 0;)
        drop_unused_start(counting, counting->inductions.items[i].symbol);
    return true;
}

void count_loop(Speller *speller, Position *at) {
    Stmt *loop = stmt_at(at), repeated = *loop;
    repeated.loop.init = (StmtVec){0};
    Counting counting = {speller, speller->arena, at, loop,
                         .uses =
                             uses_of(speller->arena, speller->compiler->calls, &repeated, NULL)};
    counting.inductions = find_inductions(speller, loop, &counting.uses);
    if (loop->foreign_pragma || !read_test(&counting) || !only_steps(&counting, loop->loop.step) ||
        counts_already(&counting))
        return;
    const bool had_changed = speller->has_changed;
    const Position before = *at;
    const StmtVec init = loop->loop.init, stmts = at->block->block;
    at->block->block.capacity = at->block->block.count; /* so that adding one moves them */
    move_init_out(&counting);
    speller->has_changed = rewrite(&counting);
    if (speller->has_changed)
        return;
    speller->has_changed = had_changed;
    *at = before;
    at->block->block = stmts;
    loop->loop.init = init;
}
