/* Reads a slice as a function of its subject's value at the start of the iteration.
 *
 * A variable that may hold such a function is "running". Each gets an object of the kernel beside
 * it, and each assignment to it becomes calls of that object, which record the function. That works
 * for functions of one family, which stay in it when one follows another. */
#include "facts/update.h"
#include "idioms/splitter.h"
#include "ir/values.h"

#include <string.h>

typedef enum {
    ADDS = 1,
    MULTIPLIES = 2,
    MASKS = 4, /* keeps the low bits */
    ANDS = 8,
    ORS = 16,
    XORS = 32,
    SELECTS_LEAST = 64,
    SELECTS_MOST = 128,
    JOINS = 256, /* adds two running values */
    TESTS_ALL = 512,
    TESTS_ANY = 1024,
} Operation;

/* A bit for each variable, in the order of `variables`. */
typedef struct {
    uint64_t running, fresh, unmasked; /* `fresh` may not depend on the subject */
    bool is_reached;
} State;

typedef struct {
    const Rewriter *rewriter;
    Arena *arena;
    Carried *carried;
    const Type *type;
    SymbolVec variables; /* the subject first */
    Map names;           /* of the objects, by variable */
    Map arrivals;        /* a State, by statement or label */
    State state;
    const void *cases; /* where the innermost switch starts */
    uint64_t ever_running;
    bool has_changed, rewrites;

    unsigned operations;
    uint64_t mask;
    const char *selection; /* its operator, for floating point */
    bool wraps;   /* somewhere, so that only arithmetic that wraps alike may be regrouped */
    bool narrows; /* a value that does not fit the subject is made to */
    const Expr *obstacle, *first_use;
} Reader;

static uint64_t bit_of(const Reader *reader, const Symbol *symbol) {
    for (size_t i = 0; i < reader->variables.count; i++)
        if (reader->variables.items[i] == symbol)
            return 1ULL << i;
    return 0;
}

static bool is_running(const Expr *expr, const void *context) {
    const Reader *reader = context;
    return expr->kind == EXPR_SYMBOL && bit_of(reader, expr->symbol) & reader->state.running;
}

static const Expr *running_in(const Reader *reader, const Expr *expr) {
    return expr_find(expr, is_running, reader);
}

static bool refuse(Reader *reader, const Expr *expr) {
    reader->obstacle = reader->obstacle           ? reader->obstacle
                       : running_in(reader, expr) ? running_in(reader, expr)
                                                  : expr;
    return false;
}

static bool sets_ever_running(const Expr *expr, const void *context) {
    const Reader *reader = context;
    return bit_of(reader, expr_variable(expr_is_address(expr) ? expr->unary.operand
                                                              : expr_written_lvalue(expr))) &
           reader->ever_running;
}

static bool require_plain(Reader *reader, const Expr *expr) {
    return (!running_in(reader, expr) && !expr_find(expr, sets_ever_running, reader)) ||
           refuse(reader, expr);
}

static const char *object_of(Reader *reader, const Symbol *symbol) {
    const char *name = map_get(&reader->names, symbol);
    if (!name && reader->rewrites) {
        name = object_name(reader->arena, reader->rewriter->idioms, symbol, "step");
        map_put(reader->arena, &reader->names, symbol, (void *)name);
        VEC_PUSH(reader->arena, reader->carried->step_names, name);
    }
    return name ? name : "";
}

/* The calls that give one variable its next value. */
typedef struct {
    Reader *reader;
    const Symbol *target;
    StmtVec *out;
    bool may_be_fresh, is_unmasked;
} Chain;

static bool call(const Chain *chain, const char *method, Expr *operand, unsigned operation) {
    Reader *reader = chain->reader;
    reader->operations |= operation;
    if (reader->type->kind == TYPE_COMPLEX && operand->type->kind != TYPE_COMPLEX)
        operand = expr_convert(reader->arena, reader->type, operand);
    VEC_PUSH(reader->arena, *chain->out,
             stmt_of_expr(reader->arena, order_call(reader->arena, object_of(reader, chain->target),
                                                    method, &type_void, operand, operand->place)));
    return true;
}

