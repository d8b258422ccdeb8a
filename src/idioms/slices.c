/* Cuts a copy of the units, from the last statement to the first, and again until no more variables
 * turn out to be needed. It errs towards keeping a statement. */
#include "idioms/splitter.h"

#include <limits.h>

typedef struct {
    Splitter *splitter;
    Arena *arena;
    bool finds_exits;
    Uses needed;
    bool keeps_jumps; /* something follows that a jump would skip */
    const Expr *obstacle;
} Cutter;

static bool sets_needed(const Cutter *cutter, Stmt *stmt, Expr *expr) {
    const Uses uses = uses_of_part(cutter->splitter, stmt, expr, NULL);
    VEC_EACH (symbol, uses.symbols)
        if (uses_has(&uses, *symbol, ASSIGNED) && uses_has(&cutter->needed, *symbol, NAMED))
            return true;
    return false;
}

static bool is_stopping_call(const Expr *expr) {
    const LibraryFunction *library =
        expr->kind == EXPR_CALL ? library_function(expr->call.function) : NULL;
    return library && (library->kind == LIBRARY_STOP || library->kind == LIBRARY_PRINT);
}

static bool drop_store(Expr *expr, void *context) {
    const Cutter *cutter = context;
    bool writes_memory = false;
    while (expr_is_plain_store(expr) && !expr_is_bit_field(expr->assign.target) &&
           (uses_of_part(cutter->splitter, NULL, expr->assign.target, &writes_memory),
            writes_memory) &&
           expr_is_pure(cutter->splitter->rewriter.calls, expr->assign.target))
        *expr = *expr->assign.value;
    if (is_helper_call(expr, "gpupp_watch.never_negative"))
        *expr = *expr->call.arguments.items[0];
    return true;
}

static Expr *keep_value(Cutter *cutter, Expr *expr) {
    if (!expr)
        return NULL;
    walk_expr(&(Walker){.expr = drop_store, .context = cutter}, expr);
    bool writes_memory;
    const Uses uses = uses_of_part(cutter->splitter, NULL, expr, &writes_memory);
    VEC_EACH (symbol, uses.symbols)
        uses_add_symbol(&cutter->needed, *symbol, NAMED);
    cutter->obstacle = writes_memory && !cutter->obstacle ? expr : cutter->obstacle;
    return expr;
}

static Stmt *cut_stmt(Cutter *cutter, Stmt *stmt);
static void add_effects(Cutter *cutter, Expr *expr, StmtVec *out);

typedef struct {
    Cutter *cutter;
    StmtVec *out;
} Operands;

static bool add_operand_effects(Expr *expr, void *context) {
    const Operands *operands = context;
    add_effects(operands->cutter, expr, operands->out);
    return false;
}

static Stmt *effects_of(Cutter *cutter, Expr *expr) {
    Stmt *block = stmt_new(cutter->arena, STMT_BLOCK, expr ? expr->place : NO_PLACE);
    add_effects(cutter, expr, &block->block);
    return block->block.count ? sole_statement(block) : NULL;
}

/* Of the store or the call itself, and not of its operands. */
static bool is_needed_store(const Cutter *cutter, Expr *expr) {
    Expr *target = expr_written_lvalue(expr);
    const Destinations *all =
        target ? map_get(&cutter->splitter->trace->destinations, expr_identity(target)) : NULL;
    for (size_t i = 0; all && i < all->written.count; i++)
        if (all->written.items[i]->kind == OBJECT_VARIABLE &&
            uses_has(&cutter->needed, all->written.items[i]->symbol, NAMED))
            return true;
    if (target)
        return !all && uses_has(&cutter->needed, expr_variable(target), NAMED);
    if (expr->kind != EXPR_CALL || is_stopping_call(expr))
        return false;
    Expr bare = *expr;
    bare.call.arguments = (ExprVec){0};
    bare.original = expr_identity(expr);
    return sets_needed(cutter, NULL, &bare);
}

