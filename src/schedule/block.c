/* The body of a launch whose iterations are run by blocks.
 *
 * Code outside the gpu_loops must act once per iteration, yet every thread must reach each
 * gpu_loop. So all threads follow the control flow, each with its own copy of the plain variables,
 * and the leader alone runs what has any other effect and then broadcasts the variables that it
 * changed. */
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "schedule/schedule.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Calls *calls;
    Nest *launch;
    Map in_memory; /* variables of which the block has one copy */

} Block;

static void share(Block *block, Symbol *symbol) {
    VEC_PUSH(block->arena, block->launch->shared, symbol);
    map_put(block->arena, &block->in_memory, symbol, symbol);
}

/* Copies would drift apart if anything but a plain assignment could change one. */
static bool must_be_shared(const Block *block, const Symbol *symbol) {
    VEC_EACH (inner, block->launch->inner) {
        const Variable *variable = nest_variable(*inner, symbol);
        if (variable && variable->role == ROLE_MEMORY)
            return true;
    }
    return symbol->type->kind == TYPE_ARRAY || symbol->is_address_taken || symbol_is_static(symbol);
}

/* What one statement or expression means for the block. */
typedef struct {
    SymbolVec changed; /* variables of which each thread has a copy */
    bool has_effect, reads_memory;
    const Expr *literal;
} Survey;

/* A call that stores through a pointer may change what the block shares, whatever it points at. */
static bool survey_expr(Expr *expr, void *context) {
    Survey *survey = context;
    if (expr->kind == EXPR_CALL) {
        const LibraryFunction *library = library_function(expr->call.function);
        survey->has_effect |= library && library->writes;
        survey->reads_memory |= !library || library->kind != LIBRARY_PURE;
    }
    if (expr->kind == EXPR_COMPOUND_LITERAL)
        survey->literal = expr;
    survey->reads_memory |= expr_is_indirect(expr);
    return true;
}

static Survey survey_of(Block *block, Stmt *stmt, Expr *expr) {
    const Effects effects =
        stmt ? stmt_effects(block->calls, stmt) : expr_effects(block->calls, expr);
    Survey survey = {.has_effect = effects.writes_memory || effects.prints || effects.stops ||
                                   effects.uses_atomics || effects.uses_thread_id};
    const Walker walker = {.expr = survey_expr, .context = &survey};
    walk_stmt(&walker, stmt);
    walk_expr(&walker, expr);
    const Uses uses = uses_of(block->arena, NULL, stmt, expr);
    VEC_EACH (symbol, uses.symbols) {
        const bool is_shared = map_get(&block->in_memory, *symbol);
        survey.reads_memory |= is_shared && uses_has(&uses, *symbol, NAMED);
        if (!uses_has(&uses, *symbol, ASSIGNED) || uses_has(&uses, *symbol, DECLARED))
            continue;
        if (is_shared || nest_reduction(block->launch, *symbol))
            survey.has_effect = true;
        else
            VEC_PUSH(block->arena, survey.changed, *symbol);
    }
    return survey;
}

typedef struct {
    Arena *arena;
    Map inside; /* loops and switches */
    int open_switches;
    bool steers;
} Steering;

static bool look_for_steering(Stmt *stmt, void *context) {
    Steering *steering = context;
    switch (stmt->kind) {
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO: map_add(steering->arena, &steering->inside, stmt); break;
    case STMT_SWITCH:
        map_add(steering->arena, &steering->inside, stmt);
        steering->open_switches++;
        walk_stmt_children(&(Walker){.stmt = look_for_steering, .context = steering}, stmt);
        steering->open_switches--;
        return false;
    case STMT_CASE: steering->steers |= steering->open_switches == 0; break;
    case STMT_BREAK:
    case STMT_CONTINUE: steering->steers |= !map_get(&steering->inside, stmt->target); break;
    case STMT_LABEL:
    case STMT_GOTO:
    case STMT_DIRECTIVE: steering->steers = true; break;
    default: break;
    }
    return !steering->steers;
}

/* Whether it holds a gpu_loop, or a jump that all threads must take. */
static bool steers(const Block *block, Stmt *stmt) {
    Steering steering = {.arena = block->arena};
    walk_stmt(&(Walker){.stmt = look_for_steering, .context = &steering}, stmt);
    return steering.steers;
}

static Stmt *last_barrier(const StmtVec *out) {
    Stmt *last = out->count ? out->items[out->count - 1] : NULL;
    return last && last->kind == STMT_BARRIER ? last : NULL;
}