static Expr *step_in(Reader *reader, const Symbol *symbol) {
    return order_call(reader->arena, object_of(reader, symbol), "so_far", reader->type, NULL,
                      symbol->place);
}

static Expr *constant(const Chain *chain, int64_t value, const Expr *near) {
    return expr_integer(chain->reader->arena, &type_int, value, near->place);
}

/* Wrapping commutes with the integer operators, and floating-point results may be regrouped. */
static bool passes_through(Reader *reader, const Type *type, const Expr *expr) {
    const Type *own = reader->type;
    reader->wraps |= !type_holds_values_of(type, own);
    const bool is_alike =
        own->kind == TYPE_INTEGER ? type->kind == own->kind && type->size >= own->size
        : own->kind == TYPE_BOOL  ? type_is_integer(type)
                                  : type->kind == own->kind && type->size >= own->size;
    return is_alike || refuse(reader, expr);
}

static bool take(Chain *chain, Expr *value);

static bool take_both(Chain *chain, Expr *expr) {
    Reader *reader = chain->reader;
    if (expr->binary.op != BINARY_ADD && expr->binary.op != BINARY_SUBTRACT)
        return refuse(reader, expr);
    Chain other = {reader,
                   new_variable(reader->rewriter, chain->target->name, "part", reader->type),
                   .out = chain->out};
    if (!take(&other, expr->binary.right) || !take(chain, expr->binary.left))
        return false;
    if (expr->binary.op == BINARY_SUBTRACT)
        call(&other, "multiply", constant(chain, -1, expr), MULTIPLIES);
    chain->is_unmasked = true;
    return call(chain, "join", step_in(reader, other.target), JOINS);
}

static bool take_mask(Chain *chain, Expr *operand) {
    Reader *reader = chain->reader;
    if (reader->type->kind == TYPE_BOOL && !value_fits(operand, &type_bool))
        operand =
            expr_arithmetic(reader->arena, BINARY_BIT_AND, operand, constant(chain, 1, operand));
    int64_t bits = 0;
    const bool is_low =
        expr_constant(operand, &bits) && bits > 0 && ((uint64_t)bits & ((uint64_t)bits + 1)) == 0;
    if (!is_low || (reader->mask && reader->mask != (uint64_t)bits))
        return call(chain, "bit_and", operand, ANDS);
    reader->mask = (uint64_t)bits;
    chain->is_unmasked = false;
    return call(chain, "bit_and", operand, MASKS);
}

static bool wraps_round(const Reader *reader, const Expr *operation) {
    return operation->type->kind == TYPE_INTEGER &&
           (!operation->type->is_signed || calls_dialect(reader->rewriter->calls).wraps);
}