/* What must be done of an expression whose value is not needed. */
static void add_effects(Cutter *cutter, Expr *expr, StmtVec *out) {
    Arena *arena = cutter->arena;
    if (!expr)
        return;
    const bool is_logical = expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op);
    Stmt *made = NULL;
    if (is_needed_store(cutter, expr) ||
        (cutter->finds_exits && is_helper_call(expr, "gpupp_order.leave"))) {
        made = stmt_of_expr(arena, keep_value(cutter, expr));
    } else if (expr->kind == EXPR_STATEMENTS) {
        made = cut_stmt(cutter, expr->statements);
    } else if (is_logical || expr->kind == EXPR_CONDITIONAL) {
        Expr *test = is_logical ? expr->binary.left : expr->conditional.condition;
        Stmt *then = effects_of(cutter, is_logical ? expr->binary.right : expr->conditional.then);
        Stmt *otherwise = is_logical ? NULL : effects_of(cutter, expr->conditional.otherwise);
        if (is_logical && expr->binary.op == BINARY_OR)
            test = expr_not(arena, test);
        made = then || otherwise
                   ? stmt_if(arena, keep_value(cutter, test),
                             then ? then : stmt_new(arena, STMT_EMPTY, expr->place), otherwise)
                   : effects_of(cutter, test);
    } else {
        walk_expr_children(
            &(Walker){.expr = add_operand_effects, .context = &(Operands){cutter, out}}, expr);
    }
    if (made)
        VEC_PUSH(arena, *out, made);
}

static bool can_only_leave(Stmt *stmt) {
    if (stmt->kind != STMT_BLOCK || stmt->block.count == 0 || is_exit(stmt))
        return is_exit(stmt);
    for (size_t i = 0; i + 1 < stmt->block.count; i++)
        if (holds_jump(stmt->block.items[i], NULL))
            return false;
    return can_only_leave(stmt->block.items[stmt->block.count - 1]);
}

static Stmt *cut_block(Cutter *cutter, Stmt *block) {
    StmtVec reversed = {0};
    for (size_t i = block->block.count; i-- > 0;) {
        Stmt *kept = cut_stmt(cutter, block->block.items[i]);
        cutter->keeps_jumps |= kept != NULL;
        if (kept)
            VEC_PUSH(cutter->arena, reversed, kept);
    }
    block->block = (StmtVec){0};
    for (size_t i = reversed.count; i-- > 0;)
        VEC_PUSH(cutter->arena, block->block, reversed.items[i]);
    return reversed.count ? block : NULL;
}

static Stmt *or_empty(const Cutter *cutter, Stmt *stmt, Place place) {
    return stmt ? stmt : stmt_new(cutter->arena, STMT_EMPTY, place);
}

static Stmt *cut_if(Cutter *cutter, Stmt *stmt) {
    const bool keeps_jumps = cutter->keeps_jumps;
    Stmt *then = cut_stmt(cutter, stmt->branch.then);
    cutter->keeps_jumps = keeps_jumps;
    stmt->branch.otherwise = cut_stmt(cutter, stmt->branch.otherwise);
    if (!then && !stmt->branch.otherwise)
        return effects_of(cutter, stmt->branch.condition);
    stmt->branch.then = or_empty(cutter, then, stmt->place);
    keep_value(cutter, stmt->branch.condition);
    return stmt;
}

/* A loop or a switch. */
static Stmt *cut_loop(Cutter *cutter, Stmt *loop) {
    const bool leads_elsewhere = cutter->finds_exits
                                     ? holds_jump(loop, NULL)
                                     : cutter->keeps_jumps && holds_jump(loop, is_exit);
    if (!sets_needed(cutter, loop, NULL) && !leads_elsewhere)
        return NULL;
    cutter->keeps_jumps = true;
    keep_value(cutter, loop->loop.condition);
    keep_value(cutter, loop->loop.step);
    loop->loop.body = or_empty(cutter, cut_stmt(cutter, loop->loop.body), loop->place);
    VEC_EACH (init, loop->loop.init) {
        if ((*init)->kind == STMT_DECLARE)
            uses_add_symbol(&cutter->needed, (*init)->declare.symbol, NAMED);
        keep_value(cutter, (*init)->kind == STMT_DECLARE ? (*init)->declare.initializer
                                                         : (*init)->expression);
    }
    return loop;
}

