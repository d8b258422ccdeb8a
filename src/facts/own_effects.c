#include "facts/own_effects.h"

#include "base/map.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/walk.h"

enum { LARGEST_EMBEDDED_EXTERNAL = 16384 };

typedef struct {
    Arena *arena;
    Effects effects;
    Map listed; /* the callees and globals so far */
    bool assigns;
    Walker walker;
} Collector;

static bool may_be_address(const Expr *expr, const void *unused) {
    (void)unused;
    if (expr->kind == EXPR_SYMBOL)
        return expr->symbol->is_address_taken || !type_is_arithmetic(expr->type) ||
               !expr->symbol->constant_initializer || expr->type->is_volatile;
    return expr->kind == EXPR_FUNCTION || expr->kind == EXPR_COMPOUND_LITERAL ||
           expr_is_address(expr);
}

bool symbol_is_embedded(const Symbol *symbol) {
    const Type *type = symbol->type;
    if (!symbol->constant_initializer || type_innermost(type)->is_volatile)
        return false;
    if (symbol->storage == STORAGE_EXTERNAL && type->size > LARGEST_EMBEDDED_EXTERNAL)
        return false;
    if (!type_is_scalar(type) && !type_holds_address(type))
        return true;
    return !expr_find(symbol->constant_initializer, may_be_address, NULL);
}

static bool list_once(Collector *collector, const void *item) {
    return map_add(collector->arena, &collector->listed, item);
}

/* Evaluates what finding an lvalue takes, and returns whether it lies in memory. */
static bool collect_address(Collector *collector, Expr *lvalue) {
    for (Expr *outer = NULL; (outer = expr_enclosing_lvalue(lvalue)); lvalue = outer)
        if (lvalue->kind == EXPR_INDEX)
            walk_expr(&collector->walker, lvalue->index.offset);
    if (lvalue->kind == EXPR_SYMBOL) {
        Symbol *symbol = lvalue->symbol;
        if (!symbol_is_static(symbol) || symbol_is_embedded(symbol))
            return false;
        if (list_once(collector, symbol))
            VEC_PUSH(collector->arena, collector->effects.own_globals, symbol);
        return true;
    }
    if (expr_is_indirect(lvalue)) {
        walk_expr_children(&collector->walker, lvalue);
        return true;
    }
    walk_expr(&collector->walker, lvalue);
    return false;
}

static void collect_store(Collector *collector, Expr *lvalue, bool also_loads) {
    bool is_memory = collect_address(collector, lvalue);
    collector->assigns = true;
    collector->effects.writes_memory |= is_memory;
    collector->effects.reads_memory |= is_memory && also_loads;
}

static bool points_to_memory(const Expr *pointer) {
    while (pointer->kind == EXPR_CONVERT && !expr_decayed_array(pointer))
        pointer = pointer->convert.operand;
    const Expr *object = expr_decayed_array(pointer);
    if (expr_is_address(pointer))
        object = pointer->unary.operand;
    if (!object)
        return pointer->type->kind == TYPE_POINTER;
    const Symbol *variable = expr_variable(object);
    return variable ? symbol_is_static(variable) : object->kind != EXPR_STRING;
}

static void collect_library_call(Collector *collector, const Expr *call,
                                 const LibraryFunction *library) {
    Effects *effects = &collector->effects;
    effects->prints |= library->kind == LIBRARY_PRINT;
    effects->uses_watch |= call->call.function->helper == HELPER_WATCH;
    effects->uses_bounds |= call->call.function->helper == HELPER_BOUNDS;
    effects->uses_team |= call->call.function->helper == HELPER_TEAM;
    effects->uses_order |= call->call.function->helper == HELPER_ORDER;
    effects->stops |= library->kind == LIBRARY_STOP;
    effects->uses_thread_id |= library->kind == LIBRARY_THREAD;
    collector->assigns |= library->writes != 0;
    for (size_t i = 0; i < call->call.arguments.count; i++) {
        if (points_to_memory(call->call.arguments.items[i])) {
            effects->reads_memory |= library_marks(library->reads, i);
            effects->writes_memory |= library_marks(library->writes, i);
        }
    }
}

