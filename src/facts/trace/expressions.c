/* Evaluates expressions. */
#include "algebra/outline.h"
#include "facts/trace/machine.h"
#include "ir/expr.h"

Access access_to(Machine *machine, const Expr *lvalue) {
    return (Access){.size = poly_constant(machine->algebra, lvalue_bytes(lvalue)),
                    .is_partial = expr_is_bit_field(lvalue),
                    .expr = lvalue};
}

static Typed evaluate_typed(Machine *machine, Expr *expr) {
    return (Typed){evaluate(machine, expr), expr->type};
}

static Value moved_by(Machine *machine, Value address, int64_t bytes) {
    return value_moved(machine, address, poly_constant(machine->algebra, bytes));
}

static void store_directly(Machine *machine, Value address, const Type *type, Value value) {
    const Access how = {.size = poly_constant(machine->algebra, type->size)};
    const bool was_silent = machine->is_silent;
    machine->is_silent = true;
    memory_store(machine, address, type, value, how);
    machine->is_silent = was_silent;
}

static void initialize_at(Machine *machine, Value address, const Type *type, Expr *initializer) {
    if (initializer->kind != EXPR_INITIALIZER) {
        if (type->kind != TYPE_ARRAY)
            store_directly(machine, address, type, evaluate(machine, initializer));
        return;
    }
    VEC_EACH (item, initializer->initializer) {
        const Field *field =
            type->kind == TYPE_RECORD ? &type->record->fields.items[item->position] : NULL;
        const Type *part = field ? field->type : type->target ? type->target : type;
        const int64_t offset = field ? field->bit_offset / 8 : item->position * part->size;
        if (field && field->is_bit_field)
            evaluate(machine, item->value);
        else
            initialize_at(machine, moved_by(machine, address, offset), part, item->value);
    }
}

void initialize(Machine *machine, Object *object, const Type *type, Expr *initializer) {
    const Value address = value_pointing_at(machine, object);
    if (initializer->kind == EXPR_INITIALIZER && type->kind != TYPE_ARRAY)
        store_directly(machine, address, type, value_zero(machine, type));
    initialize_at(machine, address, type, initializer);
}

static Value in_temporary(Machine *machine, const Expr *key, Expr *initializer) {
    Object *object = object_temporary(machine, key, key->type);
    object->state->born = machine->algebra->last_id;
    initialize(machine, object, key->type, initializer);
    return value_pointing_at(machine, object);
}

Value evaluate_address(Machine *machine, Expr *lvalue) {
    switch (lvalue->kind) {
    case EXPR_SYMBOL: return value_pointing_at(machine, object_of_symbol(machine, lvalue->symbol));
    case EXPR_STRING: return value_pointing_at(machine, machine->literal);
    case EXPR_COMPOUND_LITERAL: return in_temporary(machine, lvalue, lvalue->compound_literal);
    case EXPR_MEMBER:
        return moved_by(machine, evaluate_address(machine, lvalue->member.object),
                        member_first_byte(lvalue));
    case EXPR_INDEX: {
        const Typed pointer = evaluate_typed(machine, lvalue->index.pointer);
        return value_binary(machine, BINARY_ADD, pointer.type, pointer,
                            evaluate_typed(machine, lvalue->index.offset));
    }
    case EXPR_UNARY:
        if (lvalue->unary.op == UNARY_DEREFERENCE)
            return evaluate(machine, lvalue->unary.operand);
        if (lvalue->unary.op == UNARY_REAL || lvalue->unary.op == UNARY_IMAGINARY)
            return moved_by(machine, evaluate_address(machine, lvalue->unary.operand),
                            lvalue->unary.op == UNARY_REAL ? 0 : lvalue->type->size);
        break;
    default: break;
    }
    return in_temporary(machine, lvalue, lvalue);
}

static Value load(Machine *machine, Expr *lvalue) {
    const Symbol *symbol = lvalue->kind == EXPR_SYMBOL ? lvalue->symbol : NULL;
    if (symbol && type_is_integer(symbol->type) && symbol_is_embedded(symbol) &&
        symbol->constant_initializer)
        return evaluate(machine, symbol->constant_initializer);
    const Value address = evaluate_address(machine, lvalue);
    const TypeKind kind = lvalue->type->kind;
    if (kind == TYPE_ARRAY || kind == TYPE_VOID)
        return address;
    return memory_load(machine, address, lvalue->type, access_to(machine, lvalue));
}