static Stmt *cut_by_kind(Cutter *cutter, Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_BLOCK:
        return !cutter->finds_exits && can_only_leave(stmt) ? NULL : cut_block(cutter, stmt);
    case STMT_DECLARE:
        if (!uses_has(&cutter->needed, stmt->declare.symbol, NAMED) ||
            symbol_is_static(stmt->declare.symbol))
            return effects_of(cutter, stmt->declare.initializer);
        keep_value(cutter, stmt->declare.initializer);
        return stmt;
    case STMT_EXPRESSION: return effects_of(cutter, stmt->expression);
    case STMT_IF: return cut_if(cutter, stmt);
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO:
    case STMT_SWITCH: return cut_loop(cutter, stmt);
    case STMT_CASE:
        stmt->case_label.body =
            or_empty(cutter, cut_stmt(cutter, stmt->case_label.body), stmt->place);
        return stmt;
    case STMT_LABEL:
        stmt->label.body = or_empty(cutter, cut_stmt(cutter, stmt->label.body), stmt->place);
        return stmt;
    case STMT_GOTO: return stmt;
    case STMT_BREAK:
    case STMT_CONTINUE: return cutter->keeps_jumps ? stmt : NULL;
    case STMT_ATOMIC:
        cutter->obstacle = sets_needed(cutter, stmt, NULL) ? stmt->atomic.target : cutter->obstacle;
        return NULL;
    case STMT_CANDIDATE:
        cutter->obstacle =
            sets_needed(cutter, stmt, NULL) ? stmt->candidate.value : cutter->obstacle;
        return NULL;
    default: return NULL;
    }
}

static Stmt *cut_stmt(Cutter *cutter, Stmt *stmt) {
    Stmt *kept = stmt ? cut_by_kind(cutter, stmt) : NULL;
    if (kept) {
        kept->comments = (StringVec){0};
        kept->trailing_comment = NULL;
        kept->follows_blank_line = false;
        kept->phase = 0;
    }
    return kept;
}

typedef struct {
    Arena *arena;
    Map identities;
} Kept;

static bool note_identity(Expr *expr, void *context) {
    Kept *kept = context;
    map_add(kept->arena, &kept->identities, expr_identity(expr));
    return true;
}

static bool share_inner_loop(const Access *a, const Access *b) {
    for (const TracedLoop *one = a->within; !one->marked; one = one->outer)
        for (const TracedLoop *other = b->within; !other->marked; other = other->outer)
            if (one == other)
                return true;
    return false;
}

/* The slice leaves out the units' stores, so it must not read what they would have changed. */
static const Expr *stale_read(Splitter *splitter, const StmtVec *units, Stmt *code) {
    const Rewriter *rewriter = &splitter->rewriter;
    Kept kept = {.arena = rewriter->arena};
    const Walker walker = {.expr = note_identity, .context = &kept};
    walk_with_callees(rewriter->calls, &walker, code);
    const size_t first = units->items[0]->phase;
    VEC_EACH (item, splitter->trace->accesses) {
        const Access *read = *item;
        if (read->is_write || read->object->kind == OBJECT_VARIABLE || unit_of(read) < first ||
            !map_get(&kept.identities, expr_identity(read->expr)))
            continue;
        VEC_EACH (other, splitter->trace->accesses) {
            const Access *write = *other;
            if (!write->is_write || write->is_merger || write->object->kind == OBJECT_VARIABLE ||
                unit_of(write) < first || (other > item && !share_inner_loop(read, write)))
                continue;
            rewriter->idioms->needs_arrays_apart |= write->object != read->object;
            if (write->object == read->object && may_meet_within(splitter, write, read))
                return read->expr;
        }
    }
    return NULL;
}

static bool rename_in_expr(Expr *expr, void *copies) {
    if (expr->kind == EXPR_SYMBOL && map_get(copies, expr->symbol))
        expr->symbol = map_get(copies, expr->symbol);
    return true;
}

static bool rename_in_stmt(Stmt *stmt, void *copies) {
    if (stmt->kind == STMT_DECLARE && map_get(copies, stmt->declare.symbol))
        stmt->declare.symbol = map_get(copies, stmt->declare.symbol);
    return true;
}

typedef struct {
    const Stmt *loop;
    Label *label;
    bool is_used;
} End;

static bool jump_to_end(Stmt *stmt, void *context) {
    End *end = context;
    if (stmt->kind == STMT_CONTINUE && stmt->target == end->loop) {
        stmt->kind = STMT_GOTO;
        stmt->label.label = end->label;
        stmt->label.body = NULL;
        end->is_used = true;
    }
    return true;
}

/* A `continue` ends only the slice. */
static Stmt *with_own_end(const Rewriter *rewriter, Stmt *code) {
    Arena *arena = rewriter->arena;
    End end = {rewriter->loop, ARENA_NEW(arena, Label), false};
    *end.label = (Label){"known", .place = {.offset = UINT_MAX}};
    walk_stmt(&(Walker){.stmt = jump_to_end, .context = &end}, code);
    if (!end.is_used)
        return code;
    Stmt *labelled = stmt_new(arena, STMT_LABEL, code->place);
    labelled->label.label = end.label;
    labelled->label.body = stmt_new(arena, STMT_EMPTY, code->place);
    return stmt_block(arena, code, labelled);
}

