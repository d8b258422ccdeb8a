/* A pointer that walks becomes an offset from where it starts. One that the host reads afterwards
 * is handed to it as an integer that holds the host's own address. */
#include "idioms/rewriter.h"

Expr *host_address_of(const Rewriter *rewriter, Expr *pointer) {
    Expr *address = expr_cast(rewriter->arena, &type_unsigned_long, pointer);
    VEC_PUSH(rewriter->arena, rewriter->idioms->addresses, address);
    return address;
}

typedef struct {
    const Rewriter *rewriter;
    Symbol *pointer;
    Symbol *offset, *address; /* one of these */
    const Expr *base;
    bool has_other_store;
} Editor;

static bool is_pointer(const Editor *editor, const Expr *expr) {
    return expr && expr->kind == EXPR_SYMBOL && expr->symbol == editor->pointer;
}

/* Makes `p = p + e` read `p += e`. */
static bool look_at_store(Expr *expr, void *context) {
    Editor *editor = context;
    editor->has_other_store |= expr_is_address(expr) && is_pointer(editor, expr->unary.operand);
    if (!expr_is_plain_store(expr) || !is_pointer(editor, expr->assign.target))
        return true;
    const Expr *sum = expr_without_conversions(expr->assign.value);
    if (sum->kind != EXPR_BINARY || !is_pointer(editor, sum->binary.left) ||
        (sum->binary.op != BINARY_ADD && sum->binary.op != BINARY_SUBTRACT)) {
        editor->has_other_store = true;
        return true;
    }
    expr->assign.op = sum->binary.op;
    expr->assign.value = sum->binary.right;
    expr->assign.computed_as = expr->type;
    return true;
}

/* The offset that stands for a use or a move of the pointer; NULL for anything else. */
static Expr *as_offset(const Editor *editor, const Expr *expr) {
    Arena *arena = editor->rewriter->arena;
    if (is_pointer(editor, expr))
        return expr_symbol(arena, editor->offset, expr->place);
    if (!is_pointer(editor, expr_written_lvalue(expr)))
        return NULL;
    Expr *move = expr_moved(arena, expr);
    move->type = &type_long;
    *expr_written_lvalue(move) = *expr_symbol(arena, editor->offset, expr->place);
    if (move->kind == EXPR_ASSIGN) {
        move->assign.computed_as = &type_long;
        move->assign.value = expr_convert(arena, &type_long, move->assign.value);
    }
    return move;
}

static bool use_offset(Expr *expr, void *context) {
    const Editor *editor = context;
    Arena *arena = editor->rewriter->arena;
    Expr *offset = as_offset(editor, expr_is_dereference(expr) ? expr->unary.operand : expr);
    if (offset && expr_is_dereference(expr)) {
        expr->kind = EXPR_INDEX;
        expr->index.pointer = expr_clone(arena, editor->base);
        expr->index.offset = offset;
    } else if (offset) {
        *expr = *expr_arithmetic(arena, BINARY_ADD, expr_clone(arena, editor->base), offset);
    }
    return true;
}

static bool move_offset(Stmt *stmt, void *editor) {
    Expr *move = stmt->kind == STMT_EXPRESSION && expr_written_lvalue(stmt->expression)
                     ? as_offset(editor, stmt->expression)
                     : NULL;
    stmt->expression = move ? move : stmt->expression;
    return true;
}

static Symbol *new_address(const Editor *editor) {
    const Rewriter *rewriter = editor->rewriter;
    const Symbol *pointer = editor->pointer;
    Symbol *address = new_variable(rewriter, pointer->name, "on_host", &type_unsigned_long);
    address->is_lasting = true;
    address->host_text = pointer->host_text ? pointer->host_text : pointer->name;
    address->stands_for = symbol_describe(pointer);
    map_put(rewriter->arena, &rewriter->idioms->starts, address,
            expr_cast(rewriter->arena, &type_unsigned_long, start_of(rewriter, editor->pointer)));
    snapshot_of(rewriter, address);
    return address;
}

