/* Replaces the members and sizes that a launch cannot change by variables that the stub loads once.
 */
#include "outline/outline.h"

#include "facts/trace/launch.h"
#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/stand_in.h"
#include "ir/walk.h"
#include "outline/written_members.h"

typedef struct {
    Symbol *symbol;
    const Expr *value;
} Replacement;

typedef struct {
    Arena *arena;
    Nest *launch;
    WrittenMembers written;
    Map by_text;   /* Replacement */
    Map places;    /* the lvalues that are written, or whose address is taken */
    Map changing;  /* variables of which a gpu_loop makes copies */
    Map readable;  /* pointers that the first loop's header is certain to follow */
    ExprVec sizes; /* see note_sizes */
} Hoister;

static void add_hoisted(Hoister *hoister, Hoisted hoisted) {
    VEC_PUSH(hoister->arena, hoister->launch->hoisted, hoisted);
    map_put(hoister->arena, &hoister->launch->hoisted_values, hoisted.symbol, hoisted.value);
}

static bool has_role(const Hoister *hoister, const Symbol *symbol, Role role) {
    const Variable *variable = nest_variable(hoister->launch, symbol);
    return variable && variable->role == role && !map_get(&hoister->changing, symbol);
}

static bool is_invariant(const Hoister *hoister, const Expr *expr);

/* Whether an lvalue is the same object all through the launch. */
static bool is_fixed(const Hoister *hoister, const Expr *lvalue) {
    switch (lvalue->kind) {
    case EXPR_SYMBOL:
        return has_role(hoister, lvalue->symbol, ROLE_VALUE) ||
               has_role(hoister, lvalue->symbol, ROLE_MEMORY);
    case EXPR_MEMBER:
        return !lvalue->member.object->type->record->is_union &&
               is_fixed(hoister, lvalue->member.object);
    case EXPR_INDEX:
        return is_invariant(hoister, lvalue->index.offset) &&
               is_invariant(hoister, lvalue->index.pointer);
    case EXPR_UNARY:
        return lvalue->unary.op == UNARY_DEREFERENCE &&
               is_invariant(hoister, lvalue->unary.operand);
    default: return false;
    }
}

static bool is_passed_by_value(const Hoister *hoister, const Expr *lvalue) {
    const Symbol *whole = expr_variable(lvalue);
    return whole && has_role(hoister, whole, ROLE_VALUE);
}

static bool is_element_or_in_one(const Expr *lvalue) {
    while (lvalue->kind == EXPR_MEMBER)
        lvalue = lvalue->member.object;
    return lvalue->kind == EXPR_INDEX;
}

static bool is_size(const Hoister *hoister, const Expr *expr) {
    VEC_EACH (size, hoister->sizes)
        if (expr_equal(*size, expr))
            return true;
    return false;
}

static bool is_unchanged_load(const Hoister *hoister, const Expr *expr) {
    const Type *type = expr->type;
    if (is_size(hoister, expr))
        return !map_get(&hoister->places, expr);
    const bool is_member = expr->kind == EXPR_MEMBER && !expr->member.field->is_bit_field;
    const bool is_pointer = type->kind == TYPE_POINTER;
    /* A number in an array of structs is data, and loading it would have to wait for the device. */
    const bool is_setting = is_member && type_is_arithmetic(type) && !is_element_or_in_one(expr);
    if (!is_setting && !(is_pointer && (is_member || expr_is_indirect(expr))))
        return false;
    return !type->is_volatile && !type->is_atomic && !map_get(&hoister->places, expr) &&
           (is_passed_by_value(hoister, expr) || !member_may_be_written(&hoister->written, expr)) &&
           is_fixed(hoister, expr);
}

static bool is_invariant(const Hoister *hoister, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_INTEGER: return true;
    case EXPR_SYMBOL:
        return map_get(&hoister->launch->hoisted_values, expr->symbol) ||
               has_role(hoister, expr->symbol, ROLE_VALUE);
    case EXPR_CONVERT:
        if (expr_decayed_array(expr))
            return is_fixed(hoister, expr->convert.operand);
        return (expr->type->kind == TYPE_POINTER) ==
                   (expr->convert.operand->type->kind == TYPE_POINTER) &&
               is_invariant(hoister, expr->convert.operand);
    case EXPR_BINARY:
        return (expr->binary.op == BINARY_ADD || expr->binary.op == BINARY_SUBTRACT) &&
               is_invariant(hoister, expr->binary.left) &&
               is_invariant(hoister, expr->binary.right);
    default: return is_unchanged_load(hoister, expr);
    }
}

