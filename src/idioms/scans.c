/* Puts a slice before the units for each carried variable, and one for the way out of a search. */
#include "idioms/splitter.h"

static const Carried *marked_by(const Idioms *idioms, const Stmt *unit) {
    const Expr *store = unit->kind == STMT_EXPRESSION && expr_is_plain_store(unit->expression)
                            ? unit->expression
                            : NULL;
    VEC_EACH (carried, idioms->carried)
        if (store && store->assign.value->kind == EXPR_CALL &&
            store->assign.value->call.function == carried->marker)
            return carried;
    return NULL;
}

typedef struct {
    const Symbol *symbol;
    const Expr *store;
} Search;

static bool find_store(Expr *expr, void *context) {
    Search *search = context;
    const Expr *target = expr_written_lvalue(expr);
    if (!search->store && target && expr_variable(target) == search->symbol)
        search->store = target;
    return true;
}

/* With `use` NULL, it depends on another carried variable that depends on it. */
static void report_carried(const Splitter *splitter, const StmtVec *units, const Symbol *symbol,
                           const Expr *use, const char *why) {
    const Rewriter *rewriter = &splitter->rewriter;
    Diags *diags = rewriter->compiler->diags;
    Search search = {symbol, NULL};
    VEC_EACH (unit, *units)
        walk_stmt(&(Walker){.expr = find_store, .context = &search}, *unit);
    const Place place = search.store ? search.store->place : rewriter->loop->place;
    diag_error(diags, place, "'%s' is changed here, so one iteration would depend on another",
               symbol_describe(symbol));
    diag_note(diags, use ? use->place : place, "%s", why);
    diag_note(
        diags, rewriter->nest->directive->place,
        "a running value may be a sum, a product, a minimum or maximum, or the last one set; an "
        "integer may "
        "also take 'a * x + b'. Else compute it from the counter, or leave the loop on the host");
}

typedef struct {
    Carried *carried;
    Stmt *marker;
    Cut cut;
    bool is_placed;
} Scan;

typedef VEC(Scan) Scans;

static bool cut_scan(Splitter *splitter, const StmtVec *units, Scan *scan) {
    Symbol *symbol = scan->carried->symbol;
    scan->cut = cut_slice(splitter, units, symbol, false);
    const Expr *use = scan->cut.obstacle;
    if (use) {
        report_carried(splitter, units, symbol, use,
                       "its next value depends on this, which cannot be worked out ahead of the "
                       "iteration's stores");
        return false;
    }
    use = scan->cut.subject ? record_steps(&splitter->rewriter, &scan->cut, scan->carried) : NULL;
    if (use)
        report_carried(
            splitter, units, symbol, use,
            "this uses what an earlier iteration left in it, in a way that cannot be regrouped");
    return !use;
}

static bool waits_for_another(const Scans *scans, const Scan *scan) {
    VEC_EACH (other, *scans)
        VEC_EACH (input, scan->cut.inputs)
            if (*input == other->carried->symbol && !other->is_placed)
                return true;
    return false;
}

static size_t place_scan(Splitter *splitter, Scan *scan, size_t position) {
    const Rewriter *rewriter = &splitter->rewriter;
    Carried *carried = scan->carried;
    scan->is_placed = true;
    if (scan->cut.subject) {
        insert_unit(splitter, position++, scan->cut.code);
        VEC_PUSH(rewriter->arena, splitter->edges, (Edge){scan->cut.code, scan->marker, 1});
        carried->slice = scan->cut.code;
        add_note(rewriter, "%s is carried by a scan, as %s", symbol_describe(carried->symbol),
                 carried->summary);
    } else {
        scan->marker->expression->assign.value = expr_convert(
            rewriter->arena, carried->symbol->type, expr_clone(rewriter->arena, carried->before));
    }
    insert_unit(splitter, position++, scan->marker);
    return position;
}

static size_t first_mention(const Splitter *splitter) {
    const Rewriter *rewriter = &splitter->rewriter;
    for (size_t i = 0; i < rewriter->body->block.count; i++)
        VEC_EACH (carried, rewriter->idioms->carried)
            if (stmt_mentions(rewriter->body->block.items[i], carried->symbol))
                return i;
    return 0;
}

bool add_scans(Splitter *splitter) {
    const Rewriter *rewriter = &splitter->rewriter;
    Idioms *idioms = rewriter->idioms;
    StmtVec *all = &rewriter->body->block, rest = {0};
    Scans scans = {0};
    VEC_EACH (unit, *all) {
        Carried *carried = (Carried *)marked_by(idioms, *unit);
        if (carried)
            VEC_PUSH(rewriter->arena, scans, (Scan){carried, .marker = *unit});
        else
            VEC_PUSH(rewriter->arena, rest, *unit);
    }
    *all = rest;
    size_t position = start_of_slice(splitter, first_mention(splitter));
    const StmtVec units = units_from(splitter, position, all->count);
    bool is_cut = true;
    VEC_EACH (scan, scans)
        is_cut &= cut_scan(splitter, &units, scan);
    for (size_t round = 0; round < scans.count && is_cut; round++)
        VEC_EACH (scan, scans)
            if (!scan->is_placed && !waits_for_another(&scans, scan))
                position = place_scan(splitter, scan, position);
    VEC_EACH (scan, scans)
        if (is_cut && !scan->is_placed) {
            report_carried(splitter, &units, scan->carried->symbol, NULL,
                           "it depends on another running value, which depends on it in turn");
            return false;
        }
    return is_cut;
}

static bool drop_leave(Stmt *stmt, void *unused) {
    (void)unused;
    if (stmt->kind == STMT_EXPRESSION && is_helper_call(stmt->expression, "gpupp_order.leave"))
        stmt->kind = STMT_EMPTY;
    return true;
}

bool add_leaving(Splitter *splitter) {
    const Rewriter *rewriter = &splitter->rewriter;
    const StmtVec *all = &rewriter->body->block;
    const size_t position = start_of_slice(splitter, all->count);
    const StmtVec units = units_from(splitter, position, all->count);
    const Cut cut = cut_slice(splitter, &units, NULL, false);
    if (!cut.code) {
        diag_error(rewriter->compiler->diags, cut.obstacle->place,
                   "whether an iteration leaves the loop depends on this, which cannot be worked "
                   "out before the iteration has had its effects");
        diag_note(rewriter->compiler->diags, rewriter->nest->directive->place,
                  "test values in variables, and store them afterwards; a function that recurses "
                  "cannot be part of the test");
        return false;
    }
    insert_unit(splitter, position, splitter->leaving = cut.code);
    VEC_EACH (unit, units) {
        walk_stmt(&(Walker){.stmt = drop_leave}, *unit);
        VEC_PUSH(rewriter->arena, splitter->edges, (Edge){cut.code, *unit, 1});
    }
    return true;
}
