/* Every dependence leads from an earlier iteration to a later one. So a body can be split into
 * phases, between which an iteration waits only for those before it, and a scan is one such wait.
 */
#include "dependence/pairs.h"
#include "facts/trace/address_uses.h"
#include "idioms/idioms.h"
#include "idioms/splitter.h"

#include <gpupp/abi/order.h>

/* From the first jump on, all that follows is one unit. */
static void flatten(Arena *arena, Stmt *stmt, StmtVec *units, bool *has_jumped) {
    if (stmt->kind == STMT_BLOCK && !*has_jumped && !is_exit(stmt)) {
        if (stmt->block.count > 0 && stmt->block.items[0]->comments.count == 0)
            stmt->block.items[0]->comments = stmt->comments;
        VEC_EACH (item, stmt->block)
            flatten(arena, *item, units, has_jumped);
    } else if (*has_jumped) {
        VEC_PUSH(arena, units->items[units->count - 1]->block, stmt);
    } else if (stmt->kind != STMT_EMPTY) {
        *has_jumped = holds_jump(stmt, NULL);
        VEC_PUSH(arena, *units, *has_jumped ? stmt_block(arena, stmt, NULL) : stmt);
    }
}

static bool check_header_variables(const Rewriter *rewriter) {
    VEC_EACH (symbol, rewriter->idioms->set_by_header) {
        const Variable *variable = nest_variable(rewriter->nest, *symbol);
        if (!variable || variable->role == ROLE_TEMPORARY || variable->role == ROLE_REDUCED ||
            (variable->role == ROLE_VALUE && !stmt_mentions(rewriter->nest->stmt, *symbol)))
            continue;
        diag_error(
            rewriter->compiler->diags, rewriter->loop->place,
            "the loop's header sets '%s', which all iterations share; set it before the loop",
            (*symbol)->name);
        return false;
    }
    return true;
}

/* A stored pointer that the kernel follows has become the device's, and cannot be turned back. */
static bool check_addresses(const Splitter *splitter) {
    const Rewriter *rewriter = &splitter->rewriter;
    if (rewriter->idioms->addresses.count == 0)
        return true;
    settle_address_uses(rewriter->compiler, rewriter->nest, splitter->trace);
    VEC_EACH (use, splitter->trace->address_uses)
        VEC_EACH (address, rewriter->idioms->addresses) {
            bool is_lost = !(*use)->is_on_host;
            VEC_EACH (object, (*use)->sides[0])
                is_lost |= (*object)->kind == OBJECT_LINK ? link_is_followed(*object)
                                                          : (*object)->kind == OBJECT_VARIABLE ||
                                                                (*object)->kind == OBJECT_LITERAL;
            if (expr_identity((*use)->expr) != expr_identity(*address) || !is_lost)
                continue;
            diag_error(rewriter->compiler->diags, (*address)->place,
                       "this pointer may be read after the loop, but what it points at has another "
                       "address on the GPU; keep an index instead");
            return false;
        }
    return true;
}

static void find_held(const Splitter *splitter, unsigned phases) {
    const Rewriter *rewriter = &splitter->rewriter;
    Arena *arena = rewriter->arena;
    Map first_phases = {0}, listed = {0};
    const Uses whole = uses_of_part(splitter, rewriter->body, NULL, NULL);
    VEC_EACH (unit, rewriter->body->block) {
        const Uses uses = uses_of_part(splitter, *unit, NULL, NULL);
        VEC_EACH (item, uses.symbols) {
            Symbol *symbol = *item;
            const Variable *variable = nest_variable(rewriter->nest, symbol);
            unsigned *first = map_entry(arena, &first_phases, symbol, sizeof *first);
            *first = *first                                ? *first
                     : variable && variable->is_read_later ? phases
                                                           : (*unit)->phase;
            const bool is_own =
                variable ? variable->role == ROLE_TEMPORARY && uses_has(&whole, symbol, ASSIGNED)
                         : uses_has(&whole, symbol, DECLARED) && !symbol_is_static(symbol);
            if (is_own && *first != (*unit)->phase && map_add(arena, &listed, symbol))
                VEC_PUSH(arena, rewriter->idioms->held, symbol);
        }
    }
}