static bool is_worth_hoisting(const Hoister *hoister, const Expr *expr) {
    const Expr *array = expr_decayed_array(expr);
    if (array)
        return array->kind == EXPR_MEMBER && !is_passed_by_value(hoister, array) &&
               is_fixed(hoister, array);
    return is_unchanged_load(hoister, expr) &&
           (expr->type->kind == TYPE_POINTER || !is_passed_by_value(hoister, expr));
}

/* The pointer variable whose struct holds this member, or NULL. */
static const Symbol *followed_pointer(const Expr *lvalue) {
    while (lvalue->kind == EXPR_MEMBER)
        lvalue = lvalue->member.object;
    const Expr *pointer = lvalue->kind == EXPR_UNARY ? lvalue->unary.operand : NULL;
    return pointer && pointer->kind == EXPR_SYMBOL ? pointer->symbol : NULL;
}

static bool is_part_of_variable(const Expr *lvalue) {
    return expr_variable(lvalue) && !is_element_or_in_one(lvalue);
}

static Replacement *replacement_new(Hoister *hoister, const Expr *expr, const char *text) {
    Arena *arena = hoister->arena;
    Expr *value = expr_clone(arena, expr);
    Replacement *replacement = ARENA_NEW(arena, Replacement);
    *replacement = (Replacement){stand_in_for(arena, value), value};
    map_put_string(arena, &hoister->by_text, text, replacement);
    const Expr *place = expr_decayed_array(value) ? value->convert.operand : value;
    const Symbol *pointer = followed_pointer(place);
    const bool is_certain =
        is_part_of_variable(place) || (pointer && map_get(&hoister->readable, pointer));
    add_hoisted(hoister, (Hoisted){replacement->symbol, value, is_certain});
    return replacement;
}

static void note_place(Hoister *hoister, const Expr *expr) {
    const bool takes_address = expr_is_address(expr);
    const Expr *place = takes_address ? expr->unary.operand : expr_written_lvalue(expr);
    if (place)
        map_put(hoister->arena, &hoister->places, place, hoister);
}

static bool rewrite(Expr *expr, void *context) {
    Hoister *hoister = context;
    note_place(hoister, expr);
    if (!is_worth_hoisting(hoister, expr))
        return true;
    walk_expr_children(&(Walker){.expr = rewrite, .context = hoister}, expr);
    expr->in_parentheses = false;
    const char *text = expr_describe(hoister->arena, expr);

    Replacement *replacement = map_get_string(&hoister->by_text, text);
    if (!replacement || !expr_equal(replacement->value, expr))
        replacement = replacement_new(hoister, expr, text);
    *expr = *expr_symbol(hoister->arena, replacement->symbol, expr->place);
    return false;
}

typedef struct {
    Hoister *hoister;
    const char *name;
    bool reads_memory;
} HeaderPart;

static bool find_memory(Expr *expr, void *context) {
    HeaderPart *part = context;
    part->reads_memory |=
        expr_is_indirect(expr) ||
        (expr->kind == EXPR_SYMBOL && has_role(part->hoister, expr->symbol, ROLE_MEMORY));
    return true;
}

static bool hoist_numbers(Expr *expr, void *context) {
    HeaderPart *part = context;
    if (!type_is_arithmetic(expr->type))
        return expr->kind != EXPR_CONDITIONAL;
    part->reads_memory = false;
    walk_expr(&(Walker){.expr = find_memory, .context = part}, expr);
    if (!part->reads_memory)
        return false;
    Hoister *hoister = part->hoister;
    Arena *arena = hoister->arena;
    Expr *value = expr_clone(arena, expr);
    Symbol *symbol = stand_in_for(arena, value);
    symbol->name = part->name;
    add_hoisted(hoister, (Hoisted){symbol, value, true});
    *expr = *expr_symbol(arena, symbol, expr->place);
    return false;
}

/* Each thread works out the start and the step, by when others may have overwritten their source.
 */
