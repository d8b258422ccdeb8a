/* Variables. One with external linkage is a single Symbol for all inputs. */
#include "base/text.h"
#include "front/lower/length_names.h"
#include "front/lower/program.h"
#include "front/source/pragmas.h"
#include "ir/clone.h"
#include "ir/edit.h"

#include <string.h>

typedef struct {
    Symbol *symbol;
    bool is_initialized; /* by some input */
} External;

static bool has_initializer(CXCursor variable) {
    return !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));
}

static bool cursor_has_attribute(Lowering *lower, CXCursor declaration, const char *name) {
    if (!clang_Cursor_hasAttrs(declaration))
        return false;
    const char *reserved = arena_printf(lower->arena, "__%s__", name);
    CursorVec children = cursor_children(lower->arena, declaration);
    VEC_EACH (child, children) {
        if (!clang_isAttribute(child->kind))
            continue;
        SpeltToken token = reader_token(lower->reader, clang_getCursorLocation(*child));
        if (strcmp(token.spelling, "gnu") == 0)
            token = reader_token(lower->reader, reader_token(lower->reader, token.end).end);
        if (strcmp(token.spelling, name) == 0 || strcmp(token.spelling, reserved) == 0)
            return true;
    }
    return false;
}

static void index_declaration(Lowering *lower, CXCursor cursor) {
    const char *name = take_string(lower->arena, clang_getCursorSpelling(cursor));
    Declared *declared = map_get_string(&lower->declared, name);
    if (!declared) {
        declared = ARENA_NEW(lower->arena, Declared);
        map_put_string(lower->arena, &lower->declared, name, declared);
    }
    declared->latest = cursor;
    bool is_tentative = cursor.kind == CXCursor_VarDecl && !declared->is_defined &&
                        clang_Cursor_getStorageClass(cursor) != CX_SC_Extern;
    if (is_tentative || clang_isCursorDefinition(cursor)) {
        declared->definition = cursor;
        declared->is_defined = true;
    }
    if (declared->is_defined) {
        declared->is_weak |= cursor_has_attribute(lower, cursor, "weak");
        declared->is_destructor |= cursor_has_attribute(lower, cursor, "destructor");
    }
}

void index_declarations(Lowering *lower) {
    VEC_EACH (cursor, lower->reader->declarations)
        if (cursor->kind == CXCursor_VarDecl || cursor->kind == CXCursor_FunctionDecl ||
            cursor->kind == CXCursor_TypedefDecl)
            index_declaration(lower, *cursor);
    VEC_EACH (file, lower->reader->files)
        VEC_EACH (pragma, (*file)->pragmas) {
            if (!starts_with((*pragma)->line, "weak ") || !pragma_is_active(*pragma))
                continue;
            Declared *declared =
                map_get_string(&lower->declared, (*pragma)->line + strlen("weak "));
            if (declared)
                declared->is_weak = true;
        }
}

static bool is_unsupported(const Expr *expr, const void *unused) {
    (void)unused;
    return expr->kind == EXPR_UNSUPPORTED || expr->type->kind == TYPE_UNSUPPORTED;
}

/* A constant whose initialiser no kernel could hold is still a variable that can be copied. */
void lower_constant_initializer(Lowering *lower, Symbol *symbol, CXCursor definition) {
    Node *tree = tree_build(lower->reader, clang_Cursor_getVarDeclInitializer(definition));
    Expr *initializer = tree ? lower_initializer(lower, tree, symbol->type) : NULL;
    symbol->constant_initializer =
        expr_find(initializer, is_unsupported, NULL) ? NULL : initializer;
}

/* A table can be large, so it waits until a launch is known to use it. */
static void note_constant(Lowering *lower, Symbol *symbol, CXCursor definition) {
    const Type *type = symbol->type;
    if (!type->is_const || type->is_volatile || !has_initializer(definition))
        return;
    if (type_is_scalar(type)) {
        lower_constant_initializer(lower, symbol, definition);
        return;
    }
    Postponed *table = ARENA_NEW(lower->arena, Postponed);
    *table = (Postponed){.lower = lower, .definition = definition};
    map_put(lower->arena, &lower->program->tables, symbol, table);
}

Expr *folded_if_constant(Lowering *lower, Expr *expr) {
    Expr *copy = expr_clone(lower->arena, expr);
    fold_const_variables(copy);
    return expr_constant(copy, &(int64_t){0}) ? copy : expr;
}

void note_known_value(Lowering *lower, Symbol *symbol, CXCursor declaration, Expr *initializer) {
    const Type *type = symbol->type;
    int64_t value = 0;
    if (type->is_const && !type->is_volatile && type_is_integer(type) &&
        expr_constant(folded_if_constant(lower, initializer), &value) &&
        !(lower->differences &&
          differences_in_declaration(lower->differences, declaration).place.file))
        symbol->known_value = expr_integer(lower->arena, type_with_const(lower->arena, type, false),
                                           value, symbol->place);
}