static bool take_binary(Chain *chain, Expr *expr) {
    Reader *reader = chain->reader;
    Arena *arena = reader->arena;
    const BinaryOp op = expr->binary.op;
    const bool is_left = running_in(reader, expr->binary.left);
    if (is_left && running_in(reader, expr->binary.right))
        return take_both(chain, expr);
    Expr *operand = is_left ? expr->binary.right : expr->binary.left;
    if (!require_plain(reader, operand) ||
        (binary_op_is_logical(op) && !expr_is_pure(reader->rewriter->calls, operand)) ||
        !take(chain, is_left ? expr->binary.left : expr->binary.right))
        return refuse(reader, expr);
    int64_t number = 0;
    const bool is_power =
        expr_constant(operand, &number) && number > 1 && (number & (number - 1)) == 0;
    reader->wraps |= wraps_round(reader, expr);
    chain->is_unmasked = true;
    switch (op) {
    case BINARY_ADD: return call(chain, "add", operand, ADDS);
    case BINARY_SUBTRACT:
        return is_left ? call(chain, "subtract", operand, ADDS)
                       : call(chain, "multiply", constant(chain, -1, expr), MULTIPLIES) &&
                             call(chain, "add", operand, ADDS);
    case BINARY_MULTIPLY: return call(chain, "multiply", operand, MULTIPLIES);
    case BINARY_SHIFT_LEFT: {
        const Type *wide = type_common(expr->type, &type_unsigned_long);
        Expr *one =
            expr_cast(arena, wide, expr_integer(arena, &type_unsigned_long, 1, expr->place));
        return is_left
                   ? call(chain, "multiply", expr_binary(arena, op, wide, one, operand), MULTIPLIES)
                   : refuse(reader, expr);
    }
    case BINARY_REMAINDER:
        return is_left && is_power && !expr->type->is_signed
                   ? take_mask(chain, expr_integer(arena, expr->type, number - 1, expr->place))
                   : refuse(reader, expr);
    case BINARY_BIT_AND: return take_mask(chain, operand);
    case BINARY_BIT_OR: return call(chain, "bit_or", operand, ORS);
    case BINARY_BIT_XOR:
        reader->narrows |= !value_fits(operand, reader->type);
        return call(chain, "bit_xor", operand, XORS);
    case BINARY_AND:
        return call(chain, "apply", expr_convert(arena, &type_bool, operand), TESTS_ALL);
    case BINARY_OR:
        return call(chain, "apply", expr_convert(arena, &type_bool, operand), TESTS_ANY);
    default: return refuse(reader, expr);
    }
}

static const char *selection_of(Arena *arena, const Update *update) {
    const char *order = update->op == ATOMIC_MIN || update->op == ATOMIC_FMIN ? "min" : "max";
    if (update->op == ATOMIC_FMIN || update->op == ATOMIC_FMAX)
        return arena_printf(arena, "gpupp::op::%s_number", order);
    return arena_printf(arena, "gpupp::op::%s<gpupp::op::%s, gpupp::ties::%s>",
                        update->nan_restarts ? "unless_beaten" : "if_beaten", order,
                        update->ties == TIES_LAST ? "last" : "first");
}

static bool compares_running(const Expr *expr, const void *reader) {
    return ((expr->kind == EXPR_BINARY && binary_op_compares(expr->binary.op)) ||
            is_fmin_or_fmax(expr)) &&
           running_in(reader, expr);
}

/* The larger or the smaller of a running value and a plain one. */
static bool take_selection(Chain *chain, Expr *expr) {
    Reader *reader = chain->reader;
    Arena *arena = reader->arena;
    const Expr *test = expr_find(expr, compares_running, reader);
    if (!test)
        return refuse(reader, expr);
    Expr *const sides[] = {
        test->kind == EXPR_CALL ? test->call.arguments.items[0] : test->binary.left,
        test->kind == EXPR_CALL ? test->call.arguments.items[1] : test->binary.right};
    Expr *running = expr_clone(arena, value_core(sides[!running_in(reader, sides[0])]));
    Expr *stand_in =
        name_of(reader->rewriter, new_variable(reader->rewriter, "running", "", running->type));
    Expr *choice = expr_clone(arena, expr);
    replace_all(arena, NULL, choice, running, stand_in);
    Update update;
    if (!selection_read_expr(arena, reader->rewriter->calls,
                             expr_assignment(arena, stand_in, choice), &update) ||
        update.fault || running_in(reader, choice) || !require_plain(reader, choice) ||
        !type_holds_values_of(running->type, reader->type) ||
        !value_fits(update.value, reader->type) || !take(chain, running))
        return refuse(reader, expr);
    const char *selection = selection_of(arena, &update);
    if (reader->type->kind == TYPE_FLOATING && reader->selection &&
        strcmp(selection, reader->selection) != 0)
        return refuse(reader, expr);
    reader->selection = selection;
    const bool is_least = update.op == ATOMIC_MIN || update.op == ATOMIC_FMIN;
    call(chain, is_least ? "at_most" : "at_least",
         expr_convert(arena, reader->type, value_core(update.value)),
         is_least ? SELECTS_LEAST : SELECTS_MOST);
    Stmt **last = &chain->out->items[chain->out->count - 1];
    *last = update.guard ? stmt_if(arena, update.guard, *last, NULL) : *last;
    return true;
}