static void hoist_from_header(Hoister *hoister, const LoopForm *loop, Expr *expr,
                              const char *what) {
    HeaderPart part = {hoister,
                       .name = arena_printf(hoister->arena, "%s_%s", loop->counter->name, what)};
    walk_expr(&(Walker){.expr = hoist_numbers, .context = &part}, expr);
}

static bool note_readable(Expr *expr, void *context) {
    Hoister *hoister = context;
    const Symbol *pointer = expr->kind == EXPR_MEMBER ? followed_pointer(expr) : NULL;
    if (pointer && type_is_scalar(expr->type))
        map_put(hoister->arena, &hoister->readable, pointer, hoister);
    return expr->kind == EXPR_CONVERT || expr->kind == EXPR_MEMBER ||
           (expr->kind == EXPR_UNARY && expr->unary.op != UNARY_ADDRESS) ||
           (expr->kind == EXPR_BINARY && expr->binary.op < BINARY_AND);
}

static bool note_size(Expr *expr, void *context) {
    Hoister *hoister = context;
    const Type *type = expr->type;
    const bool is_load = expr_is_indirect(expr) || expr->kind == EXPR_MEMBER;
    if (!is_load || !type_is_integer(type) || type->is_volatile || type->is_atomic ||
        expr_is_bit_field(expr) || is_passed_by_value(hoister, expr) || !is_fixed(hoister, expr))
        return true;
    VEC_PUSH(hoister->arena, hoister->sizes, expr);
    return false;
}

static bool note_sizes_of_loop(Stmt *stmt, void *context) {
    const Hoister *hoister = context;
    const Walker walker = {.expr = note_size, .context = context};
    LoopForm form;
    if (loop_counts(hoister->arena, stmt, &form)) {
        walk_expr(&walker, form.start);
        walk_expr(&walker, form.bound);
    }
    return true;
}

static bool note_local_size(Expr *expr, void *context) {
    const Symbol *whole = expr->kind == EXPR_INDEX ? expr_variable(expr) : NULL;
    return !whole || symbol_is_static(whole) || note_size(expr, context);
}

static bool is_only_read(const Trace *trace, const Expr *load) {
    const Destinations *reached = map_get(&trace->destinations, expr_identity(load));
    return !trace->is_incomplete && reached && reached->read.count == 1 &&
           reached->read.items[0]->kind == OBJECT_ROOT && !reached->read.items[0]->is_written;
}

/* Integers such as `dims[1]` or `*n` that bound an inner loop, whose trips the stub must know to
 * spread it; and those in a local array, which each launch would otherwise upload and check anew.
 */
static void note_sizes(Compiler *compiler, Hoister *hoister) {
    walk_stmt(&(Walker){note_sizes_of_loop, note_local_size, hoister}, hoister->launch->body);
    const ExprVec found = hoister->sizes;
    const Trace *trace = found.count ? launch_trace(compiler, hoister->launch) : NULL;
    hoister->sizes = (ExprVec){0};
    VEC_EACH (size, found)
        if (is_only_read(trace, *size) && !is_size(hoister, *size))
            VEC_PUSH(hoister->arena, hoister->sizes, expr_clone(hoister->arena, *size));
}

const Nest *hoist_members(Compiler *compiler, const Nest *given) {
    Arena *arena = compiler->arena;
    Nest *launch = nest_clone(arena, given);
    Hoister *hoister =
        &(Hoister){arena, launch, .written = written_members_of(arena, compiler->calls, launch)};
    VEC_EACH (inner, launch->inner)
        VEC_EACH (variable, (*inner)->variables)
            if (variable->role != ROLE_VALUE && variable->role != ROLE_MEMORY)
                map_put(arena, &hoister->changing, variable->symbol, hoister);
    const Walker header = {.expr = note_readable, .context = hoister};
    const LoopForm *outermost = launch->loops.items;
    walk_expr(&header, outermost->start);
    walk_expr(&header, outermost->bound);
    const Walker rewriter = {.expr = rewrite, .context = hoister};
    nest_walk(&rewriter, launch, true);
    note_sizes(compiler, hoister);
    if (hoister->sizes.count > 0)
        nest_walk(&rewriter, launch, true);
    hoist_from_header(hoister, outermost, outermost->start, "start");
    hoist_from_header(hoister, outermost, outermost->step, "step");
    return launch;
}
