/* A struct or a short array that each iteration of an inner loop writes before it reads would tie
 * those iterations together. So it is declared in that loop's body instead. */
#include "dependence/coverage.h"
#include "dependence/pairs.h"
#include "facts/flow/liveness.h"
#include "respell/speller.h"

typedef struct {
    const Speller *speller;
    Symbol *variable;
    StmtVec loops; /* that can have their own */
    bool has_other_use;
} Search;

/* A callee's parameter holds the address only during the call. */
static bool may_keep_address(const Search *search, const SymbolVec *holders, bool is_captured) {
    VEC_EACH (holder, *holders)
        is_captured |= symbol_is_static(*holder) || (*holder)->owner == search->speller->owner;
    return is_captured;
}

static bool address_stays_in(const Search *search, Stmt *code) {
    const Speller *speller = search->speller;
    Graph *graph = graph_of_stmt(speller->arena, code);
    const Usage *usage =
        usage_of(speller->compiler->flow, graph, variable_subject(search->variable));
    return !may_keep_address(search, &usage->holders, usage->is_captured);
}

static Entry entry_of(const Symbol *symbol, void *uses) {
    if (uses_has(uses, symbol, DECLARED))
        return ENTRY_UNSET;
    const TypeKind kind = symbol->type->kind;
    return kind == TYPE_ARRAY || kind == TYPE_RECORD || symbol->is_address_taken ||
                   symbol_is_static(symbol)
               ? ENTRY_MEMORY
               : ENTRY_VALUE;
}

static bool writes_before_reading(const Search *search, Stmt *loop) {
    Arena *arena = search->speller->arena;
    Calls *calls = search->speller->compiler->calls;
    Uses uses = uses_of(arena, calls, loop, NULL);
    const Trace *trace = trace_accesses(
        arena, calls,
        &(TraceRequest){loop, .entry_of = entry_of, .context = &uses, .keeps_sites = true});
    if (trace->is_incomplete || trace->has_label || trace->all_loops.count == 0)
        return false;
    const TracedLoop *traced = trace->all_loops.items[0];
    AccessVec accesses[2] = {0};
    VEC_EACH (item, trace->accesses) {
        const Access *access = *item;
        if (access->object->symbol != search->variable || access->object->parent)
            continue;
        if (traced->stmt != loop || access->is_detached || !access_is_shared_in(access, traced))
            return false;
        if (access->is_write || !access->is_merger)
            VEC_PUSH(arena, accesses[access->is_write], *item);
    }
    Coverage coverage = {trace, traced, search->variable->type->size, .budget = PROOF_BUDGET};
    VEC_EACH (read, accesses[false])
        if (!access_is_covered(&coverage, *read, &accesses[true], false))
            return false;
    return accesses[true].count > 0 && coverage.hazards.count == 0;
}

static bool can_have_its_own(const Search *search, Stmt *loop) {
    Arena *arena = search->speller->arena;
    const Uses uses = uses_of(arena, NULL, loop, NULL);
    Stmt header = *loop;
    header.loop.body = NULL;
    LoopForm form;
    return loop_counts(arena, loop, &form) && !is_short(&form, 1) &&
           !uses_has(&uses, search->variable, DECLARED) &&
           !stmt_mentions(&header, search->variable) && !stmt_holds_kind(loop, STMT_CASE) &&
           writes_before_reading(search, loop);
}

static bool note_use(Expr *expr, void *context) {
    Search *search = context;
    search->has_other_use |= expr->kind == EXPR_SYMBOL && expr->symbol == search->variable;
    return true;
}

/* Prefers the innermost loops. */
static bool search_loop(Stmt *stmt, void *context) {
    Search *search = context;
    if (stmt->kind != STMT_FOR)
        return true;
    Search inner = {search->speller, .variable = search->variable};
    walk_stmt_children(&(Walker){search_loop, note_use, &inner}, stmt);
    if (inner.has_other_use && can_have_its_own(search, stmt)) {
        VEC_PUSH(search->speller->arena, search->loops, stmt);
        return false;
    }
    search->has_other_use |= inner.has_other_use;
    VEC_EACH (loop, inner.loops)
        VEC_PUSH(search->speller->arena, search->loops, *loop);
    return false;
}

/* Of a variable from outside the launch. */
static bool is_needed_outside(const Search *search) {
    const Speller *speller = search->speller;
    Liveness *liveness = speller->compiler->liveness;
    if (!speller->launch || search->variable->owner != speller->owner)
        return true;
    const Aliases aliases = aliases_of(liveness, speller->owner, search->variable);
    return may_keep_address(search, &aliases.holders, aliases.is_captured) ||
           use_after_launch(liveness, speller->launch, search->variable).kind > LATER_UNLIKELY;
}

static void declare_in(Speller *speller, Stmt *loop, Symbol *variable) {
    Arena *arena = speller->arena;
    Symbol *own = new_local(speller, variable->name, variable->type, variable->place);
    own->is_address_taken = variable->is_address_taken;
    replace_all(arena, loop->loop.body, NULL, expr_symbol(arena, variable, loop->place),
                expr_symbol(arena, own, loop->place));
    if (loop->loop.body->kind != STMT_BLOCK)
        loop->loop.body = stmt_block(arena, loop->loop.body, NULL);
    insert_before(speller, &(Position){.block = loop->loop.body}, stmt_declaring(arena, own, NULL));
}

static bool is_small_aggregate(const Symbol *symbol) {
    const Type *type = symbol->type, *element = type_innermost(type);
    return (type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD) && !type->extent &&
           type->size > 0 && type->size <= LARGEST_THREAD_VARIABLE && !element->is_volatile &&
           !element->is_const && !symbol_is_static(symbol) && !symbol->has_cleanup;
}

void narrow_temporaries(Speller *speller) {
    const Uses uses = uses_of(speller->arena, NULL, speller->code, NULL);
    VEC_EACH (item, uses.symbols) {
        Search search = {speller, .variable = *item};
        if (!is_small_aggregate(*item) || uses_has(&uses, *item, NAMED_ASIDE))
            continue;
        walk_stmt(&(Walker){search_loop, note_use, &search}, speller->code);
        Stmt *declaration = uses_declaration(&uses, *item);
        if (search.has_other_use || search.loops.count == 0 ||
            !address_stays_in(&search, speller->code) ||
            (!declaration && is_needed_outside(&search)))
            continue;
        VEC_EACH (loop, search.loops)
            declare_in(speller, *loop, *item);
        if (declaration && !declaration->declare.initializer)
            declaration->kind = STMT_EMPTY;
    }
}