/* A plain condition chooses between two values, of which at least one is running. */
static bool take_either(Chain *chain, Expr *choice) {
    Reader *reader = chain->reader;
    Expr *const values[] = {choice->conditional.then, choice->conditional.otherwise};
    Stmt *blocks[COUNT_OF(values)];
    if (!values[0] || !require_plain(reader, choice->conditional.condition))
        return refuse(reader, choice);
    chain->is_unmasked = false;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        blocks[i] = stmt_new(reader->arena, STMT_BLOCK, choice->place);
        Chain own = {reader, chain->target, &blocks[i]->block,
                     .may_be_fresh = !running_in(reader, values[i])};
        if (own.may_be_fresh ? !require_plain(reader, values[i]) : !take(&own, values[i]))
            return false;
        if (!running_in(reader, values[i])) {
            reader->narrows |= !value_fits(values[i], reader->type);
            call(&own, "restart", expr_convert(reader->arena, reader->type, values[i]), 0);
        }
        chain->may_be_fresh |= own.may_be_fresh;
        chain->is_unmasked |= own.is_unmasked;
    }
    VEC_PUSH(reader->arena, *chain->out,
             stmt_if(reader->arena, choice->conditional.condition, blocks[0],
                     blocks[1]->block.count ? blocks[1] : NULL));
    return true;
}

static bool is_running_or(const Expr *expr, const void *reader) {
    return expr->kind == EXPR_BINARY && expr->binary.op == BINARY_OR && running_in(reader, expr);
}

static bool is_plain(const Expr *expr, const void *reader) { return !running_in(reader, expr); }

static Expr *chosen_if(Arena *arena, const Expr *choice, const Expr *part, bool holds) {
    Expr *copy = expr_clone(arena, choice);
    copy->conditional.condition = assuming(arena, copy->conditional.condition, part, holds);
    return !is_decided(copy->conditional.condition, &holds) ? copy
           : holds                                          ? copy->conditional.then
                                                            : copy->conditional.otherwise;
}

/* In `i == 0 || x[i] > most`, the plain part chooses between a new start and a selection. */
static bool take_choice(Chain *chain, Expr *choice) {
    Reader *reader = chain->reader;
    Expr *condition = choice->conditional.condition;
    if (!running_in(reader, condition))
        return take_either(chain, choice);
    Expr *part = choice->conditional.then && expr_find(condition, is_running_or, reader) &&
                         expr_is_pure(reader->rewriter->calls, condition)
                     ? find_leaf(condition, is_plain, reader)
                     : NULL;
    if (!part || is_decided(part, &(bool){false}))
        return take_selection(chain, choice);
    return take_either(chain, expr_choice(reader->arena, part,
                                          chosen_if(reader->arena, choice, part, true),
                                          chosen_if(reader->arena, choice, part, false)));
}

