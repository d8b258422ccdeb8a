#include "emit/device/stub.h"

#include "emit/common/spelling.h"
#include "emit/device/arrays.h"
#include "emit/device/independence.h"
#include "emit/device/loops.h"
#include "emit/device/site.h"
#include "emit/device/teams.h"
#include "emit/device/tiles.h"
#include "ir/expr.h"

#include <stdlib.h>

static const char *section_name(Generator *generator, const Section *section) {
    const LaunchPlan *launch = generator->launch;
    size_t number = 0;
    while (launch->sections.items[number] != section)
        number++;
    return own_name(generator, launch->sections.count == 1
                                   ? "section"
                                   : arena_printf(generator->arena, "section_%zu", number + 1));
}

/* The bytes of a private or reduced section. */
static const char *section_of(Generator *generator, const Symbol *symbol) {
    const Nest *nest = generator->nest->nest;
    VEC_EACH (reduction, nest->reductions)
        if (reduction->value == symbol)
            return reduction->is_inferred ? companion(generator, symbol, "bytes")
                                          : section_name(generator, &reduction->clause->target);
    return section_name(generator, nest_variable(nest, symbol)->section);
}

static void emit_signature(Generator *generator, Text *out, const char *name) {
    Arena *arena = generator->arena;
    const LaunchPlan *launch = generator->launch;
    StringVec parameters = {0};
    VEC_PUSH(arena, parameters,
             arena_printf(arena, "gpupp_launch *%s", own_name(generator, "launch")));
    VEC_EACH (passed, launch->passed) {
        const Symbol *symbol = passed->symbol;
        VEC_PUSH(arena, parameters,
                 passed->by_address
                     ? print_declaration(generator->printer, type_pointer_to(arena, symbol->type),
                                         companion(generator, symbol, "address"))
                     : copy_declaration(generator, symbol));
    }
    VEC_EACH (section, launch->sections)
        VEC_PUSH(arena, parameters,
                 arena_printf(arena, "gpupp_bytes %s", section_name(generator, *section)));
    emit_line_marker(generator, out, launch->outer.nest->directive->place);
    text_list(out, arena_printf(arena, "extern \"C\" int %s(", name), &parameters, ") {");
    out->depth++;
}

static void emit_load(Generator *generator, Text *out, const Symbol *symbol, const char *from) {
    text_line(out, "%s = %s;", copy_declaration(generator, symbol), from);
}

/* NULL if it starts from its own value. */
static const Expr *start_of(const Generator *generator, const Symbol *symbol) {
    const Idioms *idioms = generator->launch->outer.nest->idioms;
    return idioms ? map_get(&idioms->starts, symbol) : NULL;
}

/* Reduction targets wait until there is an iteration, since `p->sum` may have a null `p`. */
static void emit_passed_values(Generator *generator, Text *out, bool of_reductions) {
    VEC_EACH (passed, generator->launch->passed) {
        const Variable *variable = passed->variable;
        if (!passed->by_address || of_reductions != (variable == NULL))
            continue;
        const char *address = companion(generator, passed->symbol, "address");
        if (variable && variable->role == ROLE_MEMORY)
            text_line(out, "[[maybe_unused]] auto &%s = *%s;",
                      print_name(generator->printer, passed->symbol), address);
        else if (!variable && start_of(generator, passed->symbol))
            emit_load(generator, out, passed->symbol,
                      print_expr(generator->printer, start_of(generator, passed->symbol)));
        else if (!variable || variable->is_read_on_entry)
            emit_load(generator, out, passed->symbol,
                      arena_printf(generator->arena, "gpupp::newest(*%s)", address));
    }
}

static void emit_hoisted(Generator *generator, Text *out) {
    VEC_EACH (hoisted, generator->launch->footprint->hoisted)
        emit_load(generator, out, hoisted->symbol,
                  print_hoisted(generator->arena, generator->printer, hoisted));
}

