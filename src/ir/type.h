/* C types with the host's layout. Enums are their integer type. A function, and a pointer to one,
 * is a `type_code_address`: an integer that kernels copy and compare, and never follow.
 *
 * Variable-length arrays are flat: `int a[n][m]` is an array of n * m ints, a pointer to its rows
 * is a pointer to int, and the front end has scaled every subscript to match. */
#pragma once

#include "base/source.h"
#include "base/vec.h"

#include <stdint.h>

typedef struct Type Type;

typedef struct {
    const char *name; /* NULL for an anonymous member or a nameless bit-field */
    const Type *type;
    int64_t bit_offset;
    bool is_bit_field;
    bool has_doubtful_sign; /* a bit-field that the host compiler may take as unsigned */
    int bit_width;
} Field;

/* One per struct or union, whichever file it was met in. */
typedef struct {
    const char *tag;  /* NULL if it has none */
    const char *name; /* the first typedef that names it, or NULL */
    Place place;
    bool is_union, is_complete;
    bool is_library; /* from a system header */
    int64_t size, align;
    VEC(Field) fields;
} Record;

typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_FLOATING,
    TYPE_COMPLEX,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_UNSUPPORTED, /* such as long double; it has a size, and is an error if a kernel uses it */
} TypeKind;

struct Type {
    TypeKind kind;
    bool is_const, is_volatile, is_atomic;
    bool is_signed;
    bool is_code_address;
    int64_t size, align;     /* size is -1 if it is not a constant */
    const char *spelling;    /* of a basic or unsupported type: "unsigned long", "long double" */
    const char *alias;       /* the typedef name that the user wrote, or NULL */
    const Type *target;      /* pointee, element, or a complex type's part */
    int64_t length;          /* of an array; -1 if unknown or variable */
    const char *length_name; /* the constant that the user wrote for that, or NULL */
    struct Expr *extent;     /* of a variable-length array: its elements, as a long */
    Record *record;
};

extern const Type type_void, type_bool, type_char, type_int, type_unsigned, type_long,
    type_unsigned_long, type_code_address, type_float, type_double;

bool type_is_integer(const Type *type); /* _Bool too */
bool type_is_arithmetic(const Type *type);
bool type_is_scalar(const Type *type);
bool type_holds_pointer(const Type *type);    /* itself, or in any element or member */
bool type_holds_address(const Type *type);    /* the same, or the address of a function */
bool type_same(const Type *a, const Type *b); /* top-level qualifiers and aliases aside */
/* Whether every value of `from` is also a value of `to`. */
bool type_holds_values_of(const Type *to, const Type *from);

const Type *type_pointer_to(Arena *arena, const Type *target);
const Type *type_with_const(Arena *arena, const Type *type, bool is_const);
const Type *type_decayed(Arena *arena, const Type *type);
const Type *type_innermost(const Type *type); /* the element below all array levels */
const Type *type_promoted(const Type *type);
const Type *type_common(const Type *a, const Type *b); /* the usual arithmetic conversions */

/* As a C programmer would write it, for messages. */
const char *type_describe(Arena *arena, const Type *type);

const char *type_declare(Arena *arena, const Type *type, const char *name); /* "int (*name)[4]" */
