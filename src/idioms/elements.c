/* An element that an iteration stores and then reads, or that the next iteration reads, gets a
 * variable beside it. The stores stay, but a scan or a search no longer has to wait for them. */
#include "idioms/rewriter.h"

typedef enum { OTHER, CURRENT, PREVIOUS } Element;

typedef struct {
    const Rewriter *rewriter;
    const Trace *trace;
    const Access *write;
    const Poly *stride;
    Map kinds;  /* 1 + an Element, by the identity of an lvalue */
    Map edited; /* the stores, likewise */
    size_t previous_reads, current_reads;
    bool is_after_write, has_failed;
    const Access *certain; /* one that every iteration makes of its own element, or NULL */
    Symbol *current, *previous;
    Expr *is_first;
} Forwarder;

/* As the members of an array of structs do. */
static bool interleaves(const Forwarder *forwarder, const Access *other) {
    const Access *write = forwarder->write;
    const Poly *gap = poly_subtract(forwarder->trace->algebra, other->offset, write->offset);
    if (!poly_is_constant(gap) || !poly_is_constant(forwarder->stride) ||
        !poly_is_constant(other->size))
        return false;
    const Wide stride = wide_abs(poly_constant_term(forwarder->stride));
    const Wide ahead =
        poly_constant_term(gap) - stride * wide_floor(poly_constant_term(gap), stride);
    return ahead >= poly_constant_term(write->size) &&
           ahead + poly_constant_term(other->size) <= stride;
}

static bool is_in_callee(const Access *access) {
    for (const TracedLoop *loop = access->within; loop; loop = loop->outer)
        if (loop->function)
            return true;
    return false;
}

static bool classify(Forwarder *forwarder, const Access *access, const Scope *iteration) {
    const Access *write = forwarder->write;
    const bool is_alike = access->expr && type_same(access->expr->type, write->expr->type) &&
                          access->size == write->size && !access->is_partial &&
                          access->expr->kind != EXPR_CALL && !is_in_callee(access);
    const bool is_previous = access->offset == poly_subtract(forwarder->trace->algebra,
                                                             write->offset, forwarder->stride);
    const Element kind = !is_alike                          ? OTHER
                         : access->offset == write->offset  ? CURRENT
                         : is_previous && !access->is_write ? PREVIOUS
                                                            : OTHER;
    if (kind == CURRENT && access->scope == iteration && !forwarder->certain)
        forwarder->certain = access;
    if (access->is_merger || !access->expr)
        return access->is_merger || !access->is_write;
    const uintptr_t known = (uintptr_t)map_get(&forwarder->kinds, expr_identity(access->expr));
    map_put(forwarder->rewriter->arena, &forwarder->kinds, expr_identity(access->expr),
            (void *)(uintptr_t)(kind + 1));
    forwarder->previous_reads += kind == PREVIOUS;
    forwarder->current_reads += kind == CURRENT && !access->is_write && forwarder->is_after_write;
    return (!known || known == kind + 1) &&
           (kind != OTHER || !access->is_write || interleaves(forwarder, access));
}

static Element kind_of(const Forwarder *forwarder, const Expr *lvalue) {
    const uintptr_t known =
        lvalue ? (uintptr_t)map_get(&forwarder->kinds, expr_identity(lvalue)) : 0;
    return known ? (Element)(known - 1) : OTHER;
}

static bool forward(Expr *expr, void *context) {
    Forwarder *forwarder = context;
    const Rewriter *rewriter = forwarder->rewriter;
    Arena *arena = rewriter->arena;
    Expr *target = expr_written_lvalue(expr);
    const Element kind = kind_of(forwarder, target ? target : expr);
    forwarder->has_failed |=
        expr_is_address(expr) && kind_of(forwarder, expr->unary.operand) != OTHER;
    if (kind == OTHER)
        return true;
    if (!expr_is_pure(rewriter->calls, target ? target : expr) ||
        (target && expr->kind == EXPR_UNARY && unary_op_is_postfix(expr->unary.op))) {
        forwarder->has_failed = true;
    } else if (target) {
        Expr *element = expr_moved(arena, target);
        *target = *name_of(rewriter, forwarder->current);
        walk_expr(&(Walker){.expr = forward, .context = forwarder},
                  expr->kind == EXPR_ASSIGN ? expr->assign.value : NULL);
        *expr = *expr_assignment(arena, element, expr_moved(arena, expr));
        map_add(arena, &forwarder->edited, expr_identity(element));
    } else if (kind == CURRENT) {
        *expr = *expr_symbol(arena, forwarder->current, expr->place);
    } else {
        *expr = *expr_choice(arena, expr_clone(arena, forwarder->is_first), expr_moved(arena, expr),
                             expr_symbol(arena, forwarder->previous, expr->place));
    }
    return false;
}

static bool make_prefix(Stmt *stmt, void *unused) {
    (void)unused;
    Expr *expr = stmt->kind == STMT_EXPRESSION ? stmt->expression : NULL;
    if (expr && expr->kind == EXPR_UNARY && unary_op_is_postfix(expr->unary.op))
        expr->unary.op =
            unary_op_increments(expr->unary.op) ? UNARY_PRE_INCREMENT : UNARY_PRE_DECREMENT;
    return true;
}

