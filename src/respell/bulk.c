/* One thread makes a call of memset or memcpy, byte by byte. As a loop over elements it can be
 * spread, and its accesses are known like any others. */
#include "respell/speller.h"

#include <string.h>

enum { FEWEST_ELEMENTS = 24 };

/* The pointer that was converted to `void *`, if it leads to numbers; else NULL. */
static Expr *typed_pointer(Expr *argument) {
    while (argument->kind == EXPR_CONVERT && argument->type->kind == TYPE_POINTER &&
           argument->type->target->kind == TYPE_VOID)
        argument = argument->convert.operand;
    const Type *element = argument->type->kind == TYPE_POINTER ? argument->type->target : NULL;
    return element && (element->kind == TYPE_INTEGER || element->kind == TYPE_FLOATING) &&
                   element->size <= type_long.size && !element->is_volatile &&
                   !expr_is_misaligned(expr_decayed_array(argument) ? expr_decayed_array(argument)
                                                                    : argument)
               ? argument
               : NULL;
}

/* Then the bytes may not be what the pointer's type says. */
static bool puns_pointer(const Expr *expr, const void *unused) {
    (void)unused;
    if (expr->kind == EXPR_MEMBER)
        return expr->member.object->type->record->is_union;
    const Type *from = expr->kind == EXPR_CONVERT ? expr->convert.operand->type : NULL;
    return from && expr->type->kind == TYPE_POINTER && expr->type->target->kind != TYPE_VOID &&
           from->kind == TYPE_POINTER && !expr_find_kind(expr, EXPR_CALL) &&
           !type_same(type_innermost(from->target), type_innermost(expr->type->target));
}

static Expr *product(Arena *arena, Expr *a, Expr *b) {
    int64_t value;
    if (expr_constant(a, &value) && value == 1)
        return b;
    if (a->type->is_signed && b->type->is_signed)
        return expr_long(arena, BINARY_MULTIPLY, a, b);
    return expr_arithmetic(arena, BINARY_MULTIPLY, expr_convert(arena, &type_unsigned_long, a), b);
}

/* `bytes / unit`, if one of its factors shows that there is no remainder; else NULL. */
static Expr *divided(Arena *arena, Expr *bytes, int64_t unit) {
    int64_t value;
    if (expr_constant(bytes, &value))
        return value >= 0 && value % unit == 0
                   ? expr_integer(arena, value / unit > INT32_MAX ? &type_long : &type_int,
                                  value / unit, bytes->place)
                   : NULL;
    if (bytes->kind == EXPR_CONVERT && type_is_integer(bytes->convert.operand->type) &&
        bytes->type->size == type_long.size)
        return divided(arena, bytes->convert.operand, unit);
    if (bytes->kind != EXPR_BINARY || bytes->binary.op != BINARY_MULTIPLY ||
        (!bytes->type->is_signed && bytes->type->size < type_long.size))
        return unit == 1 ? bytes : NULL;
    Expr *factors[] = {bytes->binary.left, bytes->binary.right};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        Expr *part = divided(arena, factors[i], unit), *other = divided(arena, factors[1 - i], 1);
        if (part && other)
            return unit == 1 && bytes->type->is_signed ? bytes : product(arena, part, other);
    }
    return NULL;
}

/* An element whose every byte is this one; or NULL. */
static Expr *filled_element(Arena *arena, const Type *type, Expr *byte) {
    int64_t value;
    if (!expr_constant(byte, &value))
        return type->size == 1 ? byte : NULL;
    const uint64_t bits = (uint8_t)value * UINT64_C(0x0101010101010101);
    if (bits == 0)
        return expr_integer(arena, &type_int, 0, byte->place);
    return type->kind == TYPE_INTEGER
               ? expr_integer(arena, type_promoted(type), integer_wrapped(type, bits), byte->place)
               : NULL;
}

/* The call evaluates its arguments once. */
static Expr *evaluated_once(Speller *speller, Position *at, const char *name, Expr *value) {
    const Uses none = uses_of(speller->arena, NULL, NULL, NULL);
    if (expr_is_stable(&none, value))
        return value;
    Symbol *symbol = new_local(speller, name, value->type, value->place);
    insert_before(speller, at, stmt_declaring(speller->arena, symbol, value));
    return expr_symbol(speller->arena, symbol, value->place);
}

