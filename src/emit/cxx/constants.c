/* Numbers, and the names that the user gave them. */
#include "emit/cxx/layout.h"
#include "emit/cxx/state.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool starts_number(const char *spelling) {
    return spelling && ((*spelling >= '0' && *spelling <= '9') || *spelling == '.');
}

/* Only an ASCII character has the same value whatever the sign of char. */
bool is_character_literal(const Expr *expr) {
    const char *spelling = expr->kind == EXPR_INTEGER ? expr->number.spelling : NULL;
    return spelling && *spelling == '\'' && expr->number.integer < 0x80 && !strchr(spelling, '\n');
}

static const char *integer_suffix(const Type *type) {
    if (type->size <= type_int.size)
        return type->is_signed ? "" : "U";
    if (strstr(type->spelling, "long long"))
        return type->is_signed ? "LL" : "ULL";
    return type->is_signed ? "L" : "UL";
}

Precedence write_integer_as(Printer *printer, Text *out, int64_t value, const Type *type) {
    if (type->kind == TYPE_BOOL) {
        text_append(out, value ? "true" : "false");
        return PRECEDENCE_POSTFIX;
    }
    if (type->size < type_int.size || type->size > type_long.size) {
        text_printf(out, "(%s)%" PRId64, print_type(printer, type_unqualified(out->arena, type)),
                    value);
        return PRECEDENCE_PREFIX;
    }
    const char *suffix = integer_suffix(type);
    if (!type->is_signed || value >= 0) {
        text_printf(out, "%" PRIu64 "%s", (uint64_t)value, suffix);
        return PRECEDENCE_POSTFIX;
    }
    /* The most negative value has no literal to negate. */
    bool is_lowest = value == (type->size == type_int.size ? INT32_MIN : INT64_MIN);
    text_printf(out, "%" PRId64 "%s%s", value + is_lowest, suffix, is_lowest ? " - 1" : "");
    return is_lowest ? PRECEDENCE_SUM : PRECEDENCE_PREFIX;
}

static Precedence write_integer(Printer *printer, Text *out, const Expr *expr) {
    const char *spelling = expr->number.spelling;
    if (is_character_literal(expr) ||
        (starts_number(spelling) && !spelling[strspn(spelling, "0123456789abcdefABCDEFxXuUlL")])) {
        text_append(out, spelling);
        return PRECEDENCE_POSTFIX;
    }
    Precedence precedence =
        write_integer_as(printer, out, (int64_t)expr->number.integer, expr->type);
    const char *origin = expr->number.origin;
    if (origin && !strstr(origin, "*/") && !strstr(origin, "/*") && !strchr(origin, '\n'))
        text_printf(out, " /* %s */", origin);
    return precedence;
}

static bool reads_back(const char *digits, double value, bool is_float) {
    return is_float ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value;
}

/* Whether the user's token is a C++ literal of this type and value. */
static bool suits_floating(const char *spelling, double value, bool is_float) {
    if (!starts_number(spelling) || !reads_back(spelling, value, is_float))
        return false;
    char *suffix = NULL;
    (void)strtod(spelling, &suffix);
    return is_float ? strcmp(suffix, "f") == 0 || strcmp(suffix, "F") == 0 : !*suffix;
}

static const char *shortest_digits(Arena *arena, double value, bool is_float) {
    const char *digits = "";
    for (int precision = FLT_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        digits = arena_printf(arena, "%.*g", precision, value);
        if (reads_back(digits, value, is_float))
            break;
    }
    return arena_printf(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                        is_float ? "f" : "");
}

static Precedence write_floating(Text *out, const Expr *expr, const Type *type) {
    double value = expr->number.floating;
    bool is_float = type->size == type_float.size;
    const char *sign = signbit(value) ? "-" : "";
    if (isnan(value))
        text_printf(out, "%s%sNAN", sign, is_float ? "" : "(double)");
    else if (isinf(value))
        text_printf(out, "%s%s", sign, is_float ? "INFINITY" : "HUGE_VAL");
    else if (suits_floating(expr->number.spelling, value, is_float))
        text_append(out, expr->number.spelling);
    else
        text_append(out, shortest_digits(out->arena, value, is_float));
    return *sign || isnan(value) ? PRECEDENCE_PREFIX : PRECEDENCE_POSTFIX;
}

