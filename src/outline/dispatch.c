#include "outline/dispatch.h"

#include "base/text.h"
#include "ir/build.h"
#include "ir/edit.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "ir/walk.h"

bool can_be_addressed(const Compiler *compiler, const Function *function) {
    return !function->is_static || unit_reaches(compiler->unit, function->unit);
}

Expr *host_address_of_function(Compiler *compiler, const Function *function, Place place) {
    Arena *arena = compiler->arena;
    Symbol *symbol = map_get(&compiler->address_symbols, function);
    if (!symbol) {
        symbol = symbol_new(arena, arena_printf(arena, "%s_address", function->name),
                            &type_code_address, function->place);
        symbol->storage = STORAGE_STATIC;
        symbol->unit = function->is_static ? function->unit : compiler->unit->file;
        symbol->addressed = function;
        symbol->stands_for = function->name;
        map_put(arena, &compiler->address_symbols, function, symbol);
    }
    return expr_symbol(arena, symbol, place);
}

typedef struct {
    Arena *arena;
    Walker walker;
    bool is_found;
} Search;

static bool skip_dead_branch(Stmt *stmt, void *context) {
    const Search *search = context;
    bool holds;
    if (stmt->kind != STMT_IF || !is_constant_test(search->arena, stmt->branch.condition, &holds))
        return true;
    walk_stmt(&search->walker, holds ? stmt->branch.then : stmt->branch.otherwise);
    return false;
}

static bool find_unknown_call(Expr *expr, void *search) {
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    ((Search *)search)->is_found |=
        callee && !callee->body && !library_function(callee) &&
        !is_one_of(callee->name,
                   "fprintf fputs fputc putc fflush malloc calloc free erand48 nrand48 jrand48");
    return true;
}

/* One that cannot may be no more than a namesake in type, so it must not stop the launch. */
static bool can_run(Compiler *compiler, const Function *function) {
    if (!function->body)
        return library_function(function) && library_function(function)->kind == LIBRARY_PURE;
    Search search = {compiler->arena, .walker = {skip_dead_branch, find_unknown_call, &search}};
    const ReachedVec callees = functions_reached(
        compiler->calls, &function_effects(compiler->calls, function)->calls, NULL, NULL);
    walk_stmt(&search.walker, function->body);
    VEC_EACH (callee, callees)
        walk_stmt(&search.walker, (*callee)->function->body);
    return !search.is_found;
}

static FunctionVec targets_of(Compiler *compiler, const Expr *call) {
    FunctionVec targets = {0};
    VEC_EACH (function, compiler->unit->surroundings->addressed)
        if (call_may_lead_to(call, *function) && can_be_addressed(compiler, *function) &&
            can_run(compiler, *function))
            VEC_PUSH(compiler->arena, targets, *function);
    return targets;
}

bool can_dispatch(Compiler *compiler, const Expr *call) {
    return targets_of(compiler, call).count > 0;
}

static Stmt *returning(Arena *arena, Expr *value, Place place) {
    Stmt *stmt = stmt_new(arena, STMT_RETURN, place);
    if (value->type->kind == TYPE_VOID)
        return stmt_block(arena, stmt_of_expr(arena, value), stmt);
    stmt->expression = value;
    return stmt;
}

static void add_parameter(Arena *arena, Function *function, const char *name, const Type *type) {
    Symbol *parameter = symbol_new(arena, name, type, function->place);
    parameter->storage = STORAGE_PARAMETER;
    parameter->owner = function;
    VEC_PUSH(arena, function->parameters, parameter);
}

static Stmt *calling(Arena *arena, const Function *dispatcher, Function *target) {
    const Place place = dispatcher->place;
    Expr *call = expr_new(arena, EXPR_CALL, dispatcher->result, place);
    call->call.function = target;
    for (size_t i = 0; i < target->parameters.count; i++)
        VEC_PUSH(arena, call->call.arguments,
                 expr_convert(arena, target->parameters.items[i]->type,
                              expr_symbol(arena, dispatcher->parameters.items[i + 1], place)));
    return returning(arena, call, place);
}

static Function *new_dispatcher(Compiler *compiler, const Expr *call) {
    Arena *arena = compiler->arena;
    const Place place = call->place;
    const FunctionVec targets = targets_of(compiler, call);
    Function *dispatcher = ARENA_NEW(arena, Function);
    *dispatcher = (Function){"call_through_pointer",
                             place,
                             compiler->unit->file,
                             call->type,
                             .body = stmt_new(arena, STMT_BLOCK, place),
                             .is_static = true};
    add_parameter(arena, dispatcher, "function", &type_code_address);
    for (size_t i = 0; i < call->call.arguments.count; i++)
        add_parameter(arena, dispatcher, arena_printf(arena, "argument_%zu", i + 1),
                      type_with_const(arena, call->call.arguments.items[i]->type, false));

    VEC_EACH (target, targets) {
        Expr *test = expr_binary(arena, BINARY_EQUAL, &type_int,
                                 expr_symbol(arena, dispatcher->parameters.items[0], place),
                                 host_address_of_function(compiler, *target, place));
        VEC_PUSH(arena, dispatcher->body->block,
                 stmt_if(arena, test, calling(arena, dispatcher, *target), NULL));
    }
    Expr *stop = library_call(arena, "gpupp_stop_with", &type_void, place);
    VEC_PUSH(
        arena, stop->call.arguments,
        expr_string(arena,
                    arena_printf(arena,
                                 "%s:%u: a pointer leads to a function that no kernel can call; "
                                 "compile and link its file with gpupp-cc, and call it "
                                 "by name to see what else stops it",
                                 place.file->path, place.line),
                    place));
    VEC_PUSH(arena, dispatcher->body->block, stmt_of_expr(arena, stop));
    return dispatcher;
}

void dispatch_by_name(Compiler *compiler, Expr *call) {
    Arena *arena = compiler->arena;
    Function *dispatcher = map_get(&compiler->dispatchers, expr_identity(call));
    if (!dispatcher) {
        dispatcher = new_dispatcher(compiler, call);
        map_put(arena, &compiler->dispatchers, expr_identity(call), dispatcher);
    }
    ExprVec arguments = {0};
    VEC_PUSH(arena, arguments, call->call.pointer);
    VEC_EACH (argument, call->call.arguments)
        VEC_PUSH(arena, arguments, *argument);
    call->call.function = dispatcher;
    call->call.pointer = NULL;
    call->call.arguments = arguments;
}
