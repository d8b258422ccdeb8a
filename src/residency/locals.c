/* Stack memory is copied at every launch, as nothing tells when it ends or who else can reach it.
 * Both are plain for an array that host code only ever subscripts, so that may stay. */
#include "directive/openmp.h"
#include "ir/expr.h"
#include "ir/walk.h"
#include "residency/lvalues.h"
#include "residency/placer.h"

typedef struct {
    Symbol *array;
    const Stmt *next;
} Candidate;

typedef struct {
    Placer *placer;
    Walker walker;
    Uses launched;
    Map escaping; /* variables */
    bool has_hidden_uses;
    VEC(Candidate) candidates; /* in blocks that no jump can enter */
} Survey;

static bool survey_expr(Expr *expr, void *context) {
    Survey *survey = context;
    survey->has_hidden_uses |= expr->kind == EXPR_UNSUPPORTED;
    const bool takes_address = expr->kind == EXPR_UNARY && expr->unary.op == UNARY_ADDRESS;
    const Symbol *variable = expr_variable(takes_address ? expr->unary.operand : expr);
    if (!variable)
        return true;
    if (!expr_is_load(expr))
        map_put(survey->placer->arena, &survey->escaping, variable, expr);
    for (const Expr *part = takes_address ? expr->unary.operand : expr; part;
         part = expr_enclosing_lvalue(part))
        if (part->kind == EXPR_INDEX)
            walk_expr(&survey->walker, part->index.offset);
    return false;
}

static bool declares_local_array(const Stmt *stmt) {
    return stmt->kind == STMT_DECLARE && stmt->declare.symbol->type->kind == TYPE_ARRAY &&
           !symbol_is_static(stmt->declare.symbol);
}

/* A declaration may be one of several, so its guard goes before the next statement that has room.
 */
static void note_declarations(Survey *survey, const StmtVec *block) {
    Placer *placer = survey->placer;
    const Stmt *next = NULL;
    for (size_t i = block->count; i-- > 0;) {
        const Stmt *stmt = block->items[i];
        if (next && declares_local_array(stmt))
            VEC_PUSH(placer->arena, survey->candidates, (Candidate){stmt->declare.symbol, next});
        if (placer_can_go_before(placer, stmt))
            next = stmt;
        else if (placer_launches(placer, stmt))
            next = NULL;
    }
}

static bool survey_stmt(Stmt *stmt, void *context) {
    Survey *survey = context;
    Placer *placer = survey->placer;
    /* A construct may give the array a private copy, whose end is not in sight. */
    survey->has_hidden_uses |=
        stmt->kind == STMT_UNSUPPORTED ||
        (placer->functions.has_teams_of_one && openmp_read(stmt->foreign_pragma));
    if (stmt->kind == STMT_BLOCK && !map_get(&placer->entered, stmt))
        note_declarations(survey, &stmt->block);
    if (stmt->kind == STMT_DIRECTIVE)
        walk_stmt(&survey->walker, clause_statements(placer->arena, stmt->directive.directive));
    if (stmt_is_launch(&placer->functions, stmt))
        uses_add(&survey->launched, stmt, NULL);
    return !stmt_is_launch(&placer->functions, stmt);
}

void place_local_arrays(Placer *placer) {
    Survey survey = {placer, .launched = uses_of(placer->arena, NULL, NULL, NULL)};
    survey.walker = (Walker){survey_stmt, survey_expr, &survey};
    walk_stmt(&survey.walker, placer->function->body);
    VEC_EACH (candidate, survey.candidates) {
        Symbol *array = candidate->array;
        if (survey.has_hidden_uses || !uses_has(&survey.launched, array, NAMED) ||
            map_get(&survey.escaping, array))
            continue;
        map_add(placer->arena, &placer->functions.guarded_variables, array);
        map_add(placer->arena, &placer->own->residency.guarded_locals, array);
        placer_add(placer,
                   (Guard){GUARD_LOCAL, candidate->next->span, array->place, .local = array});
    }
}
