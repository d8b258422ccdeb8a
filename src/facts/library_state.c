#include "facts/library_state.h"

#include "base/text.h"
#include "facts/own_effects.h"
#include "ir/expr.h"
#include "ir/library.h"

#include <errno.h>
#include <string.h>

/* Whether the state may still be as the launch left it. Where paths meet, the greater counts. */
typedef enum { UNREACHED, REPLACED, PERHAPS_REPLACED, LEFT, AGE_COUNT } Age;

typedef struct {
    bool is_started[AGE_COUNT], is_done[AGE_COUNT];
    Age on_return[AGE_COUNT]; /* by the age on entry */
} Summary;

typedef struct {
    Compiler *compiler;
    const Stmt *launch;
    LibraryState state;
    const Expr *read;
    Map summaries;
    Walker walker;

    /* Of the function that is being followed. */
    Age age, *on_return;
    Map *arrivals; /* by label, loop or switch */
    bool *has_changed;
    bool is_in_launch;
    const Stmt *in_switch;
    const Expr *discarded;
} Search;

typedef struct {
    Age on_break, on_continue;
    Age on_jump; /* to a label, to a case, or back to a loop's start */
} Arrivals;

static bool calls_library(const Expr *expr, const char *names) {
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    return callee && callee->is_library && is_one_of(callee->name, names);
}

bool is_lgamma_call(const Expr *expr) { return calls_library(expr, "lgamma lgammaf"); }

static bool is_state(const Expr *expr, LibraryState state) {
    if (state == STATE_ERRNO)
        return expr_is_dereference(expr) && calls_library(expr->unary.operand, "__errno_location");
    return state == STATE_SIGNGAM && expr->kind == EXPR_SYMBOL &&
           expr->symbol->storage == STORAGE_EXTERNAL && strcmp(expr->symbol->name, "signgam") == 0;
}

static bool reads(const Expr *expr, LibraryState state) {
    static const char *const readers[STATE_COUNT] = {[STATE_ERRNO] = "perror err warn verr vwarn",
                                                     [STATE_SIGNGAM] = "",
                                                     [STATE_EXCEPTIONS] =
                                                         "fetestexcept fegetexceptflag"};
    return is_state(expr, state) || calls_library(expr, readers[state]);
}

static bool sets(const Expr *expr, LibraryState state) {
    if (state == STATE_SIGNGAM)
        return is_lgamma_call(expr);
    return calls_library(
        expr, "acos* asin asinf atan2* atanh* cabs* cos cosf cosh* erfc* exp* fdim* fmod* hypot* "
              "ilogb* jn* ldexp* lgamma* log log1* log2* logf nextafter* pow* remainder* scalb* "
              "sin sinf sincos* sinh* sqrt* tan tanf tgamma* y0* y1* yn*");
}

static bool tests_for_math_error(const Expr *expr) {
    int64_t code = 0;
    return expr->kind == EXPR_BINARY && binary_op_compares(expr->binary.op) &&
           ((is_state(expr->binary.left, STATE_ERRNO) &&
             expr_constant(expr->binary.right, &code)) ||
            (is_state(expr->binary.right, STATE_ERRNO) &&
             expr_constant(expr->binary.left, &code))) &&
           (code == EDOM || code == ERANGE);
}

static Age later(Age a, Age b) { return a > b ? a : b; }

static Arrivals *arrivals_at(Search *search, const void *target) {
    return map_entry(search->compiler->arena, search->arrivals, target, sizeof(Arrivals));
}

static void arrive(Search *search, Age *at) {
    *search->has_changed |= search->age > *at;
    *at = later(*at, search->age);
}

static void jump(Search *search, Age *to) {
    arrive(search, to);
    search->age = UNREACHED;
}

