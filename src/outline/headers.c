/* Checks the loops that a directive covers and what stands between them, and simplifies their
 * headers. */
#include "check/host_code.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "outline/helpers.h"
#include "outline/outline.h"

/* A launch's stub evaluates its headers, and must see their loads to take the newest values. */
static bool check_evaluation(Compiler *compiler, const Nest *nest, Expr *expr, const char *role) {
    if (!check_is_pure(compiler, expr, role))
        return false;
    if (nest->launch)
        return true;
    expand_accessors(compiler->arena, compiler->calls, expr);
    return check_host_can_run(compiler, NULL, expr, role);
}

static bool check_prelude_value(Compiler *compiler, const Nest *nest, Expr *expr) {
    if (!expr)
        return true;
    if (expr_is_comma(expr))
        return check_prelude_value(compiler, nest, expr->binary.left) &&
               check_prelude_value(compiler, nest, expr->binary.right);
    Expr *target = expr_written_lvalue(expr_without_conversions(expr));
    if (!target)
        return check_is_pure(compiler, expr, "code between collapsed loops");
    const Symbol *variable = expr_variable(target);
    if (!variable || variable->type->kind == TYPE_ARRAY) {
        diag_error(compiler->diags, target->place,
                   "code between collapsed loops may assign only variables, since every inner "
                   "iteration repeats it");
        diag_note(compiler->diags, nest->directive->collapse.place,
                  "set '%s' in a loop of its own, or collapse fewer loops",
                  expr_describe(compiler->arena, target));
        return false;
    }
    expr = expr_without_conversions(expr);
    return check_is_pure(compiler, target, "code between collapsed loops") &&
           check_prelude_value(compiler, nest,
                               expr->kind == EXPR_ASSIGN ? expr->assign.value : NULL);
}

static void refuse_between(const Compiler *compiler, const Nest *nest, const Between *between) {
    const Directive *directive = nest->directive;
    diag_error(compiler->diags, between->obstacle->place, "%s",
               between->loop ? "nothing may follow a collapsed inner loop; move this to a loop of "
                               "its own, or collapse fewer loops"
               : between->obstacle->kind == STMT_DIRECTIVE
                   ? "a directive cannot stand between collapsed loops"
                   : "only declarations and assignments may stand between collapsed loops; move "
                     "this into the inner loop, or collapse fewer loops");
    diag_note(compiler->diags, directive->collapse.place,
              "collapse=%d makes one space of the iterations of %d nested loops", directive->depth,
              directive->depth);
}

/* Whether the header declares it only to name a value for its own test or step. */
static bool is_abbreviation(Compiler *compiler, const Stmt *loop, const Stmt *init,
                            const Symbol *counter) {
    if (init->kind != STMT_DECLARE || init->declare.symbol == counter)
        return false;
    Expr *value = init->declare.initializer;
    const Symbol *symbol = init->declare.symbol;
    return value && type_is_scalar(symbol->type) && !symbol->is_address_taken &&
           !stmt_mentions(loop->loop.body, symbol) && expr_is_pure(compiler->calls, value) &&
           expr_is_pure(compiler->calls, loop->loop.condition) && !expr_mentions(value, counter);
}

/* Makes `for (int i = 0, n = len; i < n; i++)` read `for (int i = 0; i < len; i++)`. More
 * declarators could double the header each, and are left for an error. */
static void expand_abbreviations(Compiler *compiler, Stmt *loop) {
    enum { MOST_DECLARATORS = 4 };
    Arena *arena = compiler->arena;
    const StmtVec written = loop->loop.init;
    const Expr *counter = loop->loop.step ? expr_written_lvalue(loop->loop.step) : NULL;
    if (!counter || counter->kind != EXPR_SYMBOL || written.count < 2 ||
        written.count > MOST_DECLARATORS)
        return;
    Stmt header = *loop;
    header.loop.init = (StmtVec){0};
    header.loop.body = NULL;
    for (size_t i = written.count; i-- > 0;) {
        Stmt *init = written.items[i];
        if (is_abbreviation(compiler, loop, init, counter->symbol))
            replace_all(arena, &header, NULL, expr_symbol(arena, init->declare.symbol, init->place),
                        init->declare.initializer);
        else
            VEC_PUSH(arena, header.loop.init, init);
    }
    loop->loop.init = header.loop.init;
    loop->loop.has_fixed_limits = true;
}

static bool normalise_header(Compiler *compiler, const Nest *nest, Stmt *loop) {
    LoopForm form;
    const char *why = NULL;
    Place where = loop->place;
    expand_abbreviations(compiler, loop);
    if (!loop_form_read(compiler->arena, loop, &form, &why, &where)) {
        diag_error(compiler->diags, where, "%s", why);
        diag_note(compiler->diags, nest->directive->place,
                  "%s needs a loop such as 'for (i = start; i < bound; i += step)'",
                  nest_name(nest));
        return false;
    }

    if (loop != nest->stmt->directive.body && expr_mentions(form.start, form.counter)) {
        diag_error(compiler->diags, loop->place,
                   "a collapsed inner loop must give its counter '%s' a fresh first value",
                   form.counter->name);
        return false;
    }
    return check_evaluation(compiler, nest, form.start, "the loop's start") &&
           check_evaluation(compiler, nest, form.bound, "the loop's bound") &&
           check_evaluation(compiler, nest, form.step, "the loop's step");
}

static bool check_prelude(Compiler *compiler, const Nest *nest, const StmtVec *prelude) {
    VEC_EACH (item, *prelude) {
        const Stmt *stmt = *item;
        if (!check_prelude_value(compiler, nest,
                                 stmt->kind == STMT_DECLARE ? stmt->declare.initializer
                                                            : stmt->expression))
            return false;
    }
    return true;
}

static bool normalise_nest(Compiler *compiler, Nest *nest) {
    const Directive *directive = nest->directive;
    Stmt *body = nest->stmt->directive.body;
    for (int depth = 0; depth < directive->depth; depth++) {
        const Between between = nest_between(compiler->arena, body);
        if (between.obstacle)
            refuse_between(compiler, nest, &between);
        else if (!between.loop)
            diag_error(compiler->diags, directive->collapse.place,
                       "collapse=%d needs %d nested 'for' loops, but the nest has %d",
                       directive->depth, directive->depth, depth);
        if (between.obstacle || !between.loop || !check_prelude(compiler, nest, &between.prelude) ||
            !normalise_header(compiler, nest, between.loop))
            return false;
        body = between.loop->loop.body;
    }
    nest_read_loops(compiler->arena, nest);
    return true;
}

const Nest *normalise_headers(Compiler *compiler, const Nest *given) {
    Nest *launch = nest_clone(compiler->arena, given);
    if (normalise_nest(compiler, launch))
        VEC_EACH (inner, launch->inner)
            normalise_nest(compiler, *inner);
    return launch;
}
