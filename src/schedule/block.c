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
#include "plan/steps.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Calls *calls;
    LaunchPlan *launch;
    SymbolVec shared;
    Map in_memory; /* variables of which the block has one copy */
    Map reduced;
} Block;

/* What one statement or expression does. */
typedef struct {
    Block *block;
    Map inside; /* the variables, loops and switches that it holds */
    int open_switches;
    SymbolVec changed; /* variables of which each thread has a copy */
    bool steers;       /* it holds a gpu_loop, or a jump that all threads must take */
    bool has_effect, reads_memory;
    const Expr *literal;
} Survey;

static void share(Block *block, Symbol *symbol) {
    VEC_PUSH(block->arena, block->shared, symbol);
    map_put(block->arena, &block->in_memory, symbol, symbol);
}

/* Copies would drift apart if anything but a plain assignment could change one. */
static bool must_be_shared(const Block *block, const Symbol *symbol) {
    VEC_EACH (inner, block->launch->inner) {
        const Variable *variable = nest_variable(inner->nest, symbol);
        if (variable && variable->role == ROLE_MEMORY)
            return true;
    }
    return symbol->type->kind == TYPE_ARRAY || symbol->is_address_taken || symbol_is_static(symbol);
}

static void note_write(Survey *survey, const Expr *lvalue) {
    Symbol *symbol = expr_variable(lvalue);
    if (symbol && map_get(&survey->inside, symbol))
        return;
    if (!symbol || map_get(&survey->block->in_memory, symbol) ||
        map_get(&survey->block->reduced, symbol)) {
        survey->has_effect = true;
        return;
    }
    VEC_PUSH(survey->block->arena, survey->changed, symbol);
}

static bool survey_expr(Expr *expr, void *context) {
    Survey *survey = context;
    if (expr_written_lvalue(expr))
        note_write(survey, expr_written_lvalue(expr));
    if (expr->kind == EXPR_CALL) {
        Effects effects = expr_effects(survey->block->calls, expr);
        const LibraryFunction *library = library_function(expr->call.function);
        survey->has_effect |= effects.writes_memory || effects.prints || effects.stops ||
                              effects.uses_atomics || effects.uses_thread_id ||
                              (library && library->writes);
        survey->reads_memory |= !library || library->kind != LIBRARY_PURE;
    }
    if (expr->kind == EXPR_COMPOUND_LITERAL)
        survey->literal = expr;
    survey->reads_memory |=
        expr->kind == EXPR_INDEX ||
        (expr->kind == EXPR_UNARY && expr->unary.op == UNARY_DEREFERENCE) ||
        (expr->kind == EXPR_SYMBOL && map_get(&survey->block->in_memory, expr->symbol));
    return true;
}

static bool survey_stmt(Stmt *stmt, void *context) {
    Survey *survey = context;
    Arena *arena = survey->block->arena;
    switch (stmt->kind) {
    case STMT_DECLARE: map_put(arena, &survey->inside, stmt->declare.symbol, stmt); break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO: map_put(arena, &survey->inside, stmt, stmt); break;
    case STMT_SWITCH:
        map_put(arena, &survey->inside, stmt, stmt);
        survey->open_switches++;
        walk_stmt_children(&(Walker){survey_stmt, survey_expr, survey}, stmt);
        survey->open_switches--;
        return false;
    case STMT_CASE: survey->steers |= survey->open_switches == 0; break;
    case STMT_BREAK:
    case STMT_CONTINUE: survey->steers |= !map_get(&survey->inside, stmt->target); break;
    case STMT_LABEL:
    case STMT_GOTO:
    case STMT_DIRECTIVE: survey->steers = true; break;
    case STMT_ATOMIC:
    case STMT_CANDIDATE:
        survey->has_effect = true;
        if (stmt->kind == STMT_ATOMIC && stmt->atomic.capture)
            note_write(survey, stmt->atomic.capture);
        break;
    default: break;
    }
    return !survey->steers;
}

static Survey survey_of(Block *block, Stmt *stmt, Expr *expr) {
    Survey survey = {.block = block};
    Walker walker = {survey_stmt, survey_expr, &survey};
    walk_stmt(&walker, stmt);
    walk_expr(&walker, expr);
    return survey;
}

static BlockStep *last_step(const Block *block, const StmtVec *out) {
    return out->count ? map_get(&block->launch->block_steps, out->items[out->count - 1]) : NULL;
}

