/* Variable-length arrays become flat. libclang's types do not hold their lengths, so those are
 * read from the declarations and casts that spell them, and followed through expressions. */
#include "front/lower/lower.h"
#include "ir/clone.h"

/* In bytes. A larger one stays variable, since a kernel has more room for those. */
enum { LARGEST_FIXED_ARRAY = 4096 };

static bool is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

/* The pointee or element; invalid for other types. */
static CXType below(CXType type) {
    return is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
}

static CXType canonical_of(const Node *node) {
    return clang_getCanonicalType(node_clang_type(node));
}

static bool is_variably_modified(CXType type) {
    for (type = clang_getCanonicalType(type); type.kind != CXType_Invalid; type = below(type))
        if (type.kind == CXType_VariableArray)
            return true;
    return false;
}

bool points_to_rows(const Node *pointer) { return is_variable_array(below(canonical_of(pointer))); }

/* Of `*p`, `p[i]` or `i[p]`; NULL for other nodes. */
static Node *pointer_operand(const Node *node) {
    if (node_unary_operator(node) == CXUnaryOperator_Deref)
        return node->children.items[0];
    if (node->kind != CXCursor_ArraySubscriptExpr)
        return NULL;
    return node->children
        .items[below(canonical_of(node->children.items[0])).kind == CXType_Invalid];
}

bool is_row(const Node *node) {
    const Node *pointer = pointer_operand(node);
    return pointer && points_to_rows(pointer);
}

static Dimension *dimension_new(Lowering *lower, Expr *length, bool is_settled, Dimension *next) {
    Dimension *dimension = ARENA_NEW(lower->arena, Dimension);
    *dimension = (Dimension){length, is_settled, next};
    return dimension;
}

/* The expressions in a written type are its node's children, the outermost last. */
typedef struct {
    const Node *owner;
    size_t remaining;
} Lengths;

static Node *take_size(Lengths *sizes) {
    while (sizes->remaining > 0) {
        Node *child = sizes->owner->children.items[--sizes->remaining];
        if (node_is_expression(child))
            return child;
    }
    return NULL;
}

static Dimension *dimensions_of(Lowering *lower, Node *node);

static Dimension *declared_dimensions(Lowering *lower, CXCursor declaration) {
    return cursor_map_get(&lower->dimensions, clang_getCanonicalCursor(declaration));
}

static Dimension *written_dimensions(Lowering *lower, CXType type, Lengths *sizes) {
    if (!is_variably_modified(type))
        return NULL;
    if (type.kind == CXType_Elaborated)
        return written_dimensions(lower, clang_Type_getNamedType(type), sizes);
    if (type.kind == CXType_Typedef)
        return declared_dimensions(lower, clang_getTypeDeclaration(type));
    if (type.kind != CXType_Pointer && !is_array(type)) {
        Node *operand = take_size(sizes); /* of typeof */
        return operand ? dimensions_of(lower, operand) : NULL;
    }
    Node *size = type.kind == CXType_Pointer || type.kind == CXType_IncompleteArray
                     ? NULL
                     : take_size(sizes);
    Expr *length = NULL;
    if (type.kind == CXType_VariableArray && size)
        length = converted(lower, &type_long, folded_if_constant(lower, lower_expr(lower, size)));
    int64_t constant = 0; /* clang calls an array variable if its elements are */
    return dimension_new(lower, length, !length || expr_constant(length, &constant),
                         written_dimensions(lower, below(type), sizes));
}

static Dimension *cast_dimensions(Lowering *lower, Node *cast) {
    Dimension *dimensions = written_dimensions(lower, node_clang_type(cast),
                                               &(Lengths){cast, cast->children.count - 1});
    for (const Dimension *each = dimensions; each; each = each->next)
        if (each->length && has_side_effect(each->length))
            return NULL;
    return dimensions;
}

static Dimension *dimensions_of(Lowering *lower, Node *node) {
    node = node_stripped(node);
    Node *pointer = pointer_operand(node);
    if (pointer) {
        const Dimension *dimensions = dimensions_of(lower, pointer);
        return dimensions ? dimensions->next : NULL;
    }
    Node **children = node->children.items;
    switch (node->kind) {
    case CXCursor_DeclRefExpr:
        return declared_dimensions(lower, clang_getCursorReferenced(node->cursor));
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr: return cast_dimensions(lower, node);
    case CXCursor_UnaryOperator:
        if (node_unary_operator(node) == CXUnaryOperator_AddrOf)
            return dimension_new(lower, NULL, true, dimensions_of(lower, children[0]));
        return dimensions_of(lower, children[0]);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return dimensions_of(lower, children[node_binary_operator(node) == CXBinaryOperator_Comma ||
                                             !is_variably_modified(canonical_of(children[0]))]);
    case CXCursor_ConditionalOperator: {
        Dimension *dimensions = dimensions_of(lower, children[1]);
        return dimensions ? dimensions : dimensions_of(lower, children[2]);
    }
    default: return NULL;
    }
}