static void follow_function(Search *search, const Function *function) {
    Summary *summary =
        map_entry(search->compiler->arena, &search->summaries, function, sizeof *summary);
    const Search caller = *search;
    if (caller.age != UNREACHED && !summary->is_started[caller.age]) {
        summary->is_started[caller.age] = true;
        Map arrivals = {0};
        bool has_changed = true;
        search->arrivals = &arrivals;
        search->has_changed = &has_changed;
        search->on_return = &summary->on_return[caller.age];
        while (has_changed) {
            has_changed = false;
            search->age = caller.age;
            walk_stmt(&search->walker, function->body);
            arrive(search, search->on_return);
        }
        search->arrivals = caller.arrivals;
        search->has_changed = caller.has_changed;
        search->on_return = caller.on_return;
        summary->is_done[caller.age] = true;
    }
    const Age returned = summary->on_return[caller.age];
    search->age = summary->is_done[caller.age] ? returned : later(returned, caller.age);
}

static void follow_call(Search *search, const Expr *call, bool is_used) {
    const Function *callee = call->call.function;
    if (callee && callee->body)
        follow_function(search, callee);
    else if (calls_library(call, "exit _exit abort __assert_fail"))
        search->age = UNREACHED;
    else if (search->state == STATE_ERRNO && search->age == LEFT && is_used &&
             !library_function(callee))
        search->age = PERHAPS_REPLACED;
    else if (search->age > REPLACED &&
             (search->state == STATE_SIGNGAM
                  ? is_lgamma_call(call) && !search->is_in_launch
                  : search->state == STATE_EXCEPTIONS &&
                        calls_library(call, "feclearexcept feholdexcept fesetenv")))
        search->age = REPLACED;
}

static bool follow_expr(Expr *expr, void *context) {
    Search *search = context;
    const bool is_used = expr != search->discarded;
    if (expr_is_plain_store(expr) && is_state(expr->assign.target, search->state)) {
        walk_expr(&search->walker, expr->assign.value);
        search->age = search->age ? REPLACED : UNREACHED;
        return false;
    }
    const bool is_read =
        reads(expr, search->state)
            ? search->age == LEFT
            : search->state == STATE_ERRNO && search->age > REPLACED && tests_for_math_error(expr);
    if (is_read && !search->read)
        search->read = expr;
    if (is_state(expr, search->state))
        return false;
    const Age before = search->age;
    walk_expr_children(&search->walker, expr);
    if (expr->kind == EXPR_CALL)
        follow_call(search, expr, is_used);
    if (expr->kind == EXPR_CONDITIONAL ||
        (expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op)))
        search->age = search->age > REPLACED ? search->age : before; /* some of it may be skipped */
    return false;
}

static void follow_loop(Search *search, Stmt *loop) {
    Arrivals *arrivals = arrivals_at(search, loop);
    VEC_EACH (init, loop->loop.init)
        walk_stmt(&search->walker, *init);
    search->age = later(search->age, arrivals->on_jump);
    if (loop->kind != STMT_DO)
        walk_expr(&search->walker, loop->loop.condition);
    if (loop->kind != STMT_DO && loop->loop.condition)
        arrive(search, &arrivals->on_break);
    walk_stmt(&search->walker, loop->loop.body);
    search->age = later(search->age, arrivals->on_continue);
    walk_expr(&search->walker, loop->kind == STMT_DO ? loop->loop.condition : loop->loop.step);
    if (loop->kind == STMT_DO)
        arrive(search, &arrivals->on_break);
    arrive(search, &arrivals->on_jump);
    search->age = arrivals->on_break;
}

static void follow_if(Search *search, Stmt *stmt) {
    walk_expr(&search->walker, stmt->branch.condition);
    const Age tested = search->age;
    walk_stmt(&search->walker, stmt->branch.then);
    const Age after_then = search->age;
    search->age = tested;
    walk_stmt(&search->walker, stmt->branch.otherwise);
    search->age = later(search->age, after_then);
}

static void follow_switch(Search *search, Stmt *stmt) {
    Arrivals *arrivals = arrivals_at(search, stmt);
    const Stmt *outer = search->in_switch;
    walk_expr(&search->walker, stmt->loop.condition);
    jump(search, &arrivals->on_jump);
    search->in_switch = stmt;
    walk_stmt(&search->walker, stmt->loop.body);
    search->in_switch = outer;
    search->age = later(later(search->age, arrivals->on_break), arrivals->on_jump);
}