static void add_for_leader(Block *block, StmtVec *out, Stmt *stmt, const SymbolVec *changed) {
    Stmt *step = last_barrier(out);
    if (!step || !step->barrier.for_leader) {
        step = stmt_new(block->arena, STMT_BARRIER, stmt->place);
        step->barrier.for_leader = stmt_new(block->arena, STMT_BLOCK, stmt->place);
        VEC_PUSH(block->arena, *out, step);
    }
    VEC_PUSH(block->arena, step->barrier.for_leader->block, stmt);
    VEC_EACH (symbol, *changed) {
        bool is_listed = false;
        VEC_EACH (listed, step->barrier.broadcasts)
            is_listed |= *listed == *symbol;
        if (!is_listed)
            VEC_PUSH(block->arena, step->barrier.broadcasts, *symbol);
    }
}

/* No thread may overwrite what a slower one has yet to read, so reads end in a barrier. One serves
 * a whole run of such statements. */
static void add_for_all(Block *block, StmtVec *out, Stmt *stmt, bool reads_memory) {
    const Stmt *step = last_barrier(out);
    if (step && !step->barrier.for_leader) {
        out->count--;
        reads_memory = true;
    }
    VEC_PUSH(block->arena, *out, stmt);
    if (reads_memory)
        VEC_PUSH(block->arena, *out, stmt_new(block->arena, STMT_BARRIER, stmt->place));
}

static void refuse_pointer_to_literal(Block *block, const Survey *survey, const Symbol *symbol) {
    if (survey->literal && type_holds_pointer(symbol->type))
        diag_error(block->diags, survey->literal->place,
                   "the threads of a block cannot share a compound literal; declare a variable "
                   "for it");
}

static void add_simple(Block *block, StmtVec *out, Stmt *stmt) {
    const Survey survey = survey_of(block, stmt, NULL);
    VEC_EACH (symbol, survey.changed)
        refuse_pointer_to_literal(block, &survey, *symbol);
    if (survey.has_effect)
        add_for_leader(block, out, stmt, &survey.changed);
    else
        add_for_all(block, out, stmt, survey.reads_memory);
}

static void add_declaration(Block *block, StmtVec *out, Stmt *stmt) {
    Symbol *symbol = stmt->declare.symbol;
    Expr *value = stmt->declare.initializer;
    Survey survey = survey_of(block, NULL, value);
    refuse_pointer_to_literal(block, &survey, symbol);
    bool is_copied = !symbol_is_static(symbol) && !must_be_shared(block, symbol);
    if (symbol_is_static(symbol) || (is_copied && !survey.has_effect)) {
        add_for_all(block, out, stmt, survey.reads_memory);
    } else if (is_copied && value->kind != EXPR_INITIALIZER) {

        stmt->declare.initializer = NULL;
        add_for_all(block, out, stmt, false);
        Expr *target = expr_symbol(block->arena, symbol, value->place);
        target->type = type_with_const(block->arena, symbol->type, false);
        VEC_PUSH(block->arena, survey.changed, symbol);
        add_for_leader(block, out, stmt_assigning(block->arena, target, value), &survey.changed);
    } else {
        share(block, symbol);
        if (value)
            add_for_leader(block, out, stmt, &survey.changed);
    }
}

static void add_statement(Block *block, StmtVec *out, Stmt *stmt);

/* Makes a condition or a step the same for all threads: ({ T value = e; barrier; value; }). */
static void make_uniform(Block *block, Expr **slot) {
    Expr *expr = *slot;
    Survey survey = survey_of(block, NULL, expr);
    if (!survey.has_effect && !survey.reads_memory)
        return;
    Stmt *body = stmt_new(block->arena, STMT_BLOCK, expr->place);
    if (expr->type->kind == TYPE_VOID) {
        add_statement(block, &body->block, stmt_of_expr(block->arena, expr));
    } else {
        Stmt *declare = stmt_new(block->arena, STMT_DECLARE, expr->place);
        declare->declare.symbol = symbol_new(block->arena, "agreed", expr->type, expr->place);
        declare->declare.initializer = expr;
        add_declaration(block, &body->block, declare);
        Expr *value = expr_symbol(block->arena, declare->declare.symbol, expr->place);
        VEC_PUSH(block->arena, body->block, stmt_of_expr(block->arena, value));
    }
    *slot = expr_new(block->arena, EXPR_STATEMENTS, expr->type, expr->place);
    (*slot)->statements = body;
}

static StmtVec sorted(Block *block, StmtVec statements) {
    StmtVec out = {0};
    VEC_EACH (stmt, statements)
        add_statement(block, &out, *stmt);
    return out;
}

