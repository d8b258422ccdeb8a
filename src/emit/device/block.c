#include "emit/device/block.h"

#include "emit/device/loops.h"
#include "emit/device/plain_indices.h"
#include "emit/device/reductions.h"
#include "emit/device/storage.h"

void emit_barrier(Generator *generator, Text *out, const Stmt *stmt) {
    if (stmt->barrier.for_leader) {
        text_open(out, "if (gpupp::is_leader())");
        print_body(generator->printer, out, stmt->barrier.for_leader);
        text_close(out, "");
    }
    VEC_EACH (symbol, stmt->barrier.broadcasts)
        text_line(out, "gpupp::broadcast(%s);", print_name(generator->printer, *symbol));
    if (!stmt->barrier.broadcasts.count)
        text_line(out, "gpupp::barrier();");
}

static bool is_shared(const Generator *generator, const Symbol *symbol) {
    return map_get(&generator->launch->placed_symbols, symbol) != NULL;
}

/* What a gpu_loop does after its barrier. */
typedef struct {
    StringVec for_all, for_leader;
} Ending;

static void end_with(Generator *generator, Ending *ending, const Symbol *symbol, const char *line) {
    StringVec *lines = is_shared(generator, symbol) ? &ending->for_leader : &ending->for_all;
    VEC_PUSH(generator->arena, *lines, line);
}

static void end_with_store(Generator *generator, Ending *ending, const Symbol *symbol,
                           const char *target, const char *value) {
    end_with(generator, ending, symbol, arena_printf(generator->arena, "%s = %s;", target, value));
}

/* Hides a variable behind a copy of the thread's own, and returns a name for the original. */
static const char *emit_own_copy(Generator *generator, Text *out, const Symbol *symbol) {
    const char *original = companion(generator, symbol, "outside");
    text_line(out, "auto &%s = %s;", original, print_name(generator->printer, symbol));
    text_line(out, "%s = %s;", copy_declaration(generator, symbol), original);
    return original;
}

static void emit_privates(Generator *generator, Text *out) {
    VEC_EACH (variable, generator->nest->nest->variables) {
        if (variable->role == ROLE_PRIVATE)
            emit_own_copy(generator, out, variable->symbol);
        if (variable->role == ROLE_PRIVATE_SECTION)
            text_line(out, "%s = %s;", copy_declaration(generator, variable->symbol),
                      emit_fixed_section(generator, out, variable));
    }
}

/* Starts the loop's own reductions and its share of the launch's ordered ones. Returns the names of
 * the partial results, and adds to `before_merge` what declares them. */
static StringVec emit_reduction_starts(Generator *generator, Text *out, StringVec *before_merge,
                                       Ending *ending) {
    Arena *arena = generator->arena;
    const NestPlan *plan = generator->nest, *outer = &generator->launch->outer;
    StringVec partials = {0};
    VEC_EACH (reduction, plan->nest->reductions) {
        if (reduction->is_section)
            continue;
        const char *target = print_name(generator->printer, reduction->value);
        const char *partial = best_name(generator, plan, reduction->value);
        if (reduction->ties == TIES_UNORDERED) {
            if (is_shared(generator, reduction->value))
                target = emit_own_copy(generator, out, reduction->value);
            VEC_PUSH(arena, *before_merge,
                     arena_printf(arena, "auto %s = %s;", partial,
                                  reduction_partial(generator, reduction)));
        }
        emit_reduction_start(generator, out, reduction, "gpupp::is_leader()");
        VEC_PUSH(arena, partials, partial);
        end_with_store(generator, ending, reduction->value, target,
                       arena_printf(arena, "%s.value", partial));
        if (reduction->index)
            end_with_store(generator, ending, reduction->index,
                           print_name(generator->printer, reduction->index),
                           arena_printf(arena, "%s.index", partial));
    }
    VEC_EACH (reduction, outer->nest->reductions) {
        if (reduction->is_section || reduction->ties == TIES_UNORDERED || !plan->needs_rank)
            continue;
        const char *partial = best_name(generator, plan, reduction->value);
        const char *whole = best_name(generator, outer, reduction->value);
        text_line(out, "auto %s = %s.restarted();", partial, whole);
        VEC_PUSH(arena, partials, partial);
        VEC_PUSH(arena, ending->for_all,
                 arena_printf(arena, "%s.offer_found(%s, %s);", whole, rank_name(generator, outer),
                              partial));
    }
    return partials;
}