static Expr *element_at(Arena *arena, Expr *pointer, Symbol *index) {
    Expr *element = expr_new(arena, EXPR_INDEX, pointer->type->target, pointer->place);
    element->index.pointer = pointer;
    element->index.offset = expr_symbol(arena, index, pointer->place);
    return element;
}

static Stmt *loop_over(Arena *arena, Symbol *index, Expr *count, Stmt *body) {
    const Place place = index->place;
    Stmt *loop = stmt_new(arena, STMT_FOR, place);
    VEC_PUSH(
        arena, loop->loop.init,
        stmt_declaring(arena, index,
                       expr_convert(arena, index->type, expr_integer(arena, &type_int, 0, place))));
    loop->loop.condition =
        expr_arithmetic(arena, BINARY_LESS, expr_symbol(arena, index, place), count);
    loop->loop.step =
        expr_unary(arena, UNARY_POST_INCREMENT, index->type, expr_symbol(arena, index, place));
    loop->loop.body = body;
    return loop;
}

void spell_out_bulk_call(Speller *speller, Position *at) {
    Arena *arena = speller->arena;
    Stmt *stmt = stmt_at(at);
    Expr *call = expr_without_casts(stmt->expression);
    const Function *function = call->kind == EXPR_CALL ? call->call.function : NULL;
    if (!function || !function->is_library || call->call.arguments.count != 3)
        return;
    Expr **arguments = call->call.arguments.items;
    const bool copies = strcmp(function->name, "memcpy") == 0;
    Expr *to = copies || strcmp(function->name, "memset") == 0 ? typed_pointer(arguments[0]) : NULL;
    if (!to || stmt_find(speller->code, puns_pointer, NULL))
        return;
    const Type *element = to->type->target;
    Expr *from =
        copies ? typed_pointer(arguments[1]) : filled_element(arena, element, arguments[1]);
    Expr *count = divided(arena, arguments[2], element->size);
    int64_t length;
    if (!from || !count || (copies && !type_same(from->type->target, element)) ||
        (expr_constant(count, &length) && length < FEWEST_ELEMENTS))
        return;
    for (size_t i = 0; i < call->call.arguments.count; i++)
        if (!expr_is_pure(speller->compiler->calls, arguments[i]))
            return;

    const char *note = arena_printf(arena, "/* %s, element by element */", function->name);
    to = evaluated_once(speller, at, "to", to);
    from = evaluated_once(speller, at, copies ? "from" : "byte", from);
    count = evaluated_once(speller, at, "length", count);
    Symbol *index = new_local(speller, "element", type_promoted(count->type), stmt->place);
    Stmt *loop = loop_over(arena, index, count,
                           stmt_assigning(arena, element_at(arena, to, index),
                                          copies ? element_at(arena, from, index) : from));
    VEC_PUSH(arena, loop->comments, note);
    stmt_replace(arena, stmt, loop);
    speller->has_changed = true;
}

static bool is_not_zero(const Expr *expr, const void *unused) {
    (void)unused;
    return expr->kind != EXPR_INITIALIZER && expr->kind != EXPR_CONVERT &&
           !(expr->kind == EXPR_INTEGER && expr->number.integer == 0);
}

void spell_out_zeros(Speller *speller, Position *at) {
    Arena *arena = speller->arena;
    Stmt *stmt = stmt_at(at);
    Symbol *array = stmt->declare.symbol;
    const Type *type = array->type;
    if (!is_large_array(array) || !type_is_arithmetic(type->target) || type->target->is_const ||
        !stmt->declare.initializer || expr_find(stmt->declare.initializer, is_not_zero, NULL))
        return;
    stmt->declare.initializer = NULL;
    Symbol *index = new_local(speller, "element", &type_long, stmt->place);
    Expr *start =
        expr_convert(arena, type_decayed(arena, type), expr_symbol(arena, array, stmt->place));
    insert_after(speller, at,
                 loop_over(arena, index, expr_integer(arena, &type_long, type->length, stmt->place),
                           stmt_assigning(arena, element_at(arena, start, index),
                                          expr_integer(arena, &type_int, 0, stmt->place))));
}
