/* In `out[n++] = x`, iterations keep apart because `n` only rises. Where the data decides that, as
 * in `offset += length[i]`, the kernel that checks the loop finds out. */
#include "algebra/prove.h"
#include "facts/trace/launch.h"
#include "facts/update.h"
#include "idioms/splitter.h"

typedef struct {
    const Rewriter *rewriter;
    Map doubted; /* the targets of the moves that may fall */
    size_t count;
    bool edits;
} Doubts;

static bool check_move(Expr *expr, void *context) {
    Doubts *doubts = context;
    Arena *arena = doubts->rewriter->arena;
    Update update;
    if (!map_get(&doubts->doubted, expr_written_lvalue(expr)) ||
        !update_read_expr(arena, doubts->rewriter->calls, expr, &update) ||
        update.op != ATOMIC_ADD || update.fault || update.obstacle)
        return true;
    doubts->count--;
    if (!doubts->edits)
        return true;
    Expr *amount = expr_without_conversions(update.value);
    Expr *checked = watch_call(arena, "never_negative", amount->type, expr->place);
    VEC_PUSH(arena, checked->call.arguments, amount);
    expr->assign.op = BINARY_ADD;
    expr->assign.computed_as = update.value->type;
    expr->assign.value = expr_convert(arena, update.value->type, checked);
    return false;
}

static Doubts doubts_about(const Splitter *splitter, const Symbol *symbol, int direction) {
    const Trace *trace = splitter->trace;
    Doubts doubts = {.rewriter = &splitter->rewriter};
    VEC_EACH (move, trace->moves) {
        const Poly *amount = poly_subtract(trace->algebra, move->after, move->before);
        if (move->symbol == symbol && move != first_move(trace, symbol) &&
            !proves(trace->algebra, move->scope, poly_times(trace->algebra, amount, direction)))
            doubts.count += map_add(splitter->rewriter.arena, &doubts.doubted, move->target);
    }
    return doubts;
}

static int64_t longest_move(const Splitter *splitter, const Carried *carried) {
    enum { LONGEST = 1 << 16 };
    const Trace *trace = splitter->trace;
    Wide sum = 0;
    VEC_EACH (move, trace->moves) {
        if (move->symbol != carried->symbol || move == first_move(trace, carried->symbol))
            continue;
        const Poly *amount =
            poly_times(trace->algebra, poly_subtract(trace->algebra, move->after, move->before),
                       carried->direction);
        sum += move->is_repeated || !amount || amount->outline.high > LONGEST
                   ? LONGEST
                   : amount->outline.high;
    }
    const bool is_plain = splitter->rewriter.nest->loops.count == 1 &&
                          !stmt_holds_kind(splitter->rewriter.body, STMT_GOTO);
    return is_plain && sum < LONGEST ? (int64_t)sum : 0;
}

void find_cursors(Splitter *splitter) {
    const Trace *trace = splitter->trace;
    VEC_EACH (carried, splitter->rewriter.idioms->carried) {
        bool is_followed = false, steers_store = false;
        VEC_EACH (access, trace->accesses) {
            const bool follows = access_follows(trace, *access, carried->symbol);
            is_followed |= follows;
            steers_store |= follows && (*access)->is_write;
        }
        if (!is_followed || carried->symbol->type->size < type_int.size)
            continue;
        Doubts doubts = doubts_about(splitter, carried->symbol, 1), trial = doubts;
        const Walker walker = {.expr = check_move, .context = &trial};
        if (doubts.count == 0 || doubts_about(splitter, carried->symbol, -1).count == 0) {
            carried->direction = doubts.count == 0 ? 1 : -1;
            carried->longest_move = longest_move(splitter, carried);
            continue;
        }
        walk_stmt(&walker, splitter->rewriter.body);
        if (trial.count > 0 || !steers_store)
            continue;
        trial.edits = splitter->rewriter.idioms->checks_moves = true;
        carried->direction = 1;
        walk_stmt(&walker, splitter->rewriter.body);
    }
}