static Expr *combined(Lowering *lower, BinaryOp op, Expr *left, Expr *right) {
    if (!left || !right)
        return left ? left : right;
    return expr_binary(lower->arena, op, &type_long, converted(lower, &type_long, left),
                       converted(lower, &type_long, right));
}

/* How many flat elements an array of variable size has. */
static Expr *flat_length(Lowering *lower, CXType array, const Dimension *dimensions, Place place) {
    Expr *product = NULL;
    for (array = clang_getCanonicalType(array); is_variable_array(array); array = below(array)) {
        Expr *length = NULL;
        if (array.kind == CXType_ConstantArray)
            length = expr_integer(lower->arena, &type_long, clang_getArraySize(array), place);
        else if (dimensions && dimensions->length)
            length = expr_clone(lower->arena, dimensions->length);
        else
            length = unsupported_expr(
                lower, "a variable-length array whose type is written this way", &type_long, place);
        length->place = place;
        length->span = (Span){0};
        product = combined(lower, BINARY_MULTIPLY, product, length);
        dimensions = dimensions ? dimensions->next : NULL;
    }
    return product;
}

Expr *row_length(Lowering *lower, Node *pointer) {
    const Dimension *dimensions = dimensions_of(lower, pointer);
    return flat_length(lower, below(canonical_of(pointer)), dimensions ? dimensions->next : NULL,
                       pointer->place);
}

Expr *scaled_by_row(Lowering *lower, Node *pointer, Expr *offset) {
    if (!points_to_rows(pointer))
        return offset;
    return combined(lower, BINARY_MULTIPLY, offset, row_length(lower, pointer));
}

typedef struct {
    Expr *pointer, *offset; /* the offset may be NULL */
} Address;

static Address address_of(Lowering *lower, Node *pointer, Node *offset) {
    Node *row = node_stripped(pointer);
    Address address = {0};
    if (is_row(row)) {
        Node *base = pointer_operand(row);
        Node *index =
            row->children.items[row->children.items[0] == base ? row->children.count - 1 : 0];
        address = address_of(lower, base, index == base ? NULL : index);
    } else {
        address.pointer = lower_expr(lower, pointer);
    }
    if (offset)
        address.offset = combined(lower, BINARY_ADD, address.offset,
                                  scaled_by_row(lower, pointer, lower_expr(lower, offset)));
    return address;
}

Expr *lower_row_access(Lowering *lower, Node *pointer, Node *offset) {
    Address address = address_of(lower, pointer, offset);
    const Type *type = address.pointer->type;
    if (points_to_rows(pointer))
        return address.offset
                   ? expr_binary(lower->arena, BINARY_ADD, type, address.pointer, address.offset)
                   : address.pointer;
    if (!address.offset)
        return expr_unary(lower->arena, UNARY_DEREFERENCE, type->target, address.pointer);
    Expr *element = expr_new(lower->arena, EXPR_INDEX, type->target, pointer->place);
    element->index.pointer = address.pointer;
    element->index.offset = address.offset;
    return element;
}

Expr *lower_variable_sizeof(Lowering *lower, Node *node) {
    Node *operand = node->children.count == 1 ? node->children.items[0] : NULL;
    if (!operand || !is_variable_array(node_clang_type(operand)) ||
        (node_is_expression(operand) && has_side_effect(lower_expr(lower, operand))))
        return lower_unsupported(lower, node, "sizeof of a variable-length array's type");
    const Dimension *dimensions =
        node_is_expression(operand)
            ? dimensions_of(lower, operand)
            : declared_dimensions(lower, clang_getCursorReferenced(operand->cursor));
    CXType array = node_clang_type(operand);
    Expr *element_size =
        expr_integer(lower->arena, &type_long, lower_type(lower, array)->target->size, node->place);
    return converted(lower, value_type(lower, node),
                     combined(lower, BINARY_MULTIPLY,
                              flat_length(lower, array, dimensions, node->place), element_size));
}