/* A loop that ran on the host has set its counters itself. */
static void emit_finish(Generator *generator, Text *out) {
    const char *on_host = own_name(generator, "on_host");
    text_open(out, "const auto %s = [&](int %s)", own_name(generator, "finish"), on_host);
    text_open(out, "if (!%s)", on_host);
    VEC_EACH (symbol, generator->nest->finals)
        text_line(out, "*%s = %s;", companion(generator, *symbol, "address"),
                  companion(generator, *symbol, "final"));
    text_close(out, "");
    text_line(out, "return %s;", on_host);
    text_close(out, ";");
}

static void emit_run(Generator *generator, Text *out, const char *method,
                     const StringVec *arguments) {
    bool has_finals = generator->nest->finals.count > 0;
    const char *head = arena_printf(generator->arena, "return %s%s%s.%s(",
                                    has_finals ? own_name(generator, "finish") : "",
                                    has_finals ? "(" : "", own_name(generator, "stub"), method);
    text_list(out, head, arguments, has_finals ? "));" : ");");
}

static void emit_cover(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const NestPlan *plan = generator->nest;
    const char *mapping = mapping_type(generator, plan), *trips = own_name(generator, "box");
    if (!plan->is_ragged) {
        StringVec each = {0};
        VEC_EACH (loop, plan->nest->loops)
            VEC_PUSH(arena, each, loop_trips(generator, loop));
        trips = arena_printf(arena, "{%s}", string_join(arena, &each, ", "));
    }
    text_line(out, "if (!%s.covers%s(%s))", own_name(generator, "stub"),
              mapping ? arena_printf(arena, "<%s>", mapping) : "", trips);
    out->depth++;
    if (plan->nest->idioms && plan->nest->idioms->needs_iterations)
        text_line(out, "return %s.leave_to_host(); // which runs the header",
                  own_name(generator, "stub"));
    else
        emit_run(generator, out, "run_nothing", &(StringVec){0});
    out->depth--;
}

static void emit_memory(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const LaunchPlan *launch = generator->launch;
    StringVec loops = {0};
    VEC_EACH (loop, launch->outer.nest->loops)
        VEC_PUSH(arena, loops,
                 loop->is_ragged ? NULL : companion(generator, loop->counter, "loop"));
    StubScope scope = {launch, invariants_new(generator->printer, out, loops),
                       .guarded_locals = &generator->residency->guarded_locals};
    VEC_EACH (section, launch->sections)
        VEC_PUSH(arena, scope.sections,
                 (SectionValue){*section, section_name(generator, *section)});
    VEC_EACH (passed, launch->passed)
        if (passed->by_address && passed->variable && passed->variable->role == ROLE_MEMORY)
            map_put(arena, &scope.addresses, passed->symbol,
                    (void *)companion(generator, passed->symbol, "address"));
    if (launch->footprint->window_count)
        text_line(out, "gpupp::windows<%zu> gpupp_windows = {};", launch->footprint->window_count);
    emit_arrays(arena, generator->printer, out, &scope);
    if (launch->footprint->roots.count)
        text_line(out, "%s.uses(gpupp_arrays);", own_name(generator, "stub"));
    if (launch->footprint->has_checks)
        text_line(out, "%s.checks_bounds(gpupp_windows);", own_name(generator, "stub"));
    if (launch->outer.nest->arrangement)
        emit_arrangement_facts(generator, out, &scope.invariants->notation);
    if (launch_tiling(launch))
        emit_tiling_sizes(generator, out);
    emit_patterns(generator, out, &scope.invariants->notation);
}

static const char *result_value(Generator *generator, const Result *result) {
    Arena *arena = generator->arena;
    const Symbol *symbol = result->symbol;
    const Idioms *idioms = generator->launch->outer.nest->idioms;
    const char *value = arena_printf(
        arena, "gpupp::%s(%s, %s, %zu)", result->is_reduction ? "reduced" : "last_value",
        quoted(arena, symbol->is_lasting ? symbol_describe(symbol) : result->name),
        companion(generator, symbol, "address"), result->offset);
    if (idioms && (symbol == idioms->jump_number || symbol == idioms->returned))
        return arena_printf(arena, "gpupp::unverified(%s)", value);
    const Expr *start = start_of(generator, symbol);
    VEC_EACH (hoisted, generator->launch->footprint->hoisted)
        if (start && start->kind == EXPR_SYMBOL && start->symbol == hoisted->symbol &&
            symbol->is_lasting && !hoisted->is_certain)
            return arena_printf(arena, "gpupp::if_changed(%s, %s)", value,
                                print_name(generator->printer, hoisted->symbol));
    return value;
}