static bool follow_stmt(Stmt *stmt, void *context) {
    Search *search = context;
    switch (stmt->kind) {
    case STMT_EXPRESSION: search->discarded = expr_without_casts(stmt->expression); return true;
    case STMT_IF: follow_if(search, stmt); return false;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO: follow_loop(search, stmt); return false;
    case STMT_SWITCH: follow_switch(search, stmt); return false;
    case STMT_CASE:
    case STMT_LABEL: {
        const void *target =
            stmt->kind == STMT_CASE ? (const void *)search->in_switch : stmt->label.label;
        search->age = later(search->age, arrivals_at(search, target)->on_jump);
        return true;
    }
    case STMT_GOTO: jump(search, &arrivals_at(search, stmt->label.label)->on_jump); return false;
    case STMT_BREAK: jump(search, &arrivals_at(search, stmt->target)->on_break); return false;
    case STMT_CONTINUE: jump(search, &arrivals_at(search, stmt->target)->on_continue); return false;
    case STMT_RETURN:
        walk_expr(&search->walker, stmt->expression);
        jump(search, search->on_return);
        return false;
    default: break;
    }
    if (stmt != search->launch)
        return true;
    search->age = LEFT;
    search->is_in_launch = true;
    walk_stmt_children(&search->walker, stmt);
    search->is_in_launch = false;
    search->age = LEFT;
    return false;
}

typedef struct {
    bool (*test)(const Expr *expr, LibraryState state);
    LibraryState state;
    bool is_found;
} Query;

static bool look_at(Expr *expr, void *context) {
    Query *query = context;
    query->is_found |= query->test(expr, query->state);
    return !query->is_found;
}

static bool holds_anywhere(Compiler *compiler, Query query, const StmtVec *bodies) {
    const Walker walker = {.expr = look_at, .context = &query};
    ExprVec calls = {0};
    VEC_EACH (body, *bodies) {
        walk_stmt(&walker, *body);
        const Effects effects = own_effects(compiler->arena, *body, NULL, &(bool){false});
        VEC_EACH (call, effects.calls)
            VEC_PUSH(compiler->arena, calls, *call);
    }
    const ReachedVec callees = functions_reached(compiler->calls, &calls, NULL, NULL);
    VEC_EACH (callee, callees)
        walk_stmt(&walker, (*callee)->function->body);
    return query.is_found;
}

static bool is_ever_read(Compiler *compiler, LibraryState state) {
    if (!compiler->reads_library_state) {
        compiler->reads_library_state = arena_alloc(compiler->arena, STATE_COUNT * sizeof(bool));
        StmtVec bodies = {0};
        VEC_EACH (function, compiler->unit->functions)
            VEC_PUSH(compiler->arena, bodies, (*function)->body);
        for (LibraryState each = 0; each < STATE_COUNT; each++)
            compiler->reads_library_state[each] =
                holds_anywhere(compiler, (Query){reads, each, false}, &bodies);
    }
    return compiler->reads_library_state[state];
}

static bool is_set_by(Compiler *compiler, const Nest *launch, LibraryState state) {
    if (state == STATE_EXCEPTIONS)
        return stmt_effects(compiler->calls, launch->stmt).rounds;
    StmtVec code = {0};
    VEC_PUSH(compiler->arena, code, launch->stmt);
    return !(state == STATE_ERRNO && compiler->unit->dialect.ignores_errno) &&
           holds_anywhere(compiler, (Query){sets, state, false}, &code);
}

const Expr *library_state_read(Compiler *compiler, const Nest *launch, LibraryState state) {
    if (!is_ever_read(compiler, state) || !is_set_by(compiler, launch, state))
        return NULL;
    Search search = {.compiler = compiler, .launch = nest_as_written(launch), .state = state};
    search.walker = (Walker){follow_stmt, follow_expr, &search};
    VEC_EACH (function, compiler->unit->functions) {
        search.age = REPLACED;
        if (function_leads_to(compiler->calls, *function, launch->function))
            follow_function(&search, *function);
    }
    return search.read;
}
