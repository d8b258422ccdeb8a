#include "outline/heap.h"

#include "base/text.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "outline/magnitudes.h"

enum { LARGEST_FIXED_BYTES = 1024 };

typedef struct {
    Symbol *to;
    Expr *whole, *value; /* with its casts, and without */
    Stmt *loop;          /* the innermost around it, within the body */
} Copy;

typedef struct {
    Arena *arena;
    Function *owner;
    VEC(Copy) copies; /* to pointer variables */
    Stmt *loop;
    Map replaced; /* from such a whole value to its variable */
    /* Of the block in hand. */
    Map holders,
        only_holders; /* the variables that may point at it; those that point at no other */
    bool is_freed;
} Heap;

static bool is_call_of(const Expr *expr, const char *names) {
    return expr->kind == EXPR_CALL && expr->call.function && expr->call.function->is_library &&
           expr->call.arguments.count > 0 && is_one_of(expr->call.function->name, names);
}

static bool find_heap_call(Expr *expr, void *is_found) {
    *(bool *)is_found |= is_call_of(expr, "malloc calloc free");
    return true;
}

bool uses_heap(Stmt *code) {
    bool is_found = false;
    walk_stmt(&(Walker){.expr = find_heap_call, .context = &is_found}, code);
    return is_found;
}

static void note_copy(Heap *heap, Symbol *to, Expr *value) {
    if (value && to->type->kind == TYPE_POINTER && !symbol_is_static(to) &&
        !expr_constant(expr_without_casts(value), &(int64_t){0}))
        VEC_PUSH(heap->arena, heap->copies,
                 (Copy){to, value, expr_without_casts(value), heap->loop});
}

static bool survey_expr(Expr *expr, void *heap) {
    if (expr_is_plain_store(expr) && expr->assign.target->kind == EXPR_SYMBOL)
        note_copy(heap, expr->assign.target->symbol, expr->assign.value);
    return true;
}

static bool survey_stmt(Stmt *stmt, void *context) {
    Heap *heap = context;
    if (stmt->kind == STMT_DECLARE)
        note_copy(heap, stmt->declare.symbol, stmt->declare.initializer);
    if (stmt->kind < STMT_FOR || stmt->kind > STMT_DO)
        return true;
    Stmt *outer = heap->loop;
    heap->loop = stmt;
    walk_stmt_children(&(Walker){survey_stmt, survey_expr, heap}, stmt);
    heap->loop = outer;
    return false;
}

static bool is_in(const Map *variables, const Expr *pointer) {
    pointer = expr_without_casts(pointer);
    return pointer->kind == EXPR_SYMBOL && map_get(variables, pointer->symbol);
}

static void find_holders(Heap *heap, const Copy *block) {
    heap->holders = heap->only_holders = (Map){0};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        VEC_EACH (copy, heap->copies)
            if (copy == block || is_in(&heap->holders, copy->value))
                has_grown |= map_add(heap->arena, &heap->holders, copy->to);
    }
    VEC_EACH (copy, heap->copies) {
        size_t sources = 0;
        VEC_EACH (other, heap->copies)
            sources += other->to == copy->to;
        if (sources == 1 && !copy->to->is_address_taken &&
            (copy == block || is_in(&heap->only_holders, copy->value)))
            map_add(heap->arena, &heap->only_holders, copy->to);
    }
}

/* What is known of a block at one point of a trip of its loop. */
typedef struct {
    bool may_be_alive;
    SymbolVec holders; /* these point at it, and not at an earlier trip's, if it is */
} Life;

typedef struct {
    const Heap *heap;
    const Copy *block;
    bool allocates, leaves; /* of the statement in hand */
    bool may_outlive;
} Trip;

static bool holds_it(const Life *life, const Symbol *symbol) {
    VEC_EACH (holder, life->holders)
        if (*holder == symbol)
            return true;
    return false;
}

