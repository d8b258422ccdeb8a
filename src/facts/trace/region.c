#include "facts/trace/region.h"

#include "ir/expr.h"
#include "ir/walk.h"

typedef struct {
    Arena *arena;
    Region *region;
    Stmt *stmt;
    Walker walker;
    bool in_body;
    int switches; /* around the current statement, within the region */
    Map inside;   /* its loops, switches and labels */
    VEC(const Label *) labels, destinations;
} Reader;

static void note_assignment(Reader *reader, Symbol *symbol, bool is_step) {
    if (!symbol)
        return;
    Region *region = reader->region;
    Assigned *assigned = map_get(&region->assigned_by_symbol, symbol);
    if (!assigned) {
        assigned = ARENA_NEW(reader->arena, Assigned);
        assigned->symbol = symbol;
        map_put(reader->arena, &region->assigned_by_symbol, symbol, assigned);
        VEC_PUSH(reader->arena, region->assigned, assigned);
    }
    assigned->in_body |= reader->in_body;

    assigned->is_reset |= !is_step;
}

static bool is_step(const Expr *expr) {
    if (expr->kind != EXPR_ASSIGN)
        return true;
    if (expr->assign.op != BINARY_NONE)
        return expr->assign.op == BINARY_ADD || expr->assign.op == BINARY_SUBTRACT;
    return expr_restates_target(expr);
}

static bool read_expr(Expr *expr, void *context) {
    Reader *reader = context;
    reader->region->nodes++;
    const Expr *target = expr_written_lvalue(expr);
    if (target)
        note_assignment(reader, expr_variable(target),
                        target->kind == EXPR_SYMBOL && is_step(expr));
    return true;
}

static size_t goto_count(const Region *region, const Label *label) {
    return (uintptr_t)map_get(&region->goto_counts, label);
}

static void read_jump(Reader *reader, const Stmt *stmt) {
    Region *region = reader->region;
    if (stmt->target != reader->stmt)
        region->jumps_out |= !map_get(&reader->inside, stmt->target);
    else if (stmt->kind == STMT_BREAK)
        region->has_break = true;
    else
        region->has_continue = true;
}

static bool read_stmt(Stmt *stmt, void *context) {
    Reader *reader = context;
    Region *region = reader->region;
    switch (stmt->kind) {
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO: map_put(reader->arena, &reader->inside, stmt, stmt); break;
    case STMT_SWITCH:
        map_put(reader->arena, &reader->inside, stmt, stmt);
        reader->switches++;
        walk_stmt_children(&reader->walker, stmt);
        reader->switches--;
        return false;
    case STMT_CASE: region->is_jumped_into |= reader->switches == 0; break;
    case STMT_LABEL:
        map_put(reader->arena, &reader->inside, stmt->label.label, stmt);
        VEC_PUSH(reader->arena, reader->labels, stmt->label.label);
        break;
    case STMT_GOTO:
        map_put(reader->arena, &region->goto_counts, stmt->label.label,
                (void *)(uintptr_t)(goto_count(region, stmt->label.label) + 1));
        VEC_PUSH(reader->arena, reader->destinations, stmt->label.label);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE: read_jump(reader, stmt); break;
    case STMT_RETURN: region->jumps_out = true; break;
    case STMT_ATOMIC:
        note_assignment(reader, expr_variable(stmt->atomic.target), false);
        note_assignment(reader, expr_variable(stmt->atomic.capture), false);
        break;
    case STMT_CANDIDATE:
        note_assignment(reader, stmt->candidate.best, false);
        note_assignment(reader, stmt->candidate.best_index, false);
        break;
    default: break;
    }
    return true;
}

Region *region_read(Arena *arena, Stmt *stmt, const Region *whole) {
    Region *region = ARENA_NEW(arena, Region);
    Reader reader = {arena, region, stmt, .walker = {read_stmt, read_expr, &reader}};
    const bool is_loop =
        stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE || stmt->kind == STMT_DO;
    if (is_loop) {
        walk_expr(&reader.walker, stmt->loop.condition);
        walk_expr(&reader.walker, stmt->loop.step);
    }
    reader.in_body = true;
    region->assigned_in_header = region->assigned.count;
    walk_stmt(&reader.walker, is_loop ? stmt->loop.body : stmt);

    VEC_EACH (label, reader.destinations)
        region->jumps_out |= !map_get(&reader.inside, *label);
    VEC_EACH (label, reader.labels)
        region->is_jumped_into |= whole && goto_count(region, *label) < goto_count(whole, *label);
    return region;
}
