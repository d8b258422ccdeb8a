#include "pipeline/marks.h"

#include "directive/openmp.h"
#include "idioms/idioms.h"
#include "ir/edit.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "pipeline/suggest.h"
#include "schedule/arrangement.h"

typedef struct State {
    Function *function;
    bool is_reviewed, is_settled, has_atomics;
    /* Of a written directive that has been moved inward. */
    Stmt *stmt;
    Stmt written;
    size_t heirs;
    struct State *outer; /* that one, for a mark that stands in for it */
} State;

typedef struct Revision {
    Stmt *stmt;
    enum { WITHDRAW, ADD_ATOMICS } kind;
} Revision;

static State *state_of(Marks *marks, const Stmt *launch) {
    return map_entry(marks->arena, &marks->states, launch->directive.directive, sizeof(State));
}

/* The statement keeps its address, at which its parent points. */
static void put_under(Arena *arena, Stmt *stmt, Stmt directive) {
    Stmt *moved = ARENA_NEW(arena, Stmt);
    *moved = *stmt;
    retarget_jumps(moved, stmt, moved);
    *stmt = directive;
    stmt->directive.body = moved;
}

static void take_out(Stmt *stmt) {
    const Stmt *loop = stmt->directive.body;
    *stmt = *loop;
    retarget_jumps(stmt, loop, stmt);
}

static void add_directive(Arena *arena, Stmt *stmt, DirectiveKind kind, Author author) {
    Directive *directive = ARENA_NEW(arena, Directive);
    *directive = (Directive){kind, stmt->place, directive_name(kind), .depth = 1, .author = author};
    put_under(arena, stmt,
              (Stmt){STMT_DIRECTIVE, stmt->place, stmt->span, .directive.directive = directive});
}

typedef struct {
    Marks *marks;
    Function *function;
    Author author;
    State *outer;
} Marker;

static void refuse(Marks *marks, Place place, Place cause, const char *why) {
    VEC_PUSH(marks->arena, marks->refusals, (Refusal){place, cause.file ? cause : place, why});
}

static bool is_wanted(const Marker *marker, Stmt *loop) {
    if (marker->author == BY_OPENMP)
        return openmp_read(loop->foreign_pragma) & OPENMP_SHARES_LOOP;
    return loop_is_likely(marker->marks->arena, loop) &&
           (marker->author != BY_SUGGESTION || has_room_for_pragma(marker->marks->unit, loop));
}

static bool mark_loop(Stmt *stmt, void *context) {
    const Marker *marker = context;
    Marks *marks = marker->marks;
    if (stmt->kind == STMT_DIRECTIVE)
        return stmt->directive.directive->kind >= DIRECTIVE_DATA;
    if (stmt->kind != STMT_FOR ||
        !is_wanted(marker, stmt)) /* each of several teams would launch it */
        return !(openmp_read(stmt->foreign_pragma) & OPENMP_MAKES_TEAMS);
    if (span_is_empty(stmt->span) || marker->function->differs_on_host) {
        if (marker->author == BY_OPENMP)
            refuse(marks, stmt->place, NO_PLACE,
                   span_is_empty(stmt->span)
                       ? "gpupp cannot write out the macro that holds it"
                       : "the host compiler reads its function differently from gpupp");
        return false;
    }
    add_directive(marks->arena, stmt, DIRECTIVE_LAUNCH, marker->author);
    *state_of(marks, stmt) = (State){marker->function, .outer = marker->outer};
    VEC_PUSH(marks->arena, marks->marks, stmt);
    marks->has_changed_unit = true;
    if (marker->outer)
        marker->outer->heirs++;
    return false;
}

static void mark_all(Marks *marks, Author author) {
    VEC_EACH (function, marks->unit->functions)
        walk_stmt(
            &(Walker){.stmt = mark_loop, .context = &(Marker){marks, *function, .author = author}},
            (*function)->body);
}

void mark_openmp_loops(Marks *marks) { mark_all(marks, BY_OPENMP); }

void mark_likely_loops(Marks *marks) { mark_all(marks, BY_SUGGESTION); }

bool mark_is_settled(const Marks *marks, const Stmt *launch) {
    const State *state = map_get(&marks->states, launch->directive.directive);
    return state && state->is_settled;
}

static bool is_capture(const Stmt *stmt) {
    return openmp_read(stmt->foreign_pragma) & OPENMP_CAPTURES;
}

static bool find_capture(Stmt *stmt, void *is_found) {
    *(bool *)is_found |= is_capture(stmt);
    return true;
}

static bool make_atomic(Stmt *stmt, void *arena) {
    if (!is_capture(stmt))
        return true;
    add_directive(arena, stmt, DIRECTIVE_ATOMIC, BY_OPENMP);
    return false;
}

/* The analysis finds other atomic updates by itself. It keeps a capture in serial order if it can.
 */
static bool needs_atomics(const Nest *launch, const Choice *choice) {
    bool captures = false;
    walk_stmt(&(Walker){.stmt = find_capture, .context = &captures}, launch->stmt);
    return captures && !attempt_is_proved(&choice->main);
}

