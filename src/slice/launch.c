#include "base/text.h"
#include "dependence/sites.h"
#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "slice/slice.h"
#include "slice/slicer.h"

#include <string.h>

/* A GPU sets a thread's own variables aside for every thread that it can hold. */
enum { LARGEST_LOCAL = 1024, WIDEST_GRAIN = 8 };

static bool find_goto(Stmt *stmt, void *found) {
    *(bool *)found |= stmt->kind == STMT_GOTO;
    return true;
}

/* Gotos are kept or left out all together, and anything may follow anything among them. */
static Stmt *slice_code(Slicer *slicer, Stmt *code) {
    bool has_goto = false;
    walk_stmt(&(Walker){.stmt = find_goto, .context = &has_goto}, code);
    slicer->follows = (Follows){has_goto && is_relevant(slicer, slicer->part), false};
    Stmt *block = slice_block(slicer, code);
    if (block)
        make_relevant(slicer, slicer->part);
    return block ? block : stmt_new(slicer->arena, STMT_BLOCK, code->place);
}

static void slice_function(Slicer *slicer, Part *part) {
    const Function *function = part->function;
    part->slice = *function;
    part->slice.body = slice_code(slicer, function->body);
    part->slice.result = is_relevant(slicer, result_key(function)) ? function->result : &type_void;
    part->slice.parameters = (SymbolVec){0};
    VEC_EACH (parameter, function->parameters)
        if (is_relevant(slicer, name_key(*parameter)))
            VEC_PUSH(slicer->arena, part->slice.parameters, *parameter);
}

/* A header that is the same for all iterations is evaluated before any is watched. */
static void slice_header(Slicer *slicer, LoopForm *loop, Stmt *all) {
    Expr **parts[] = {&loop->start, &loop->step, &loop->bound};
    for (size_t i = 0; i < COUNT_OF(parts) - !loop->is_ragged; i++) {
        Expr *value = slice_value(slicer, *parts[i]);
        *parts[i] = loop->is_ragged ? value : *parts[i];
        if (loop->is_ragged)
            VEC_PUSH(slicer->arena, all->block, stmt_of_expr(slicer->arena, value));
    }
    StmtVec reversed = {0};
    for (size_t i = loop->prelude.count; i-- > 0;)
        slice_stmt(slicer, loop->prelude.items[i], &reversed);
    Stmt *prelude = block_of_reversed(slicer->arena, &reversed, all->place);
    loop->prelude = prelude->block;
    VEC_PUSH(slicer->arena, all->block, prelude);
}

/* Its `stmt` is just a block that holds all of its code. */
static Nest *slice_nest(Slicer *slicer) {
    const Nest *launch = slicer->launch;
    Arena *arena = slicer->arena;
    Nest *nest = ARENA_NEW(arena, Nest);
    *nest = (Nest){.stmt = stmt_new(arena, STMT_BLOCK, launch->stmt->place),
                   .directive = launch->directive,
                   .origin = launch->origin,
                   .function = launch->function,
                   .body = slice_code(slicer, launch->body),
                   .hoisted = launch->hoisted,
                   .hoisted_values = launch->hoisted_values};
    VEC_PUSH(arena, nest->stmt->block, nest->body);
    VEC_EACH (loop, launch->loops)
        VEC_PUSH(arena, nest->loops, *loop);
    for (size_t level = nest->loops.count; level-- > 0;)
        slice_header(slicer, &nest->loops.items[level], nest->stmt);
    return nest;
}

static bool redirect(Expr *expr, void *copies) {
    if (expr->kind == EXPR_CALL && map_get(copies, expr->call.function))
        expr->call.function = map_get(copies, expr->call.function);
    return true;
}

static void call_slices(Arena *arena, Nest *nest, const Part *parts, size_t count) {
    Map copies = {0};
    const Walker walker = {.expr = redirect, .context = &copies};
    for (size_t i = 0; i < count; i++) {
        Function *copy = function_clone(arena, &parts[i].slice);
        copy->name = arena_printf(arena, "%s_check", copy->name);
        map_put(arena, &copies, parts[i].function, copy);
    }
    for (size_t i = 0; i < count; i++) {
        const Function *copy = map_get(&copies, parts[i].function);
        walk_stmt(&walker, copy->body);
    }
    walk_stmt(&walker, nest->stmt);
}