static bool is_held(const Idioms *idioms, const Symbol *symbol) {
    VEC_EACH (held, idioms->held)
        if (*held == symbol)
            return true;
    return false;
}

/* The body becomes the declarations of what is held, and then a block for each phase. */
static void gather_phases(const Splitter *splitter) {
    const Rewriter *rewriter = &splitter->rewriter;
    Arena *arena = rewriter->arena;
    Idioms *idioms = rewriter->idioms;
    const StmtVec units = rewriter->body->block;
    StmtVec declarations = {0}, blocks = {0};
    for (unsigned phase = 1; phase <= idioms->phases; phase++) {
        VEC_PUSH(arena, blocks, stmt_new(arena, STMT_BLOCK, rewriter->body->place));
        blocks.items[phase - 1]->phase = phase;
    }
    idioms->leaving_phase = splitter->leaving ? splitter->leaving->phase : 0;
    VEC_EACH (carried, idioms->carried)
        carried->phase = carried->slice ? carried->slice->phase : 0;
    VEC_EACH (item, units) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every unit has a phase */
        Stmt *unit = *item, *block = blocks.items[unit->phase - 1];
        unit->phase = 0;
        if (unit->kind == STMT_DECLARE && is_held(idioms, unit->declare.symbol)) {
            Expr *value = unit->declare.initializer;
            VEC_PUSH(arena, declarations, stmt_declaring(arena, unit->declare.symbol, NULL));
            stmt_replace(arena, unit,
                         value ? assigning(rewriter, unit->declare.symbol, value)
                               : stmt_new(arena, STMT_EMPTY, unit->place));
        }
        VEC_PUSH(arena, block->block, unit);
    }
    VEC_EACH (block, blocks) {
        tidy_blocks(arena, *block);
        VEC_PUSH(arena, declarations, *block);
    }
    rewriter->body->block = declarations;
}

/* As many iterations as shared memory has room for, if they are light. 0 if there is too little. */
static unsigned choose_tile(const Rewriter *rewriter) {
    enum {
        SHARED_BYTES = 44 << 10,
        LARGEST_TILE = 8192,
        LARGE_TILE = 4096,
        MEDIUM_TILE = 1024,
        TINY_BODY = 80,
        LIGHT_BODY = 300,
        MEDIUM_BODY = 900
    };
    const Effects effects = stmt_effects(rewriter->calls, rewriter->body);
    const int64_t fixed = idioms_widest_step(rewriter->idioms) * GPUPP_SCAN_ROOM;
    int64_t per_iteration = 0;
    VEC_EACH (carried, rewriter->idioms->carried)
        per_iteration += carried->step_bytes;
    VEC_EACH (held, rewriter->idioms->held)
        per_iteration += (*held)->type->size;
    unsigned tile = effects.has_loop || effects.prints || effects.weight > MEDIUM_BODY ||
                            rewriter->nest->directive->iters_per_thread.text
                        ? GPUPP_ORDER_BLOCK
                    : effects.weight > LIGHT_BODY                               ? MEDIUM_TILE
                    : effects.weight > TINY_BODY || rewriter->idioms->may_leave ? LARGE_TILE
                                                                                : LARGEST_TILE;
    while (tile >= GPUPP_ORDER_BLOCK && fixed + per_iteration * (tile + tile / 32) > SHARED_BYTES)
        tile /= 2;
    return tile >= GPUPP_ORDER_BLOCK ? tile : 0;
}

static bool can_keep_order(const Nest *nest) {
    bool is_ragged = false;
    VEC_EACH (loop, nest->loops)
        is_ragged |= loop->is_ragged;
    return !is_ragged && may_take_order(nest);
}

static void note_guesses(const Splitter *splitter) {
    Idioms *idioms = splitter->rewriter.idioms;
    VEC_EACH (access, splitter->trace->accesses)
        idioms->guesses_through_pointers |=
            idioms->may_leave && (*access)->object->kind == OBJECT_LINK && unit_of(*access) &&
            map_get(&splitter->added, splitter->rewriter.body->block.items[unit_of(*access) - 1]);
}

