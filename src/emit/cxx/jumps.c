/* Where control can enter and leave a statement. */
#include "emit/cxx/state.h"
#include "ir/walk.h"

/* Numbers of statements, in the order in which they are written. */
typedef struct {
    size_t first, last;
} Interval;

static const Interval nothing = {SIZE_MAX, 0};

typedef struct {
    Interval own;     /* the statement and all inside it */
    Interval sources; /* the gotos and switches that jump to it, or to something inside it */
} Extent;

typedef struct {
    Printer *printer;
    Map gotos; /* per label, an Interval */
    size_t count, switch_number;
    Interval found;
} Survey;

static Interval joined(Interval a, Interval b) {
    return (Interval){a.first < b.first ? a.first : b.first, a.last > b.last ? a.last : b.last};
}

static Extent *extent_of(const Printer *printer, const Stmt *stmt) {
    return map_get(&printer->scope.extents, stmt);
}

static Interval *gotos_to(Survey *survey, const Label *label) {
    Interval *gotos = map_get(&survey->gotos, label);
    if (!gotos) {
        gotos = ARENA_NEW(survey->printer->arena, Interval);
        *gotos = nothing;
        map_put(survey->printer->arena, &survey->gotos, label, gotos);
    }
    return gotos;
}

static bool number(Stmt *stmt, void *context) {
    Survey *survey = context;
    size_t own = ++survey->count;
    size_t outer_switch = survey->switch_number;
    Extent *extent = ARENA_NEW(survey->printer->arena, Extent);
    map_put(survey->printer->arena, &survey->printer->scope.extents, stmt, extent);
    extent->sources = stmt->kind == STMT_CASE ? (Interval){outer_switch, outer_switch} : nothing;
    if (stmt->kind == STMT_GOTO) {
        Interval *gotos = gotos_to(survey, stmt->label.label);
        *gotos = joined(*gotos, (Interval){own, own});
    }
    survey->switch_number = stmt->kind == STMT_SWITCH ? own : outer_switch;
    walk_stmt_children(&(Walker){.stmt = number, .context = survey}, stmt);
    survey->switch_number = outer_switch;
    extent->own = (Interval){own, survey->count};
    return false;
}

static bool gather_sources(Stmt *stmt, void *context) {
    Survey *survey = context;
    Extent *extent = extent_of(survey->printer, stmt);
    Interval before = survey->found;
    survey->found =
        stmt->kind == STMT_LABEL ? *gotos_to(survey, stmt->label.label) : extent->sources;
    walk_stmt_children(&(Walker){.stmt = gather_sources, .context = survey}, stmt);
    extent->sources = survey->found;
    survey->found = joined(before, extent->sources);
    return false;
}

void survey_jumps(Printer *printer, Stmt *stmt) {
    if (extent_of(printer, stmt))
        return;
    Survey survey = {.printer = printer, .found = nothing};
    number(stmt, &survey);
    gather_sources(stmt, &survey);
}

bool *find_bypassed(Printer *printer, const StmtVec *statements) {
    bool *is_bypassed = arena_alloc(printer->arena, statements->count + 1);
    Interval later = nothing;
    size_t end = 0;
    for (size_t i = statements->count; i > 0; i--) {
        const Extent *extent = extent_of(printer, statements->items[i - 1]);
        end = end ? end : extent->own.last;
        is_bypassed[i - 1] = later.first <= extent->own.last || later.last > end;
        later = joined(later, extent->sources);
    }
    return is_bypassed;
}

bool is_entered_from_outside(const Printer *printer, const Stmt *stmt) {
    const Extent *extent = extent_of(printer, stmt);
    return extent->sources.first < extent->own.first || extent->sources.last > extent->own.last;
}

bool stmt_may_complete(const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_RETURN:
    case STMT_GOTO: return false;
    case STMT_LABEL: return stmt_may_complete(stmt->label.body);
    case STMT_IF:
        return !stmt->branch.otherwise || stmt_may_complete(stmt->branch.then) ||
               stmt_may_complete(stmt->branch.otherwise);
    case STMT_BLOCK:
        for (size_t i = stmt->block.count; i > 0; i--)
            if (stmt->block.items[i - 1]->kind != STMT_EMPTY)
                return stmt_may_complete(stmt->block.items[i - 1]);
        return true;
    default: return true;
    }
}
