/* An integer to which every iteration adds the same amount is a function of the counters. */
#include "algebra/as_expr.h"
#include "idioms/rewriter.h"

/* NULL unless it is the same on every path, and in every iteration. */
static Expr *step_of(const Rewriter *rewriter, Symbol *symbol) {
    Arena *arena = rewriter->arena;
    const Rewriter copy = rewriter_of(rewriter->compiler, nest_clone(arena, rewriter->nest));
    add_at_ends(&copy, observing(&copy, name_of(&copy, symbol)), false);
    add_at_start(&copy, observing(&copy, name_of(&copy, symbol)));
    const Trace *trace = probe(&copy, copy.body);
    const Poly *step = NULL;
    for (size_t i = 1; i < trace->observations.count; i++) {
        const Poly *after = poly_modulo_bits(trace->algebra, trace->observations.items[i].number,
                                             8 * (int)symbol->type->size);
        const Poly *own = poly_subtract(trace->algebra, after, trace->observations.items[0].number);
        if (!own || (step && own != step))
            return NULL;
        step = own;
    }
    const Uses uses = uses_of(arena, rewriter->calls, rewriter->outermost, NULL);
    Expr *amount = trace->is_incomplete ? NULL : poly_as_expr(arena, step, symbol->place);
    return amount && expr_is_stable(&uses, amount) ? amount : NULL;
}

/* How many iterations of that loop came before; or NULL. */
static Expr *index_in(const Rewriter *rewriter, const Uses *uses, const LoopForm *loop) {
    Arena *arena = rewriter->arena;
    if (!expr_is_stable(uses, loop->step) ||
        (loop->stmt != rewriter->outermost && !expr_is_stable(uses, loop->start)))
        return NULL;
    if (!expr_is_stable(uses, loop->start)) {
        const char *name = arena_printf(arena, "%s_first", loop->counter->name);
        *loop->start = *name_of(rewriter, nest_add_snapshot(arena, rewriter->nest, name,
                                                            expr_moved(arena, loop->start), true));
        if (loop->stmt->loop.init.count == 0)
            VEC_PUSH(arena, loop->stmt->loop.init, assigning(rewriter, loop->counter, loop->start));
    }
    Expr *counter = name_of(rewriter, loop->counter), *start = expr_clone(arena, loop->start);
    Expr *distance = (counter->type->kind == TYPE_POINTER ? expr_arithmetic : expr_long)(
        arena, BINARY_SUBTRACT, loop->counts_down ? start : counter,
        loop->counts_down ? counter : start);
    return expr_long(arena, BINARY_DIVIDE, distance, expr_clone(arena, loop->step));
}

/* Of an inner loop that is running; or NULL. */
static Expr *trips_of(Arena *arena, const Uses *uses, const LoopForm *loop) {
    int64_t step;
    if (!expr_constant(loop->step, &step) || step != 1 || loop->counts_down ||
        !type_is_integer(loop->bound->type) || !expr_is_stable(uses, loop->bound) ||
        (loop->test != BINARY_LESS && loop->test != BINARY_LESS_EQUAL))
        return NULL;
    Expr *distance = expr_long(arena, BINARY_SUBTRACT, expr_clone(arena, loop->bound),
                               expr_clone(arena, loop->start));
    return expr_long(
        arena, BINARY_ADD, distance,
        expr_integer(arena, &type_int, loop->test == BINARY_LESS_EQUAL, distance->place));
}

static Expr *rank_of(const Rewriter *rewriter) {
    Arena *arena = rewriter->arena;
    const Uses uses = uses_of(arena, rewriter->calls, rewriter->outermost, NULL);
    Expr *rank = NULL;
    VEC_EACH (loop, rewriter->nest->loops) {
        Expr *index = index_in(rewriter, &uses, loop),
             *trips = rank ? trips_of(arena, &uses, loop) : NULL;
        if (!index || (rank && !trips))
            return NULL;
        rank = rank ? expr_long(arena, BINARY_ADD, expr_long(arena, BINARY_MULTIPLY, rank, trips),
                                index)
                    : index;
    }
    return rank;
}

Expr *closed_form(const Rewriter *rewriter, Symbol *symbol) {
    Arena *arena = rewriter->arena;
    const Type *type = symbol->type;
    Expr *step = type->kind == TYPE_INTEGER && type->size <= type_long.size
                     ? step_of(rewriter, symbol)
                     : NULL;
    int64_t amount = 1;
    if (step && expr_constant(step, &amount) && amount == 0)
        return start_of(rewriter, symbol);
    Expr *rank = step ? rank_of(rewriter) : NULL;
    if (!rank)
        return NULL;
    add_note(rewriter, "%s is worked out from the counter", symbol_describe(symbol));
    if (type->is_signed ||
        (expr_constant(step, &amount) && amount == (int16_t)amount && type->size < type_long.size))
        return expr_long(arena, BINARY_ADD, start_of(rewriter, symbol),
                         expr_long(arena, BINARY_MULTIPLY, rank, step));
    Expr *moved =
        expr_arithmetic(arena, BINARY_MULTIPLY, expr_cast(arena, &type_unsigned_long, rank), step);
    return expr_arithmetic(arena, BINARY_ADD, start_of(rewriter, symbol), moved);
}