/* `object` is C text for an array of this dimension. An element of variable size may be empty. */
static const char *length_text(Arena *arena, const char *object, CXType array) {
    if (is_variable_array(below(array)))
        return arena_printf(arena, "(sizeof %s[0] ? sizeof %s / sizeof %s[0] : 0)", object, object,
                            object);
    return arena_printf(arena, "sizeof %s / sizeof %s[0]", object, object);
}

static void settle_dimensions(Lowering *lower, const Node *declaration, Dimension *dimension,
                              StmtVec *out) {
    Arena *arena = lower->arena;
    const char *name = take_string(arena, clang_getCursorSpelling(declaration->cursor));
    Place place = reader_cursor_place(lower->reader, declaration->cursor);
    const char *object =
        declaration->kind == CXCursor_TypedefDecl ? arena_printf(arena, "(*(%s *)0)", name) : name;
    CXType type = canonical_of(declaration);
    for (int level = 0; dimension; level++) {
        if (!dimension->is_settled) {
            Symbol *symbol = symbol_new(arena, arena_printf(arena, "%s_dim%d", name, level),
                                        type_with_const(arena, &type_long, true), place);
            symbol->owner = lower->function;
            symbol->unit = lower->unit->file;
            symbol->host_text = length_text(arena, object, type);
            Stmt *stmt = stmt_new(lower->arena, STMT_DECLARE, place);
            stmt->declare.symbol = symbol;
            stmt->declare.initializer = dimension->length;
            VEC_PUSH(arena, *out, stmt);
            dimension->length = expr_symbol(arena, symbol, place);
            dimension->is_settled = true;
        }
        object = arena_printf(arena, "%s[0]", object);
        type = below(type);
        dimension = dimension->next;
    }
}

/* libclang shows the type of an array parameter as an array, also through typeof and __auto_type.
 * Such a declaration has the very type of its last expression. */
static bool copies_decayed_type(Lowering *lower, const Node *declaration, Lengths sizes) {
    CXType type = canonical_of(declaration);
    if (!is_array(type) || declaration->kind != CXCursor_VarDecl)
        return false;
    Node *source = take_size(&sizes);
    if (!source)
        source = node_last_child(declaration);
    return source && node_is_expression(source) && source->kind != CXCursor_InitListExpr &&
           is_array(canonical_of(source)) &&
           clang_equalTypes(below(canonical_of(source)), below(type)) &&
           !is_row(node_stripped(source)) && lower_expr(lower, source)->type->kind == TYPE_POINTER;
}

const Type *lower_declared_type(Lowering *lower, Node *declaration, StmtVec *out) {
    CXCursor cursor = declaration->cursor;
    bool has_initializer = cursor.kind == CXCursor_VarDecl &&
                           !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor));
    Lengths sizes = {declaration, declaration->children.count - has_initializer};
    CXType written = cursor.kind == CXCursor_TypedefDecl
                         ? clang_getTypedefDeclUnderlyingType(cursor)
                         : clang_getCursorType(cursor);
    const Type *type = lower_type(lower, written);
    bool decays =
        cursor.kind == CXCursor_ParmDecl || copies_decayed_type(lower, declaration, sizes);
    if (decays)
        type = type_decayed(lower->arena, type);
    if (!is_variably_modified(written))
        return type;

    bool is_deduced = has_initializer && sizes.remaining == 0;
    Dimension *dimensions = is_deduced ? dimensions_of(lower, node_last_child(declaration))
                                       : written_dimensions(lower, written, &sizes);
    if (dimensions && (decays || is_deduced) &&
        (!dimensions->length || !has_side_effect(dimensions->length)))
        dimensions = dimension_new(lower, NULL, true, dimensions->next);
    settle_dimensions(lower, declaration, dimensions, out);
    cursor_map_put(lower->arena, &lower->dimensions, clang_getCanonicalCursor(cursor), dimensions);
    if (decays || !is_variable_array(written))
        return type;
    Type *array = ARENA_NEW(lower->arena, Type);
    *array = *type;
    array->extent = flat_length(lower, written, dimensions, declaration->place);
    int64_t length = 0;
    if (expr_constant(array->extent, &length) && length > 0 && array->target->size > 0 &&
        length <= LARGEST_FIXED_ARRAY / array->target->size) {
        array->extent = NULL;
        array->length = length;
        array->size = length * array->target->size;
    }
    return array;
}