/* `target op= change`. Returns the new value, and the old one through `before`. */
static Value update(Machine *machine, Expr *target, BinaryOp op, const Type *computed_as,
                    Typed change, Value *before) {
    const Type *type = target->type;
    const Value address = evaluate_address(machine, target);
    Access how = access_to(machine, target);
    how.is_update = true;
    *before = memory_load(machine, address, type, how);
    const Typed old = {value_convert(machine, *before, type, computed_as), computed_as};
    const Value after = value_convert(machine, value_binary(machine, op, computed_as, old, change),
                                      computed_as, type);
    memory_store(machine, address, type, after, how);
    return how.is_partial ? value_unknown(machine, type) : after;
}

static Value evaluate_assignment(Machine *machine, Expr *expr) {
    Expr *target = expr->assign.target;
    const Typed value = evaluate_typed(machine, expr->assign.value);
    if (expr->assign.op != BINARY_NONE) {
        const bool moves_pointer = target->type->kind == TYPE_POINTER;
        return update(machine, target, expr->assign.op,
                      moves_pointer ? target->type : expr->assign.computed_as, value, &(Value){0});
    }
    Access how = access_to(machine, target);
    how.is_update = expr_restates_target(expr);
    memory_store(machine, evaluate_address(machine, target), target->type, value.value, how);
    return how.is_partial ? value_unknown(machine, expr->type) : value.value;
}

static Value evaluate_step(Machine *machine, Expr *expr) {
    const UnaryOp op = expr->unary.op;
    const Type *type = expr->unary.operand->type;
    const bool adds = unary_op_increments(op);
    const Typed one = {{.number = poly_constant(machine->algebra, 1)}, &type_int};
    Value before;
    const Value after = update(machine, expr->unary.operand, adds ? BINARY_ADD : BINARY_SUBTRACT,
                               type_is_integer(type) ? type_promoted(type) : type, one, &before);
    return !unary_op_is_postfix(op) ? after : before;
}

static Value evaluate_condition(Machine *machine, Expr *expr) {
    const Value value = evaluate(machine, expr);
    return (Value){.number = value_truth(machine, expr->type, value)};
}

static Value evaluate_unary(Machine *machine, Expr *expr) {
    Expr *operand = expr->unary.operand;
    switch (expr->unary.op) {
    case UNARY_PLUS: return evaluate(machine, operand);
    case UNARY_NEGATE:
    case UNARY_COMPLEMENT: {
        const Poly *minuend =
            poly_constant(machine->algebra, expr->unary.op == UNARY_NEGATE ? 0 : -1);
        return value_binary(machine, BINARY_SUBTRACT, expr->type,
                            (Typed){{.number = minuend}, expr->type},
                            evaluate_typed(machine, operand));
    }
    case UNARY_NOT: {
        Value value = evaluate_condition(machine, operand);
        value.number = known_or_any(machine, poly_not(machine->algebra, value.number), &type_bool);
        return value;
    }
    case UNARY_ADDRESS: return evaluate_address(machine, operand);
    case UNARY_DEREFERENCE:
    case UNARY_REAL:
    case UNARY_IMAGINARY: return load(machine, expr);
    case UNARY_PRE_INCREMENT:
    case UNARY_PRE_DECREMENT:
    case UNARY_POST_INCREMENT:
    case UNARY_POST_DECREMENT: return evaluate_step(machine, expr);
    }
    return value_unknown(machine, expr->type);
}

/* The right side of && or ||, or NULL where it is skipped. */
static Value operand_branch(Machine *machine, void *node) {
    return node ? evaluate_condition(machine, node) : value_zero(machine, &type_int);
}

static Value negated_operand_branch(Machine *machine, void *node) {
    Value value = operand_branch(machine, node);
    if (node)
        value.number = known_or_any(machine, poly_not(machine->algebra, value.number), &type_bool);
    return value;
}

static Value evaluate_binary(Machine *machine, Expr *expr) {
    const BinaryOp op = expr->binary.op;
    Expr *left = expr->binary.left, *right = expr->binary.right;
    if (op == BINARY_COMMA) {
        evaluate(machine, left);
        return evaluate(machine, right);
    }
    if (op == BINARY_AND)
        return run_branches(machine, evaluate_condition(machine, left), operand_branch,
                            (void *[]){right, NULL}, &type_bool);
    if (op == BINARY_OR) {
        Value neither = run_branches(machine, evaluate_condition(machine, left),
                                     negated_operand_branch, (void *[]){NULL, right}, &type_bool);
        neither.number =
            known_or_any(machine, poly_not(machine->algebra, neither.number), &type_bool);
        return neither;
    }
    const Typed first = evaluate_typed(machine, left);
    const Typed second = evaluate_typed(machine, right);
    note_address_use(machine, expr, first, &second, false);
    return value_binary(machine, op, expr->type, first, second);
}