/* A wavefront over the outermost of three loops leaves a whole row to each step of one thread. */
static bool is_better_inside(Compiler *compiler, const Nest *launch, const Choice *choice) {
    const Attempt *made = &choice->main;
    if (!nest_is_bare(launch) || launch->directive->independent || launch->directive->data.count ||
        launch->directive->condition.text || launch->directive->block_size.count ||
        launch->directive->reductions.count ||
        (launch->directive->author != BY_OPENMP &&
         openmp_read(launch->stmt->directive.body->foreign_pragma)))
        return false;
    if (made->fault)
        return made->fault >= FAULT_OF_VARIABLES && made->fault <= FAULT_OF_MEMORY;
    if (made->launch.nest->is_serial)
        return choice->offer.fault && serial_nest_has_lone_loop(compiler, made->launch.nest);
    return attempt_seems_serial(made) ||
           (made->launch.nest->idioms && made->launch.nest->idioms->skew &&
            depth_of_perfect_nest(compiler, launch) > 2);
}

/* A plan has errors of its own, such as an array that is too large. */
static const char *error_of(const Compiler *compiler, const Choice *choice, Place *cause) {
    if (choice->main.fault)
        return diags_first_error(choice->main.diags, cause);
    Compiler trial = *compiler;
    trial.diags = diags_deferred(compiler->arena);
    LaunchVec launches = {0};
    VEC_PUSH(compiler->arena, launches, choice->main.launch);
    if (!choice->offer.fault)
        VEC_PUSH(compiler->arena, launches, choice->offer.launch);
    plan_unit(&trial, &launches);
    return diags_first_error(trial.diags, cause);
}

static bool prints_in_order(const Compiler *compiler, const Nest *launch) {
    return openmp_read(launch->stmt->directive.body->foreign_pragma) & OPENMP_IS_ORDERED &&
           stmt_effects(compiler->calls, launch->stmt).prints;
}

static bool revise(Marks *marks, const Nest *launch, int kind) {
    VEC_PUSH(marks->arena, marks->revisions, (Revision){(Stmt *)launch->origin, kind});
    return false;
}

bool review_launch(Marks *marks, Compiler *compiler, const Nest *launch, const Choice *choice) {
    State *state = state_of(marks, launch->origin);
    const Author author = launch->directive->author;
    state->function = launch->function;
    state->is_reviewed = true;
    if (author == BY_OPENMP && !state->has_atomics && needs_atomics(launch, choice))
        return revise(marks, launch, ADD_ATOMICS);
    if (author != BY_OPENMP && !state->stmt && is_better_inside(compiler, launch, choice) &&
        (author == BY_USER || !choice->main.fault))
        return revise(marks, launch, WITHDRAW);

    if (choice_breaks_order(compiler, launch, choice)) {
        VEC_PUSH(marks->arena, marks->left_for_order, launch->directive->place);
        return revise(marks, launch, WITHDRAW);
    }

    Place cause = NO_PLACE;
    const char *why = author == BY_USER ? NULL : error_of(compiler, choice, &cause);
    if (!why && author == BY_OPENMP && prints_in_order(compiler, launch))
        why = "it is 'ordered', and a kernel prints its lines in any order";
    if (why && author != BY_OUTER_LOOP)
        refuse(marks, launch->directive->place, cause, why);
    if (why ||
        (author == BY_SUGGESTION && !launch_is_worth_suggesting(compiler, launch, &choice->main)))
        return revise(marks, launch, WITHDRAW);
    return state->is_settled = true;
}

static void withdraw(Marks *marks, Stmt *stmt) {
    State *state = state_of(marks, stmt);
    const Author author = stmt->directive.directive->author;
    State *outer = author == BY_USER ? state : state->outer;
    if (author == BY_USER) {
        state->stmt = stmt;
        state->written = *stmt;
    } else if (outer) {
        outer->heirs--;
    }
    take_out(stmt);
    marks->has_changed_unit = true;
    Marker marker = {marks, state->function, author == BY_USER ? BY_OUTER_LOOP : author, outer};
    walk_stmt(&(Walker){.stmt = mark_loop, .context = &marker}, stmt->loop.body);
    if (outer && outer->heirs == 0) /* to be launched as it is, or to report its errors */
        put_under(marks->arena, outer->stmt, outer->written);
}

static bool is_mark(const Stmt *stmt) {
    return stmt_is_directive(stmt, DIRECTIVE_LAUNCH) &&
           stmt->directive.directive->author != BY_USER;
}

bool revise_marks(Marks *marks) {
    const StmtVec standing = marks_left(marks);
    VEC_EACH (mark, standing)
        if (!state_of(marks, *mark)->is_reviewed) {
            if ((*mark)->directive.directive->author != BY_OUTER_LOOP)
                refuse(marks, (*mark)->place, NO_PLACE, "a jump leads into it");
            VEC_PUSH(marks->arena, marks->revisions, (Revision){*mark, WITHDRAW});
        }
    VEC_EACH (revision, marks->revisions) {
        if (revision->kind == WITHDRAW) {
            withdraw(marks, revision->stmt);
            continue;
        }
        state_of(marks, revision->stmt)->has_atomics = true;
        walk_stmt(&(Walker){.stmt = make_atomic, .context = marks->arena},
                  revision->stmt->directive.body);
    }
    const bool has_changed = marks->revisions.count > 0;
    marks->revisions.count = 0;
    return has_changed;
}

StmtVec marks_left(const Marks *marks) {
    StmtVec left = {0};
    VEC_EACH (mark, marks->marks)
        if (is_mark(*mark))
            VEC_PUSH(marks->arena, left, *mark);
    return left;
}