static Symbol *symbol_for(Lowering *lower, CXCursor declaration, const Type *type,
                          Storage storage) {
    Symbol *symbol =
        symbol_new(lower->arena, take_string(lower->arena, clang_getCursorSpelling(declaration)),
                   type, reader_cursor_place(lower->reader, declaration));
    symbol->type = with_length_names(lower->arena, type, symbol->name, symbol->place);
    symbol->storage = storage;
    symbol->unit = lower->unit->file;
    symbol->is_register = clang_Cursor_getStorageClass(declaration) == CX_SC_Register;
    symbol->is_thread_local = clang_getCursorTLSKind(declaration) != CXTLS_None;
    return symbol;
}

static void remember(Lowering *lower, CXCursor declaration, Symbol *symbol) {
    cursor_map_put(lower->arena, &lower->symbols, clang_getCanonicalCursor(declaration), symbol);
}

Symbol *declare_local(Lowering *lower, CXCursor declaration, const Type *type) {
    Storage storage = declaration.kind == CXCursor_ParmDecl ? STORAGE_PARAMETER
                      : clang_Cursor_getStorageClass(declaration) == CX_SC_Static ? STORAGE_STATIC
                                                                                  : STORAGE_LOCAL;
    Symbol *symbol = symbol_for(lower, declaration, type, storage);
    symbol->owner = lower->function;
    symbol->has_cleanup = cursor_has_attribute(lower, declaration, "cleanup");
    symbol->is_address_taken = symbol->has_cleanup;
    remember(lower, declaration, symbol);
    if (storage == STORAGE_STATIC) {
        note_constant(lower, symbol, declaration);
        note_addresses_in(lower, declaration);
    }
    return symbol;
}

static bool are_compatible(const Type *a, const Type *b) {
    if (a->kind == TYPE_ARRAY && b->kind == TYPE_ARRAY && (a->length < 0 || b->length < 0))
        return type_same(a->target, b->target);
    return type_same(a, b);
}

/* Inputs that disagree on a variable belong to different programs, and each keeps its own. */
static Symbol *link_external(Lowering *lower, Symbol *own, bool is_initialized) {
    External *known = map_get_string(&lower->program->variables, own->name);
    if (!known) {
        known = ARENA_NEW(lower->arena, External);
        known->symbol = own;
        map_put_string(lower->arena, &lower->program->variables, own->name, known);
    }
    const Type *type = known->symbol->type;
    if (!are_compatible(type, own->type) || type->is_const != own->type->is_const ||
        (is_initialized && known->is_initialized))
        return own;
    known->is_initialized |= is_initialized;
    if (type->size < 0)
        known->symbol->type = own->type;
    return known->symbol;
}

static Symbol *declare_global(Lowering *lower, CXCursor declaration) {
    const char *name = take_string(lower->arena, clang_getCursorSpelling(declaration));
    Declared *declared = map_get_string(&lower->declared, name);
    if (declared && declared->latest.kind != CXCursor_VarDecl)
        declared = NULL;
    bool is_defined = declared && declared->is_defined;
    bool is_external = clang_getCursorLinkage(declaration) == CXLinkage_External;
    const Type *type =
        lower_type(lower, clang_getCursorType(declared ? declared->latest : declaration));
    Symbol *symbol = symbol_for(lower, is_defined ? declared->definition : declaration, type,
                                is_external ? STORAGE_EXTERNAL : STORAGE_STATIC);
    if (is_external)
        symbol = link_external(lower, symbol, is_defined && has_initializer(declared->definition));
    remember(lower, declaration, symbol);
    if (declared)
        VEC_PUSH(lower->arena, lower->unit->globals, symbol);

    if (is_defined && !declared->is_weak) {
        note_constant(lower, symbol, declared->definition);
    } else if (!is_defined && type->is_const) {
        Lowering *home = program_find_definition(lower->program, name, CXCursor_VarDecl);
        if (home)
            symbol_of(home, ((Declared *)map_get_string(&home->declared, name))->definition);
    }
    return symbol;
}

Symbol *symbol_of(Lowering *lower, CXCursor declaration) {
    Symbol *symbol = cursor_map_get(&lower->symbols, clang_getCanonicalCursor(declaration));
    if (symbol)
        return symbol;
    if (clang_getCursorLinkage(declaration) != CXLinkage_NoLinkage)
        return declare_global(lower, declaration);
    return declare_local(lower, declaration, lower_type(lower, clang_getCursorType(declaration)));
}

static enum CXChildVisitResult note_address(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    if (cursor.kind == CXCursor_UnaryExpr)
        return CXChildVisit_Continue;
    if (cursor.kind != CXCursor_DeclRefExpr)
        return CXChildVisit_Recurse;
    CXCursor target = clang_getCursorReferenced(cursor);
    if (target.kind == CXCursor_VarDecl)
        symbol_of(data, target)->is_address_taken = true;
    else if (target.kind == CXCursor_FunctionDecl)
        function_addressed(data, target);
    return CXChildVisit_Continue;
}

void note_addresses_in(Lowering *lower, CXCursor declaration) {
    if (has_initializer(declaration) &&
        type_holds_address(lower_type(lower, clang_getCursorType(declaration))))
        clang_visitChildren(declaration, note_address, lower);
}
