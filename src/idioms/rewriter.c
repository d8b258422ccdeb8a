#include "idioms/rewriter.h"

#include "algebra/as_expr.h"
#include "facts/flow/liveness.h"

#include <stdarg.h>
#include <string.h>

Rewriter rewriter_of(Compiler *compiler, Nest *nest) {
    Arena *arena = compiler->arena;
    Rewriter rewriter = {compiler, arena, compiler->calls, nest, .idioms = nest->idioms};
    Stmt *body = nest->stmt->directive.body;
    for (int depth = 0; depth < nest->directive->depth; depth++) {
        const Between between = nest_between(arena, body);
        if (!between.loop || between.obstacle)
            return rewriter;
        rewriter.loop = between.loop;
        rewriter.outermost = rewriter.outermost ? rewriter.outermost : between.loop;
        body = between.loop->loop.body;
    }
    if (rewriter.loop)
        rewriter.body = rewriter.loop->loop.body =
            body->kind == STMT_BLOCK ? body : stmt_block(arena, body, NULL);
    nest->body = nest->body ? rewriter.body : NULL;
    return rewriter;
}

void add_note(const Rewriter *rewriter, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_vprintf(rewriter->arena, format, arguments);
    va_end(arguments);
    VEC_EACH (known, rewriter->idioms->notes)
        if (strcmp(*known, note) == 0)
            return;
    VEC_PUSH(rewriter->arena, rewriter->idioms->notes, note);
}

bool add_hazards(const Rewriter *rewriter, const Hazards *hazards) {
    Arena *arena = rewriter->arena;
    ExprVec *all = &rewriter->idioms->hazards, added = *all;
    VEC_EACH (hazard, *hazards) {
        Expr *test = NULL;
        VEC_EACH (fact, *hazard) {
            Expr *value = poly_as_expr(arena, *fact, NO_PLACE);
            if (!value)
                return false;
            test = expr_both(arena, test,
                             expr_arithmetic(arena, BINARY_GREATER_EQUAL, value,
                                             expr_integer(arena, &type_int, 0, NO_PLACE)));
        }
        bool is_new = true;
        VEC_EACH (known, added)
            is_new &= !expr_equal(*known, test);
        if (is_new)
            VEC_PUSH(arena, added, test);
    }
    *all = added;
    return true;
}

Symbol *new_variable(const Rewriter *rewriter, const char *name, const char *suffix,
                     const Type *type) {
    Arena *arena = rewriter->arena;
    Symbol *symbol = symbol_new(arena, *suffix ? arena_printf(arena, "%s_%s", name, suffix) : name,
                                type_with_const(arena, type, false), rewriter->loop->place);
    symbol->owner = rewriter->nest->function;
    return symbol;
}

Expr *name_of(const Rewriter *rewriter, Symbol *symbol) {
    return expr_symbol(rewriter->arena, symbol, rewriter->loop->place);
}

Stmt *assigning(const Rewriter *rewriter, Symbol *symbol, Expr *value) {
    Expr *target = name_of(rewriter, symbol);
    target->type = type_with_const(rewriter->arena, target->type, false);
    return stmt_assigning(rewriter->arena, target, value);
}

typedef struct {
    const Symbol *from;
    Symbol *to;
} Renaming;

static bool rename_symbol(Expr *expr, void *context) {
    const Renaming *renaming = context;
    if (expr->kind == EXPR_SYMBOL && expr->symbol == renaming->from) {
        expr->symbol = renaming->to;
        expr->type = renaming->to->type;
    }
    return true;
}

/* A variable takes over each use as it is, so that those stay apart for the analyses. */
void replace_symbol(const Rewriter *rewriter, Stmt *stmt, Expr *expr, Symbol *symbol,
                    const Expr *with) {
    if (with->kind != EXPR_SYMBOL) {
        replace_all(rewriter->arena, stmt, expr, name_of(rewriter, symbol), with);
        return;
    }
    const Walker walker = {.expr = rename_symbol, .context = &(Renaming){symbol, with->symbol}};
    walk_stmt(&walker, stmt);
    walk_expr(&walker, expr);
}

