/* Functions: which definition a name leads to, and lowering its body. */
#include "base/text.h"
#include "front/lower/program.h"
#include "ir/library.h"

#include <string.h>

static Function *function_new(Lowering *lower, const char *name, CXCursor declaration) {
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
    Function *function = ARENA_NEW(lower->arena, Function);
    function->name = name;
    function->place = reader_cursor_place(lower->reader, declaration);
    function->result = lower_type(lower, clang_getCursorResultType(declaration));
    function->is_static = clang_getCursorLinkage(declaration) == CXLinkage_Internal;
    function->is_inline = clang_Cursor_isFunctionInlined(declaration);
    function->is_variadic = type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type);

    Function *enclosing = lower->function;
    lower->function = function;
    for (int i = 0; i < clang_Cursor_getNumArguments(declaration); i++) {
        CXCursor parameter = clang_Cursor_getArgument(declaration, (unsigned)i);
        const Type *declared = lower_type(lower, clang_getCursorType(parameter));
        VEC_PUSH(lower->arena, function->parameters,
                 declare_local(lower, parameter, type_decayed(lower->arena, declared)));
    }
    lower->function = enclosing;
    return function;
}

static Function *shared_function(Lowering *lower, Map *functions, const char *name,
                                 CXCursor declaration) {
    Function *function = map_get_string(functions, name);
    if (!function) {
        function = function_new(lower, name, declaration);
        map_put_string(lower->arena, functions, name, function);
    }
    return function;
}

static bool is_in_library(Lowering *lower, CXCursor declaration) {
    const File *file = reader_expanded_at(lower->reader, clang_getCursorLocation(declaration)).file;
    if (!file || file->is_system)
        return true;
    const char *slash = strrchr(file->source.path, '/');
    return strcmp(slash ? slash + 1 : file->source.path, "gpupp.h") == 0;
}

Function *library_function_named(Lowering *lower, const char *name, CXCursor declaration) {
    const Declared *declared = map_get_string(&lower->declared, name);
    if (declared && declared->latest.kind == CXCursor_FunctionDecl &&
        is_in_library(lower, declared->latest))
        declaration = declared->latest;
    Function *function = shared_function(lower, &lower->program->library, name, declaration);
    function->is_library = true;
    return function;
}

Function *function_defined(Lowering *lower, Declared *declared) {
    if (declared->function)
        return declared->function;
    CXCursor definition = declared->definition;
    declared->function = function_new(
        lower, take_string(lower->arena, clang_getCursorSpelling(definition)), definition);
    declared->function->unit = lower->unit->file;
    declared->function->is_weak = declared->is_weak;
    /* A weak one's callers are given a stand-in, and a destructor's is the C library. */
    declared->function->is_address_taken = declared->is_weak || declared->is_destructor;
    VEC_PUSH(lower->arena, lower->program->bodies,
             (Postponed){lower, definition, declared->function});
    return declared->function;
}

/* Another library's static inline functions are code like the user's own. The C library's and the
 * compiler's have reserved names, and ours are known by name. */
static bool is_users_definition(Lowering *lower, const char *name, CXCursor definition) {
    return !is_in_library(lower, definition) ||
           (clang_getCursorLinkage(definition) == CXLinkage_Internal && name[0] != '_' &&
            !starts_with(name, "gpupp_"));
}

static Function *resolve(Lowering *lower, CXCursor declaration) {
    Program *program = lower->program;
    const char *name = take_string(lower->arena, clang_getCursorSpelling(declaration));
    Declared *declared = map_get_string(&lower->declared, name);
    if (declared && declared->latest.kind != CXCursor_FunctionDecl)
        declared = NULL;
    if (declared)
        declaration = declared->latest;
    if (declared && declared->is_defined &&
        is_users_definition(lower, name, declared->definition)) {
        if (!declared->is_weak)
            return function_defined(lower, declared);
        return shared_function(lower, &program->unseen, name, declaration);
    }
    if (starts_with(name, "__builtin_"))
        return library_function_named(
            lower, library_function_called(name) ? name : name + strlen("__builtin_"), declaration);
    if (is_in_library(lower, declaration))
        return library_function_named(lower, name, declaration);

    Lowering *home = program_find_definition(program, name, CXCursor_FunctionDecl);
    if (home) {
        Declared *elsewhere = map_get_string(&home->declared, name);
        if (is_users_definition(home, name, elsewhere->definition))
            return function_defined(home, elsewhere);
    }
    /* Old code declares `double sqrt();` for itself, or leaves it to the compiler. Where clang
     * then takes the result for an int, gcc may know better. */
    bool has_known_type = declared || clang_getCursorType(declaration).kind == CXType_FunctionProto;
    if (is_in_library(lower, clang_getCanonicalCursor(declaration)) ||
        (has_known_type && library_function_called(name)))
        return library_function_named(lower, name, declaration);
    return shared_function(lower, &program->unseen, name, declaration);
}

Function *function_of(Lowering *lower, CXCursor declaration) {
    CXCursor canonical = clang_getCanonicalCursor(declaration);
    Function *function = cursor_map_get(&lower->functions, canonical);
    if (!function) {
        function = resolve(lower, declaration);
        cursor_map_put(lower->arena, &lower->functions, canonical, function);
    }
    return function;
}

Function *function_addressed(Lowering *lower, CXCursor declaration) {
    Program *program = lower->program;
    Function *function = function_of(lower, declaration);
    function->is_address_taken = true;
    if (map_add(lower->arena, &program->addressed, function))
        VEC_PUSH(lower->arena, program->surroundings->addressed, function);
    return function;
}

void lower_function_body(Lowering *lower, Function *function, CXCursor definition) {
    Node *tree = tree_build(lower->reader, definition);
    if (!tree) {
        lower->has_failed = true;
        return;
    }
    lower->function = function;
    lower->labels = (Map){0};
    /* A stand-in may have been made from the same declarations since. */
    for (unsigned i = 0; i < function->parameters.count; i++)
        cursor_map_put(lower->arena, &lower->symbols, clang_Cursor_getArgument(definition, i),
                       function->parameters.items[i]);
    StmtVec statements = {0};
    VEC_EACH (child, tree->children)
        if ((*child)->kind == CXCursor_ParmDecl)
            lower_declared_type(lower, *child, &statements);
    Stmt *body = lower_stmt(lower, node_last_child(tree));
    if (statements.count > 0) {
        VEC_EACH (stmt, body->block)
            VEC_PUSH(lower->arena, statements, *stmt);
        body->block = statements;
    }
    take_function_comments(lower, tree, body);
    function->body = body;
    lower->function = NULL;
    check_agreement_with_host(lower, function, definition);
}
