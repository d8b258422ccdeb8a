/* Guards inside an expression. Each goes around the very access or call that needs it, so it is
 * exact, and is skipped where that is. */
#include "ir/expr.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "residency/lvalues.h"
#include "residency/placer.h"

#include <gpupp/abi/host.h>
#include <string.h>

/* The results of placing guards in a part of an expression. */
enum {
    FAILED = 1,
    /* A guard there is void if a launch comes between it and its access. C leaves the order of most
     * operands open, so that must not be beside it. */
    PENDING = 2,
};

static unsigned place_in(Placer *placer, Expr *expr, const Use *use);

static unsigned add_around(Placer *placer, GuardKind kind, const Expr *expr, Guard guard) {
    if (span_is_empty(expr->span))
        return FAILED;
    guard.kind = kind;
    guard.span = expr->span;
    guard.place = expr->place;
    placer_add(placer, guard);
    return PENDING;
}

static unsigned add_demands(Placer *placer, const Expr *expr, Demands demands) {
    return demands.count ? add_around(placer, GUARD_EXPRESSION, expr, (Guard){.demands = demands})
                         : 0;
}

static bool is_sequenced(const Expr *expr) {
    if (expr->kind != EXPR_BINARY)
        return expr->kind == EXPR_CONDITIONAL;
    return expr->binary.op == BINARY_COMMA || expr->binary.op == BINARY_AND ||
           expr->binary.op == BINARY_OR;
}

static unsigned place_in_parts(Placer *placer, Expr *expr) {
    static const Use read = USE_READ, write = USE_WRITE;
    const Parts parts = expr_parts(placer->arena, expr);
    size_t launching = 0;
    VEC_EACH (part, parts)
        launching += placer_launches(placer, part->expr);
    unsigned all = 0;
    VEC_EACH (part, parts) {
        const Use *use = part->role == OPERAND_ADDRESS   ? NULL
                         : part->role == OPERAND_WRITTEN ? &write
                                                         : &read;
        const unsigned result = place_in(placer, part->expr, use);
        const bool is_beside_launch = launching > placer_launches(placer, part->expr);
        all |= result | (result & PENDING && is_beside_launch && !is_sequenced(expr) ? FAILED : 0);
    }
    return all;
}

static bool find_compound_literal(Expr *expr, void *is_found) {
    *(bool *)is_found |= expr->kind == EXPR_COMPOUND_LITERAL;
    return true;
}

/* The guard takes its address inside a block, where a compound literal would end too soon. */
static bool can_take_address(Expr *lvalue) {
    if (lvalue->type->size <= 0)
        return false;
    for (const Expr *part = lvalue; part; part = expr_enclosing_lvalue(part)) {
        if (part->kind == EXPR_UNARY && !expr_is_indirect(part))
            return false;
        if (part->kind != EXPR_MEMBER)
            continue;
        const Field *field = part->member.field;
        const int64_t align = field->type->align > 0 ? field->type->align : 1;
        if (field->is_bit_field || part->member.object->type->record->align < align ||
            field->bit_offset / 8 % align != 0)
            return false;
    }
    bool has_literal = false;
    walk_expr(&(Walker){.expr = find_compound_literal, .context = &has_literal}, lvalue);
    return !has_literal;
}

static bool needs_guard(const Placer *placer, const Expr *lvalue) {
    return !placer->is_covered && expr_is_load(lvalue) &&
           lvalue_may_be_resident(&placer->functions.guarded_variables, lvalue);
}

static unsigned place_in_lvalue(Placer *placer, Expr *lvalue, Use use) {
    if (lvalue_synchronises(lvalue))
        return FAILED;
    unsigned result = 0;
    if (needs_guard(placer, lvalue))
        result =
            can_take_address(lvalue)
                ? add_around(
                      placer, GUARD_LVALUE, lvalue,
                      (Guard){.use = use,
                              .slot = placer_slot(placer, expr_describe(placer->arena, lvalue))})
                : FAILED;
    return result | place_in_parts(placer, lvalue);
}

/* In `a[i] = f()`, the store is guarded once the call has returned. */
static unsigned place_in_late_store(Placer *placer, Expr *assignment) {
    Expr *target = assignment->assign.target, *value = assignment->assign.value;
    if (!can_take_address(target) || lvalue_synchronises(target))
        return FAILED;
    const Use use = expr_is_plain_store(assignment) ? USE_OVERWRITE : USE_WRITE;
    return add_around(placer, GUARD_STORE, target, (Guard){0}) | place_in_parts(placer, target) |
           add_around(placer, GUARD_STORED_VALUE, value, (Guard){.use = use}) |
           place_in(placer, value, &(Use){USE_READ});
}