typedef struct {
    bool (*visit)(Stmt *stmt, void *context);
    void *context;
} Visitor;

static bool skip_expr(Expr *expr, void *unused) {
    (void)expr, (void)unused;
    return false;
}

static bool visit_item(Stmt *stmt, void *context) {
    const Visitor *visitor = context;
    if (!visitor->visit(stmt, visitor->context) || stmt->kind == STMT_DIRECTIVE)
        return false;
    if (stmt->kind == STMT_FOR)
        walk_block_items(stmt->loop.body, visitor->visit, visitor->context);
    return stmt->kind != STMT_FOR;
}

void walk_block_items(Stmt *code, bool (*visit)(Stmt *stmt, void *context), void *context) {
    walk_stmt(&(Walker){visit_item, skip_expr, &(Visitor){visit, context}}, code);
}

typedef struct {
    const Symbol *symbol;
    size_t count;
} Stores;

static bool count_store(Expr *expr, void *context) {
    Stores *stores = context;
    stores->count +=
        expr_variable(expr_is_address(expr) ? expr->unary.operand : expr_written_lvalue(expr)) ==
        stores->symbol;
    return true;
}

size_t count_stores(Stmt *code, const Symbol *symbol) {
    Stores stores = {symbol, 0};
    walk_stmt(&(Walker){.expr = count_store, .context = &stores}, code);
    return stores.count;
}

void add_at_start(const Rewriter *rewriter, Stmt *stmt) {
    StmtVec stmts = {0};
    VEC_PUSH(rewriter->arena, stmts, stmt);
    VEC_EACH (item, rewriter->body->block)
        VEC_PUSH(rewriter->arena, stmts, *item);
    rewriter->body->block = stmts;
}

bool is_exit(const Stmt *stmt) {
    for (size_t i = 0; stmt->kind == STMT_BLOCK && i < stmt->block.count; i++)
        if (stmt->block.items[i]->kind == STMT_EXPRESSION &&
            is_helper_call(stmt->block.items[i]->expression, "gpupp_order.leave"))
            return true;
    return false;
}

typedef struct {
    const Rewriter *rewriter;
    const Stmt *added;
    bool includes_exits;
} Ending;

static bool add_before_continue(Stmt *stmt, void *context) {
    const Ending *ending = context;
    Arena *arena = ending->rewriter->arena;
    if (stmt->kind != STMT_CONTINUE || stmt->target != ending->rewriter->loop)
        return ending->includes_exits || !is_exit(stmt);
    *stmt = *stmt_block(arena, stmt_clone(arena, ending->added), stmt_clone(arena, stmt));
    return false;
}

void add_at_ends(const Rewriter *rewriter, const Stmt *stmt, bool includes_exits) {
    walk_stmt(&(Walker){.stmt = add_before_continue,
                        .context = &(Ending){rewriter, stmt, includes_exits}},
              rewriter->body);
    VEC_PUSH(rewriter->arena, rewriter->body->block, stmt_clone(rewriter->arena, stmt));
}

static Expr *snapshot(const Rewriter *rewriter, const Symbol *symbol, Expr *value) {
    Arena *arena = rewriter->arena;
    Expr *start = name_of(
        rewriter, nest_add_snapshot(arena, rewriter->nest,
                                    arena_printf(arena, "%s_before", symbol->name), value, true));
    map_put(arena, &rewriter->idioms->starts, symbol, start);
    return expr_clone(arena, start);
}

Expr *start_of(const Rewriter *rewriter, Symbol *symbol) {
    const Expr *start = map_get(&rewriter->idioms->starts, symbol);
    return start ? expr_clone(rewriter->arena, start)
                 : snapshot(rewriter, symbol, name_of(rewriter, symbol));
}

Expr *snapshot_of(const Rewriter *rewriter, Symbol *symbol) {
    Expr *start = start_of(rewriter, symbol);
    const bool is_fixed = start->kind == EXPR_SYMBOL ? start->symbol->is_snapshot
                                                     : !expr_find_kind(start, EXPR_SYMBOL);
    return is_fixed ? start : snapshot(rewriter, symbol, start);
}