/* The thread with the last iteration leaves its temporaries in shared memory. */
static StringVec emit_mailboxes(Generator *generator, Text *out, Ending *ending) {
    Arena *arena = generator->arena;
    const NestPlan *plan = generator->nest;
    StringVec at_last = {0};
    if (!plan->last_values.count)
        return at_last;
    const char *last = own_name(generator, "last_inner_rank");
    if (plan->is_ragged)
        text_line(out, "const gpupp::count %s = %s.last_rank();", last, own_name(generator, "box"));
    else
        text_line(out, "const gpupp::count %s = %s.iterations();", last, nest_value(generator));
    VEC_EACH (symbol, plan->last_values) {
        const char *box = companion(generator, *symbol, "last");
        const char *name = print_name(generator->printer, *symbol);
        text_line(out, "GPUPP_SHARED(gpupp::mailbox<%s>, %s);",
                  print_type(generator->printer, copy_type(generator, *symbol)), box);
        VEC_PUSH(arena, at_last, arena_printf(arena, "%s.put(%s);", box, name));
        end_with(generator, ending, *symbol,
                 arena_printf(arena, "if (%s > 0) %s.get(%s);", last, box, name));
    }
    return at_last;
}

static const char *fit_failure(Generator *generator) {
    const Directive *directive = generator->nest->nest->directive;
    const char *text =
        generator->nest->spread.fit == FIT_EXACT
            ? "this exact mapping has %ld iterations for %ld threads; change the launch's "
              "block_size to match, or use the fit 'loop'"
            : "this direct mapping has %ld iterations for only %ld threads; raise the launch's "
              "block_size, or use the fit 'loop'";
    return failure_literal(generator, directive->place, text);
}

static void emit_inner_iterations(Generator *generator, Text *out, const StringVec *at_last) {
    Arena *arena = generator->arena;
    const char *mapping = mapping_type(generator, generator->nest), *nest = nest_value(generator);
    if (mapping && (generator->nest->checks_fit || !generator->launch->is_spelt_out))
        text_line(out, "using %s = %s;", own_name(generator, "Threads"), mapping);
    mapping = mapping ? arena_printf(arena, "<%s>", own_name(generator, "Threads")) : "";
    bool checks_fit = generator->nest->checks_fit;
    if (checks_fit)
        text_open(out, "if (gpupp::fits%s(%s, gpupp_stop, %s))", mapping, nest,
                  fit_failure(generator));
    if (generator->launch->is_spelt_out)
        emit_plain_iterations(generator, out, at_last);
    else
        emit_iterations(generator, out,
                        arena_printf(arena, "gpupp::for_each_in_block%s(%s", mapping, nest),
                        at_last);
    if (checks_fit)
        text_close(out, "");
}

static void emit_lines(Text *out, const StringVec *lines) {
    VEC_EACH (line, *lines)
        text_line(out, "%s", *line);
}

static void emit_ending(Generator *generator, Text *out, const Ending *ending) {
    emit_lines(out, &ending->for_all);
    if (ending->for_leader.count) {
        text_open(out, "if (gpupp::is_leader())");
        emit_lines(out, &ending->for_leader);
        text_close(out, "");
    }
    if (ending->for_leader.count || generator->nest->last_values.count)
        text_line(out, "gpupp::barrier();");
}

void emit_gpu_loop(Generator *generator, Text *out, const Stmt *directive) {
    const LaunchPlan *launch = generator->launch;
    const NestPlan *plan = generator->nest = map_get(&launch->inner_plans, directive);
    emit_pragma_comment(generator, out, plan->nest->directive);
    text_open(out, "%s", "");
    if (counts_plainly(generator)) {
        emit_plain_start(generator, out, plan->nest->loops.items);
        emit_plain_trips(generator, out, plan->nest->loops.items);
    } else {
        emit_counting(generator, out);
    }
    if (plan->nest->waits_after_header)
        text_line(out, "gpupp::barrier();");

    Ending ending = {0};
    VEC_EACH (symbol, plan->finals)
        end_with_store(generator, &ending, *symbol, print_name(generator->printer, *symbol),
                       companion(generator, *symbol, "final"));
    StringVec at_last = emit_mailboxes(generator, out, &ending), before_merge = {0};
    emit_privates(generator, out);
    StringVec partials = emit_reduction_starts(generator, out, &before_merge, &ending);
    emit_inner_iterations(generator, out, &at_last);
    emit_nan_checks(generator, out);

    emit_lines(out, &before_merge);
    if (partials.count)
        text_list(out, "gpupp::reduce_in_block(", &partials, ");");
    else
        text_line(out, "gpupp::barrier();");
    emit_ending(generator, out, &ending);
    text_close(out, "");
    generator->nest = &launch->outer;
}