/* A thread's own minimum so far lets through all that the serial loop's would. */
static void list_variables(Slicer *slicer, Nest *nest) {
    VEC_EACH (variable, slicer->launch->variables)
        if (variable->role == ROLE_COUNTER ||
            map_get(&slicer->relevant, name_key(variable->symbol)))
            VEC_PUSH(slicer->arena, nest->variables,
                     (Variable){variable->symbol,
                                variable->role == ROLE_REDUCED ? ROLE_PRIVATE : variable->role,
                                .is_read_on_entry = variable->is_read_on_entry,
                                .section = variable->section});
    VEC_EACH (variable, nest->variables)
        map_put(slicer->arena, &nest->variable_by_symbol, variable->symbol, variable);
}

/* The slice uses the original of what a gpu_loop makes private, where the trace has a copy. */
static void prepare_gpu_loop(Slicer *slicer, const Nest *inner) {
    if (!inner->directive->independent)
        map_add(slicer->arena, &slicer->clocked, inner->loops.items[inner->loops.count - 1].stmt);
    VEC_EACH (variable, inner->variables)
        if (variable->section && variable->symbol->is_address_taken)
            make_relevant(slicer, value_key(variable->symbol));
}

static Slice make_slice(Slicer *slicer) {
    Arena *arena = slicer->arena;
    const ReachedVec callees =
        functions_reached(slicer->calls, &slicer->launch->effects.calls, NULL, NULL);
    Part *parts = arena_alloc(arena, (callees.count + 1) * sizeof *parts);
    for (size_t i = 0; i <= callees.count; i++) {
        parts[i] = (Part){i < callees.count ? callees.items[callees.count - 1 - i]->function : NULL,
                          .is_queued = true};
        VEC_PUSH(arena, slicer->queue, &parts[i]);
    }
    VEC_EACH (inner, slicer->launch->inner)
        prepare_gpu_loop(slicer, *inner);
    Nest *nest = NULL;
    for (size_t next = 0; !nest || next < slicer->queue.count; next++) {
        slicer->part = slicer->queue.items[next];
        slicer->part->is_queued = false;
        if (slicer->part->function)
            slice_function(slicer, slicer->part);
        else
            nest = slice_nest(slicer);
    }
    call_slices(arena, nest, parts, callees.count);
    list_variables(slicer, nest);
    nest->effects = stmt_effects(slicer->calls, nest->stmt);
    return (Slice){nest, slicer->relevant};
}

/* Run in order, such a loop would store in memory that other iterations of the launch share. */
static bool borrows_shared_memory(const Nest *launch, const Nest *inner) {
    VEC_EACH (variable, inner->variables) {
        const Variable *outer = nest_variable(launch, variable->symbol);
        if (variable->role == ROLE_PRIVATE_SECTION &&
            (outer ? outer->role != ROLE_PRIVATE_SECTION
                   : variable->symbol->type->kind != TYPE_ARRAY))
            return true;
    }
    return false;
}

static void choose_scratch(Arena *arena, const Dependence *dependence, Checker *checker) {
    Map marked = {0};
    VEC_EACH (object, dependence->objects) {
        const Traffic *traffic = dependence_traffic(dependence, *object);
        if (traffic->is_own && traffic_is_in_doubt(traffic) && (*object)->symbol)
            map_add(arena, &marked, (*object)->symbol);
    }
    const Nest *nest = checker->whole.nest;
    const Uses uses = uses_of(arena, NULL, nest->stmt, NULL);
    VEC_EACH (symbol, uses.symbols)
        if (is_checked_scratch(dependence->launch, *symbol))
            map_add(arena, &marked, *symbol);
    checker->marks_own = marked.count > 0;
    VEC_EACH (symbol, uses.symbols) {
        const Variable *variable = nest_variable(nest, *symbol);
        const bool is_own =
            variable ? variable->role == ROLE_TEMPORARY : uses_has(&uses, *symbol, DECLARED);
        if (is_own && (map_get(&marked, *symbol) || (*symbol)->type->size > LARGEST_LOCAL))
            VEC_PUSH(arena, checker->in_scratch, *symbol);
    }
}

static void fix_limit(Arena *arena, const LoopForm *loop, Expr *limit, const char *what) {
    if (!loop->stmt->loop.has_fixed_limits || expr_constant(limit, &(int64_t){0}))
        return;
    Symbol *kept = symbol_new(arena, arena_printf(arena, "%s_%s", loop->counter->name, what),
                              limit->type, limit->place);
    VEC_PUSH(arena, loop->stmt->loop.init, stmt_declaring(arena, kept, expr_clone(arena, limit)));
    *limit = *expr_symbol(arena, kept, limit->place);
}

