#include "front/lower/lower.h"

static Type *type_copy(Lowering *lower, const Type *type) {
    Type *copy = ARENA_NEW(lower->arena, Type);
    *copy = *type;
    return copy;
}

static Type *type_new(Lowering *lower, TypeKind kind, CXType type) {
    int64_t size = clang_Type_getSizeOf(type), align = clang_Type_getAlignOf(type);
    return type_copy(lower, &(Type){kind, .size = size < 0 ? -1 : size,
                                    .align = align < 0 ? 1 : align, .length = -1});
}

static Type *spelt_type(Lowering *lower, TypeKind kind, CXType canonical) {
    Type *type = type_new(lower, kind, canonical);
    type->spelling =
        take_string(lower->arena, clang_getTypeSpelling(clang_getUnqualifiedType(canonical)));
    return type;
}

bool is_variable_array(CXType type) {
    for (type = clang_getCanonicalType(type);
         type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;)
        type = clang_getArrayElementType(type);
    return type.kind == CXType_VariableArray;
}

/* The element or pointee under the user's own names, unless libclang has mangled it: it shows a
 * decayed parameter type as the array that it was. */
static CXType inner_type(CXType type, CXType (*inner)(CXType)) {
    CXType written = inner(type), canonical = inner(clang_getCanonicalType(type));
    return clang_getCanonicalType(written).kind == canonical.kind ? written : canonical;
}

static const Type *flat_element(Lowering *lower, CXType type) {
    const Type *lowered = lower_type(lower, type);
    return is_variable_array(type) ? lowered->target : lowered;
}

static const Type *array_type(Lowering *lower, CXType type) {
    Type *array = type_new(lower, TYPE_ARRAY, type);
    array->target = flat_element(lower, inner_type(type, clang_getArrayElementType));
    array->align = array->target->align;
    if (type.kind == CXType_ConstantArray && !is_variable_array(type))
        array->length = clang_getArraySize(type);
    return array;
}

static const Type *typedef_type(Lowering *lower, CXType type) {
    CXType underlying = clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type));
    Type *named = type_copy(lower, lower_type(lower, underlying));
    CXType canonical = clang_getCanonicalType(type);
    if (is_variable_array(canonical) || is_variable_array(clang_getPointeeType(canonical)))
        return named;
    named->alias = take_string(lower->arena, clang_getTypedefName(type));
    if (named->size > 0 && !is_function(canonical))
        named->align = clang_Type_getAlignOf(type);
    if (named->kind == TYPE_RECORD && !named->record->name)
        named->record->name = named->alias;
    return named;
}

static const Type *integer_type(Lowering *lower, CXType canonical, bool is_signed) {
    Type *type = spelt_type(lower, TYPE_INTEGER, canonical);
    type->is_signed = is_signed;
    return type;
}

static const Type *complex_type(Lowering *lower, CXType canonical) {
    const Type *part = lower_type(lower, clang_getElementType(canonical));
    Type *type =
        spelt_type(lower, part->kind == TYPE_FLOATING ? TYPE_COMPLEX : TYPE_UNSUPPORTED, canonical);
    type->target = type->kind == TYPE_COMPLEX ? part : NULL;
    return type;
}

static const Type *canonical_type(Lowering *lower, CXType canonical) {
    switch (canonical.kind) {
    case CXType_Void: return &type_void;
    case CXType_Bool: return &type_bool;
    case CXType_Float: return &type_float;
    case CXType_Double: return &type_double;
    case CXType_Char_U:
    case CXType_UChar:
    case CXType_UShort:
    case CXType_UInt:
    case CXType_ULong:
    case CXType_ULongLong:
    case CXType_UInt128: return integer_type(lower, canonical, false);
    case CXType_Char_S:
    case CXType_SChar:
    case CXType_Short:
    case CXType_Int:
    case CXType_Long:
    case CXType_LongLong:
    case CXType_Int128: return integer_type(lower, canonical, true);
    case CXType_Complex: return complex_type(lower, canonical);
    case CXType_FunctionProto:
    case CXType_FunctionNoProto: return &type_code_address;
    case CXType_Enum: {
        CXType integer = clang_getEnumDeclIntegerType(clang_getTypeDeclaration(canonical));
        return integer.kind == CXType_Invalid ? &type_unsigned : lower_type(lower, integer);
    }
    case CXType_Record: {
        Type *type = type_new(lower, TYPE_RECORD, canonical);
        type->record = lower_record(lower, canonical);
        return type;
    }
    case CXType_Atomic: {
        Type *type = type_copy(lower, lower_type(lower, clang_Type_getValueType(canonical)));
        type->is_atomic = true;
        return type;
    }
    default: return spelt_type(lower, TYPE_UNSUPPORTED, canonical);
    }
}

bool is_function(CXType type) {
    const enum CXTypeKind kind = clang_getCanonicalType(type).kind;
    return kind == CXType_FunctionProto || kind == CXType_FunctionNoProto;
}

static const Type *unqualified_type(Lowering *lower, CXType type) {
    CXType canonical = clang_getCanonicalType(type);
    switch (type.kind) {
    case CXType_Elaborated: return lower_type(lower, clang_Type_getNamedType(type));
    case CXType_Typedef: return typedef_type(lower, type);
    case CXType_Pointer:
        if (is_function(clang_getPointeeType(canonical)))
            return &type_code_address;
        return type_pointer_to(lower->arena,
                               flat_element(lower, inner_type(type, clang_getPointeeType)));
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray: return array_type(lower, type);
    default:
        return type.kind == canonical.kind ? canonical_type(lower, canonical)
                                           : lower_type(lower, canonical);
    }
}

/* An array and its elements have the same qualifiers. */
static const Type *qualified(Lowering *lower, const Type *type, bool is_const, bool is_volatile) {
    if (type->is_const >= is_const && type->is_volatile >= is_volatile)
        return type;
    Type *copy = type_copy(lower, type);
    copy->is_const |= is_const;
    copy->is_volatile |= is_volatile;
    if (type->kind == TYPE_ARRAY)
        copy->target = qualified(lower, type->target, is_const, is_volatile);
    return copy;
}

const Type *lower_type(Lowering *lower, CXType type) {
    if (type.kind == CXType_Invalid)
        return type_copy(lower, &(Type){TYPE_UNSUPPORTED, .size = -1, .align = 1,
                                        .spelling = "an unknown type"});
    const void *identity = type.data[0];
    const Type *lowered = map_get(&lower->types, identity);
    if (lowered)
        return lowered;
    CXType canonical = clang_getCanonicalType(type);
    lowered = qualified(lower, unqualified_type(lower, type), clang_isConstQualifiedType(canonical),
                        clang_isVolatileQualifiedType(canonical));
    map_put(lower->arena, &lower->types, identity, (void *)lowered);
    return lowered;
}