/* Returns the number of phases; 0 if there is no way, or after an error. */
static unsigned find_phases(Splitter *splitter) {
    const Rewriter *rewriter = &splitter->rewriter;
    Idioms *idioms = rewriter->idioms;
    idioms->guesses = idioms->may_leave || rewriter->nest->effects.stops;
    number_and_trace(splitter);
    if (splitter->trace->is_incomplete || !check_addresses(splitter) ||
        !can_keep_order(rewriter->nest))
        return 0;
    if (idioms->carried.count > 0) {
        find_cursors(splitter);
        number_and_trace(splitter);
        if (!add_scans(splitter))
            return 0;
        number_and_trace(splitter);
    }
    if (idioms->may_leave && !add_leaving(splitter))
        return 0;
    number_and_trace(splitter);
    load_old_values(splitter);
    number_and_trace(splitter);
    note_guesses(splitter);
    const unsigned phases = order_units(splitter);
    return phases > 0 && check_open_loops(splitter) ? phases : 0;
}

static void report_no_order(const Splitter *splitter) {
    const Rewriter *rewriter = &splitter->rewriter;
    Diags *diags = rewriter->compiler->diags;
    const Carried *carried = rewriter->idioms->carried.items;
    const char *what = carried ? arena_printf(rewriter->arena, "the running value of '%s'",
                                              symbol_describe(carried->symbol))
                               : "whether an iteration leaves the loop";
    if (!can_keep_order(rewriter->nest)) {
        diag_error(diags, rewriter->nest->directive->place,
                   "%s needs the iterations in order, which rules out a mapping of blocks, "
                   "gpupp_thread_id, and collapsed loops whose bounds vary",
                   what);
    } else if (splitter->source) {
        const char *source = expr_describe(rewriter->arena, splitter->source->expr);
        diag_error(diags, splitter->sink->expr->place,
                   "iterations depend on each other: '%s' meets '%s' of an earlier one, and %s "
                   "depends on that",
                   expr_describe(rewriter->arena, splitter->sink->expr), source, what);
        diag_note(diags, splitter->source->expr->place, "that iteration uses it here, as '%s'",
                  source);
    } else {
        diag_error(diags, rewriter->loop->place,
                   "%s cannot be worked out ahead of the rest of this loop, which has too many "
                   "values to keep; split the loop",
                   what);
    }
}

const Nest *split_into_phases(Compiler *compiler, const Nest *given) {
    if (!given->idioms || given->idioms->skew)
        return given;
    Arena *arena = compiler->arena;
    const size_t errors = diags_error_count(compiler->diags), notes = given->idioms->notes.count;
    Splitter splitter = {rewriter_of(compiler, nest_clone(arena, given)), .budget = PROOF_BUDGET};
    const Rewriter *rewriter = &splitter.rewriter;
    Idioms *idioms = rewriter->idioms;
    if (!check_header_variables(rewriter))
        return given;
    StmtVec units = {0};
    flatten(arena, rewriter->body, &units, &(bool){false});
    rewriter->body->block = units;
    const unsigned phases = find_phases(&splitter);
    const bool needs_phases = idioms->carried.count > 0 || idioms->may_leave;
    if (phases > 1)
        find_held(&splitter, phases);
    idioms->tile = phases > 1 ? choose_tile(rewriter) : 0;
    if (idioms->tile) {
        idioms->phases = phases;
        gather_phases(&splitter);
        if (idioms->orders_memory)
            add_note(rewriter,
                     "its statements run in %u phases, each after earlier iterations have been "
                     "through the one before",
                     phases);
        idioms->needs_many_iterations |= stmt_effects(compiler->calls, rewriter->body).has_loop;
        rewriter->nest->effects = stmt_effects(compiler->calls, rewriter->nest->stmt);
        return rewriter->nest;
    }
    if (phases == 1 && !idioms->may_leave &&
        idioms->carried.count > 0) { /* no scan was needed after all */
        VEC_EACH (unit, rewriter->body->block)
            (*unit)->phase = 0;
        return rewriter->nest;
    }
    if (needs_phases && diags_error_count(compiler->diags) == errors)
        report_no_order(&splitter);
    idioms->notes.count = notes;
    idioms->guesses = false;
    return given;
}
