/* Jumps into a directive's statement, and those out of an annotated loop that cannot be made. */
#include "check/checks.h"
#include "facts/exits.h"
#include "ir/walk.h"

/* A directive that has a statement. The function itself is NULL. */
typedef struct Region {
    const Stmt *stmt;
    const struct Region *outer;
    int depth;
} Region;

typedef struct {
    const Stmt *stmt;
    const Region *region;
} Placed;

typedef struct {
    Compiler *compiler;
    Map *faulty;
    Walker walker;
    const Region *region;
    const Region *switch_region;
    Map labels;    /* to their Region */
    Map annotated; /* loops, collapsed ones too, to their Region */
    int loops_to_claim;
    VEC(Placed) gotos;
} Jumps;

static const Directive *directive_of(const Region *region) {
    return region->stmt->directive.directive;
}

static bool is_loop_region(const Region *region) {
    return directive_of(region)->kind == DIRECTIVE_LOOP;
}

static void mark_faulty(const Jumps *jumps, const Region *region) {
    for (; region; region = region->outer)
        map_put(jumps->compiler->arena, jumps->faulty, region->stmt, jumps->faulty);
}

static void report_leaving(const Jumps *jumps, const Stmt *jump, const char *keyword,
                           const Region *region) {
    const Directive *directive = directive_of(region);
    diag_error(jumps->compiler->diags, jump->place, "'%s' cannot leave a %s loop", keyword,
               directive_name(directive->kind));
    diag_note(jumps->compiler->diags, directive->place,
              "its iterations run at the same time; use 'continue' to skip one, and a reduction "
              "such as 'reduce(min:first)' or 'reduce(||:found)' for a search");
    mark_faulty(jumps, region);
}

static void report_entering(const Jumps *jumps, Place place, const char *keyword,
                            const Region *region) {
    const Directive *directive = directive_of(region);
    diag_error(jumps->compiler->diags, place, "'%s' cannot jump into the statement of a %s",
               keyword, directive_name(directive->kind));
    diag_note(jumps->compiler->diags, directive->place, "the jump would skip this directive");
    mark_faulty(jumps, region);
}

static int depth_of(const Region *region) { return region ? region->depth : 0; }

static void check_crossing(const Jumps *jumps, const Stmt *jump, const char *keyword,
                           const Region *from, const Region *to) {
    while (from != to) {
        if (!from || depth_of(to) > depth_of(from)) {
            report_entering(jumps, jump->place, keyword, to);
            return;
        }
        if (is_loop_region(from)) {
            report_leaving(jumps, jump, keyword, from);
            return;
        }
        from = from->outer;
    }
}

static void enter_directive(Jumps *jumps, Stmt *stmt) {
    Region *region = ARENA_NEW(jumps->compiler->arena, Region);
    *region = (Region){stmt, jumps->region, depth_of(jumps->region) + 1};
    jumps->region = region;
    jumps->loops_to_claim = is_loop_region(region) ? stmt->directive.directive->depth : 0;
    walk_stmt_children(&jumps->walker, stmt);
    jumps->loops_to_claim = 0;
    jumps->region = region->outer;
}

static void enter_switch(Jumps *jumps, Stmt *stmt) {
    const Region *outer = jumps->switch_region;
    jumps->switch_region = jumps->region;
    walk_stmt_children(&jumps->walker, stmt);
    jumps->switch_region = outer;
}

static bool visit(Stmt *stmt, void *context) {
    Jumps *jumps = context;
    Arena *arena = jumps->compiler->arena;
    switch (stmt->kind) {
    case STMT_DIRECTIVE: enter_directive(jumps, stmt); return false;
    case STMT_SWITCH: enter_switch(jumps, stmt); return false;
    case STMT_FOR:
        if (jumps->loops_to_claim > 0) {
            jumps->loops_to_claim--;
            map_put(arena, &jumps->annotated, stmt, (void *)jumps->region);
        }
        break;
    case STMT_CASE:
        check_crossing(jumps, stmt, "switch", jumps->switch_region, jumps->region);
        break;
    case STMT_LABEL:
        map_put(arena, &jumps->labels, stmt->label.label, (void *)jumps->region);
        break;
    case STMT_GOTO: VEC_PUSH(arena, jumps->gotos, (Placed){stmt, jumps->region}); break;
    case STMT_RETURN: check_crossing(jumps, stmt, "return", jumps->region, NULL); break;
    case STMT_BREAK:
        if (map_get(&jumps->annotated, stmt->target))
            report_leaving(jumps, stmt, "break", map_get(&jumps->annotated, stmt->target));
        break;
    default: break;
    }
    return true;
}

void check_jumps(Compiler *compiler, const Function *function, Map *faulty) {
    Jumps jumps = {.compiler = compiler, .faulty = faulty};
    jumps.walker = (Walker){.stmt = visit, .context = &jumps};
    walk_stmt(&jumps.walker, function->body);
    VEC_EACH (jump, jumps.gotos)
        check_crossing(&jumps, jump->stmt, "goto", jump->region,
                       map_get(&jumps.labels, jump->stmt->label.label));
}

void check_exits(Compiler *compiler, Launch *launch) {
    const Nest *nest = launch->nest;
    const StmtVec exits = exits_of(compiler->arena, nest->loops.items[nest->loops.count - 1].stmt);
    VEC_EACH (item, exits) {
        const Stmt *jump = *item;
        diag_error(compiler->diags, jump->place, "this '%s' cannot leave the loop of a gpu_launch",
                   jump->kind == STMT_BREAK  ? "break"
                   : jump->kind == STMT_GOTO ? "goto"
                                             : "return");
        diag_note(compiler->diags, nest->directive->place, "%s",
                  nest->directive->independent
                      ? "then the iterations depend on each other; remove 'independent'"
                  : nest->loops.count > 1
                      ? "the collapsed loops would not run to their ends; remove 'collapse'"
                      : "keep an index, break, and return after the loop");
    }
}
