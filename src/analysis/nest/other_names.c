/* Threads work on copies of some variables. This finds the code that would reach the original
 * instead: a callee, a whole struct, or a pointer that was set before the loop. */
#include "analysis/nest/parts.h"
#include "ir/expr.h"
#include "ir/walk.h"

static void report_hidden_use(const Parts *parts, const Symbol *symbol, const char *name,
                              const Event *access, bool is_reduced) {
    if (!is_first_report(parts, symbol))
        return;
    diag_error(parts->checker->diags, access->place,
               is_reduced ? "'%s' is reduced, so the loop may use it only in its own updates"
                          : "'%s' is private, so the loop may use it only by that name",
               name);
    note_calls(parts->checker, access);
    diag_note(parts->checker->diags, parts->draft->directive->place, "%s",
              is_reduced ? "return the value to the loop and update it there, or use gpu_atomic "
                           "instead of this clause"
                         : "pass it to the function as an argument of its own");
}

static const Event *access_to(const Parts *parts, Location location, bool only_in_callees) {
    if (!location.subject.symbol)
        return NULL;
    VEC_EACH (part, parts->items) {
        const Usage *usage = usage_of(parts->checker->flow, part->graph, location.subject);
        VEC_EACH (item, usage->accesses) {
            const Location *other = &(*item)->location;
            bool is_decidable = !location.subject.is_pointee && !location.is_in_array;
            bool is_hidden = !only_in_callees || part->kind != PART_BODY || (*item)->callee;
            if (is_hidden && bits_overlap(location.bits, other->bits) &&
                (only_in_callees || is_decidable || (location.is_exact && other->is_exact)))
                return *item;
        }
    }
    return NULL;
}

static void check_reduced(const Parts *parts, Symbol *symbol, bool is_section) {
    bool is_pointee = is_section && symbol->type->kind == TYPE_POINTER;
    Location all = location_blurred(location_of_subject((Subject){symbol, is_pointee}));
    const Event *access = access_to(parts, all, true);
    if (access)
        report_hidden_use(parts, symbol, symbol->name, access, true);
}

typedef struct {
    Checker *checker;
    const Field *field;
    FunctionVec functions;
    Map seen;
    const Expr *use;
} FieldSearch;

static bool look_for_field(Expr *expr, void *context) {
    FieldSearch *search = context;
    Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    if (callee && callee->body && !map_get(&search->seen, callee)) {
        map_put(search->checker->arena, &search->seen, callee, callee);
        VEC_PUSH(search->checker->arena, search->functions, callee);
    }
    if (expr->kind == EXPR_MEMBER && expr->member.field == search->field && !expr_variable(expr))
        search->use = expr;
    return !search->use;
}

/* Behind two pointers nothing tells objects apart, so a callee's use of the field counts. */
static const Event *use_of_field(const Parts *parts, const Field *field) {
    FieldSearch search = {.checker = parts->checker};
    const Walker walker = {.expr = look_for_field, .context = &search};
    walk_stmt(&walker, parts->draft->nest->body);
    search.field = field;
    for (size_t i = 0; i < search.functions.count && !search.use; i++)
        walk_stmt(&walker, search.functions.items[i]->body);
    if (!search.use)
        return NULL;
    Event *access = ARENA_NEW(parts->checker->arena, Event);
    access->place = search.use->place;
    return access;
}

static void check_stand_in(const Parts *parts, const StandIn *stand_in) {
    const Expr *member = stand_in->member;
    const Location location = location_of(member);
    const Event *access = !location.subject.symbol && member->kind == EXPR_MEMBER
                              ? use_of_field(parts, member->member.field)
                              : access_to(parts, location, false);
    if (access)
        report_hidden_use(parts, stand_in->symbol,
                          expr_describe(parts->checker->arena, stand_in->member), access,
                          stand_in->is_reduced);
}

/* An access in the nest that may go through an address which `holder` had before it. */
static const Event *access_through(const Parts *parts, Symbol *holder, bool only_writes) {
    Flow *flow = parts->checker->flow;
    if (!nest_variable(parts->draft->nest, holder))
        return NULL;
    VEC_EACH (part, parts->items) {
        const Event *read = usage_exposed(usage_of(flow, part->graph, (Subject){holder, false}));
        if (!read)
            continue;
        if (holder->type->kind != TYPE_POINTER)
            return only_writes ? NULL : read;
        const Usage *usage = usage_of(flow, part->graph, (Subject){holder, true});
        const Event *access = only_writes             ? usage_write(usage)
                              : usage->accesses.count ? usage->accesses.items[0]
                                                      : NULL;
        if (access)
            return access;
    }
    return NULL;
}

static bool is_in_header(const Parts *parts, Symbol *symbol) {
    VEC_EACH (part, parts->items)
        if (part->kind != PART_BODY && graph_events(part->graph, (Subject){symbol, false}).count)
            return true;
    return false;
}

static void check_pointers_to(const Parts *parts, Variable *variable) {
    const Checker *checker = parts->checker;
    Symbol *symbol = variable->symbol;
    Graph *function = function_graph(checker->flow, parts->draft->nest->function);
    const Usage *usage = usage_of(checker->flow, function, (Subject){symbol, false});
    VEC_EACH (holder, usage->holders) {
        const Event *access = access_through(parts, *holder, variable->role == ROLE_VALUE);
        if (!access)
            continue;
        if (variable->role == ROLE_VALUE &&
            (symbol->type->kind == TYPE_RECORD || !is_in_header(parts, symbol))) {
            variable->role = ROLE_MEMORY;
        } else if (is_first_report(parts, symbol)) {
            diag_error(checker->diags, access->place,
                       "'%s' may point at '%s', of which the loop uses a copy; use '%s' by name",
                       (*holder)->name, symbol->name, symbol->name);
            diag_note(checker->diags, usage->escape->place, "its address is taken here");
        }
        return;
    }
}

void check_other_names(Parts *parts) {
    const Draft *draft = parts->draft;
    VEC_EACH (reduction, draft->nest->reductions) {
        check_reduced(parts, reduction->value, reduction->is_section);
        if (reduction->index)
            check_reduced(parts, reduction->index, false);
    }
    VEC_EACH (stand_in, draft->stand_ins)
        check_stand_in(parts, stand_in);
    VEC_EACH (variable, draft->nest->variables) {
        const Symbol *symbol = variable->symbol;
        if (symbol->is_address_taken && symbol->type->kind != TYPE_ARRAY &&
            variable->role != ROLE_MEMORY)
            check_pointers_to(parts, variable);
    }
}