static bool points_at_it(const Life *life, const Expr *pointer) {
    pointer = expr_without_casts(pointer);
    return pointer->kind == EXPR_SYMBOL && holds_it(life, pointer->symbol);
}

static bool note_allocation(Expr *expr, void *context) {
    Trip *trip = context;
    trip->allocates |= expr == trip->block->value;
    return true;
}

static bool note_jump(Stmt *stmt, void *context) {
    Trip *trip = context;
    trip->leaves |=
        stmt->kind == STMT_RETURN || ((stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) &&
                                      stmt->target == trip->block->loop);
    return true;
}

/* For code whose inner order is not followed. */
static Life after_any(Trip *trip, Life before, Stmt *stmt) {
    const Heap *heap = trip->heap;
    trip->allocates = trip->leaves = false;
    walk_stmt(&(Walker){note_jump, note_allocation, trip}, stmt);
    Life after = {.may_be_alive = before.may_be_alive || trip->allocates};
    trip->may_outlive |= trip->leaves && after.may_be_alive;
    const Uses uses = uses_of(heap->arena, NULL, stmt, NULL);
    VEC_EACH (holder, before.holders)
        if (!uses_has(&uses, *holder, ASSIGNED))
            VEC_PUSH(heap->arena, after.holders, *holder);
    return after;
}

static Life after_simple(Trip *trip, Life before, Stmt *stmt) {
    const Heap *heap = trip->heap;
    const bool declares = stmt->kind == STMT_DECLARE;
    const Expr *value = declares ? stmt->declare.initializer : stmt->expression;
    if (!declares && is_call_of(value, "free") &&
        points_at_it(&before, value->call.arguments.items[0]))
        return (Life){0};
    Life after = after_any(trip, before, stmt);
    Symbol *to = declares ? stmt->declare.symbol : NULL;
    if (!declares && expr_is_plain_store(value) && value->assign.target->kind == EXPR_SYMBOL) {
        to = value->assign.target->symbol;
        value = value->assign.value;
    }
    if (trip->allocates)
        to = trip->block->to;
    if (to && value && map_get(&heap->only_holders, to) &&
        (trip->allocates || points_at_it(&before, value)))
        VEC_PUSH(heap->arena, after.holders, to);
    return after;
}

/* In the branch that a test takes if it has that outcome. A block that is null is not alive. */
static Life in_branch(Life life, const Expr *test, bool outcome) {
    test = expr_without_conversions(test);
    if (test->kind == EXPR_UNARY && test->unary.op == UNARY_NOT)
        return in_branch(life, test->unary.operand, !outcome);
    const BinaryOp op = test->kind == EXPR_BINARY ? test->binary.op : BINARY_NONE;
    int64_t other;
    if ((op == BINARY_EQUAL || op == BINARY_NOT_EQUAL) &&
        expr_constant(expr_without_casts(test->binary.right), &other) && other == 0)
        return in_branch(life, test->binary.left, outcome != (op == BINARY_EQUAL));
    return !outcome && test->type->kind == TYPE_POINTER && points_at_it(&life, test) ? (Life){0}
                                                                                     : life;
}

static Life life_after(Trip *trip, Life life, Stmt *stmt) {
    Arena *arena = trip->heap->arena;
    if (!stmt)
        return life;
    if (stmt->kind == STMT_DECLARE || stmt->kind == STMT_EXPRESSION)
        return after_simple(trip, life, stmt);
    if (stmt->kind == STMT_BLOCK) {
        VEC_EACH (item, stmt->block)
            life = life_after(trip, life, *item);
        return life;
    }
    if (stmt->kind != STMT_IF)
        return after_any(trip, life, stmt);
    Expr *test = stmt->branch.condition;
    life = after_simple(trip, life, stmt_of_expr(arena, test));
    const Life then = life_after(trip, in_branch(life, test, true), stmt->branch.then);
    const Life otherwise = life_after(trip, in_branch(life, test, false), stmt->branch.otherwise);
    if (!then.may_be_alive || !otherwise.may_be_alive)
        return then.may_be_alive ? then : otherwise;
    Life both = {.may_be_alive = true};
    VEC_EACH (holder, then.holders)
        if (holds_it(&otherwise, *holder))
            VEC_PUSH(arena, both.holders, *holder);
    return both;
}