/* One side of ?:, which in `a ?: b` already has its value. */
typedef struct {
    Expr *expr;
    Value value;
} Alternative;

static Value alternative_branch(Machine *machine, void *node) {
    const Alternative *alternative = node;
    return alternative->expr ? evaluate(machine, alternative->expr) : alternative->value;
}

static Value evaluate_conditional(Machine *machine, Expr *expr) {
    const Typed tested = evaluate_typed(machine, expr->conditional.condition);
    Alternative then = {expr->conditional.then, {0}},
                otherwise = {expr->conditional.otherwise, {0}};
    if (!then.expr)
        then.value = value_convert(machine, tested.value, tested.type, expr->type);
    const Value condition = {.number = value_truth(machine, tested.type, tested.value)};
    return run_branches(machine, condition, alternative_branch, (void *[]){&then, &otherwise},
                        expr->type);
}

static Value evaluate_statements(Machine *machine, const Expr *expr) {
    const StmtVec *block = &expr->statements->block;
    for (size_t i = 0; i < block->count; i++) {
        Stmt *stmt = block->items[i];
        while (i + 1 == block->count && stmt->kind == STMT_LABEL && stmt->label.body) {
            execute(machine, &(Stmt){.kind = STMT_LABEL});
            stmt = stmt->label.body;
        }
        if (i + 1 == block->count && stmt->kind == STMT_EXPRESSION && expr->type->kind != TYPE_VOID)
            return evaluate(machine, stmt->expression);
        execute(machine, stmt);
    }
    return value_unknown(machine, expr->type);
}

static Value evaluate_node(Machine *machine, Expr *expr) {
    switch (expr->kind) {
    case EXPR_INTEGER: {
        const uint64_t bits = expr->number.integer;
        const Wide value = expr->type->is_signed ? (Wide)(int64_t)bits : (Wide)bits;
        return (Value){.number = poly_constant(machine->algebra, value)};
    }
    case EXPR_FLOATING: return (Value){.input = expr->type->kind == TYPE_FLOATING ? expr : NULL};
    case EXPR_FUNCTION: return value_unknown(machine, expr->type);
    case EXPR_STRING:
    case EXPR_SYMBOL:
    case EXPR_MEMBER:
    case EXPR_INDEX:
    case EXPR_COMPOUND_LITERAL: return load(machine, expr);
    case EXPR_INITIALIZER:
        return memory_load(machine, in_temporary(machine, expr, expr), expr->type,
                           access_to(machine, expr));
    case EXPR_UNARY: return evaluate_unary(machine, expr);
    case EXPR_BINARY: return evaluate_binary(machine, expr);
    case EXPR_ASSIGN: return evaluate_assignment(machine, expr);
    case EXPR_CONDITIONAL: return evaluate_conditional(machine, expr);
    case EXPR_CONVERT: {
        const Typed operand = evaluate_typed(machine, expr->convert.operand);
        if (operand.type->kind == TYPE_ARRAY)
            return operand.value;
        if (expr->type->kind == TYPE_INTEGER)
            note_address_use(machine, expr, operand, NULL, false);
        return value_convert(machine, operand.value, operand.type, expr->type);
    }
    case EXPR_CALL: return evaluate_call(machine, expr);
    case EXPR_STATEMENTS: return evaluate_statements(machine, expr);
    case EXPR_UNSUPPORTED: break;
    }
    machine->trace->is_incomplete = true;
    return value_unknown(machine, expr->type);
}

Value evaluate(Machine *machine, Expr *expr) {
    machine->steps++;
    machine->depth++;
    const Value value = evaluate_node(machine, expr);
    machine->depth--;
    return value;
}

void execute_atomic(Machine *machine, const Stmt *stmt) {
    Expr *target = stmt->atomic.target, *capture = stmt->atomic.capture;
    evaluate(machine, stmt->atomic.value);
    const Value address = evaluate_address(machine, target);
    Access how = access_to(machine, target);
    how.is_atomic = how.is_update = true;
    memory_touch(machine, address, how);
    memory_store(machine, address, target->type, value_unknown(machine, target->type), how);
    if (capture)
        memory_store(machine, evaluate_address(machine, capture), capture->type,
                     value_by_order(machine, capture), access_to(machine, capture));
}
