/* Initialisers, which C++ wants in order and without gaps, and compound literals. */
#include "emit/cxx/state.h"
#include "ir/format.h"

static bool is_aggregate(const Type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD || type->kind == TYPE_COMPLEX ||
           type->kind == TYPE_UNSUPPORTED;
}

static void write_zero(Text *out, const Type *type) {
    text_append(out, is_aggregate(type) ? "{}" : type->kind == TYPE_POINTER ? "nullptr" : "0");
}

static void write_characters(Text *out, const Expr *string, const Type *array) {
    text_append(out, "{");
    for (size_t i = 0; i < string->string.size; i++) {
        unsigned char byte = (unsigned char)string->string.bytes[i];
        text_append(out, i ? ", " : "");
        if (byte >= ' ' && byte <= '~' && byte != '\'' && byte != '\\')
            text_printf(out, "'%c'", byte);
        else
            text_printf(out, "%d", array->target->is_signed ? (signed char)byte : byte);
    }
    text_append(out, "}");
}

static void write_item(Printer *printer, Text *out, const Expr *value, const Type *type) {
    if (value->kind == EXPR_INITIALIZER || type->kind == TYPE_ARRAY)
        write_initializer(printer, out, value, type);
    else
        write_unnarrowed(printer, out, value, type);
}

static void write_elements(Printer *printer, Text *out, const Expr *list, const Type *element) {
    int64_t position = 0;
    VEC_EACH (item, list->initializer) {
        for (; position < item->position; position++) {
            write_zero(out, element);
            text_append(out, ", ");
        }
        write_item(printer, out, item->value, element);
        if (item + 1 < list->initializer.items + list->initializer.count)
            text_append(out, ", ");
        position++;
    }
}

static void write_members(Printer *printer, Text *out, const Expr *list, const Record *record) {
    const Field *field = record->fields.items;
    VEC_EACH (item, list->initializer) {
        for (; field < &record->fields.items[item->position]; field++) {
            if (field->name || !field->is_bit_field) {
                write_zero(out, field->type);
                text_append(out, ", ");
            }
        }
        write_item(printer, out, item->value, field->type);
        if (item + 1 < list->initializer.items + list->initializer.count)
            text_append(out, ", ");
        field++;
    }
}

static bool is_all_zero(const Expr *value) {
    if (value->kind == EXPR_INITIALIZER) {
        VEC_EACH (item, value->initializer)
            if (!is_all_zero(item->value))
                return false;
        return true;
    }
    value = expr_without_conversions(value);
    return value->kind == EXPR_INTEGER && value->number.integer == 0;
}

/* `{0}` is meant to clear the whole union, and does so in C compilers. */
static void write_alternative(Printer *printer, Text *out, const Expr *list, const Record *record) {
    if (is_all_zero(list))
        return;
    const InitializerItem *item = &list->initializer.items[list->initializer.count - 1];
    const Field *field = &record->fields.items[item->position];
    if (field != union_leader(record))
        text_printf(out, ".%s = ", record_member(printer, record, field)->name);
    write_item(printer, out, item->value, field->type);
}

void write_initializer(Printer *printer, Text *out, const Expr *value, const Type *type) {
    if (value->kind == EXPR_COMPOUND_LITERAL && type_same(value->type, type))
        value = value->compound_literal;
    const Expr *string = initializer_as_string(printer->arena, value);
    if (string) {
        /* C++ insists on room for the final zero. */
        if ((int64_t)string->string.size >= type->length)
            write_characters(out, string, type);
        else
            write_value(printer, out, string);
        return;
    }
    if (value->kind != EXPR_INITIALIZER) {
        write_assigned(printer, out, value, type);
        return;
    }
    if (type_is_scalar(type) && value->initializer.count == 1) {
        write_item(printer, out, value->initializer.items[0].value, type);
        return;
    }
    text_append(out, "{");
    if (type->kind != TYPE_RECORD)
        write_elements(printer, out, value, type->target);
    else if (type->record->is_union)
        write_alternative(printer, out, value, type->record);
    else
        write_members(printer, out, value, type->record);
    text_append(out, "}");
}

static Precedence write_typed_value(Printer *printer, Text *out, const Expr *value,
                                    const Type *type) {
    write_cast_to(printer, out, type);
    if (type->kind == TYPE_RECORD) {
        write_initializer(printer, out, value, type);
    } else {
        bool is_empty = value->kind == EXPR_INITIALIZER && value->initializer.count == 0;
        text_append(out, is_empty ? "" : "(");
        write_initializer(printer, out, value, type);
        text_append(out, is_empty ? "" : ")");
    }
    return PRECEDENCE_PREFIX;
}

static void write_array_argument(Printer *printer, Text *out, const Expr *value, const Type *type) {
    const Expr *string = initializer_as_string(printer->arena, value);
    if (string)
        write_characters(out, string, type);
    else
        write_initializer(printer, out, value, type);
}

Precedence write_late_initializer(Printer *printer, Text *out, const char *name, const Expr *value,
                                  const Type *type) {
    if (type->kind == TYPE_ARRAY) {
        text_printf(out, "gpupp::assign(%s, ", name);
        write_array_argument(printer, out, value, type);
        text_append(out, ")");
        return PRECEDENCE_POSTFIX;
    }
    bool is_volatile_class = type->is_volatile && is_aggregate(type);
    text_printf(out, is_volatile_class ? "gpupp::without_volatile(%s) = " : "%s = ", name);
    if (value->kind == EXPR_INITIALIZER && type->kind == TYPE_RECORD)
        write_typed_value(printer, out, value, type);
    else
        write_initializer(printer, out, value, type);
    return PRECEDENCE_ASSIGNMENT;
}

Precedence write_literal_value(Printer *printer, Text *out, const Expr *literal) {
    if (literal->type->kind == TYPE_ARRAY)
        return write_literal_place(printer, out, literal);
    return write_typed_value(printer, out, literal->compound_literal, literal->type);
}

/* In C it is an object that lasts to the end of its block, so it gets a variable. */
Precedence write_literal_place(Printer *printer, Text *out, const Expr *literal) {
    const Type *type = type_unqualified(printer->arena, literal->type);
    if (!printer->scope.hoisted) {
        text_printf(out, "gpupp::temporary<%s>(", print_type(printer, type));
        write_array_argument(printer, out, literal->compound_literal, type);
        text_append(out, ")");
        return PRECEDENCE_POSTFIX;
    }
    const char *name = print_fresh_name(printer, "literal");
    VEC_PUSH(printer->arena, *printer->scope.hoisted, print_declaration(printer, type, name));
    return write_late_initializer(printer, out, name, literal->compound_literal, type);
}