static bool take(Chain *chain, Expr *value) {
    Reader *reader = chain->reader;
    const bool is_logical = value->kind == EXPR_BINARY && binary_op_is_logical(value->binary.op);
    const Expr *operand = value->kind == EXPR_CONVERT ? value->convert.operand : NULL;
    if (operand && operand->kind == EXPR_BINARY && binary_op_is_logical(operand->binary.op))
        return take(chain, value->convert.operand);
    if (!is_logical && reader->type->kind != TYPE_RECORD &&
        !passes_through(reader, value->type, value))
        return false;
    switch (value->kind) {
    case EXPR_SYMBOL:
        chain->may_be_fresh |= (bit_of(reader, value->symbol) & reader->state.fresh) != 0;
        chain->is_unmasked = (bit_of(reader, value->symbol) & reader->state.unmasked) != 0;
        return value->symbol == chain->target ||
               call(chain, "becomes", step_in(reader, value->symbol), 0);
    case EXPR_CONVERT:
        reader->wraps |= !type_holds_values_of(value->type, operand->type) &&
                         expr_without_casts(operand)->kind != EXPR_CONDITIONAL;
        reader->narrows |= reader->type->kind == TYPE_BOOL && value->type->kind != TYPE_BOOL &&
                           value->type->size < operand->type->size;
        return take(chain, value->convert.operand);
    case EXPR_UNARY:
        if (value->unary.op != UNARY_NEGATE && value->unary.op != UNARY_COMPLEMENT)
            return refuse(reader, value);
        return take(chain, value->unary.operand) && (chain->is_unmasked = true) &&
               call(chain, "multiply", constant(chain, -1, value), MULTIPLIES) &&
               (value->unary.op == UNARY_NEGATE ||
                call(chain, "subtract", constant(chain, 1, value), ADDS));
    case EXPR_BINARY: return take_binary(chain, value);
    case EXPR_CONDITIONAL: return take_choice(chain, value);
    case EXPR_CALL: return take_selection(chain, value);
    default: return refuse(reader, value);
    }
}

static void set_bit(uint64_t *bits, uint64_t bit, bool is_set) {
    *bits = is_set ? *bits | bit : *bits & ~bit;
}

/* `stmt` gives `target` that value. */
static void read_assignment(Reader *reader, Stmt *stmt, Symbol *target, Expr *value) {
    Arena *arena = reader->arena;
    const uint64_t bit = bit_of(reader, target);
    const bool runs = running_in(reader, value);
    Stmt *calls = stmt_new(arena, STMT_BLOCK, stmt->place);
    Chain chain = {reader, target, &calls->block, .may_be_fresh = !runs};
    reader->first_use = runs && !reader->first_use ? running_in(reader, value) : reader->first_use;
    if (runs && (!bit || target->is_address_taken || !take(&chain, value)))
        refuse(reader, value);
    if (!runs && require_plain(reader, value) && bit & reader->ever_running) {
        VEC_PUSH(arena, calls->block, stmt_clone(arena, stmt));
        reader->narrows |=
            !type_same(target->type, reader->type) && !value_fits(value, reader->type);
        call(&chain, "restart",
             expr_convert(arena, reader->type, name_of(reader->rewriter, target)), 0);
    }
    set_bit(&reader->state.running, bit, runs);
    set_bit(&reader->state.fresh, bit, chain.may_be_fresh);
    set_bit(&reader->state.unmasked, bit, chain.is_unmasked);
    reader->has_changed |= runs && !(reader->ever_running & bit);
    reader->ever_running |= runs ? bit : 0;
    if (reader->rewrites && (runs || calls->block.count > 0))
        *stmt = *sole_statement(calls);
}

/* Takes the state along a jump, or takes up those that have jumped here. */
static void send(Reader *reader, const void *place) {
    State *there = map_entry(reader->arena, &reader->arrivals, place, sizeof *there);
    const State own = reader->state, before = *there;
    if (own.is_reached)
        *there = (State){there->running | own.running, there->fresh | own.fresh,
                         there->unmasked | own.unmasked, true};
    reader->has_changed |= before.running != there->running || before.fresh != there->fresh ||
                           before.unmasked != there->unmasked ||
                           before.is_reached != there->is_reached;
}

static void meet(Reader *reader, const void *place) {
    send(reader, place);
    reader->state = *(const State *)map_get(&reader->arrivals, place);
}

static void read_stmt(Reader *reader, Stmt *stmt);