/* So that each gpu_loop means the same as a plain loop. */
static const Nest *with_limits_fixed(Arena *arena, const Nest *given) {
    Nest *launch = nest_clone(arena, given);
    VEC_EACH (inner, launch->inner)
        VEC_EACH (loop, (*inner)->loops) {
            fix_limit(arena, loop, loop->bound, "bound");
            fix_limit(arena, loop, loop->step, "step");
        }
    return launch;
}

/* Updates that are sure to meet each other must stay in their group, changing anything or not. */
static void note_silent(Stmt *stmt, const Update *given, void *context) {
    Slicer *slicer = context;
    const Site *site = dependence_site(slicer->dependence, given->target);
    if (!site || !site->may_be_silent || site->sharing == SHARING_ATOMIC || given->guard ||
        given->index)
        return;
    Update *update = ARENA_NEW(slicer->arena, Update);
    *update = *given;
    if (stmt->kind == STMT_ATOMIC)
        update->value = stmt->atomic.value;
    if (expr_is_pure(slicer->calls, update->target) && expr_is_pure(slicer->calls, update->value))
        map_put(slicer->arena, &slicer->silent, stmt, update);
}

static void find_silent_updates(Compiler *compiler, Slicer *slicer) {
    const ReachedVec callees =
        functions_reached(slicer->calls, &slicer->launch->effects.calls, NULL, NULL);
    visit_updates(compiler, slicer->launch->body, note_silent, slicer);
    VEC_EACH (callee, callees)
        visit_updates(compiler, (*callee)->function->body, note_silent, slicer);
}

/* The checker runs iterations in any order, so it knows no scan's values. Returns whether what is
 * left of it is needed. */
static bool do_without_scans(Compiler *compiler, const Launch *launch, Checker *checker) {
    const Dependence *dependence = launch->dependence;
    launch->nest->idioms->needs_arrays_apart = true;
    checker->whole = checker->alone;
    if (!checker->alone.nest->effects.uses_order)
        return checker->alone.nest->body->block.count > 0;
    VEC_EACH (object, dependence->objects) {
        const Traffic *traffic = dependence_traffic(dependence, *object);
        if (!traffic->is_unproved && !launch->nest->idioms->checks_moves)
            continue;
        VEC_EACH (access, traffic->accesses)
            if ((*access)->is_write) {
                diag_error(compiler->diags, (*access)->expr->place,
                           "iterations may meet in '%s', and a running value decides where, so "
                           "that cannot be checked ahead",
                           (*object)->name);
                diag_note(compiler->diags, launch->nest->directive->place,
                          "store the running value in one loop, and use it in a second");
                return false;
            }
    }
    return false;
}

void slice_launch(Compiler *compiler, Launch *launch) {
    const Nest *nest = launch->nest;
    bool is_wanted = launch->dependence->may_need_check;
    is_wanted &= !(nest->idioms && nest->idioms->skew);
    VEC_EACH (inner, nest->inner)
        is_wanted &= !borrows_shared_memory(nest, *inner);
    if (!is_wanted)
        return;
    Slicer alone = {compiler->arena, compiler->calls, with_limits_fixed(compiler->arena, nest),
                    launch->dependence, .grain = WIDEST_GRAIN};
    find_silent_updates(compiler, &alone);
    Slicer whole = alone, scratch = alone;
    whole.marks_second_names = scratch.marks_only_scratch = true;
    Checker *checker = ARENA_NEW(compiler->arena, Checker);
    checker->whole = make_slice(&whole);
    checker->alone = make_slice(&alone);
    if (idioms_check_scratch(nest->idioms)) {
        const Slice own = make_slice(&scratch);
        if (!scratch_can_be_checked(scratch.launch, &own)) {
            diag_error(compiler->diags, nest->directive->place,
                       "the order of threads decides which scratch space is used, so that cannot "
                       "be checked ahead");
            return;
        }
        spare_repeated_checks(&scratch, &own, checker->whole.nest->body);
    }
    if (checker->whole.nest->effects.uses_order && !do_without_scans(compiler, launch, checker))
        return;
    checker->grain = whole.grain;
    checker->has_inner_loops = whole.clocked.count > 0;
    checker->stores_unwatched = whole.stores_unwatched;
    VEC_EACH (object, launch->dependence->objects)
        checker->is_steered_by_stores |=
            (*object)->is_written && map_get(&checker->alone.steering, *object);
    choose_scratch(compiler->arena, launch->dependence, checker);
    launch->checker = checker;
}