static void emit_idiom_facts(Generator *generator, Text *out, const Idioms *idioms) {
    const char *stub = own_name(generator, "stub");
    VEC_EACH (hazard, idioms->hazards)
        text_line(out, "%s.is_wrong_if(%s);", stub, print_expr(generator->printer, *hazard));
    if (idioms_regroup_sums(idioms))
        text_line(out, "%s.regroups_sums();", stub);
    if (idioms_need_check(idioms))
        text_line(out, "%s.needs_check();", stub);
}

static void emit_results(Generator *generator, Text *out) {
    const char *name = own_name(generator, "results");
    text_open(out, "const gpupp_result %s[] =", name);
    VEC_EACH (result, generator->launch->results)
        text_line(out, "%s,", result_value(generator, result));
    text_close(out, ";");
    text_line(out, "%s.returns(%s);", own_name(generator, "stub"), name);
}

static void emit_held(Generator *generator, Text *out) {
    Arena *arena = generator->arena;
    const char *stub = own_name(generator, "stub");
    VEC_EACH (held, generator->launch->held) {
        const Symbol *whole = expr_variable(held->lvalue);
        const char *address = whole && whole->type->kind != TYPE_ARRAY
                                  ? companion(generator, whole, "address")
                                  : NULL;
        const char *name = quoted(arena, expr_describe(arena, held->lvalue));
        if (held->is_changed)
            text_line(out, "%s.changes(%s, %s);", stub, name, address);
        else
            text_line(out, "%s.holds<%s>(%s, %s);", stub,
                      print_type(generator->printer, held->lvalue->type), name,
                      print_location(arena, generator->printer, held->lvalue, address));
    }
}

static void emit_inferred_sections(Generator *generator, Text *out) {
    const Footprint *footprint = generator->launch->footprint;
    VEC_EACH (reduction, generator->nest->nest->reductions)
        for (size_t array = 0; reduction->is_inferred && array < footprint->roots.count; array++)
            if (footprint->roots.items[array].symbol == reduction->value)
                text_line(out, "const gpupp_bytes %s = %s.inferred_section(gpupp_arrays[%zu]);",
                          section_of(generator, reduction->value), own_name(generator, "stub"),
                          array);
}

/* Reserves the shared or scratch memory of one variable, and returns the name of its place. */
static const char *emit_reservation(Generator *generator, Text *out, const LaunchPlan *kernel,
                                    const Argument *argument) {
    const Symbol *symbol = argument->symbol;
    const bool is_scratch = argument->kind == ARGUMENT_SCRATCH_SLOT,
               is_teams = argument->kind == ARGUMENT_TEAM_OFFSET;
    const char *name = companion(generator, symbol,
                                 kernel->is_check ? "check_slot"
                                 : is_teams || argument->kind == ARGUMENT_SHARED_OFFSET ? "offset"
                                                                                        : "slot");
    const Placed *placed = NULL;
    VEC_EACH (candidate, kernel->placed)
        placed = candidate->symbol == symbol ? candidate : placed;

    const char *method = kernel->is_check ? "check_scratch"
                         : is_scratch     ? "scratch"
                         : is_teams       ? "team_array"
                         : placed         ? "shared"
                                          : "section",
               *size;
    if (!placed)
        size = section_of(generator, symbol);
    else if (!placed->length)
        size = arena_printf(generator->arena, "1, %lld", (long long)symbol->type->size);
    else
        size = arena_printf(generator->arena, "%s, sizeof(%s)",
                            print_expr(generator->printer, placed->length),
                            print_type(generator->printer, symbol->type->target));
    text_line(out, "const auto %s = %s.%s(\"%s\", %s);", name, own_name(generator, "stub"), method,
              symbol->name, size);
    return name;
}