static bool has_edited_all(const Forwarder *forwarder) {
    VEC_EACH (item, forwarder->trace->accesses) {
        const Access *access = *item;
        if (access->object == forwarder->write->object && access->is_write &&
            kind_of(forwarder, access->expr) == CURRENT &&
            !map_get(&forwarder->edited, expr_identity(access->expr)))
            return false;
    }
    return !forwarder->has_failed;
}

/* Works on `trial`, a copy of the loop. */
static bool rewrite(Forwarder *forwarder, const Rewriter *trial) {
    Arena *arena = trial->arena;
    const Uses body = uses_of(arena, NULL, trial->body, NULL);
    Symbol *current = forwarder->current;
    walk_stmt(&(Walker){.stmt = make_prefix}, trial->body);
    walk_stmt(&(Walker){.expr = forward, .context = forwarder}, trial->body);
    if (forwarder->previous_reads)
        add_at_ends(trial, assigning(trial, forwarder->previous, name_of(trial, current)), false);
    const Expr *first = forwarder->certain ? forwarder->certain->expr : NULL;
    const bool needs_load = usage_exposed(usage_in_code(trial, trial->body, current));
    if (!has_edited_all(forwarder) ||
        (needs_load && (!first || expr_find(first, expr_is_set_in, &body))))
        return false;
    Stmt *declaration =
        stmt_declaring(arena, current, needs_load ? expr_clone(arena, first) : NULL);
    if (needs_load)
        declaration->declare.initializer->original = NULL;
    add_at_start(trial, declaration);
    return true;
}

static bool writes_another_array(const Trace *trace, const Object *object) {
    VEC_EACH (access, trace->accesses)
        if ((*access)->is_write && (*access)->object != object)
            return true;
    return false;
}

static bool try_forwarding(const Rewriter *rewriter, const Trace *trace, const Access *write,
                           bool waits_on_own, Map *done) {
    Arena *arena = rewriter->arena;
    const TracedLoop *loop = trace->all_loops.items[0];
    const Split split = poly_split(trace->algebra, write->offset, loop->counter);
    const Type *type = write->expr ? write->expr->type : &type_void;
    if (write->object->kind != OBJECT_ROOT || !type_is_arithmetic(type) || type->is_volatile ||
        !poly_is_invariant(split.slope) || poly_is(split.slope, 0) ||
        !poly_is_invariant(split.rest) || is_named_in_clause(rewriter, write->expr))
        return false;
    Forwarder forwarder = {rewriter, trace, write, split.slope,
                           .is_first = is_first_iteration(rewriter)};
    VEC_EACH (access, trace->accesses) {
        forwarder.is_after_write |= *access == write;
        if ((*access)->object == write->object &&
            !classify(&forwarder, *access, trace->observations.items[0].scope))
            return false;
    }
    if (forwarder.previous_reads ? !forwarder.is_first : !(waits_on_own && forwarder.current_reads))
        return false;
    const char *name = expr_as_name(arena, write->object->address);
    forwarder.current = new_variable(rewriter, name, "current", type);
    forwarder.previous = new_variable(rewriter, name, "previous", type);
    forwarder.previous->stands_for = forwarder.current->stands_for =
        expr_describe(arena, write->expr);
    const Rewriter trial = rewriter_of(rewriter->compiler, nest_clone(arena, rewriter->nest));
    if (!rewrite(&forwarder, &trial))
        return false;
    map_put(arena, &rewriter->idioms->starts, forwarder.previous,
            expr_convert(arena, type, expr_integer(arena, &type_int, 0, write->expr->place)));
    rewriter->idioms->needs_arrays_apart |= writes_another_array(trace, write->object);
    VEC_EACH (access, trace->accesses)
        if (kind_of(&forwarder, (*access)->expr) == CURRENT)
            map_add(arena, done, expr_identity((*access)->expr));
    rewriter->body->block = trial.body->block;
    retarget_jumps(rewriter->body, trial.loop, rewriter->loop);
    return true;
}

static bool carries_variable(const Rewriter *rewriter) {
    const Uses uses = uses_of(rewriter->arena, NULL, rewriter->body, NULL);
    VEC_EACH (symbol, uses.symbols)
        if (uses_has(&uses, *symbol, ASSIGNED) && !uses_has(&uses, *symbol, DECLARED) &&
            (*symbol)->type->kind != TYPE_ARRAY &&
            usage_exposed(usage_in_code(rewriter, rewriter->body, *symbol)))
            return true;
    return false;
}

void name_elements(const Rewriter *rewriter) {
    enum { MOST_ELEMENTS = 8 };
    if (rewriter->loop != rewriter->outermost ||
        stmt_effects(rewriter->calls, rewriter->body).uses_atomics)
        return;
    Map done = {0};
    for (int count = 0, before = -1; count > before && count < MOST_ELEMENTS;) {
        const Rewriter copy =
            rewriter_of(rewriter->compiler, nest_clone(rewriter->arena, rewriter->nest));
        add_at_start(&copy,
                     observing(&copy, expr_integer(rewriter->arena, &type_int, 0, NO_PLACE)));
        const Trace *trace = probe(&copy, copy.loop);
        const bool waits_on_own = rewriter->idioms->may_leave || carries_variable(rewriter);
        before = count;
        for (size_t i = 0; i < trace->accesses.count && count == before && !trace->is_incomplete &&
                           trace->observations.count;
             i++) {
            const Access *write = trace->accesses.items[i];
            if (write->is_write && write->expr && !map_get(&done, expr_identity(write->expr)))
                count += try_forwarding(rewriter, trace, write, waits_on_own, &done);
        }
    }
}