static void read_if(Reader *reader, Stmt *stmt) {
    Stmt *choice =
        running_in(reader, stmt->branch.condition) ? as_assignment(reader->arena, stmt) : NULL;
    if (choice) {
        read_stmt(reader, choice);
        *stmt = reader->rewrites ? *choice : *stmt;
        return;
    }
    require_plain(reader, stmt->branch.condition);
    const State before = reader->state;
    read_stmt(reader, stmt->branch.then);
    send(reader, stmt);
    reader->state = before;
    read_stmt(reader, stmt->branch.otherwise);
    meet(reader, stmt);
}

static void read_loop(Reader *reader, Stmt *loop) {
    VEC_EACH (init, loop->loop.init)
        read_stmt(reader, *init);
    meet(reader, &loop->loop.condition);
    require_plain(reader, loop->loop.condition);
    send(reader, loop);
    const void *outer = reader->cases;
    reader->cases = loop->kind == STMT_SWITCH ? &loop->loop.condition : outer;
    read_stmt(reader, loop->loop.body);
    reader->cases = outer;
    if (loop->kind != STMT_SWITCH) {
        meet(reader, &loop->loop.step);
        require_plain(reader, loop->loop.step);
        send(reader, &loop->loop.condition);
    }
    meet(reader, loop);
}

static void read_stmt(Reader *reader, Stmt *stmt) {
    if (!stmt)
        return;
    const Expr *store = stmt->kind == STMT_EXPRESSION && expr_is_plain_store(stmt->expression)
                            ? stmt->expression
                            : NULL;
    switch (stmt->kind) {
    case STMT_BLOCK:
        VEC_EACH (item, stmt->block)
            read_stmt(reader, *item);
        break;
    case STMT_DECLARE: require_plain(reader, stmt->declare.initializer); break;
    case STMT_EXPRESSION:
        if (store && store->assign.target->kind == EXPR_SYMBOL)
            read_assignment(reader, stmt, store->assign.target->symbol, store->assign.value);
        else
            require_plain(reader, stmt->expression);
        break;
    case STMT_IF: read_if(reader, stmt); break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO:
    case STMT_SWITCH: read_loop(reader, stmt); break;
    case STMT_CASE: {
        const State entry = *(const State *)map_get(&reader->arrivals, reader->cases);
        send(reader, stmt);
        reader->state = entry;
        meet(reader, stmt);
        read_stmt(reader, stmt->case_label.body);
        break;
    }
    case STMT_LABEL:
        meet(reader, stmt->label.label);
        read_stmt(reader, stmt->label.body);
        break;
    case STMT_GOTO:
    case STMT_BREAK:
    case STMT_CONTINUE:
        send(reader, stmt->kind == STMT_GOTO    ? (const void *)stmt->label.label
                     : stmt->kind == STMT_BREAK ? (const void *)stmt->target
                                                : &stmt->target->loop.step);
        reader->state = (State){0};
        break;
    default: break;
    }
}

static bool is_within(unsigned operations, unsigned allowed) {
    return (operations & ~allowed) == 0;
}

/* Steps are kept in the subject's type, and converting to that must commute with them. */
static bool suits_type(const Reader *reader) {
    const bool is_bool = reader->type->kind == TYPE_BOOL;
    const unsigned selections = SELECTS_LEAST | SELECTS_MOST;
    unsigned unfit = is_bool ? ADDS | MULTIPLIES | JOINS : 0;
    if (reader->wraps)
        unfit |= selections;
    if (reader->narrows)
        unfit |= selections | (is_bool ? ANDS | MASKS | ORS | XORS : TESTS_ALL | TESTS_ANY);
    return !(reader->operations & unfit);
}

