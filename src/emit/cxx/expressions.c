/* Values and places: variables, members, elements, and the loads between the two. */
#include "emit/cxx/layout.h"
#include "emit/cxx/reserved.h"
#include "emit/cxx/state.h"

#include <assert.h>

/* The user's own parentheses stay where they group an operand; a macro's mostly go. */
static void group(Text *out, size_t start, const Expr *expr, Precedence own, Precedence context) {
    bool is_kept =
        expr->in_parentheses && own < PRECEDENCE_PREFIX && context > PRECEDENCE_ASSIGNMENT;
    if (own < context || is_kept)
        parenthesize_from(out, start);
}

void write_operand(Printer *printer, Text *out, const Expr *expr, Precedence context) {
    size_t start = out->size;
    group(out, start, expr, write_value(printer, out, expr), context);
}

void write_place_operand(Printer *printer, Text *out, const Expr *expr, Precedence context) {
    size_t start = out->size;
    group(out, start, expr, write_place(printer, out, expr), context);
}

/* A pointer that is only followed, so that a string literal may stay const. */
static void write_pointer(Printer *printer, Text *out, const Expr *pointer, Precedence context) {
    const Expr *array = expr_decayed_array(pointer);
    bool is_plain = array && array->kind == EXPR_STRING &&
                    array->type->target->is_signed == type_char.is_signed;
    write_operand(printer, out, is_plain ? array : pointer, context);
}

static const Member *member_of(Printer *printer, const Expr *expr) {
    const Expr *object = expr->member.object;
    if (object->kind == EXPR_MEMBER)
        member_of(printer, object); /* an anonymous record is laid out with its parent */
    return record_member(printer, object->type->record, expr->member.field);
}

static const Expr *named_object(Printer *printer, const Expr *member) {
    const Expr *object = member->member.object;
    while (object->kind == EXPR_MEMBER && !member_of(printer, object)->name)
        object = object->member.object;
    return object;
}

static Precedence write_member(Printer *printer, Text *out, const Expr *expr) {
    const Expr *object = named_object(printer, expr);
    if (expr_is_dereference(object))
        write_pointer(printer, out, object->unary.operand, PRECEDENCE_POSTFIX);
    else
        write_place_operand(printer, out, object, PRECEDENCE_POSTFIX);
    text_printf(out, "%s%s", expr_is_dereference(object) ? "->" : ".",
                member_of(printer, expr)->name);
    return PRECEDENCE_POSTFIX;
}

static Precedence write_element(Printer *printer, Text *out, const Expr *expr) {
    write_pointer(printer, out, expr->index.pointer, PRECEDENCE_POSTFIX);
    text_append(out, "[");
    write_operand(printer, out, without_widening(expr->index.offset), PRECEDENCE_ASSIGNMENT);
    text_append(out, "]");
    return PRECEDENCE_POSTFIX;
}

static bool is_complex_part(const Expr *expr) {
    return expr->kind == EXPR_UNARY &&
           (expr->unary.op == UNARY_REAL || expr->unary.op == UNARY_IMAGINARY) &&
           expr->unary.operand->type->kind == TYPE_COMPLEX;
}

static bool is_place(const Expr *expr) {
    return expr->kind == EXPR_SYMBOL || expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX ||
           expr_is_dereference(expr) || is_complex_part(expr);
}

Precedence write_place(Printer *printer, Text *out, const Expr *expr) {
    if (expr->kind == EXPR_COMPOUND_LITERAL)
        return write_literal_place(printer, out, expr);
    if (!is_place(expr))
        return write_value(printer, out, expr);
    if (expr->kind == EXPR_MEMBER)
        return write_member(printer, out, expr);
    if (expr->kind == EXPR_INDEX)
        return write_element(printer, out, expr);
    if (expr_is_dereference(expr)) {
        text_append(out, "*");
        write_pointer(printer, out, expr->unary.operand, PRECEDENCE_PREFIX);
        return PRECEDENCE_PREFIX;
    }
    if (expr->kind == EXPR_SYMBOL) {
        require_complete(printer, expr->type);
        text_append(out, print_name(printer, expr->symbol));
    } else {
        write_place_operand(printer, out, expr->unary.operand, PRECEDENCE_POSTFIX);
        text_append(out, expr->unary.op == UNARY_REAL ? ".re" : ".im");
    }
    return PRECEDENCE_POSTFIX;
}

/* Whether the device may hold a newer value of what a stub reads here. */
static bool may_be_resident(const Printer *printer, const Expr *place) {
    for (const Expr *outer = NULL; (outer = expr_enclosing_lvalue(place));)
        place = outer;
    if (place->kind != EXPR_SYMBOL)
        return is_place(place);
    return !type_is_scalar(place->type) && map_get(&printer->scope.imports, place->symbol);
}