static void sort_body(Block *block, Stmt **slot) {
    if (!*slot)
        return;
    if ((*slot)->kind != STMT_BLOCK) {
        Stmt *braces = stmt_new(block->arena, STMT_BLOCK, (*slot)->place);
        VEC_PUSH(block->arena, braces->block, *slot);
        *slot = braces;
    }
    (*slot)->block = sorted(block, (*slot)->block);
}

/* An init that is more than declarations moves out in front, with braces around both. */
static Stmt *sort_loop(Block *block, Stmt *stmt) {
    StmtVec init = sorted(block, stmt->loop.init);
    make_uniform(block, &stmt->loop.condition);
    make_uniform(block, &stmt->loop.step);
    sort_body(block, &stmt->loop.body);
    bool is_unchanged = init.count == stmt->loop.init.count;
    for (size_t index = 0; is_unchanged && index < init.count; index++)
        is_unchanged = init.items[index] == stmt->loop.init.items[index];
    if (is_unchanged)
        return stmt;
    Stmt *braces = stmt_new(block->arena, STMT_BLOCK, stmt->place);
    braces->block = init;
    stmt->loop.init.count = 0;
    VEC_PUSH(block->arena, braces->block, stmt);
    return braces;
}

/* The label keeps an empty statement, and what it stood before follows it. */
static void add_labelled(Block *block, StmtVec *out, Stmt *stmt, Stmt **body) {
    Stmt *labelled = *body;
    *body = stmt_new(block->arena, STMT_EMPTY, stmt->place);
    VEC_PUSH(block->arena, *out, stmt);
    add_statement(block, out, labelled);
}

static void add_steering(Block *block, StmtVec *out, Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_BLOCK: stmt->block = sorted(block, stmt->block); break;
    case STMT_IF:
        make_uniform(block, &stmt->branch.condition);
        sort_body(block, &stmt->branch.then);
        sort_body(block, &stmt->branch.otherwise);
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO:
    case STMT_SWITCH: stmt = sort_loop(block, stmt); break;
    case STMT_CASE: add_labelled(block, out, stmt, &stmt->case_label.body); return;
    case STMT_LABEL: add_labelled(block, out, stmt, &stmt->label.body); return;
    case STMT_DIRECTIVE:
    case STMT_GOTO:
    case STMT_BREAK:
    case STMT_CONTINUE: break;
    default:
        diag_error(block->diags, stmt->place,
                   "in a block's body a statement expression cannot hold a gpu_loop or a jump; "
                   "write it as plain statements");
    }
    VEC_PUSH(block->arena, *out, stmt);
}

static void add_statement(Block *block, StmtVec *out, Stmt *stmt) {
    if (steers(block, stmt))
        add_steering(block, out, stmt);
    else if (stmt->kind == STMT_DECLARE)
        add_declaration(block, out, stmt);
    else
        add_simple(block, out, stmt);
}

/* What a header evaluates only once, the body may overwrite. */
static bool first_values_read_memory(Block *block, const LoopForm *loop) {
    return survey_of(block, NULL, loop->start).reads_memory ||
           (loop->stmt->loop.has_fixed_limits &&
            (survey_of(block, NULL, loop->bound).reads_memory ||
             survey_of(block, NULL, loop->step).reads_memory));
}

const Nest *sort_block_body(Compiler *compiler, const Nest *given) {
    if (given->inner.count == 0)
        return given;
    Arena *arena = compiler->arena;
    Nest *nest = nest_clone(arena, given);
    Block block = {
        .arena = arena, .diags = compiler->diags, .calls = compiler->calls, .launch = nest};
    VEC_EACH (variable, nest->variables) {
        bool is_own = variable->role == ROLE_TEMPORARY || variable->role == ROLE_PRIVATE;
        if (variable->role == ROLE_MEMORY)
            map_put(arena, &block.in_memory, variable->symbol, variable->symbol);
        else if (is_own && must_be_shared(&block, variable->symbol))
            share(&block, variable->symbol);
    }

    VEC_EACH (loop, nest->loops)
        VEC_EACH (stmt, loop->prelude)
            nest->waits_after_header |= survey_of(&block, *stmt, NULL).reads_memory;
    VEC_EACH (inner, nest->inner)
        VEC_EACH (loop, (*inner)->loops)
            (*inner)->waits_after_header |= first_values_read_memory(&block, loop);
    sort_body(&block, &nest->body);
    nest->loops.items[nest->loops.count - 1].stmt->loop.body = nest->body;
    return nest;
}
