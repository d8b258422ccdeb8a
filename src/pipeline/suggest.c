#include "pipeline/suggest.h"

#include "directive/openmp.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "pipeline/pipeline.h"
#include "schedule/arrangement.h"

typedef struct {
    Arena *arena;
    bool has_long_loop, is_for_host;
} Survey;

static bool survey_stmt(Stmt *stmt, void *context) {
    Survey *survey = context;
    LoopForm form;
    survey->has_long_loop |=
        stmt->kind == STMT_FOR && !(loop_counts(survey->arena, stmt, &form) && is_short(&form, 1));
    survey->is_for_host |=
        stmt->kind == STMT_DIRECTIVE && stmt->directive.directive->kind != DIRECTIVE_ATOMIC;
    return true;
}

static bool survey_expr(Expr *expr, void *context) {
    Survey *survey = context;
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    survey->is_for_host |=
        callee && callee->is_library &&
        is_one_of(callee->name,
                  "printf fprintf sprintf snprintf puts fputs putchar putc fputc fwrite fflush "
                  "scanf fscanf sscanf fgets getc fgetc getchar fread read write strcmp strncmp "
                  "malloc calloc realloc free posix_memalign aligned_alloc");
    return true;
}

bool loop_is_likely(Arena *arena, Stmt *loop) {
    Survey survey = {.arena = arena};
    walk_stmt(&(Walker){survey_stmt, survey_expr, &survey}, loop);
    return survey.has_long_loop && !survey.is_for_host;
}

bool has_room_for_pragma(const Unit *unit, const Stmt *loop) {
    const unsigned openmp = unit->uses_openmp ? openmp_read(loop->foreign_pragma) : 0;
    if (span_is_empty(loop->span) ||
        (openmp && !(openmp & OPENMP_STARTS_TEAM && openmp & OPENMP_SHARES_LOOP)))
        return false;
    unsigned at = loop->span.begin;
    while (at > 0 && (unit->file->text[at - 1] == ' ' || unit->file->text[at - 1] == '\t'))
        at--;
    return at > 0 && unit->file->text[at - 1] == '\n';
}

/* Its launches then run at their own best shapes, and become one kernel if they are short. */
static bool only_repeats(Arena *arena, const Stmt *loop) {
    LoopForm form;
    return loop_counts(arena, loop, &form) && !stmt_mentions(loop->loop.body, form.counter);
}

typedef struct {
    Arena *arena;
    const Symbol *counter;
    bool has_other_loop;
} Triangle;

static bool find_other_loop(Stmt *stmt, void *context) {
    Triangle *triangle = context;
    LoopForm form;
    if (stmt->kind < STMT_FOR || stmt->kind > STMT_DO)
        return true;
    triangle->has_other_loop |= !loop_counts(triangle->arena, stmt, &form) ||
                                !(expr_mentions(form.start, triangle->counter) ||
                                  expr_mentions(form.bound, triangle->counter));
    return false;
}

/* Then the loops inside it are no longer than it is, and a launch for each would cost more. */
static bool is_triangular(Arena *arena, const Stmt *loop) {
    LoopForm form;
    if (!loop_counts(arena, loop, &form))
        return false;
    Triangle triangle = {arena, form.counter, false};
    walk_stmt(&(Walker){.stmt = find_other_loop, .context = &triangle}, loop->loop.body);
    return !triangle.has_other_loop;
}

bool launch_is_worth_suggesting(Compiler *compiler, const Nest *launch, const Attempt *made) {
    const Nest *nest = made->launch.nest;
    const Stmt *loop = launch->origin->directive.body;
    if (nest->effects.prints || (nest->is_serial && serial_nest_is_slow(compiler->arena, nest) &&
                                 !is_triangular(compiler->arena, loop)))
        return false;
    LoopForm form;
    if (loop_counts(compiler->arena, loop, &form) && is_short(&form, 1) && !nest->arrangement)
        return false;
    return !(nest->is_serial && only_repeats(compiler->arena, loop)) &&
           !stmt_effects(compiler->calls, (Stmt *)loop->loop.body).recurses;
}

typedef struct {
    Arena *arena;
    Map launches;
} Finder;

static bool find_launch(Stmt *stmt, void *context) {
    Finder *finder = context;
    if (stmt_is_directive(stmt, DIRECTIVE_LAUNCH))
        map_add(finder->arena, &finder->launches, stmt);
    return true;
}

void drop_inner_suggestions(Arena *arena, const TranslatedVec *units) {
    Calls *calls = calls_new(arena, (Dialect){0});
    Finder finder = {.arena = arena};
    ExprVec made = {0};
    VEC_EACH (unit, *units)
        for (size_t i = 0; unit->plan && i < unit->plan->launches.count; i++) {
            const Nest *nest = unit->plan->launches.items[i]->outer.nest;
            const Effects effects = stmt_effects(calls, (Stmt *)nest->origin);
            for (size_t k = 0; !nest->host_loop && k < effects.calls.count; k++)
                VEC_PUSH(arena, made, effects.calls.items[k]);
        }
    const ReachedVec callees = functions_reached(calls, &made, NULL, NULL);
    VEC_EACH (callee, callees)
        walk_stmt(&(Walker){.stmt = find_launch, .context = &finder}, (*callee)->function->body);
    VEC_EACH (unit, *units) {
        const StmtVec all = unit->unwritten;
        unit->unwritten = (StmtVec){0};
        VEC_EACH (mark, all)
            if (!map_get(&finder.launches, *mark) &&
                (*mark)->directive.directive->author == BY_SUGGESTION)
                VEC_PUSH(arena, unit->unwritten, *mark);
    }
}