Expr *is_first_iteration(const Rewriter *rewriter) {
    Arena *arena = rewriter->arena;
    const Uses uses = uses_of(arena, rewriter->calls, rewriter->outermost, NULL);
    Expr *test = NULL;
    for (Stmt *loop = rewriter->outermost;; loop = nest_between(arena, loop->loop.body).loop) {
        LoopForm form;
        if (!loop_counts(arena, loop, &form) || !expr_is_stable(&uses, form.start))
            return NULL;
        test = expr_both(arena, test,
                         expr_arithmetic(arena, BINARY_EQUAL, name_of(rewriter, form.counter),
                                         expr_clone(arena, form.start)));
        if (loop == rewriter->loop)
            return test;
    }
}

bool is_read_later(const Rewriter *rewriter, Symbol *symbol) {
    return use_after_launch(rewriter->compiler->liveness, rewriter->nest, symbol).kind >
           LATER_UNLIKELY;
}

bool is_named_in_clause(const Rewriter *rewriter, const Expr *lvalue) {
    const Directive *directive = rewriter->nest->directive;
    VEC_EACH (item, directive->reductions)
        if (expr_contains(lvalue, expr_without_conversions(item->target.base.expr)) ||
            (item->index.expr && expr_contains(lvalue, expr_without_conversions(item->index.expr))))
            return true;
    VEC_EACH (item, directive->privates)
        if (expr_contains(lvalue, expr_without_conversions(item->base.expr)))
            return true;
    return false;
}

const Usage *usage_in_code(const Rewriter *rewriter, Stmt *code, Symbol *symbol) {
    Graph *graph = graph_of_stmt(rewriter->arena, code);
    return usage_of(rewriter->compiler->flow, graph, variable_subject(symbol));
}

typedef struct {
    const Expr *lvalue, *value;
    bool has_other_use;
} Flag;

static bool look_at_flag(Expr *expr, void *context) {
    Flag *flag = context;
    const bool is_store =
        expr_is_plain_store(expr) && expr_equal(expr->assign.target, flag->lvalue);
    if (!is_store) {
        flag->has_other_use |= expr_equal(expr, flag->lvalue);
        return true;
    }
    const Expr *value = expr_without_casts(expr->assign.value);
    flag->has_other_use |= (value->kind != EXPR_INTEGER && value->kind != EXPR_FLOATING) ||
                           (flag->value && !expr_equal(flag->value, value));
    flag->value = value;
    return false;
}

bool is_flag(const Rewriter *rewriter, const Expr *lvalue) {
    Flag flag = {.lvalue = lvalue};
    walk_stmt(&(Walker){.expr = look_at_flag, .context = &flag}, rewriter->body);
    return !flag.has_other_use && type_is_arithmetic(lvalue->type);
}

bool may_take_order(const Nest *nest) {
    return !nest->effects.uses_thread_id && nest->directive->mapping.level == LEVEL_GLOBAL;
}

static Entry entry_of(const Symbol *symbol, void *uses) {
    if (!uses_has(uses, symbol, MENTIONED) || uses_has(uses, symbol, DECLARED) ||
        symbol_is_embedded(symbol))
        return ENTRY_UNSET;
    const TypeKind kind = symbol->type->kind;
    return kind == TYPE_ARRAY || kind == TYPE_RECORD ? ENTRY_MEMORY : ENTRY_VALUE;
}

const Trace *probe(const Rewriter *rewriter, Stmt *code) {
    Uses uses = uses_of(rewriter->arena, rewriter->calls, code, NULL);
    const TraceRequest request = {code, .entry_of = entry_of, .context = &uses,
                                  .keeps_sites = true};
    return trace_accesses(rewriter->arena, rewriter->calls, &request);
}

Stmt *observing(const Rewriter *rewriter, Expr *value) {
    return stmt_of_expr(rewriter->arena, order_call(rewriter->arena, "gpupp_order", "observe",
                                                    &type_void, value, value->place));
}