static BlockStep *add_step(Block *block, StmtVec *out, Place place, bool is_leaders) {
    Stmt *stmt = stmt_new(block->arena, is_leaders ? STMT_BLOCK : STMT_EMPTY, place);
    BlockStep *step = ARENA_NEW(block->arena, BlockStep);
    step->is_leaders = is_leaders;
    map_put(block->arena, &block->launch->block_steps, stmt, step);
    VEC_PUSH(block->arena, *out, stmt);
    return step;
}

static void add_for_leader(Block *block, StmtVec *out, Stmt *stmt, const SymbolVec *changed) {
    BlockStep *step = last_step(block, out);
    if (!step || !step->is_leaders)
        step = add_step(block, out, stmt->place, true);
    VEC_PUSH(block->arena, out->items[out->count - 1]->block, stmt);
    VEC_EACH (symbol, *changed) {
        bool is_listed = false;
        VEC_EACH (listed, step->broadcasts)
            is_listed |= *listed == *symbol;
        if (!is_listed)
            VEC_PUSH(block->arena, step->broadcasts, *symbol);
    }
}

/* No thread may overwrite what a slower one has yet to read, so reads end in a barrier. One serves
 * a whole run of such statements. */
static void add_for_all(Block *block, StmtVec *out, Stmt *stmt, bool reads_memory) {
    const BlockStep *step = last_step(block, out);
    if (step && !step->is_leaders) {
        out->count--;
        reads_memory = true;
    }
    VEC_PUSH(block->arena, *out, stmt);
    if (reads_memory)
        add_step(block, out, stmt->place, false);
}

static void refuse_pointer_to_literal(Block *block, const Survey *survey, const Symbol *symbol) {
    if (survey->literal && type_holds_pointer(symbol->type))
        diag_error(block->diags, survey->literal->place,
                   "the threads of a block cannot share a compound literal; declare a variable "
                   "for it");
}

static void add_simple(Block *block, StmtVec *out, Stmt *stmt, const Survey *survey) {
    VEC_EACH (symbol, survey->changed)
        refuse_pointer_to_literal(block, survey, *symbol);
    if (survey->has_effect)
        add_for_leader(block, out, stmt, &survey->changed);
    else
        add_for_all(block, out, stmt, survey->reads_memory);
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
        symbol->type = type_with_const(block->arena, symbol->type, false);
        stmt->declare.initializer = NULL;
        add_for_all(block, out, stmt, false);
        Expr *assign = expr_new(block->arena, EXPR_ASSIGN, symbol->type, value->place);
        assign->assign.target = expr_symbol(block->arena, symbol, value->place);
        assign->assign.value = value;
        VEC_PUSH(block->arena, survey.changed, symbol);
        add_for_leader(block, out, stmt_of_expr(block->arena, assign), &survey.changed);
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
    Survey survey = survey_of(block, stmt, NULL);
    if (survey.steers)
        add_steering(block, out, stmt);
    else if (stmt->kind == STMT_DECLARE)
        add_declaration(block, out, stmt);
    else
        add_simple(block, out, stmt, &survey);
}

/* What a header evaluates only once, the body may overwrite. */
static bool first_values_read_memory(Block *block, const LoopForm *loop) {
    return survey_of(block, NULL, loop->start).reads_memory ||
           (loop_declares_limits(loop) && (survey_of(block, NULL, loop->bound).reads_memory ||
                                           survey_of(block, NULL, loop->step).reads_memory));
}

SymbolVec plan_block_body(Arena *arena, Diags *diags, Calls *calls, LaunchPlan *launch) {
    Block block = {.arena = arena, .diags = diags, .calls = calls, .launch = launch};
    Nest *nest = launch->outer.nest;
    VEC_EACH (variable, nest->variables) {
        bool is_own = variable->role == ROLE_TEMPORARY || variable->role == ROLE_PRIVATE;
        if (variable->role == ROLE_MEMORY)
            map_put(arena, &block.in_memory, variable->symbol, variable->symbol);
        else if (is_own && must_be_shared(&block, variable->symbol))
            share(&block, variable->symbol);
    }
    VEC_EACH (reduction, nest->reductions)
        map_put(arena, &block.reduced, reduction->value, reduction->value);
    VEC_EACH (loop, nest->loops)
        VEC_EACH (stmt, loop->prelude)
            launch->outer.waits_after_header |= survey_of(&block, *stmt, NULL).reads_memory;
    VEC_EACH (inner, launch->inner)
        VEC_EACH (loop, inner->nest->loops)
            inner->waits_after_header |= first_values_read_memory(&block, loop);
    sort_body(&block, &nest->body);
    return block.shared;
}