static bool is_late_store(const Placer *placer, const Expr *expr) {
    return expr->kind == EXPR_ASSIGN && placer_unsettles(placer, expr->assign.value) &&
           !placer_launches(placer, expr->assign.target) &&
           needs_guard(placer, expr->assign.target);
}

static bool arguments_launch(const Placer *placer, const Expr *call) {
    VEC_EACH (argument, call->call.arguments)
        if (placer_launches(placer, *argument))
            return true;
    return false;
}

/* Guards what the callee touches before the call, and with that all that the arguments touch. */
static unsigned place_summary(Placer *placer, Expr *call, unsigned (*rest)(Placer *, Expr *)) {
    if (placer->is_covered)
        return rest(placer, call);
    if (arguments_launch(placer, call))
        return FAILED;
    Demands demands;
    summarize_accesses(placer, stmt_of_expr(placer->arena, call), &demands);
    placer->is_covered = true;
    const unsigned result = add_demands(placer, call, demands) | rest(placer, call);
    placer->is_covered = false;
    return result;
}

static unsigned place_in_library_arguments(Placer *placer, Expr *expr) {
    const HostCall call = call_read(&placer->functions, expr).library;
    unsigned result = 0;
    if (call.freed)
        result |= add_around(placer, GUARD_FREED, call.freed, (Guard){0});
    if (call.reallocated)
        result |= add_around(placer, GUARD_REALLOCATED, call.reallocated, (Guard){0});
    if (call.stream)
        result |= add_around(placer, GUARD_STREAM, call.stream, (Guard){0});
    if (result && arguments_launch(placer, expr))
        return FAILED;
    return result | place_in_parts(placer, expr);
}

static unsigned place_flush(Placer *placer, Expr *expr, const char *why, const char *remedy) {
    return add_demands(placer, expr,
                       demand_flush(placer, stmt_of_expr(placer->arena, expr), why, remedy));
}

/* Around its argument, a string's guard needs no address beforehand, as for `printf("%s", f(x))`.
 */
static bool guards_strings_in_place(const Placer *placer, const Expr *expr, const HostCall *call) {
    bool has_computed = false;
    VEC_EACH (use, call->uses) {
        const Expr *argument = expr->call.arguments.items[use->argument];
        if (!use->is_string || span_is_empty(argument->span))
            return false;
        has_computed |= expr_without_conversions(argument)->kind == EXPR_CALL;
    }
    return has_computed && !placer->is_covered && !arguments_launch(placer, expr);
}

static unsigned place_in_library_call(Placer *placer, Expr *expr, const Call *call) {
    if (call->callee)
        placer_enqueue(placer, call->callee);
    /* Inside a macro, exit is left to the runtime, which then cannot name the line. */
    if (call->library.kind == HOST_EXIT && !span_is_empty(expr->span) &&
        !arguments_launch(placer, expr)) {
        Demands demands = {0};
        VEC_PUSH(placer->arena, demands,
                 (Demand){DEMAND_ALL, USE_WRITE, .why = "a call to 'exit'"});
        return add_demands(placer, expr, demands);
    }
    if (call->library.format) {
        Demands demands = {0};
        VEC_PUSH(placer->arena, demands,
                 (Demand){DEMAND_FORMAT, .pointer = call->library.format->name,
                          .begin = call->library.list->name});
        if (add_demands(placer, expr, demands) & FAILED)
            return FAILED;
    }
    if (guards_strings_in_place(placer, expr, &call->library)) {
        VEC_EACH (use, call->library.uses)
            add_around(placer, GUARD_STRING, expr->call.arguments.items[use->argument], (Guard){0});
        return PENDING | place_in_library_arguments(placer, expr);
    }
    return call->library.uses.count ? place_summary(placer, expr, place_in_library_arguments)
                                    : place_in_library_arguments(placer, expr);
}

static bool is_far(const FunctionFacts *callee) { return callee && !callee->is_editable; }

/* Tells a launching function that its caller has guards. */
static unsigned mark_call(Placer *placer, const Expr *expr, const FunctionFacts *callee) {
    return is_far(callee)
               ? add_around(placer, GUARD_FAR_CALL, expr, (Guard){.callee = callee->function})
               : add_around(placer, GUARD_CALL, expr, (Guard){0});
}

