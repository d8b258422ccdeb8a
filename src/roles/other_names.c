/* Threads work on copies of some variables. This finds the code that would reach the original
 * instead: a callee, a whole struct, or a pointer that was set before a gpu_loop. Where a launch's
 * pointers lead is tested when it runs. */
#include "ir/expr.h"
#include "ir/walk.h"

#include "roles/review.h"

static void report_hidden_use(const Review *review, const Symbol *symbol, const char *name,
                              const Event *access, bool is_reduced) {
    if (!is_first_report(review, symbol))
        return;
    diag_error(review->compiler->diags, access->place,
               is_reduced ? "'%s' is reduced, so the loop may use it only in its own updates"
                          : "'%s' is private, so the loop may use it only by that name",
               name);
    note_calls(review->compiler, access);
    diag_note(review->compiler->diags, review->nest->directive->place, "%s",
              is_reduced ? "update it only in the loop's own statements"
                         : "give it a variable of its own before the loop, and make that private");
}

typedef enum {
    MATCH_POSSIBLE, /* the bits may be the same */
    MATCH_EXACT,    /* they surely are */
    MATCH_HIDDEN,   /* they may be, and the body's own statements do not make the access */
} Match;

static const Event *access_to(const Review *review, Location location, Match match) {
    VEC_EACH (part, review->parts.items) {
        const Usage *usage = usage_in(&review->parts, part, location.subject);
        VEC_EACH (item, usage->accesses) {
            const Event *access = *item;
            if (match == MATCH_EXACT && !(location.is_exact && access->location.is_exact))
                continue;
            if (match == MATCH_HIDDEN && part->kind == PART_BODY && !access->callee)
                continue;
            if (bits_overlap(location.bits, access->location.bits))
                return access;
        }
    }
    return NULL;
}

static void check_reduced(const Review *review, Symbol *symbol, bool is_section) {
    bool is_pointee = is_section && symbol->type->kind == TYPE_POINTER;
    Location all = location_blurred(location_of_subject((Subject){symbol, is_pointee}));
    const Event *access = access_to(review, all, MATCH_HIDDEN);
    if (access)
        report_hidden_use(review, symbol, symbol->name, access, true);
}

typedef struct {
    const Expr *member;
    Location location; /* the member's */

    bool is_in_callee;
    const Expr *use;
} FieldSearch;

static bool may_be_member(const FieldSearch *search, const Expr *expr) {
    if (expr->kind != EXPR_MEMBER || expr->member.field != search->member->member.field)
        return false;
    if (search->is_in_callee)
        return !expr_variable(expr);
    const Location location = location_of(expr);
    return location.subject.symbol && location.subject.symbol == search->location.subject.symbol &&
           !(location.is_exact && search->location.is_exact);
}

static bool holds_member(const FieldSearch *search, const Expr *expr) {
    for (const Expr *part = search->member; part->kind == EXPR_MEMBER; part = part->member.object)
        if (!search->location.is_exact && expr_equal(part->member.object, expr))
            return true;
    return false;
}

static bool look_for_field(Expr *expr, void *context) {
    FieldSearch *search = context;
    if (holds_member(search, expr))
        search->use = expr;
    for (; expr->kind == EXPR_MEMBER; expr = expr->member.object)
        if (may_be_member(search, expr))
            search->use = expr;

    if (!search->use)
        walk_expr_children(&(Walker){.expr = look_for_field, .context = search}, expr);
    return false;
}

/* Where offsets cannot tell objects apart, a use of the same field or of the whole object counts.
 */
static const Event *use_of_field(const Review *review, const Expr *member) {
    FieldSearch search = {.member = member, .location = location_of(member)};
    const Walker walker = {.expr = look_for_field, .context = &search};
    walk_stmt(&walker, review->nest->body);
    search.is_in_callee = true;
    const ReachedVec callees =
        search.location.subject.symbol
            ? (ReachedVec){0}
            : functions_reached(review->compiler->calls, &review->nest->effects.calls, NULL, NULL);
    for (size_t i = 0; i < callees.count && !search.use; i++)
        walk_stmt(&walker, callees.items[i]->function->body);
    if (!search.use)
        return NULL;
    Event *access = ARENA_NEW(review->compiler->arena, Event);
    access->place = search.use->place;
    return access;
}

static void check_stand_in(const Review *review, const StandIn *stand_in) {
    const Expr *member = stand_in->member;
    const Location location = location_of(member);
    bool has_siblings =
        member->kind == EXPR_MEMBER && (location.subject.is_pointee || location.is_in_array);
    const bool is_checked_at_launch = !review->nest->launch && stand_in->is_reduced &&
                                      !stand_in->is_section && member->kind != EXPR_MEMBER;
    const Event *access = NULL;
    if (location.subject.symbol)
        access = access_to(review, location,
                           has_siblings || is_checked_at_launch ? MATCH_EXACT : MATCH_POSSIBLE);
    if (access && stand_in->is_reduced && !stand_in->is_section &&
        nest_avoids_element(review, stand_in->member))
        access = NULL;
    if (!access && member->kind == EXPR_MEMBER)
        access = use_of_field(review, member);
    if (access)
        report_hidden_use(review, stand_in->symbol,
                          expr_describe(review->compiler->arena, stand_in->member), access,
                          stand_in->is_reduced);
}