static Precedence write_load(Printer *printer, Text *out, const Expr *place) {
    const Type *type = place->type;
    bool is_class = type->kind == TYPE_RECORD || type->kind == TYPE_COMPLEX;
    bool is_fetched =
        printer->scope.is_stub && type->kind != TYPE_ARRAY && may_be_resident(printer, place);
    require_complete(printer, type);
    if (!is_fetched && !(is_class && type->is_volatile))
        return write_place(printer, out, place);

    /* No reference can bind to a bit-field or a packed member, so its record is loaded. */
    const Member *member = place->kind == EXPR_MEMBER ? member_of(printer, place) : NULL;
    if (member && (member->is_packed || place->member.field->is_bit_field)) {
        write_load(printer, out, named_object(printer, place));
        text_printf(out, ".%s", member->name);
        return PRECEDENCE_POSTFIX;
    }
    text_append(out, is_fetched ? "gpupp::newest(" : "gpupp::without_volatile(");
    write_place_operand(printer, out, place, PRECEDENCE_ASSIGNMENT);
    text_append(out, ")");
    return PRECEDENCE_POSTFIX;
}

static Precedence write_converted(Printer *printer, Text *out, const Expr *expr) {
    const Expr *operand = expr->convert.operand;
    require_complete(printer, expr->type);
    if (expr_decayed_array(expr) && operand->kind != EXPR_STRING &&
        type_same(expr->type, type_decayed(printer->arena, operand->type)))
        return write_place(printer, out, operand);
    bool is_needless = expr->type->kind == TYPE_COMPLEX || operand->kind == EXPR_CONVERT;
    if (is_needless && type_same(expr->type, operand->type))
        return write_value(printer, out, operand);
    return write_conversion(printer, out, operand, expr->type);
}

static bool write_constant_name(Printer *printer, Text *out, const Expr *expr) {
    const char *name = expr->constant_name;
    if (!name || *name == '_' || name_is_reserved(name) || !is_constexpr(expr))
        return false;
    Expr value = *expr;
    value.constant_name = NULL;
    text_append(out, define_constant(printer, name, expr->type, &value));
    return true;
}

Precedence write_value(Printer *printer, Text *out, const Expr *expr) {
    if (write_constant_name(printer, out, expr))
        return PRECEDENCE_POSTFIX;
    if (must_wrap(printer, expr))
        return write_wrapping(printer, out, expr, false);
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOATING: return write_number(printer, out, expr);
    case EXPR_STRING:
        text_append(out, string_literal(printer->arena, expr->string.bytes, expr->string.size));
        return PRECEDENCE_POSTFIX;
    case EXPR_SYMBOL:
    case EXPR_MEMBER:
    case EXPR_INDEX: return write_load(printer, out, expr);
    case EXPR_UNARY:
        return is_place(expr) ? write_load(printer, out, expr) : write_unary(printer, out, expr);
    case EXPR_BINARY: return write_binary(printer, out, expr);
    case EXPR_ASSIGN: return write_assignment(printer, out, expr);
    case EXPR_CONDITIONAL: return write_conditional(printer, out, expr);
    case EXPR_CONVERT: return write_converted(printer, out, expr);
    case EXPR_CALL: return write_call(printer, out, expr);
    case EXPR_INITIALIZER:
        write_initializer(printer, out, expr, expr->type);
        return PRECEDENCE_POSTFIX;
    case EXPR_COMPOUND_LITERAL: return write_literal_value(printer, out, expr);
    case EXPR_STATEMENTS: return write_statement_expression(printer, out, expr);
    case EXPR_FUNCTION:
    case EXPR_UNSUPPORTED: break;
    }
    assert(!"the analysis refuses a kernel that reaches this");
    text_append(out, "gpupp::unsupported_expression");
    return PRECEDENCE_POSTFIX;
}

void write_discarded(Printer *printer, Text *out, const Expr *expr) {
    if (expr->kind == EXPR_UNARY && expr->type->kind == TYPE_BOOL && expr_written_lvalue(expr))
        write_bool_step(printer, out, expr);
    else if (must_wrap(printer, expr))
        write_wrapping(printer, out, expr, true);
    else
        write_value(printer, out, expr);
}

const char *print_expr(Printer *printer, const Expr *expr) {
    Text text = text_new(printer->arena);
    write_exactly(printer, &text, expr);
    return text_string(&text);
}

const char *print_lvalue(Printer *printer, const Expr *expr) {
    Text text = text_new(printer->arena);
    write_place_operand(printer, &text, expr, PRECEDENCE_ASSIGNMENT);
    return text_string(&text);
}