static unsigned place_in_pointer_call(Placer *placer, Expr *expr, const Call *call) {
    VEC_EACH (target, call->targets) {
        placer_enqueue(placer, *target);
        placer_declare_entry(placer, *target);
    }
    const unsigned result = add_around(placer, GUARD_CALLEE, expr->call.pointer,
                                       (Guard){.use = call->may_launch ? USE_WRITE : USE_READ});
    return (placer_launches(placer, expr->call.pointer) ? FAILED : result & FAILED) |
           place_in_parts(placer, expr);
}

static unsigned place_in_call(Placer *placer, Expr *expr) {
    const Call call = call_read(&placer->functions, expr);
    switch (call.kind) {
    case CALL_LIBRARY: return place_in_library_call(placer, expr, &call);
    case CALL_UNSEEN:
        if (call.targets.count > 0 && !span_is_empty(expr->call.pointer->span) &&
            !arguments_launch(placer, expr))
            return place_in_pointer_call(placer, expr, &call);
        return place_flush(placer, expr, call.why, call.remedy);
    case CALL_VISIBLE:
        if (call.callee->is_editable && (!placer->is_covered || call.callee->traits & NEEDS_EDITS))
            placer_enqueue(placer, call.callee);
        if (!call.callee->is_editable && call.callee->traits & TOUCHES)
            return place_summary(placer, expr, place_in_parts);
        return place_in_parts(placer, expr);
    case CALL_LAUNCHING: break;
    }
    unsigned result = 0;
    if (call.callee) {
        result = mark_call(placer, expr, call.callee);
        /* Another file's function may turn out to need a flush. */
        if (!is_far(call.callee))
            result &= FAILED;
        else if (arguments_launch(placer, expr))
            return FAILED;
    }
    return result | place_in_parts(placer, expr);
}

/* `use` is NULL if only the address of an lvalue is wanted. */
static unsigned place_in(Placer *placer, Expr *expr, const Use *use) {
    if (use && expr_is_load(expr))
        return place_in_lvalue(placer, expr, *use);
    if (expr->kind == EXPR_CALL)
        return place_in_call(placer, expr);
    if (expr->kind == EXPR_STATEMENTS || expr->kind == EXPR_UNSUPPORTED)
        return FAILED;
    if (is_late_store(placer, expr))
        return place_in_late_store(placer, expr);
    return place_in_parts(placer, expr);
}

/* `a[0] = x` need not wait for the old value. */
static bool is_plain_store(const Placer *placer, Expr *expr) {
    if (expr->kind != EXPR_ASSIGN || expr->assign.op != BINARY_NONE ||
        !needs_guard(placer, expr->assign.target))
        return false;
    return !may_access_resident(&placer->functions.guarded_variables, NULL, expr->assign.value);
}

/* Nor need `u[0] = u[n]`, which matters where updates are to move all that moves. */
static bool is_store_to_update(const Placer *placer, const Expr *expr) {
    return placer->functions.regions.has_updates && expr_is_plain_store(expr) &&
           !placer_launches(placer, expr) && needs_guard(placer, expr->assign.target) &&
           !span_is_empty(expr->assign.value->span);
}

/* Only a launching function may void the guards that a caller has hoisted. */
static bool runs_on_device(Placer *placer, const Expr *expr) {
    int64_t size;
    const HostFunction *known = expr->kind == EXPR_CALL ? host_function(expr->call.function) : NULL;
    if (!known || known->kind != HOST_BULK || placer->is_covered || span_is_empty(expr->span) ||
        expr->call.arguments.count != 3 ||
        (expr_constant(expr->call.arguments.items[2], &size) &&
         size < GPUPP_LEAST_BYTES_ON_DEVICE) ||
        !pointee_may_be_resident(&placer->functions.guarded_variables,
                                 expr->call.arguments.items[0]))
        return false;
    const char *name = expr->call.function->name;
    const char *text = placer->own->unit->file->text + expr->span.begin;
    if (strncmp(text, name, strlen(name)) != 0)
        return false;
    size_t length = strlen(name) + strspn(text + strlen(name), " \t");
    if (text[length] != '(')
        return false;
    placer_add(placer, (Guard){GUARD_ON_DEVICE,
                               {expr->span.begin, expr->span.begin + (unsigned)length + 1},
                               .place = expr->place,
                               .keeps_guards =
                                   !(function_facts(&placer->functions, placer->function)->traits &
                                     LAUNCHES)});
    return true;
}