Precedence write_number(Printer *printer, Text *out, const Expr *number) {
    if (number->kind == EXPR_INTEGER)
        return write_integer(printer, out, number);
    if (number->type->kind != TYPE_COMPLEX)
        return write_floating(out, number, number->type);
    text_append(out, "gpupp::imaginary(");
    write_floating(out, number, number->type->target);
    text_append(out, ")");
    return PRECEDENCE_POSTFIX;
}

static bool is_zero(const Expr *expr) {
    while (expr->kind == EXPR_CONVERT || expr->kind == EXPR_UNARY)
        expr = expr->kind == EXPR_CONVERT ? expr->convert.operand : expr->unary.operand;
    int64_t value = 0;
    if (expr_constant(expr, &value))
        return value == 0;
    return expr->kind == EXPR_FLOATING && expr->number.floating == 0;
}

/* C compilers fold these with a warning at most. C++ says that they are not constants. */
static bool is_undefined(const Expr *expr) {
    BinaryOp op = expr->binary.op;
    if (op == BINARY_DIVIDE || op == BINARY_REMAINDER)
        return is_zero(expr->binary.right);
    int64_t left = 0;
    int64_t right = 0;
    int64_t exact = 0;
    if (!expr->type->is_signed || !expr_constant(expr->binary.left, &left) ||
        !expr_constant(expr->binary.right, &right))
        return false;
    bool overflows = (op == BINARY_ADD && __builtin_add_overflow(left, right, &exact)) ||
                     (op == BINARY_SUBTRACT && __builtin_sub_overflow(left, right, &exact)) ||
                     (op == BINARY_MULTIPLY && __builtin_mul_overflow(left, right, &exact));
    return overflows || integer_wrapped(expr->type, (uint64_t)exact) != exact ||
           (op == BINARY_SHIFT_LEFT && left < 0);
}

bool is_constexpr(const Expr *expr) {
    if (!type_is_integer(expr->type) && expr->type->kind != TYPE_FLOATING)
        return false;
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOATING: return true;
    case EXPR_CONVERT: return is_constexpr(expr->convert.operand);
    case EXPR_UNARY: return is_constexpr(expr->unary.operand);
    case EXPR_BINARY:
        return is_constexpr(expr->binary.left) && is_constexpr(expr->binary.right) &&
               !is_undefined(expr);
    case EXPR_CONDITIONAL:
        return is_constexpr(expr->conditional.condition) && expr->conditional.then &&
               is_constexpr(expr->conditional.then) && is_constexpr(expr->conditional.otherwise);
    default: return false;
    }
}

/* A macro can be redefined, so the name alone does not tell constants apart. */
const char *define_constant(Printer *printer, const char *wish, const Type *type,
                            const Expr *value) {
    Text text = text_new(printer->arena);
    write_assigned(printer, &text, value, type);
    const char *spelling = print_type(printer, type_unqualified(printer->arena, type));
    /* An int may be an array's length, which a type needs, and of which only the value is known. */
    int64_t number;
    const bool is_int = strcmp(spelling, "int") == 0 && expr_constant(value, &number);
    const char *key =
        is_int ? arena_printf(printer->arena, "%s=%lld", wish, (long long)number)
               : arena_printf(printer->arena, "%s %s=%s", spelling, wish, text_string(&text));
    const char *name = map_get_string(&printer->constants, key);
    if (!name) {
        name = name_global(printer, wish);
        map_put_string(printer->arena, &printer->constants, key, (void *)name);
        code_line(is_int ? &printer->types : &printer->constant_lines, "constexpr %s %s = %s;",
                  spelling, name, text_string(&text));
    }
    return name;
}
