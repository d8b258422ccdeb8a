#include "emit/device/loops.h"

#include "ir/expr.h"

#include <stdlib.h>

const char *mapping_type(Generator *generator, const NestPlan *plan) {
    const Spread *spread = &plan->spread;
    size_t fastest = plan->nest->loops.count - 1 - spread->fastest_loop;
    Level usual = plan->nest->directive->kind == DIRECTIVE_LOOP ? LEVEL_THREAD : LEVEL_GLOBAL;
    if (!spread->axes[0] && !fastest && spread->level == usual)
        return NULL;
    Text type = text_new(generator->arena);
    text_printf(&type, "gpupp::mapping<gpupp::level::%s, gpupp::axes::%s",
                level_name(spread->level), spread->axes[0] ? spread->axes : "all");
    if (spread->fit != FIT_LOOP || fastest)
        text_printf(&type, ", gpupp::fit::%s", fit_name(spread->fit));
    if (fastest)
        text_printf(&type, ", %zu", fastest);
    text_append(&type, ">");
    return text_string(&type);
}

static const char *test_name(BinaryOp test) {
    switch (test) {
    case BINARY_LESS: return "less";
    case BINARY_LESS_EQUAL: return "less_equal";
    case BINARY_GREATER: return "greater";
    case BINARY_GREATER_EQUAL: return "greater_equal";
    default: return "not_equal";
    }
}

static const char *counter_type(Generator *generator, const LoopForm *loop) {
    return print_type(generator->printer, copy_type(generator, loop->counter));
}

static const char *loop_name(Generator *generator, const LoopForm *loop) {
    return companion(generator, loop->counter, "loop");
}

const char *signed_step(Generator *generator, const LoopForm *loop) {
    Arena *arena = generator->arena;
    int64_t step;
    if (loop->step->kind == EXPR_INTEGER && !loop->step->constant_name &&
        expr_constant(loop->step, &step) && step > 0)
        return arena_printf(arena, "%s%lld", loop->counts_down ? "-" : "", (long long)step);
    /* A narrower signed step widens by itself, also in braces. */
    if (!loop->counts_down && loop->step->type->is_signed &&
        loop->step->type->size <= type_long.size)
        return print_expr(generator->printer, loop->step);
    Expr *wide = expr_convert(arena, &type_long, loop->step);
    if (loop->counts_down)
        wide = expr_unary(arena, UNARY_NEGATE, &type_long, wide);
    return print_expr(generator->printer, wide);
}

const char *loop_of_call(Generator *generator, const LoopForm *loop, const char *owner,
                         const char *check) {
    const char *start = print_expr(generator->printer, loop->start);
    const char *bound = print_expr(generator->printer, loop->bound);
    return arena_printf(generator->arena, "%sloop_of<%s, gpupp::test::%s>(%s%s, %s, %s)", owner,
                        counter_type(generator, loop), test_name(loop->test), check, start, bound,
                        signed_step(generator, loop));
}

static const char *counted_loop(Generator *generator, const LoopForm *loop) {
    Arena *arena = generator->arena;
    const char *counter = loop->counter->name, *owner = "gpupp::", *check = "";
    if (generator->side == PRINT_STUB) {
        owner = arena_printf(arena, "%s.", own_name(generator, "stub"));
        check = arena_printf(arena, "\"%s\", ", counter);
    } else if (is_inner(generator) && loop_may_not_end(loop)) {
        const char *text = arena_printf(
            arena, "the counter '%s' would wrap or miss its bound; check the step and the bound",
            counter);
        check = arena_printf(arena, "gpupp_stop, %s, ",
                             failure_literal(generator, loop->stmt->place, text));
    }
    return loop_of_call(generator, loop, owner, check);
}

static bool is_final(const NestPlan *plan, const Symbol *symbol) {
    const Variable *variable = nest_variable(plan->nest, symbol);
    return variable && variable->is_read_later;
}

/* The value that a final keeps if the loop never assigns it. */
static const char *value_before(Generator *generator, const Symbol *symbol) {
    if (generator->side == PRINT_KERNEL)
        return print_name(generator->printer, symbol);
    return arena_printf(generator->arena, "*%s", companion(generator, symbol, "address"));
}

static void emit_final_counter(Generator *generator, Text *out, const LoopForm *loop) {
    if (is_final(generator->nest, loop->counter))
        text_line(out, "%s = %s.end();", companion(generator, loop->counter, "final"),
                  loop_name(generator, loop));
}

static void emit_replayed_prelude(Generator *generator, Text *out, const LoopForm *loop) {
    const NestPlan *plan = generator->nest;
    VEC_EACH (stmt, loop->prelude)
        if (map_get(&plan->replayed, *stmt))
            print_stmt(generator->printer, out, *stmt);
    VEC_EACH (symbol, plan->replayed_temporaries)
        if (loop->prelude.count && is_final(plan, *symbol))
            text_line(out, "%s = %s;", companion(generator, *symbol, "final"),
                      print_name(generator->printer, *symbol));
}