/* An access in the nest that may go through an address which `holder` had before it. */
static const Event *access_through(const Review *review, Symbol *holder, bool only_writes) {
    if (!nest_variable(review->nest, holder))
        return NULL;
    VEC_EACH (part, review->parts.items) {
        const Event *read = usage_exposed(usage_in(&review->parts, part, variable_subject(holder)));
        if (!read)
            continue;
        if (holder->type->kind != TYPE_POINTER)
            return only_writes ? NULL : read;
        const Usage *usage = usage_in(&review->parts, part, pointee_subject(holder));
        const Event *access = only_writes             ? usage_write(usage)
                              : usage->accesses.count ? usage->accesses.items[0]
                                                      : NULL;
        if (access)
            return access;
    }
    return NULL;
}

static bool is_in_header(const Review *review, Symbol *symbol) {
    VEC_EACH (part, review->parts.items)
        if (part->kind != PART_BODY && graph_events(part->graph, variable_subject(symbol)).count)
            return true;
    return false;
}

/* Iterations can write a struct's arrays through a pointer without depending on each other. */
static bool uses_array_of(const Review *review, Symbol *symbol) {
    VEC_EACH (
        access,
        usage_in(&review->parts, body_part(&review->parts), variable_subject(symbol))->accesses)
        if ((*access)->location.is_in_array)
            return true;
    return false;
}

static void note_address_taken(const Review *review, Symbol *symbol, const Symbol *holder) {
    const Compiler *compiler = review->compiler;
    Graph *function = function_graph(compiler->flow, review->nest->function);
    const Event *escape = usage_of(compiler->flow, function, variable_subject(symbol))->escape;
    if (escape)
        diag_note(compiler->diags, escape->place, "its address is taken here");
    else
        diag_note(compiler->diags, holder->place, "another function hands its address to this");
}

static void check_pointers_to(const Review *review, Variable *variable) {
    const Compiler *compiler = review->compiler;
    Symbol *symbol = variable->symbol;
    const Aliases aliases = aliases_of(compiler->liveness, review->nest->function, symbol);
    if (aliases.is_captured && variable->role == ROLE_VALUE && uses_array_of(review, symbol)) {
        variable->role = ROLE_MEMORY;
        return;
    }
    VEC_EACH (holder, aliases.holders) {
        const Event *access = access_through(review, *holder, variable->role == ROLE_VALUE);
        if (!access)
            continue;
        if (variable->role == ROLE_VALUE &&
            (symbol->type->kind == TYPE_RECORD || !is_in_header(review, symbol))) {
            variable->role = ROLE_MEMORY;
        } else if (review->nest->launch && is_first_report(review, symbol)) {
            diag_error(compiler->diags, access->place,
                       "'%s' may point at '%s', of which the loop uses a copy; use '%s' by name",
                       (*holder)->name, symbol->name, symbol->name);
            note_address_taken(review, symbol, *holder);
        }
        return;
    }
}

static bool is_set_once(const Graph *function, Symbol *pointer) {
    const EventVec events = graph_events(function, variable_subject(pointer));
    size_t writes = 0;
    VEC_EACH (event, events)
        writes += event_writes(*event);
    return writes == 1;
}

/* Only a warning, since the pointer may lead to another part of the array than the section. */
static void check_pointers_into(const Review *review, Symbol *array) {
    const Compiler *compiler = review->compiler;
    Graph *function = function_graph(compiler->flow, review->nest->function);
    const Usage *usage =
        usage_of(compiler->flow, function, (Subject){array, array->type->kind == TYPE_POINTER});
    VEC_EACH (holder, usage->holders) {
        const bool is_candidate = *holder != array && (*holder)->type->kind == TYPE_POINTER &&
                                  is_set_once(function, *holder);
        const Event *access = is_candidate ? access_through(review, *holder, false) : NULL;
        if (access && nest_variable(review->nest, *holder)->role == ROLE_VALUE) {
            diag_warning(compiler->diags, access->place,
                         "'%s' points into the original '%s', not into the thread's own copy; set "
                         "it inside the loop",
                         (*holder)->name, array->name);
            return;
        }
    }
}

void check_other_names(Review *review) {
    const Nest *nest = review->nest;
    VEC_EACH (reduction, nest->reductions) {
        check_reduced(review, reduction->value, reduction->is_section);
        if (reduction->index)
            check_reduced(review, reduction->index, false);
    }
    VEC_EACH (stand_in, nest->stand_ins)
        check_stand_in(review, stand_in);
    VEC_EACH (variable, nest->variables) {
        Symbol *symbol = variable->symbol;
        const Reduction *reduction = nest_reduction(nest, symbol);
        if (nest->launch &&
            (variable->role == ROLE_PRIVATE_SECTION || (reduction && reduction->is_section)))
            check_pointers_into(review, symbol);
        if (symbol->is_address_taken && symbol->type->kind != TYPE_ARRAY &&
            variable->role != ROLE_MEMORY)
            check_pointers_to(review, variable);
    }
}
