/* A member or an element that every iteration uses, such as `list->count` or `*total`, becomes a
 * variable. The stub loads it, if it is there, and the runtime stores it, if it has changed. Any
 * other way in which the loop reaches it is found when it is launched. */
#include "idioms/rewriter.h"
#include "ir/stand_in.h"

typedef struct {
    const Rewriter *rewriter;
    Uses loop, as_written;
    ExprVec places, atomic;
    bool is_in_atomic;
} Search;

static bool host_can_name(const Search *search, const Expr *lvalue) {
    const Uses uses = uses_of(search->rewriter->arena, NULL, NULL, (Expr *)lvalue);
    VEC_EACH (symbol, uses.symbols)
        if (!uses_has(&search->as_written, *symbol, NAMED) ||
            uses_has(&search->loop, *symbol, DECLARED) || (*symbol)->is_register ||
            (*symbol)->host_text || map_get(&search->rewriter->idioms->starts, *symbol))
            return false;
    return true;
}

static bool is_fixed(const Search *search, const Expr *lvalue) {
    if (lvalue->kind == EXPR_SYMBOL)
        return !uses_has(&search->loop, lvalue->symbol, NAMED_BY_CALLEE);
    if (lvalue->kind == EXPR_MEMBER)
        return !lvalue->member.object->type->record->is_union &&
               is_fixed(search, lvalue->member.object);
    if (!expr_is_indirect(lvalue) ||
        (lvalue->kind == EXPR_INDEX && !expr_is_stable(&search->loop, lvalue->index.offset)))
        return false;
    const Expr *pointer =
        lvalue->kind == EXPR_INDEX ? lvalue->index.pointer : lvalue->unary.operand;
    const Expr *array = expr_decayed_array(pointer);
    return array ? !array->type->extent && is_fixed(search, array)
                 : pointer->kind == EXPR_SYMBOL && expr_is_stable(&search->loop, pointer);
}

static bool is_listed(const ExprVec *lvalues, const Expr *lvalue) {
    VEC_EACH (known, *lvalues)
        if (expr_equal(*known, lvalue))
            return true;
    return false;
}

static bool note_place(Expr *expr, void *context) {
    Search *search = context;
    Expr *lvalue = expr_written_lvalue(expr);
    ExprVec *list = search->is_in_atomic ? &search->atomic : &search->places;
    if (lvalue && lvalue->kind != EXPR_SYMBOL && type_is_scalar(lvalue->type) &&
        !lvalue->type->is_volatile && !expr_is_bit_field(lvalue) && !expr_is_misaligned(lvalue) &&
        is_fixed(search, lvalue) && host_can_name(search, lvalue) && !is_listed(list, lvalue))
        VEC_PUSH(search->rewriter->arena, *list, expr_clone(search->rewriter->arena, lvalue));
    return true;
}

static bool note_atomic(Stmt *stmt, void *context) {
    Search *search = context;
    if (!stmt_is_directive(stmt, DIRECTIVE_ATOMIC))
        return true;
    search->is_in_atomic = true;
    walk_stmt(&(Walker){.expr = note_place, .context = search}, stmt);
    search->is_in_atomic = false;
    return false;
}

/* A member array with a subscript that is not known stays within that array. */
static bool is_alone(const Trace *trace, const Expr *place) {
    const Access *own = NULL;
    VEC_EACH (access, trace->accesses)
        own = !own && expr_equal((*access)->expr, place) ? *access : own;
    VEC_EACH (item, trace->accesses) {
        const Access *other = *item;
        const bool is_in_other_member =
            place->kind == EXPR_MEMBER && poly_has(other->offset, ATOM_UNKNOWN);
        if (own && other->object == own->object && !other->is_merger &&
            !expr_equal(other->expr, place) && !is_in_other_member &&
            !accesses_are_apart(trace->algebra, other, own))
            return false;
    }
    return own && !trace->is_incomplete;
}

static bool is_address_of(const Expr *expr, const void *place) {
    return expr_is_address(expr) && expr_equal(expr->unary.operand, place);
}

typedef struct {
    const Expr *place;
    bool is_found;
} Escape;

static bool find_escape(Expr *expr, void *context) {
    Escape *escape = context;
    escape->is_found |= is_address_of(expr, escape->place);
    return true;
}

static bool is_used_apart(const Rewriter *rewriter, const Expr *place) {
    Escape escape = {place, false};
    walk_stmt(&(Walker){.expr = find_escape, .context = &escape}, rewriter->body);
    for (Stmt *loop = rewriter->outermost;;
         loop = nest_between(rewriter->arena, loop->loop.body).loop) {
        escape.is_found |=
            expr_contains(loop->loop.condition, place) || expr_contains(loop->loop.step, place);
        if (loop == rewriter->loop)
            return escape.is_found;
    }
}

void name_places(const Rewriter *rewriter) {
    Arena *arena = rewriter->arena;
    Search search = {rewriter, uses_of(arena, rewriter->calls, rewriter->outermost, NULL),
                     .as_written = uses_of(arena, NULL, (Stmt *)rewriter->nest->origin, NULL)};
    walk_stmt(&(Walker){note_atomic, note_place, &search}, rewriter->body);
    const Trace *trace =
        search.places.count ? probe(rewriter, stmt_clone(arena, rewriter->outermost)) : NULL;
    VEC_EACH (item, search.places) {
        Expr *place = *item;
        place->in_parentheses = false;
        if (is_listed(&search.atomic, place) || is_named_in_clause(rewriter, place) ||
            is_flag(rewriter, place) || is_used_apart(rewriter, place) || !is_alone(trace, place))
            continue;
        Symbol *variable = stand_in_for(arena, place);
        variable->owner = rewriter->nest->function;
        variable->is_lasting = true;
        variable->host_text = variable->stands_for;
        Symbol *before = nest_add_snapshot(
            arena, rewriter->nest, arena_printf(arena, "%s_before", variable->name), place, false);
        map_put(arena, &rewriter->idioms->starts, variable, name_of(rewriter, before));
        replace_all(arena, rewriter->body, NULL, place, name_of(rewriter, variable));
        rewriter->idioms->has_places = true;
    }
}