/* Fills in the family; false if the operations are of none. */
static bool choose_family(const Reader *reader) {
    static const struct {
        unsigned operations;
        const char *name, *summary;
    } simple[] = {{ADDS, "add", "a sum"},
                  {MULTIPLIES, "multiply", "a product"},
                  {XORS, "bit_xor", "an exclusive or"},
                  {ORS, "bit_or", "a union of bits"},
                  {ANDS | MASKS, "bit_and", "an intersection of bits"},
                  {TESTS_ALL, "logical_and", "a condition"},
                  {TESTS_ANY, "logical_or", "a condition"},
                  {SELECTS_LEAST, "min", "a minimum"},
                  {SELECTS_MOST, "max", "a maximum"}};
    Arena *arena = reader->arena;
    Carried *carried = reader->carried;
    const Type *type = reader->type;
    const unsigned operations = reader->operations, selections = SELECTS_LEAST | SELECTS_MOST;
    const bool restarts = reader->state.fresh & 1;
    carried->family = "folding";
    carried->step_bytes = type->size + type->align;
    if (!operations) {
        carried->arguments = "gpupp::op::replace";
        carried->summary = "the last value that was set";
        return true;
    }
    if (!suits_type(reader))
        return false;
    for (size_t i = 0; i < COUNT_OF(simple); i++) {
        if (!is_within(operations, simple[i].operations))
            continue;
        const bool is_total = operations & (ADDS | MULTIPLIES | XORS) && !restarts;
        carried->family = is_total ? "total" : "folding";
        carried->step_bytes = is_total ? type->size : carried->step_bytes;
        carried->arguments = operations & selections && type->kind == TYPE_FLOATING
                                 ? reader->selection
                                 : arena_printf(arena, "gpupp::op::%s", simple[i].name);
        carried->summary =
            arena_printf(arena, "%s%s", simple[i].summary, restarts ? " that may start again" : "");
        return true;
    }
    if (type->kind != TYPE_INTEGER || type->size > type_long.size)
        return false;
    if (is_within(operations, ADDS | MULTIPLIES | JOINS | MASKS) &&
        !(operations & MASKS && reader->state.unmasked & 1)) {
        carried->family = operations & MASKS ? "masked_affine" : "affine";
        carried->arguments = operations & MASKS
                                 ? arena_printf(arena, "%#llxull", (unsigned long long)reader->mask)
                                 : NULL;
        carried->step_bytes = (operations & MASKS ? 3 : 2) * type->size;
        carried->summary = "a recurrence of the form a * x + b";
        return true;
    }
    carried->family = "clamped";
    carried->arguments = NULL;
    carried->step_bytes = 4 * type_long.size;
    carried->summary = "a sum that is kept within limits";
    return is_within(operations, ADDS | selections);
}

const Expr *record_steps(const Rewriter *rewriter, Cut *cut, Carried *carried) {
    Arena *arena = rewriter->arena;
    Reader reader = {rewriter,           arena, carried, carried->symbol->type, .ever_running = 1,
                     .has_changed = true};
    simplify_assignments(rewriter, cut->code);
    const Uses uses = uses_of(arena, NULL, cut->code, NULL);
    VEC_PUSH(arena, reader.variables, cut->subject);
    VEC_EACH (symbol, uses.symbols)
        if (*symbol != cut->subject && uses_has(&uses, *symbol, ASSIGNED) &&
            reader.variables.count < 8 * sizeof reader.ever_running)
            VEC_PUSH(arena, reader.variables, *symbol);
    for (bool is_last = false; !is_last && !reader.obstacle;) {
        is_last = reader.rewrites = !reader.has_changed;
        reader.has_changed = false;
        reader.state = (State){.running = 1, .is_reached = true};
        read_stmt(&reader, cut->code);
    }
    if (reader.obstacle || !choose_family(&reader))
        return reader.obstacle ? reader.obstacle : reader.first_use;
    VEC_PUSH(arena, cut->code->block,
             stmt_of_expr(arena, order_call(arena, carried->name, "take", &type_void,
                                            step_in(&reader, cut->subject), cut->code->place)));
    return NULL;
}
