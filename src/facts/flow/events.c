/* The events of expressions, in the order in which they happen. */
#include "facts/flow/builder.h"
#include "ir/expr.h"
#include "ir/library.h"

/* `sink` serves pointers that location_pointed_at() cannot describe: the arms of a `?:`. */
static void evaluate(Builder *builder, Expr *expr, Sink sink);

static bool is_logical(const Expr *expr) {
    return expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op);
}

static bool points_to_const(const Expr *expr) {
    return expr->type->kind == TYPE_POINTER && type_innermost(expr->type->target)->is_const;
}

void build_effects(Builder *builder, Expr *expr) { evaluate(builder, expr, (Sink){0}); }

void build_value(Builder *builder, Expr *expr, Sink sink) {
    if (!expr)
        return;
    sink.is_read_only |= points_to_const(expr);
    evaluate(builder, expr, sink);
    Location address = location_pointed_at(expr);
    if (address.subject.symbol) {
        Event *escape = add_event(builder, EVENT_ESCAPE, location_blurred(address), expr->place);
        escape->holder = sink.holder;
        escape->is_read_only = sink.is_read_only;
    }
}

void build_branch(Builder *builder, Expr *condition, Block *if_true, Block *if_false) {
    if (condition && condition->kind == EXPR_UNARY && condition->unary.op == UNARY_NOT) {
        build_branch(builder, condition->unary.operand, if_false, if_true);
    } else if (condition && is_logical(condition)) {
        bool is_and = condition->binary.op == BINARY_AND;
        Block *right = new_block(builder);
        build_branch(builder, condition->binary.left, is_and ? right : if_true,
                     is_and ? if_false : right);
        builder->current = right;
        build_branch(builder, condition->binary.right, if_true, if_false);
    } else {
        int64_t value = 1;
        bool is_known = !condition || expr_constant(condition, &value);
        build_effects(builder, condition);
        if (!is_known || value != 0)
            add_edge(builder, builder->current, if_true);
        if (!is_known || value == 0)
            add_edge(builder, builder->current, if_false);
    }
}

/* What finding an lvalue takes, short of touching it. */
static void find(Builder *builder, Expr *lvalue) {
    if (lvalue->kind == EXPR_INDEX) {
        build_effects(builder, lvalue->index.pointer);
        build_effects(builder, lvalue->index.offset);
    } else if (expr_is_indirect(lvalue)) {
        build_effects(builder, lvalue->unary.operand);
    } else if (expr_enclosing_lvalue(lvalue)) {
        find(builder, expr_enclosing_lvalue(lvalue));
    } else if (lvalue->kind != EXPR_SYMBOL) {
        build_effects(builder, lvalue);
    }
}

void build_access(Builder *builder, EventKind kind, Expr *lvalue) {
    if (!lvalue)
        return;
    find(builder, lvalue);
    add_event(builder, kind, location_of(lvalue), lvalue->place);
}

void build_unknown_use(Builder *builder, const ExprVec *operands) {
    VEC_EACH (operand, *operands) {
        Place place = (*operand)->place;
        build_value(builder, *operand, (Sink){0});
        add_event(builder, EVENT_WRITE, location_of(*operand), place);
    }
}

static void evaluate_store(Builder *builder, Expr *expr) {
    Expr *target = expr_written_lvalue(expr);
    Location location = location_of(target);
    if (expr->kind == EXPR_ASSIGN)
        build_value(builder, expr->assign.value, (Sink){.holder = expr_variable(target)});
    find(builder, target);
    if (!expr_is_plain_store(expr))
        add_event(builder, EVENT_READ, location, target->place);
    add_event(builder, EVENT_ASSIGN, location, target->place);
}

static void evaluate_conditional(Builder *builder, Expr *expr, Sink sink) {
    Block *then = new_block(builder);
    Block *otherwise = new_block(builder);
    Block *end = new_block(builder);
    if (expr->conditional.then) {
        build_branch(builder, expr->conditional.condition, then, otherwise);
    } else {
        build_value(builder, expr->conditional.condition, sink);
        add_edge(builder, builder->current, then);
        add_edge(builder, builder->current, otherwise);
    }
    builder->current = then;
    build_value(builder, expr->conditional.then, sink);
    add_edge(builder, builder->current, end);
    builder->current = otherwise;
    build_value(builder, expr->conditional.otherwise, sink);
    continue_at(builder, end);
}

/* What a library function touches through one argument. */
static Location library_extent(const Expr *call, const LibraryFunction *library, size_t argument) {
    const ExprVec *arguments = &call->call.arguments;
    const Expr *pointer = arguments->items[argument];
    Location address = location_pointed_at(pointer);
    int64_t bytes = 0;
    if (!address.subject.symbol)
        return address;
    if (library && library->kind == LIBRARY_RESULTS)
        return location_sized(address, pointer->type->target->size);
    if (library && library->kind == LIBRARY_MEMORY &&
        expr_constant(arguments->items[arguments->count - 1], &bytes))
        return location_sized(address, bytes);
    return location_blurred(address);
}

