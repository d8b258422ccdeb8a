/* The scalars inside a type that the analysis keeps track of.
 * It errs towards a number that is not tracked, and a pointer that cannot be followed. */
#pragma once

#include "base/map.h"
#include "ir/ir.h"

typedef struct {
    int64_t offset;
    int64_t count; /* above 1 for a long array of pointers */
    const Type *type;
    const Field *field;   /* the innermost member that holds it, or NULL */
    const char *path;     /* such as ".edge[1].to" */
    const char *obstacle; /* for a pointer that cannot be followed: where it is, as "in a union" */
} Leaf;

/* Every pointer, and the first few numbers that are not in arrays, unions or bit-fields. */
typedef VEC(Leaf) Layout;

typedef struct {
    Arena *arena;
    Map by_type;
} Layouts;

/* For an array, that of its innermost element. */
const Layout *layout_of(Layouts *layouts, const Type *type);

/* The part of a struct-typed `object` that is the scalar at this offset. */
Expr *member_at(Arena *arena, Expr *object, int64_t offset);

/* The bytes of its struct that a use of a member touches. Compilers load and store a whole run of
 * bit-fields at once, with the padding after it. */
int64_t member_first_byte(const Expr *member);
int64_t lvalue_bytes(const Expr *lvalue);

/* The lvalue, or else the nearest struct around it, of which a pointer can be formed; and how far
 * the lvalue is from the start of that, or -1 if a subscript decides. */
Expr *addressable_part(const Expr *lvalue);
int64_t offset_in_addressable(const Expr *lvalue);
