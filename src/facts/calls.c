#include "facts/calls.h"

#include "base/map.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/walk.h"

enum { WEIGHT_LIMIT = 1 << 30, LARGEST_EMBEDDED_EXTERNAL = 16384 };

/* A function in the search for cycles of calls, which is Tarjan's. */
typedef struct {
    Effects effects; /* its own, until it is done */
    size_t number, lowest_reached, next_callee;
    bool is_done;
} Node;

typedef VEC(Node *) NodeVec;

struct Calls {
    Arena *arena;
    Map nodes;
};

typedef struct {
    Arena *arena;
    Effects effects;
    Map listed; /* the callees and globals so far */
    bool assigns;
    Walker walker;
} Collector;

Calls *calls_new(Arena *arena) {
    Calls *calls = ARENA_NEW(arena, Calls);
    calls->arena = arena;
    return calls;
}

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
    if (!type_is_scalar(type) && !type_holds_pointer(type))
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
            VEC_PUSH(collector->arena, collector->effects.globals, symbol);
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

static void collect_call(Collector *collector, const Expr *call) {
    Function *function = call->call.function;
    const LibraryFunction *library = library_function(function);
    if (library)
        collect_library_call(collector, call, library);
    else if (!function || !function->body)
        collector->effects.reads_memory = collector->effects.writes_memory = true;
    else if (list_once(collector, function))
        VEC_PUSH(collector->arena, collector->effects.callees, function);
}

static bool collect_expr(Expr *expr, void *context) {
    Collector *collector = context;
    collector->effects.weight++;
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
        break;
    case STMT_ATOMIC:
        effects->uses_atomics = true;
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

static void start_collecting(Collector *collector, Arena *arena) {
    *collector = (Collector){.arena = arena, .walker = {collect_stmt, collect_expr, collector}};
}

static void absorb(Collector *collector, const Effects *other) {
    Effects *effects = &collector->effects;
    VEC_EACH (global, other->globals)
        if (list_once(collector, *global))
            VEC_PUSH(collector->arena, effects->globals, *global);
    effects->reads_memory |= other->reads_memory;
    effects->writes_memory |= other->writes_memory;
    effects->prints |= other->prints;
    effects->stops |= other->stops;
    effects->recurses |= other->recurses;
    effects->uses_thread_id |= other->uses_thread_id;
    effects->uses_atomics |= other->uses_atomics;
    effects->has_loop |= other->has_loop;
    effects->weight += other->weight;
    if (effects->weight > WEIGHT_LIMIT)
        effects->weight = WEIGHT_LIMIT;
}

/* The functions from `first` up call each other, so they have the same effects. */
static void finish_cycle(Calls *calls, NodeVec *open, const Node *first) {
    size_t start = open->count - 1;
    while (open->items[start] != first)
        start--;
    Collector all;
    start_collecting(&all, calls->arena);
    for (size_t i = start; i < open->count; i++) {
        absorb(&all, &open->items[i]->effects);
        VEC_EACH (callee, open->items[i]->effects.callees) {
            const Node *node = map_get(&calls->nodes, *callee);
            if (node->is_done)
                absorb(&all, &node->effects);
            else
                all.effects.recurses = true;
        }
    }
    for (size_t i = start; i < open->count; i++) {
        all.effects.callees = open->items[i]->effects.callees;
        open->items[i]->effects = all.effects;
        open->items[i]->is_done = true;
    }
    open->count = start;
}

static Node *open_node(Calls *calls, const Function *function, NodeVec *path, NodeVec *open) {
    Collector own;
    start_collecting(&own, calls->arena);
    walk_stmt(&own.walker, function->body);
    Node *node = ARENA_NEW(calls->arena, Node);
    node->effects = own.effects;
    node->number = node->lowest_reached = calls->nodes.count;
    map_put(calls->arena, &calls->nodes, function, node);
    VEC_PUSH(calls->arena, *path, node);
    VEC_PUSH(calls->arena, *open, node);
    return node;
}

/* No recursion here: nothing limits the length of a chain of calls. */
const Effects *function_effects(Calls *calls, const Function *function) {
    const Node *root = map_get(&calls->nodes, function);
    NodeVec path = {0};
    NodeVec open = {0};
    if (!root)
        root = open_node(calls, function, &path, &open);
    while (path.count > 0) {
        Node *node = path.items[path.count - 1];
        if (node->next_callee == node->effects.callees.count) {
            path.count--;
            if (node->lowest_reached == node->number)
                finish_cycle(calls, &open, node);
            continue;
        }
        const Function *next = node->effects.callees.items[node->next_callee];
        const Node *callee = map_get(&calls->nodes, next);
        if (!callee) {
            open_node(calls, next, &path, &open);
            continue;
        }
        if (!callee->is_done && callee->lowest_reached < node->lowest_reached)
            node->lowest_reached = callee->lowest_reached;
        node->next_callee++;
    }
    return &root->effects;
}

static void collect(Collector *collector, Calls *calls, Stmt *stmt, Expr *expr) {
    start_collecting(collector, calls->arena);
    walk_stmt(&collector->walker, stmt);
    walk_expr(&collector->walker, expr);
    VEC_EACH (callee, collector->effects.callees)
        absorb(collector, function_effects(calls, *callee));
}

Effects stmt_effects(Calls *calls, Stmt *stmt) {
    Collector collector;
    collect(&collector, calls, stmt, NULL);
    return collector.effects;
}

Effects expr_effects(Calls *calls, Expr *expr) {
    Collector collector;
    collect(&collector, calls, NULL, expr);
    return collector.effects;
}

static bool has_lasting_effect(const Collector *collector) {
    return collector->assigns || collector->effects.writes_memory || collector->effects.prints;
}

bool expr_is_pure(Calls *calls, Expr *expr) {
    Collector collector;
    collect(&collector, calls, NULL, expr);
    return !has_lasting_effect(&collector) && !collector.effects.stops;
}

bool expr_is_repeatable(Calls *calls, Expr *expr) {
    Collector collector;
    collect(&collector, calls, NULL, expr);
    return !has_lasting_effect(&collector);
}