typedef struct {
    const Symbol *symbol;
    bool is_found;
} AddressSearch;

static bool find_address(Expr *expr, void *context) {
    AddressSearch *search = context;
    search->is_found |=
        expr_variable(expr_is_address(expr) ? expr->unary.operand : expr_decayed_array(expr)) ==
        search->symbol;
    return true;
}

static bool takes_address(Stmt *code, const Symbol *symbol) {
    AddressSearch search = {symbol, false};
    walk_stmt(&(Walker){.expr = find_address, .context = &search}, code);
    return search.is_found;
}

/* Gives the slice its own copy of each variable that it sets. */
static Cut detach(Splitter *splitter, Stmt *code, Symbol *subject, bool is_kept) {
    const Rewriter *rewriter = &splitter->rewriter;
    Arena *arena = rewriter->arena;
    const Uses uses = uses_of_part(splitter, code, NULL, NULL),
               named = uses_of(arena, NULL, code, NULL);
    Cut cut = {.code = stmt_new(arena, STMT_BLOCK, code->place)};
    Map same = {0}, copies = {0};
    VEC_EACH (item, uses.symbols) {
        Symbol *symbol = *item;
        const bool is_declared = uses_has(&uses, symbol, DECLARED),
                   is_set = uses_has(&uses, symbol, ASSIGNED);
        const bool is_input =
            !is_declared && (!is_set || usage_exposed(usage_in_code(rewriter, code, symbol)));
        map_put(arena, &same, symbol, symbol);
        if (is_input && symbol != subject)
            VEC_PUSH(arena, cut.inputs, symbol);
        if ((!is_set && !is_declared) ||
            (symbol->owner && symbol->owner != rewriter->nest->function &&
             !uses_has(&named, symbol, MENTIONED)) ||
            (is_kept && symbol == subject))
            continue;
        if (!is_declared &&
            (symbol->type->kind == TYPE_ARRAY || uses_has(&uses, symbol, NAMED_BY_CALLEE) ||
             !uses_has(&named, symbol, ASSIGNED) || nest_reduction(rewriter->nest, symbol)))
            return (Cut){.obstacle = expr_symbol(arena, symbol, code->place)};
        Symbol *copy =
            new_variable(rewriter, symbol->name, is_declared ? "" : "ahead", symbol->type);
        copy->is_address_taken = takes_address(code, symbol);
        copy->stands_for = symbol_describe(symbol);
        map_put(arena, &copies, symbol, copy);
        cut.subject = symbol == subject ? copy : cut.subject;
        if (!is_declared)
            VEC_PUSH(
                arena, cut.code->block,
                stmt_declaring(arena, copy,
                               is_input && symbol != subject ? name_of(rewriter, symbol) : NULL));
    }
    code = stmt_instance(arena, code, rewriter->nest->function, same, false);
    walk_stmt(&(Walker){rename_in_stmt, rename_in_expr, &copies}, code);
    code = with_own_end(rewriter, code);
    VEC_EACH (stmt, code->block)
        VEC_PUSH(arena, cut.code->block, *stmt);
    return cut;
}

Cut cut_slice(Splitter *splitter, const StmtVec *units, Symbol *subject, bool is_kept) {
    Arena *arena = splitter->rewriter.arena;
    Cutter cutter = {splitter, arena, !subject, .needed = uses_of(arena, NULL, NULL, NULL)};
    uses_add_symbol(&cutter.needed, subject, NAMED);
    const Stmt whole = {STMT_BLOCK, splitter->rewriter.loop->place, .block = *units};
    Stmt *code = NULL;
    size_t known;
    do {
        known = cutter.needed.symbols.count;
        code = stmt_clone(arena, &whole);
        cutter.keeps_jumps = stmt_holds_kind(code, STMT_GOTO);
        cut_block(&cutter, code);
    } while (known != cutter.needed.symbols.count);
    const Expr *obstacle = cutter.obstacle || code->block.count == 0
                               ? cutter.obstacle
                               : stale_read(splitter, units, code);
    if (obstacle)
        return (Cut){.obstacle = obstacle};
    const Cut cut = detach(splitter, code, subject, is_kept);
    return !cut.code || make_harmless(splitter, cut.code)
               ? cut
               : (Cut){.obstacle = expr_integer(arena, &type_int, 0, whole.place)};
}