static void replace_walker(Editor *editor, bool lasts) {
    const Rewriter *rewriter = editor->rewriter;
    Arena *arena = rewriter->arena;
    Symbol *pointer = editor->pointer;
    editor->base = start_of(rewriter, pointer);
    editor->offset = new_variable(rewriter, pointer->name, "offset", &type_long);
    editor->offset->stands_for = symbol_describe(pointer);
    map_put(arena, &rewriter->idioms->starts, editor->offset,
            expr_integer(arena, &type_long, 0, pointer->place));
    walk_stmt(&(Walker){move_offset, use_offset, editor}, rewriter->body);
    if (!lasts)
        return;
    Symbol *address = new_address(editor);
    const int64_t size = pointer->type->target->size > 0 ? pointer->type->target->size : 1;
    Expr *bytes = expr_long(arena, BINARY_MULTIPLY, name_of(rewriter, editor->offset),
                            expr_integer(arena, &type_int, size, pointer->place));
    add_at_ends(rewriter,
                assigning(rewriter, address,
                          expr_arithmetic(arena, BINARY_ADD, start_of(rewriter, address), bytes)),
                true);
}

static bool track_store(Stmt *stmt, void *context) {
    Editor *editor = context;
    const Rewriter *rewriter = editor->rewriter;
    if (stmt->kind != STMT_EXPRESSION || !is_pointer(editor, expr_written_lvalue(stmt->expression)))
        return true;
    Expr *address = host_address_of(rewriter, name_of(rewriter, editor->pointer));
    *stmt = *stmt_block(rewriter->arena, stmt_clone(rewriter->arena, stmt),
                        assigning(rewriter, editor->address, address));
    return false;
}

static bool skip_store(Stmt *stmt, void *editor) {
    return stmt->kind != STMT_EXPRESSION ||
           !is_pointer(editor, expr_written_lvalue(stmt->expression));
}

static bool find_inner_store(Expr *expr, void *context) {
    Editor *editor = context;
    editor->has_other_store |=
        is_pointer(editor, expr_is_address(expr) ? expr->unary.operand : expr_written_lvalue(expr));
    return true;
}

static void replace_temporary(Editor *editor) {
    const Rewriter *rewriter = editor->rewriter;
    Symbol *own = new_variable(rewriter, editor->pointer->name, "own", editor->pointer->type);
    editor->address = new_address(editor);
    walk_stmt(&(Walker){.stmt = track_store, .context = editor}, rewriter->body);
    replace_symbol(rewriter, rewriter->body, NULL, editor->pointer, name_of(rewriter, own));
    add_at_start(rewriter, stmt_declaring(rewriter->arena, own, NULL));
}

void replace_pointers(const Rewriter *rewriter) {
    Arena *arena = rewriter->arena;
    const Uses uses = uses_of(arena, rewriter->calls, rewriter->body, NULL);
    const Uses nest = uses_of(arena, NULL, rewriter->outermost, NULL);
    const Uses as_written = uses_of(arena, NULL, (Stmt *)rewriter->nest->origin, NULL);
    VEC_EACH (item, uses.symbols) {
        Symbol *symbol = *item;
        Editor editor = {rewriter, .pointer = symbol};
        if (symbol->type->kind != TYPE_POINTER || !uses_has(&uses, symbol, ASSIGNED) ||
            uses_has(&nest, symbol, DECLARED) || uses_has(&uses, symbol, NAMED_BY_CALLEE) ||
            symbol->type->is_volatile || is_named_in_clause(rewriter, name_of(rewriter, symbol)) ||
            expr_mentions(rewriter->loop->loop.condition, symbol) ||
            expr_mentions(rewriter->outermost->loop.condition, symbol))
            continue;
        const bool lasts = is_read_later(rewriter, symbol);
        if (lasts && !symbol->is_lasting &&
            (symbol->is_register || !uses_has(&as_written, symbol, NAMED)))
            continue;
        if (usage_exposed(usage_in_code(rewriter, rewriter->body, symbol))) {
            walk_stmt(&(Walker){.expr = look_at_store, .context = &editor}, rewriter->body);
            if (!editor.has_other_store)
                replace_walker(&editor, lasts);
        } else if (lasts) {
            walk_stmt(&(Walker){skip_store, find_inner_store, &editor}, rewriter->body);
            if (!editor.has_other_store)
                replace_temporary(&editor);
        }
    }
}