/* Walks through all but the innermost loop; in a rectangle, only their last iterations matter. */
static void emit_replay(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const NestPlan *plan = generator->nest;
    const LoopForm *first = plan->nest->loops.items;
    size_t depth = plan->nest->loops.count;
    StringVec indices = {0};
    for (const LoopForm *loop = first; loop < first + depth - 1; loop++) {
        const char *name = loop_name(generator, loop), *counter;
        if (plan->is_ragged) {
            const char *index = companion(generator, loop->counter, "index");
            text_open(out, "for (gpupp::count %s = 0; %s < %s.trips; %s++)", index, index, name,
                      index);
            VEC_PUSH(arena, indices, index);
            counter = arena_printf(arena, "%s[%s]", name, index);
        } else {
            text_open(out, "if (%s.trips > 0)", name);
            counter = arena_printf(arena, "%s.last()", name);
        }
        text_line(out, "[[maybe_unused]] %s = %s;", copy_declaration(generator, loop->counter),
                  counter);
        if (loop == first)
            VEC_EACH (symbol, plan->replayed_temporaries)
                text_line(out, "%s%s%s;", copy_declaration(generator, *symbol),
                          is_final(plan, *symbol) ? " = " : "",
                          is_final(plan, *symbol) ? companion(generator, *symbol, "final") : "");
        emit_replayed_prelude(generator, out, loop + 1);
        if (loop[1].is_ragged)
            text_line(out, "const auto %s = %s;", loop_name(generator, loop + 1),
                      counted_loop(generator, loop + 1));
        emit_final_counter(generator, out, loop + 1);
    }
    if (plan->is_ragged)
        text_line(out, "%s.add({%s}, %s.trips);", own_name(generator, "box"),
                  string_join(arena, &indices, ", "), loop_name(generator, first + depth - 1));
    for (size_t level = 1; level < depth; level++)
        text_close(out, "");
}

void emit_counting(Generator *generator, Text *out) {
    const NestPlan *plan = generator->nest;
    const LoopForm *outermost = plan->nest->loops.items, *enclosing = NULL;
    VEC_EACH (loop, plan->nest->loops) {
        if (loop->is_ragged)
            continue;
        const char *name = loop_name(generator, loop), *counted = counted_loop(generator, loop);
        const bool holds =
            generator->side == PRINT_STUB && map_get(&generator->launch->holding_loops, loop->stmt);
        if (holds)
            text_line(out, "gpupp_hold_loads(%s);",
                      quoted(generator->arena, expr_describe(generator->arena, loop->bound)));
        /* The serial program does not evaluate the header of a loop that it never reaches. */
        if (enclosing && !loop_header_is_constant(loop))
            text_line(out, "const auto %s = %s.trips == 0 ? gpupp::loop<%s>{} : %s;", name,
                      loop_name(generator, enclosing), counter_type(generator, loop), counted);
        else
            text_line(out, "const auto %s = %s;", name, counted);
        if (holds)
            text_line(out, "gpupp_hold_loads(nullptr);");
        enclosing = enclosing && loop_header_is_constant(loop) ? enclosing : loop;
    }
    bool has_inner_final = false;
    VEC_EACH (symbol, plan->finals) {
        bool is_outermost = *symbol == outermost->counter;
        const char *name = companion(generator, *symbol, "final");
        text_line(out, "%s = %s%s;",
                  print_declaration(generator->printer, copy_type(generator, *symbol), name),
                  is_outermost ? loop_name(generator, outermost) : value_before(generator, *symbol),
                  is_outermost ? ".end()" : "");
        has_inner_final |= !is_outermost;
    }
    if (plan->is_ragged)
        text_line(out, "gpupp::ragged_nest<%zu> %s;", plan->nest->loops.count,
                  own_name(generator, "box"));
    if (plan->is_ragged || has_inner_final)
        emit_replay(generator, out);
}

void emit_counted_loop(Generator *generator, Text *out, const LoopForm *loop) {
    text_line(out, "const gpupp::loop<%s> %s{%s, %s, %s};", counter_type(generator, loop),
              loop_name(generator, loop), print_expr(generator->printer, loop->start),
              signed_step(generator, loop), companion(generator, loop->counter, "trips"));
}

void emit_counted_loops(Generator *generator, Text *out) {
    VEC_EACH (loop, generator->nest->nest->loops)
        if (!loop->is_ragged)
            emit_counted_loop(generator, out, loop);
}

const char *loop_trips(Generator *generator, const LoopForm *loop) {
    const NestPlan *plan = generator->nest;
    if (!plan->is_ragged)
        return arena_printf(generator->arena, "%s.trips", loop_name(generator, loop));
    return arena_printf(generator->arena, "%s.trips[%td]", own_name(generator, "box"),
                        loop - plan->nest->loops.items);
}