/* The system's functions are taken not to keep the addresses that they are given. */
static void evaluate_library_call(Builder *builder, Expr *call) {
    const LibraryFunction *library = library_function(call->call.function);
    const ExprVec *arguments = &call->call.arguments;
    VEC_EACH (argument, *arguments)
        evaluate(builder, *argument, (Sink){.is_read_only = library && !library->writes});
    for (size_t i = 0; i < arguments->count; i++)
        if (!library || library_marks(library->reads, i))
            add_event(builder, EVENT_READ, library_extent(call, library, i),
                      arguments->items[i]->place);
    for (size_t i = 0; i < arguments->count; i++)
        if (!library || library_marks(library->writes, i))
            add_event(builder, EVENT_ASSIGN, library_extent(call, library, i),
                      arguments->items[i]->place);
    if (library && library->kind == LIBRARY_STOP)
        builder->current = new_block(builder);
}

static void add_call(Builder *builder, const Expr *call, size_t followed) {
    const Function *callee = call->call.function;
    Event *event = add_event(builder, EVENT_CALL, (Location){0}, call->place);
    event->callee = callee;
    event->after = new_block(builder);
    event->after->is_landmark = true;
    VEC_PUSH(builder->arena, builder->graph->calls, event);
    for (size_t i = 0; i < followed; i++) {
        const Expr *argument = call->call.arguments.items[i];
        Location address = location_pointed_at(argument);
        if (!address.subject.symbol)
            continue;
        Event *pass = add_event(builder, EVENT_PASS, address, argument->place);
        pass->order = event->order;
        pass->callee = callee;
        pass->holder = callee->parameters.items[i];
    }
    continue_at(builder, event->after);
}

static void evaluate_call(Builder *builder, Expr *call) {
    const Function *callee = call->call.function;
    const ExprVec *arguments = &call->call.arguments;
    bool is_visible = callee && callee->body;
    if (library_function(callee) || (callee && callee->is_library && !is_visible)) {
        evaluate_library_call(builder, call);
        return;
    }
    bool is_followed = is_visible && callee->parameters.count == arguments->count;
    build_effects(builder, call->call.pointer);
    VEC_EACH (argument, *arguments) {
        if (is_followed)
            evaluate(builder, *argument, (Sink){.is_read_only = points_to_const(*argument)});
        else
            build_value(builder, *argument, (Sink){0});
    }
    if (is_visible)
        add_call(builder, call, is_followed ? arguments->count : 0);
}

static void evaluate_statements(Builder *builder, Expr *expr, Sink sink) {
    const StmtVec *stmts = &expr->statements->block;
    for (size_t i = 0; i < stmts->count; i++) {
        if (i + 1 == stmts->count && stmts->items[i]->kind == STMT_EXPRESSION)
            build_value(builder, stmts->items[i]->expression, sink);
        else
            build_stmt(builder, stmts->items[i]);
    }
}

static void evaluate_unary(Builder *builder, Expr *expr) {
    if (expr_written_lvalue(expr))
        evaluate_store(builder, expr);
    else if (expr->unary.op == UNARY_ADDRESS)
        find(builder, expr->unary.operand);
    else if (expr_is_indirect(expr) || expr_enclosing_lvalue(expr))
        build_access(builder, EVENT_READ, expr);
    else
        build_effects(builder, expr->unary.operand);
}

static void evaluate_binary(Builder *builder, Expr *expr, Sink sink) {
    if (is_logical(expr)) {
        Block *end = new_block(builder);
        build_branch(builder, expr, end, end);
        builder->current = end;
    } else {
        evaluate(builder, expr->binary.left, sink);
        evaluate(builder, expr->binary.right, sink);
    }
}

static void evaluate_conversion(Builder *builder, Expr *expr, Sink sink) {
    if (expr_decayed_array(expr))
        find(builder, expr->convert.operand);
    else if (expr->type->kind == TYPE_INTEGER)
        build_value(builder, expr->convert.operand, (Sink){0});
    else
        evaluate(builder, expr->convert.operand, sink);
}

static void evaluate(Builder *builder, Expr *expr, Sink sink) {
    if (!expr)
        return;
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOATING:
    case EXPR_STRING:
    case EXPR_FUNCTION: break;
    case EXPR_SYMBOL:
    case EXPR_MEMBER:
    case EXPR_INDEX: build_access(builder, EVENT_READ, expr); break;
    case EXPR_UNARY: evaluate_unary(builder, expr); break;
    case EXPR_BINARY: evaluate_binary(builder, expr, sink); break;
    case EXPR_ASSIGN: evaluate_store(builder, expr); break;
    case EXPR_CONDITIONAL: evaluate_conditional(builder, expr, sink); break;
    case EXPR_CONVERT: evaluate_conversion(builder, expr, sink); break;
    case EXPR_CALL: evaluate_call(builder, expr); break;
    case EXPR_INITIALIZER:
        VEC_EACH (item, expr->initializer)
            build_value(builder, item->value, (Sink){.holder = sink.holder});
        break;
    case EXPR_COMPOUND_LITERAL: evaluate(builder, expr->compound_literal, sink); break;
    case EXPR_STATEMENTS: evaluate_statements(builder, expr, sink); break;
    case EXPR_UNSUPPORTED: build_unknown_use(builder, &expr->unsupported.operands); break;
    }
}