static const char *emit_argument(Generator *generator, Text *out, const LaunchPlan *kernel,
                                 const Argument *argument) {
    const NestPlan *plan = generator->nest;
    switch (argument->kind) {
    case ARGUMENT_TRIPS:
        VEC_EACH (loop, plan->nest->loops)
            if (loop->counter == argument->symbol)
                return loop_trips(generator, loop);
        break;
    case ARGUMENT_LAST_RANK:
        return arena_printf(generator->arena, "%s.last_rank()",
                            own_name(generator, plan->is_ragged ? "box" : "stub"));
    case ARGUMENT_VALUE:
    case ARGUMENT_START_VALUE: return print_name(generator->printer, argument->symbol);
    case ARGUMENT_ADDRESS: return companion(generator, argument->symbol, "address");
    case ARGUMENT_SECTION_BYTES: return section_of(generator, argument->symbol);
    case ARGUMENT_SECTION_SLOT:
    case ARGUMENT_SHARED_OFFSET:
    case ARGUMENT_TEAM_OFFSET:
    case ARGUMENT_SCRATCH_SLOT: return emit_reservation(generator, out, kernel, argument);
    case ARGUMENT_WINDOWS: return "gpupp_windows";
    }
    abort();
}

static void emit_check(Generator *generator, Text *out, const LaunchPlan *check) {
    StringVec arguments = {0};
    VEC_PUSH(generator->arena, arguments, own_name(generator, "stub"));
    VEC_EACH (argument, check->arguments)
        VEC_PUSH(generator->arena, arguments, emit_argument(generator, out, check, argument));
    text_list(
        out, arena_printf(generator->arena, "const gpupp::check %s(", own_name(generator, "check")),
        &arguments, ");");
}

static void emit_period(Generator *generator, Text *out) {
    const Nest *nest = generator->launch->outer.nest;
    if (nest->period.length < 2)
        return;
    LoopForm loop = nest->period.loop;
    loop.start = expr_symbol(generator->arena, loop.counter, loop.stmt->place);
    text_line(out, "if (%s.trips %% %d != 0)", loop_of_call(generator, &loop, "gpupp::", ""),
              nest->period.length);
    text_line(out, "    return 1; // the pointers would not end where they are");
}

void emit_stub(Generator *generator, Text *out, const LaunchPlan *launch, const char *name) {
    generator_begin(generator, launch, PRINT_STUB);
    const char *site = emit_site(generator, out);
    text_gap(out);
    emit_signature(generator, out, name);
    const char *stub = own_name(generator, "stub"), *handle = own_name(generator, "launch");
    text_line(out, "if (!gpupp_offloads(&%s, %s))", site, handle);
    text_line(out, "    return 1; // the host runs the loop");
    text_line(out, "gpupp::stub %s(%s, %s);", stub, site, handle);
    emit_passed_values(generator, out, false);
    emit_period(generator, out);
    emit_hoisted(generator, out);
    emit_counting(generator, out);
    if (launch->outer.finals.count)
        emit_finish(generator, out);
    const Idioms *idioms = launch->outer.nest->idioms;
    const bool has_early_results = idioms && idioms->needs_iterations;
    if (launch->results.count && has_early_results)
        emit_results(generator, out);
    emit_cover(generator, out);

    text_gap(out);
    emit_passed_values(generator, out, true);
    emit_memory(generator, out);
    if (launch->results.count && !has_early_results)
        emit_results(generator, out);
    if (idioms)
        emit_idiom_facts(generator, out, idioms);
    emit_held(generator, out);
    emit_inferred_sections(generator, out);
    if (launch->pack)
        text_line(out, "%s.packs(%s);", stub,
                  companion(generator, launch->outer.nest->loops.items[0].counter, "loop"));
    if (launch->check)
        emit_check(generator, out, launch->check);
    StringVec arguments = {0};
    VEC_EACH (argument, launch->arguments)
        VEC_PUSH(generator->arena, arguments, emit_argument(generator, out, launch, argument));
    const WorkMembers members = passed_work_members(launch);
    VEC_EACH (member, members)
        VEC_PUSH(generator->arena, arguments,
                 arena_printf(generator->arena, "%s.work.%s", stub, member->name));
    emit_run(generator, out, takes_whole_work(launch) ? "run" : "run_plain", &arguments);
    text_close(out, "");
}
