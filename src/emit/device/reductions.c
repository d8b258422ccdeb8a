#include "emit/device/reductions.h"

#include "emit/device/loops.h"
#include "ir/expr.h"

#include <stdlib.h>

const char *reduction_op(const Reduction *reduction) {
    switch (reduction->clause->op) {
    case REDUCE_ADD: return "gpupp::op::add";
    case REDUCE_MULTIPLY: return "gpupp::op::multiply";
    case REDUCE_MIN:
    case REDUCE_MINLOC: return reduction->uses_fmin ? "gpupp::op::min_number" : "gpupp::op::min";
    case REDUCE_MAX:
    case REDUCE_MAXLOC: return reduction->uses_fmin ? "gpupp::op::max_number" : "gpupp::op::max";
    case REDUCE_BIT_AND: return "gpupp::op::bit_and";
    case REDUCE_BIT_OR: return "gpupp::op::bit_or";
    case REDUCE_BIT_XOR: return "gpupp::op::bit_xor";
    case REDUCE_AND: return "gpupp::op::logical_and";
    case REDUCE_OR: return "gpupp::op::logical_or";
    }
    abort();
}

const char *best_name(Generator *generator, const NestPlan *plan, const Symbol *value) {
    return companion(generator, value, plan == &generator->launch->outer ? "so_far" : "in_block");
}

void emit_reduction_start(Generator *generator, Text *out, const Reduction *reduction,
                          const char *counts_start) {
    Printer *printer = generator->printer;
    const char *value = print_name(printer, reduction->value);
    ReduceOp op = reduction->clause->op;
    if (reduction->ties == TIES_UNORDERED) {
        if (op == REDUCE_ADD || op == REDUCE_MULTIPLY || op == REDUCE_BIT_XOR)
            text_line(out, "gpupp::start<%s>(%s, %s);", reduction_op(reduction), value,
                      counts_start);
        return;
    }
    const char *types = print_type(printer, copy_type(generator, reduction->value));
    if (reduction->index) {
        types = arena_printf(generator->arena, "%s, %s", types,
                             print_type(printer, copy_type(generator, reduction->index)));
        value =
            arena_printf(generator->arena, "%s, %s", value, print_name(printer, reduction->index));
    }
    text_line(out, "gpupp::best<%s, gpupp::ties::%s, %s> %s{%s};", reduction_op(reduction),
              reduction->ties == TIES_FIRST ? "first" : "last", types,
              best_name(generator, generator->nest, reduction->value), value);
    if (reduction->nan_restarts)
        text_line(out, "bool %s = false;", companion(generator, reduction->value, "met_nan"));
}

const char *reduction_partial(Generator *generator, const Reduction *reduction) {
    if (reduction->ties != TIES_UNORDERED)
        return best_name(generator, generator->nest, reduction->value);
    return arena_printf(generator->arena, "gpupp::partial<%s>(%s)", reduction_op(reduction),
                        print_name(generator->printer, reduction->value));
}

static void emit_nan_failure(Generator *generator, Text *out, const char *condition, Place place) {
    text_line(out, "if (%s)", condition);
    text_line(out, "    gpupp::fail(gpupp_stop, %s);",
              failure_literal(generator, place,
                              "a NaN reached a min or max that it would restart, which cannot be "
                              "done in parallel; write 'if (e > x) x = e;' or use fmax or fmin, "
                              "which skip NaNs"));
}

void emit_nan_checks(Generator *generator, Text *out) {
    VEC_EACH (reduction, generator->nest->nest->reductions)
        if (reduction->nan_restarts && !reduction->is_section)
            emit_nan_failure(generator, out, companion(generator, reduction->value, "met_nan"),
                             reduction->clause->target.base.place);
}

static bool nan_restarts(const Nest *nest, const Symbol *value) {
    VEC_EACH (reduction, nest->reductions)
        if (reduction->value == value)
            return reduction->nan_restarts;
    return false;
}

void emit_candidate(Generator *generator, Text *out, const Stmt *stmt) {
    const Symbol *best = stmt->candidate.best;
    Text line = text_new(generator->arena);
    if (nan_restarts(generator->nest->nest, best) ||
        nan_restarts(generator->launch->outer.nest, best))
        text_printf(&line, "%s |= ", companion(generator, best, "met_nan"));
    text_printf(&line, "%s.offer(%s, %s", best_name(generator, generator->nest, best),
                rank_name(generator, generator->nest),
                print_expr(generator->printer, stmt->candidate.value));
    if (stmt->candidate.index)
        text_printf(&line, ", %s", print_expr(generator->printer, stmt->candidate.index));
    text_line(out, "%s);", text_string(&line));
}

const char *atomic_op(AtomicOp op) {
    switch (op) {
    case ATOMIC_ADD: return "add";
    case ATOMIC_SUBTRACT: return "subtract";
    case ATOMIC_SUBTRACT_FROM: return "subtract_from";
    case ATOMIC_MULTIPLY: return "multiply";
    case ATOMIC_BIT_AND: return "bit_and";
    case ATOMIC_BIT_OR: return "bit_or";
    case ATOMIC_BIT_XOR: return "bit_xor";
    case ATOMIC_AND: return "logical_and";
    case ATOMIC_OR: return "logical_or";
    case ATOMIC_MIN: return "min";
    case ATOMIC_MAX: return "max";
    case ATOMIC_FMIN: return "min_number";
    case ATOMIC_FMAX: return "max_number";
    }
    abort();
}

void emit_atomic(Generator *generator, Text *out, const Stmt *stmt) {
    Arena *arena = generator->arena;
    Printer *printer = generator->printer;
    const char *target = print_lvalue(printer, stmt->atomic.target);
    const Symbol *section = stmt->atomic.section;
    if (nest_reduction(generator->launch->outer.nest, section))
        target = arena_printf(arena, "%s[%s]", companion(generator, section, "section"), target);
    const char *function = stmt == generator->launch->deferred_atomic
                               ? "return gpupp::deferred_atomic"
                               : "gpupp::atomic";
    const char *update =
        arena_printf(arena, "%s<gpupp::op::%s>(%s, %s)", function, atomic_op(stmt->atomic.op),
                     target, print_expr(printer, stmt->atomic.value));
    if (stmt->atomic.rejects_nan)
        emit_nan_failure(generator, out, arena_printf(arena, "%s.met_nan", update), stmt->place);
    else if (stmt->atomic.capture)
        text_line(out, "%s = %s.%s;", print_lvalue(printer, stmt->atomic.capture), update,
                  stmt->atomic.captures_new_value ? "after" : "before");
    else
        text_line(out, "%s;", update);
}