/* In an inner loop the array is a variable of one trip, so its block must not outlive that. */
static bool lives_for_one_trip(const Heap *heap, const Copy *block) {
    if (!block->loop)
        return true;
    Trip trip = {heap, .block = block};
    Stmt *body = block->loop->loop.body;
    walk_stmt(&(Walker){.expr = note_allocation, .context = &trip}, body);
    return trip.allocates && !life_after(&trip, (Life){0}, body).may_be_alive && !trip.may_outlive;
}

static bool find_free(Expr *expr, void *context) {
    Heap *heap = context;
    heap->is_freed |=
        is_call_of(expr, "free") && is_in(&heap->holders, expr->call.arguments.items[0]);
    return true;
}

static bool drop_free(Expr *expr, void *context) {
    const Heap *heap = context;
    if (is_call_of(expr, "free") && is_in(&heap->holders, expr->call.arguments.items[0]))
        *expr = *expr_cast(heap->arena, &type_void, expr->call.arguments.items[0]);
    return true;
}

static bool is_null_test(const Heap *heap, const Expr *test) {
    test = expr_without_conversions(test);
    if (test->kind == EXPR_UNARY && test->unary.op == UNARY_NOT)
        return is_in(&heap->holders, test->unary.operand);
    if (test->kind != EXPR_BINARY)
        return false;
    const Expr *left = test->binary.left, *right = test->binary.right;
    if (test->binary.op == BINARY_OR)
        return is_null_test(heap, left) && is_null_test(heap, right);
    return test->binary.op == BINARY_EQUAL && is_in(&heap->holders, left) &&
           expr_constant(expr_without_casts(right), &(int64_t){0});
}

/* What a program does when memory runs out, as with perror, need not suit a kernel. */
static bool drop_failure(Stmt *stmt, void *context) {
    Heap *heap = context;
    heap->holders = (Map){0};
    for (size_t i = 0; stmt->kind == STMT_BLOCK && i < stmt->block.count; i++) {
        Stmt *item = stmt->block.items[i];
        const Expr *value = item->kind == STMT_DECLARE ? item->declare.initializer
                            : item->kind == STMT_EXPRESSION && expr_is_plain_store(item->expression)
                                ? item->expression->assign.value
                                : NULL;
        if (value && map_get(&heap->replaced, value))
            map_add(heap->arena, &heap->holders, map_get(&heap->replaced, value));
        else if (item->kind == STMT_IF && !item->branch.otherwise &&
                 is_null_test(heap, item->branch.condition))
            item->kind = STMT_EMPTY;
        else if (item->kind != STMT_DECLARE ||
                 (value && !expr_constant(expr_without_casts(value), &(int64_t){0})))
            heap->holders = (Map){0};
    }
    return true;
}

/* Adds its declaration to `out`. */
static Symbol *new_array(const Heap *heap, const Symbol *pointer, Expr *bytes, StmtVec *out) {
    Arena *arena = heap->arena;
    const Type *element = type_with_const(arena, type_innermost(pointer->type->target), false);
    element = element->size > 1 ? element : &type_long; /* bytes may be cast to anything */
    Expr *size = expr_integer(arena, &type_long, element->size, bytes->place);
    Expr *length = expr_long(arena, BINARY_ADD, expr_arithmetic(arena, BINARY_DIVIDE, bytes, size),
                             expr_integer(arena, &type_long, 1, bytes->place));
    Type *type = ARENA_NEW(arena, Type);
    *type = (Type){TYPE_ARRAY, .align = element->align, .target = element};
    if (expr_constant(length, &type->length) &&
        type->length * element->size <= LARGEST_FIXED_BYTES) {
        type->size = type->length * element->size;
    } else {
        Symbol *count = symbol_new(arena, arena_printf(arena, "%s_length", pointer->name),
                                   &type_long, pointer->place);
        count->owner = heap->owner;
        VEC_PUSH(arena, *out, stmt_declaring(arena, count, length));
        type->size = type->length = -1;
        type->extent = expr_symbol(arena, count, pointer->place);
    }
    Symbol *array =
        symbol_new(arena, arena_printf(arena, "%s_room", pointer->name), type, pointer->place);
    array->owner = heap->owner;
    array->is_address_taken = true;
    VEC_PUSH(arena, *out, stmt_declaring(arena, array, NULL));
    return array;
}