const char *nest_value(Generator *generator) {
    Arena *arena = generator->arena;
    StringVec loops = {0};
    VEC_EACH (loop, generator->nest->nest->loops) {
        const char *value = loop_name(generator, loop);
        if (loop->is_ragged)
            value =
                arena_printf(arena, "gpupp::indices(%s)",
                             is_inner(generator) ? loop_trips(generator, loop)
                                                 : companion(generator, loop->counter, "trips"));
        else if (is_inner(generator) && generator->nest->is_ragged)
            value = arena_printf(arena, "%s.first(%s)", value, loop_trips(generator, loop));
        VEC_PUSH(arena, loops, value);
    }
    return arena_printf(arena, "gpupp::nest(%s)", string_join(arena, &loops, ", "));
}

const char *rank_name(Generator *generator, const NestPlan *plan) {
    return own_name(generator, plan == &generator->launch->outer ? "rank" : "inner_rank");
}

const char *lambda_parameters(Generator *generator) {
    Arena *arena = generator->arena;
    const NestPlan *plan = generator->nest;
    StringVec parameters = {0};
    VEC_EACH (loop, plan->nest->loops)
        VEC_PUSH(arena, parameters,
                 loop->is_ragged ? arena_printf(arena, "gpupp::count %s",
                                                companion(generator, loop->counter, "index"))
                                 : copy_declaration(generator, loop->counter));
    if (plan->needs_rank)
        VEC_PUSH(arena, parameters,
                 arena_printf(arena, "gpupp::rank %s", rank_name(generator, plan)));
    return string_join(arena, &parameters, ", ");
}

static void emit_ragged_counter(Generator *generator, Text *out, const LoopForm *loop,
                                const char *leave) {
    const char *name = loop_name(generator, loop);
    const char *index = companion(generator, loop->counter, "index");
    text_line(out, "const auto %s = %s;", name, counted_loop(generator, loop));
    text_line(out, "if (%s >= %s.trips)", index, name);
    text_line(out, "    %s", leave);
    text_line(out, "%s = %s[%s];", copy_declaration(generator, loop->counter), name, index);
}

void emit_at_end(Generator *generator, Text *out, const char *test, const StringVec *statements) {
    text_open(out, "const auto %s = gpupp::at_end([&]", own_name(generator, "keep_last_values"));
    text_open(out, "if (%s)", test);
    VEC_EACH (line, *statements)
        text_line(out, "%s", *line);
    text_close(out, "");
    text_close(out, ");");
}

static const char *is_last_iteration(Generator *generator) {
    return arena_printf(generator->arena, "%s.value == %s%s", rank_name(generator, generator->nest),
                        own_name(generator, is_inner(generator) ? "last_inner_rank" : "last_rank"),
                        generator->nest->spread.level == LEVEL_BLOCK ? " && gpupp::is_leader()"
                                                                     : "");
}

void emit_iteration(Generator *generator, Text *out, const char *leave, const StringVec *at_last) {
    const LaunchPlan *launch = generator->launch;
    const NestPlan *plan = generator->nest;
    const Nest *nest = plan->nest;

    if (plan->spread.level == LEVEL_BLOCK && !launch->inner.count) {
        text_line(out, "if (!gpupp::is_leader())");
        text_line(out, "    %s", leave);
    }
    if (launch->is_check || launch->dependence->has_last_stores)
        text_line(out, "gpupp_watch.begin(%s);", rank_name(generator, plan));
    VEC_EACH (variable, nest->variables)
        if (variable->role == ROLE_TEMPORARY &&
            (is_inner(generator) || !map_get(&launch->placed_symbols, variable->symbol)))
            text_line(out, "%s;", copy_declaration(generator, variable->symbol));
    VEC_EACH (loop, nest->loops) {
        VEC_EACH (stmt, loop->prelude)
            print_stmt(generator->printer, out, *stmt);
        if (loop->is_ragged)
            emit_ragged_counter(generator, out, loop, leave);
    }
    if (nest->waits_after_header && !is_inner(generator))
        text_line(out, "gpupp::barrier();");
    if (at_last->count)
        emit_at_end(generator, out, is_last_iteration(generator), at_last);
    print_body(generator->printer, out, nest->body);
}

void emit_iterations(Generator *generator, Text *out, const char *call, const StringVec *at_last) {
    const Nest *nest = generator->nest->nest;
    text_open(out, "%s, [&](%s)", call, lambda_parameters(generator));
    printer_mark_parallel(generator->printer, nest->loops.items[nest->loops.count - 1].stmt);
    emit_iteration(generator, out, "return;", at_last);
    text_close(out, ");");
}