static unsigned place_at_top(Placer *placer, Expr *expr) {
    if (runs_on_device(placer, expr))
        return place_in_parts(placer, expr);
    if (is_plain_store(placer, expr))
        return place_in_lvalue(placer, expr->assign.target, USE_OVERWRITE) |
               place_in(placer, expr->assign.value, &(Use){USE_READ});
    if (is_store_to_update(placer, expr))
        return place_in_late_store(placer, expr);
    return place_in(placer, expr, &(Use){USE_READ});
}

/* Each value in braces is a full expression of its own, but their order is open. */
static bool place_in_initializer(Placer *placer, Expr *initializer, bool launches) {
    VEC_EACH (item, initializer->initializer) {
        Expr *value = item->value;
        if (value->kind == EXPR_INITIALIZER) {
            if (!place_in_initializer(placer, value, launches))
                return false;
        } else if (launches) {
            if (may_access_resident(&placer->functions.guarded_variables, NULL, value) &&
                place_flush(placer, value, "a launching call among initialisers",
                            "call it in a statement of its own") &
                    FAILED)
                return false;
        } else if (!place_in_full_expr(placer, value)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    Placer *placer;
    Demands demands;
    unsigned result;
    size_t calls; /* that launch */
    const FunctionFacts *far_callee;
} Repeat;

static bool repeat_after_launch(Expr *expr, void *context) {
    Repeat *repeat = context;
    Placer *placer = repeat->placer;
    if (expr->kind == EXPR_STATEMENTS)
        repeat->result |= FAILED;
    const Call call = expr->kind == EXPR_CALL ? call_read(&placer->functions, expr) : (Call){0};
    if (call.kind != CALL_LAUNCHING)
        return true;
    const GuardKind kind = expr->type->kind == TYPE_VOID ? GUARD_AFTER_CALL : GUARD_AFTER_VALUE;
    if (repeat->demands.count)
        repeat->result |= add_around(placer, kind, expr, (Guard){.demands = repeat->demands});
    repeat->calls++;
    if (is_far(call.callee))
        repeat->far_callee = call.callee;
    if (call.callee)
        repeat->result |= mark_call(placer, expr, call.callee);
    return true;
}

/* For an access beside a launching call: guards all that the expression touches both before it and
 * after each such call, which is right in whichever order the compiler takes them. */
static bool place_around_launches(Placer *placer, Expr *expr) {
    Repeat repeat = {placer, summarize_all(placer, stmt_of_expr(placer->arena, expr)), .result = 0};
    if (demands_everything(&repeat.demands))
        return false;
    const size_t placed = placer->own->residency.guards.count;
    repeat.result = add_demands(placer, expr, repeat.demands);
    walk_expr(&(Walker){.expr = repeat_after_launch, .context = &repeat}, expr);
    /* Another file's function may need a flush, which a launch beside it could undo. */
    if (repeat.far_callee && repeat.calls > 1)
        return false;
    if (!(repeat.result & FAILED))
        return true;
    /* A macro that touches nothing itself, as in `assert(norm(u) < 1)`, is marked from outside.
     * That serves the first call that it makes; any other flushes on return. */
    placer->own->residency.guards.count = placed;
    return repeat.demands.count == 0 && !(mark_call(placer, expr, repeat.far_callee) & FAILED);
}

bool place_in_full_expr(Placer *placer, Expr *expr) {
    if (!expr)
        return true;
    const bool launches = placer_launches(placer, expr);
    if (!launches && !placer->may_hold) {
        placer->may_hold = placer_leaves(placer, expr);
        return true;
    }
    placer->may_hold |= placer_leaves(placer, expr);
    if (expr->kind == EXPR_INITIALIZER)
        return place_in_initializer(placer, expr, launches);
    const size_t placed = placer->own->residency.guards.count;
    if (!(place_at_top(placer, expr) & FAILED))
        return true;
    placer->own->residency.guards.count = placed;
    if (launches && place_around_launches(placer, expr))
        return true;
    placer->own->residency.guards.count = placed;
    const Demands demands =
        launches ? demand_flush(placer, stmt_of_expr(placer->arena, expr),
                                "a launching call in a macro, or beside another access",
                                "call it in a statement of its own")
                 : summarize_all(placer, stmt_of_expr(placer->arena, expr));
    return !(add_demands(placer, expr, demands) & FAILED);
}