static Expr *bytes_of(Arena *arena, const Expr *allocation) {
    const ExprVec *arguments = &allocation->call.arguments;
    Expr *first = expr_clone(arena, arguments->items[0]);
    return arguments->count == 1 ? first
                                 : expr_arithmetic(arena, BINARY_MULTIPLY, first,
                                                   expr_clone(arena, arguments->items[1]));
}

/* Declares the array at the start of `scope`, a block. */
static void replace_block(const Heap *heap, const Copy *block, Expr *most, Stmt *scope) {
    Arena *arena = heap->arena;
    Expr *call = block->value;
    StmtVec stmts = {0};
    Symbol *array = new_array(heap, block->to, most, &stmts);
    VEC_EACH (stmt, scope->block)
        VEC_PUSH(arena, stmts, *stmt);
    scope->block = stmts;
    Expr *start = expr_convert(arena, type_decayed(arena, array->type),
                               expr_symbol(arena, array, call->place));
    if (is_call_of(call, "calloc")) {
        Expr *clear = library_call(arena, "memset", call->type, call->place);
        VEC_PUSH(arena, clear->call.arguments, expr_convert(arena, call->type, start));
        VEC_PUSH(arena, clear->call.arguments, expr_integer(arena, &type_int, 0, call->place));
        VEC_PUSH(arena, clear->call.arguments, bytes_of(arena, call));
        start = clear;
    }
    *call = *expr_convert(arena, call->type, start);
}

void replace_heap_blocks(Compiler *compiler, Function *owner, Stmt *launch, Stmt **body) {
    Arena *arena = compiler->arena;
    if (stmt_holds_kind(*body, STMT_LABEL))
        return;
    Heap heap = {arena, .owner = owner};
    const Magnitudes magnitudes = magnitudes_in(arena, launch);
    walk_stmt(&(Walker){survey_stmt, survey_expr, &heap}, *body);
    Map unfreed = {0};
    VEC_EACH (block, heap.copies) {
        if (!is_call_of(block->value, "malloc calloc"))
            continue;
        find_holders(&heap, block);
        heap.is_freed = false;
        walk_stmt(&(Walker){.expr = find_free, .context = &heap}, *body);
        Expr *bytes = bytes_of(arena, block->value), *most = magnitude_of(&magnitudes, bytes);
        if (!heap.is_freed || !most || !expr_is_pure(compiler->calls, bytes) ||
            !lives_for_one_trip(&heap, block))
            continue;
        Stmt **scope = block->loop ? &block->loop->loop.body : body;
        if ((*scope)->kind != STMT_BLOCK)
            *scope = stmt_block(arena, *scope, NULL);
        replace_block(&heap, block, most, *scope);
        map_put(arena, &heap.replaced, block->whole, block->to);
        VEC_EACH (copy, heap.copies)
            if (map_get(&heap.holders, copy->to))
                map_add(arena, &unfreed, copy->to);
    }
    if (heap.replaced.count == 0)
        return;
    heap.holders = unfreed;
    walk_stmt(&(Walker){.expr = drop_free, .context = &heap}, *body);
    walk_stmt(&(Walker){.stmt = drop_failure, .context = &heap}, *body);
}