static void collect_call(Collector *collector, Expr *call) {
    Function *function = call->call.function;
    const LibraryFunction *library = library_function(function);
    if (library)
        collect_library_call(collector, call, library);
    else if (!function || !function->body)
        collector->effects.reads_memory = collector->effects.writes_memory = true;
    else if (list_once(collector, function))
        VEC_PUSH(collector->arena, collector->effects.calls, call);
}

static bool is_floating(const Type *type) {
    return type->kind == TYPE_FLOATING || type->kind == TYPE_COMPLEX;
}

static bool may_round(const Expr *expr) {
    bool takes_floating = false;
    for (size_t i = 0; expr->kind == EXPR_CALL && i < expr->call.arguments.count; i++)
        takes_floating |= is_floating(expr->call.arguments.items[i]->type);
    if (expr_written_lvalue(expr))
        return !expr_is_plain_store(expr) &&
               (is_floating(expr->type) ||
                (expr->kind == EXPR_ASSIGN && is_floating(expr->assign.value->type)));
    return takes_floating ||
           (is_floating(expr->type) && (expr->kind == EXPR_BINARY || expr->kind == EXPR_CONVERT));
}

static bool collect_expr(Expr *expr, void *context) {
    Collector *collector = context;
    collector->effects.weight++;
    collector->effects.rounds |= may_round(expr);
    Expr *written = expr_written_lvalue(expr);
    if (written) {
        bool is_assignment = expr->kind == EXPR_ASSIGN;
        collect_store(collector, written, !is_assignment || expr->assign.op != BINARY_NONE);
        walk_expr(&collector->walker, is_assignment ? expr->assign.value : NULL);
    } else if (expr_is_address(expr)) {
        collect_address(collector, expr->unary.operand);
    } else if (expr_decayed_array(expr)) {
        collect_address(collector, expr->convert.operand);
    } else if (expr->kind == EXPR_SYMBOL || expr_enclosing_lvalue(expr) || expr_is_indirect(expr)) {
        if (collect_address(collector, expr))
            collector->effects.reads_memory = true;
    } else {
        if (expr->kind == EXPR_CALL)
            collect_call(collector, expr);
        if (expr->kind == EXPR_UNSUPPORTED)
            collector->effects.reads_memory = collector->effects.writes_memory = true;
        return true;
    }
    return false;
}

static bool collect_stmt(Stmt *stmt, void *context) {
    Collector *collector = context;
    Effects *effects = &collector->effects;
    effects->weight++;
    switch (stmt->kind) {
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO: effects->has_loop = true; break;
    case STMT_GOTO:
        effects->has_loop |= stmt->label.label->place.offset <= stmt->place.offset;
        collector->assigns = true;
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_RETURN:
    case STMT_CANDIDATE: collector->assigns = true; break;
    case STMT_DIRECTIVE:
        effects->uses_atomics |= stmt->directive.directive->kind == DIRECTIVE_ATOMIC;
        effects->has_gpu_loop |= stmt->directive.directive->kind == DIRECTIVE_LOOP;
        effects->launches |= stmt->directive.directive->kind == DIRECTIVE_LAUNCH;
        effects->uses_team |= stmt->directive.shared != NULL;
        break;
    case STMT_ATOMIC:
        effects->uses_atomics = true;
        effects->rounds |= is_floating(stmt->atomic.value->type);
        effects->captures_atomically |= stmt->atomic.capture != NULL;
        effects->rejects_nan |= stmt->atomic.rejects_nan;
        if (stmt->atomic.capture)
            collect_store(collector, stmt->atomic.capture, false);
        collect_store(collector, stmt->atomic.target, true);
        walk_expr(&collector->walker, stmt->atomic.value);
        return false;
    case STMT_UNSUPPORTED: effects->reads_memory = effects->writes_memory = true; break;
    default: break;
    }
    return true;
}

Effects own_effects(Arena *arena, Stmt *stmt, Expr *expr, bool *assigns) {
    Collector collector = {.arena = arena, .walker = {collect_stmt, collect_expr, &collector}};
    walk_stmt(&collector.walker, stmt);
    walk_expr(&collector.walker, expr);
    *assigns = collector.assigns;
    return collector.effects;
}
