#include "front/lower/lower.h"

static void make_unsupported(Lowering *lower, Stmt *stmt, const Node *node, const char *what) {
    stmt->kind = STMT_UNSUPPORTED;
    stmt->unsupported.what = what;
    stmt->unsupported.operands = lower_expression_children(lower, node);
}

static void lower_declaration(Lowering *lower, Node *node, StmtVec *out) {
    CXCursor cursor = node->cursor;
    if (cursor.kind != CXCursor_TypedefDecl &&
        (cursor.kind != CXCursor_VarDecl || clang_Cursor_getStorageClass(cursor) == CX_SC_Extern))
        return;
    const Type *type = lower_declared_type(lower, node, out);
    if (cursor.kind == CXCursor_TypedefDecl)
        return;
    Symbol *symbol = declare_local(lower, cursor, type);
    Stmt *stmt = stmt_new(lower->arena, STMT_DECLARE, symbol->place);
    stmt->declare.symbol = symbol;
    if (symbol->storage == STORAGE_LOCAL &&
        !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor)))
        stmt->declare.initializer = lower_initializer(lower, node_last_child(node), type);
    if (stmt->declare.initializer)
        note_known_value(lower, symbol, cursor, stmt->declare.initializer);
    VEC_PUSH(lower->arena, *out, stmt);
}

/* Only a declaration of one variable has a span: that of several holds more than any of them. */
static void lower_declarations(Lowering *lower, Node *node, StmtVec *out) {
    Stmt trivia = {0};
    take_leading_trivia(lower, node, &trivia);
    size_t first = out->count, variables = 0;
    VEC_EACH (child, node->children) {
        lower_declaration(lower, *child, out);
        variables += (*child)->kind == CXCursor_VarDecl;
    }
    if (out->count == first)
        return;
    out->items[first]->comments = trivia.comments;
    out->items[first]->follows_blank_line = trivia.follows_blank_line;
    out->items[first]->foreign_pragma = trivia.foreign_pragma;
    Stmt *last = out->items[out->count - 1];
    if (variables == 1)
        last->span = node_span(node);
    take_trailing_trivia(lower, node, last);
}

static void lower_block(Lowering *lower, const Node *node, Stmt *stmt) {
    stmt->kind = STMT_BLOCK;
    VEC_EACH (child, node->children) {
        take_standalone_pragmas(lower, (*child)->file, (*child)->begin, &stmt->block);
        lower_statements(lower, *child, &stmt->block, true);
    }
    if (node->end > 0 && !node->last_macro)
        take_standalone_pragmas(lower, node->file, node->end - 1, &stmt->block);
}

static void lower_expression_statement(Lowering *lower, const Node *node, Stmt *stmt) {
    Expr *expr = (node->gives_value ? lower_expr : lower_discarded)(lower, node->children.items[0]);
    stmt->kind = STMT_EXPRESSION;
    stmt->expression = expr;
    if (expr->kind != EXPR_CONDITIONAL || !is_failed_assertion(expr->conditional.otherwise) ||
        !expr->conditional.then ||
        expr_without_conversions(expr->conditional.then)->kind != EXPR_INTEGER)
        return;
    stmt->kind = STMT_IF;
    stmt->branch.condition =
        expr_unary(lower->arena, UNARY_NOT, &type_int, expr->conditional.condition);
    stmt->branch.condition->span = expr->span;
    stmt->branch.then = stmt_new(lower->arena, STMT_EXPRESSION, stmt->place);
    stmt->branch.then->expression = expr->conditional.otherwise;
}

static void lower_if(Lowering *lower, const Node *node, Stmt *stmt) {
    stmt->kind = STMT_IF;
    stmt->branch.condition = lower_expr(lower, node->children.items[0]);
    stmt->branch.then = lower_stmt(lower, node->children.items[1]);
    if (node->children.count == 3)
        stmt->branch.otherwise = lower_stmt(lower, node->children.items[2]);
}

static void lower_loop_body(Lowering *lower, Node *body, Stmt *loop) {
    Stmt *outer_break = lower->break_target, *outer_continue = lower->continue_target;
    lower->break_target = loop;
    if (loop->kind != STMT_SWITCH)
        lower->continue_target = loop;
    loop->loop.body = lower_stmt(lower, body);
    lower->break_target = outer_break;
    lower->continue_target = outer_continue;
}

enum { FOR_INIT, FOR_CONDITION, FOR_STEP, FOR_PARTS };

/* libclang leaves out the parts that are missing, so the header's text must tell which they are. */
static bool find_for_parts(Lowering *lower, const Node *node, Node *parts[FOR_PARTS]) {
    size_t count = node->children.count - 1;
    bool is_present[FOR_PARTS] = {count == FOR_PARTS, count == FOR_PARTS, count == FOR_PARTS};
    if (count > 0 && count < FOR_PARTS) {
        Spelling spelling = spelling_of(lower->reader, node);
        spelling_next(&spelling);
        if (!file_token_is(spelling.file, spelling_next(&spelling), "("))
            return false;
        int part = FOR_INIT, depth = 0;
        for (const FileToken *token = spelling_next(&spelling); token && part < FOR_PARTS;
             token = spelling_next(&spelling)) {
            depth += token_nesting(spelling.file->source.text, token->token);
            if (depth < 0)
                break;
            if (depth == 0 && file_token_is(spelling.file, token, ";"))
                part++;
            else
                is_present[part] = true;
        }
        if (part != FOR_STEP || (size_t)(is_present[0] + is_present[1] + is_present[2]) != count)
            return false;
    }
    for (size_t part = 0, next = 0; part < FOR_PARTS; part++)
        parts[part] = is_present[part] ? node->children.items[next++] : NULL;
    return true;
}

static void lower_for(Lowering *lower, const Node *node, Stmt *stmt) {
    stmt->kind = STMT_FOR;
    Node *parts[FOR_PARTS] = {0};
    if (!find_for_parts(lower, node, parts)) {
        if (node->children.items[0]->kind == CXCursor_DeclStmt)
            lower_declarations(lower, node->children.items[0], &stmt->loop.init);
        stmt->loop.condition =
            unsupported_expr(lower, "a 'for' header in which macros hide which part is empty",
                             &type_int, node->place);
        stmt->loop.condition->unsupported.operands = lower_expression_children(lower, node);
    }
    if (parts[FOR_INIT] && parts[FOR_INIT]->kind == CXCursor_DeclStmt) {
        lower_declarations(lower, parts[FOR_INIT], &stmt->loop.init);
        VEC_EACH (declaration, stmt->loop.init)
            (*declaration)->span = (Span){0};
    } else if (parts[FOR_INIT]) {
        Stmt *init = stmt_new(lower->arena, STMT_EXPRESSION, parts[FOR_INIT]->place);
        init->expression = lower_discarded(lower, parts[FOR_INIT]);
        VEC_PUSH(lower->arena, stmt->loop.init, init);
    }
    if (parts[FOR_CONDITION])
        stmt->loop.condition = lower_expr(lower, parts[FOR_CONDITION]);
    if (parts[FOR_STEP])
        stmt->loop.step = lower_discarded(lower, parts[FOR_STEP]);
    lower_loop_body(lower, node_last_child(node), stmt);
}

static void lower_tested(Lowering *lower, const Node *node, Stmt *stmt, StmtKind kind) {
    stmt->kind = kind;
    if (kind == STMT_DO)
        lower_loop_body(lower, node->children.items[0], stmt);
    stmt->loop.condition = lower_expr(lower, node->children.items[kind == STMT_DO]);
    if (kind != STMT_DO)
        lower_loop_body(lower, node->children.items[1], stmt);
}

/* With __label__, one function may have several labels of one name. */
typedef struct KnownLabel {
    Label label;
    CXSourceLocation location;
    struct KnownLabel *next;
} KnownLabel;

static Label *label_of(Lowering *lower, CXCursor statement) {
    const char *name = take_string(lower->arena, clang_getCursorSpelling(statement));
    CXSourceLocation location = clang_getCursorLocation(statement);
    KnownLabel *first = map_get_string(&lower->labels, name);
    for (KnownLabel *known = first; known; known = known->next)
        if (clang_equalLocations(known->location, location))
            return &known->label;
    KnownLabel *known = ARENA_NEW(lower->arena, KnownLabel);
    *known = (KnownLabel){{name, reader_cursor_place(lower->reader, statement)}, location, first};
    map_put_string(lower->arena, &lower->labels, name, known);
    return &known->label;
}

static Stmt *as_one_statement(Lowering *lower, const StmtVec *statements, const Node *node) {
    if (statements->count == 1 && statements->items[0]->kind != STMT_DECLARE)
        return statements->items[0];
    Stmt *stmt = stmt_new(lower->arena, statements->count ? STMT_BLOCK : STMT_EMPTY, node->place);
    stmt->block = *statements;
    return stmt;
}

/* A declaration after a label belongs to the enclosing block, so it goes to `rest`. */
static Stmt *lower_labelled(Lowering *lower, Node *body, StmtVec *rest, bool is_in_braces) {
    StmtVec statements = {0};
    lower_statements(lower, body, &statements, is_in_braces);
    bool has_own = statements.count > 0 && statements.items[0]->kind != STMT_DECLARE;
    for (size_t i = has_own; i < statements.count; i++)
        VEC_PUSH(lower->arena, *rest, statements.items[i]);
    return has_own ? statements.items[0] : stmt_new(lower->arena, STMT_EMPTY, body->place);
}

static void lower_case(Lowering *lower, const Node *node, Stmt *stmt, StmtVec *rest,
                       bool is_in_braces) {
    stmt->kind = STMT_CASE;
    if (node->children.count > 1)
        stmt->case_label.low = lower_expr(lower, node->children.items[0]);
    if (node->children.count > 2)
        stmt->case_label.high = lower_expr(lower, node->children.items[1]);
    stmt->case_label.body = lower_labelled(lower, node_last_child(node), rest, is_in_braces);
}

static void lower_jump(Lowering *lower, const Node *node, Stmt *stmt, StmtKind kind, Stmt *target) {
    stmt->kind = kind;
    stmt->target = target;
    if (!target)
        make_unsupported(lower, stmt, node, "a jump out of a loop's header");
}

static void lower_into(Lowering *lower, Node *node, Stmt *stmt, StmtVec *rest, bool is_in_braces) {
    switch (node->kind) {
    case CXCursor_NullStmt: break;
    case CXCursor_CompoundStmt: lower_block(lower, node, stmt); break;
    case NODE_EXPRESSION_STATEMENT: lower_expression_statement(lower, node, stmt); break;
    case CXCursor_IfStmt: lower_if(lower, node, stmt); break;
    case CXCursor_ForStmt: lower_for(lower, node, stmt); break;
    case CXCursor_WhileStmt: lower_tested(lower, node, stmt, STMT_WHILE); break;
    case CXCursor_DoStmt: lower_tested(lower, node, stmt, STMT_DO); break;
    case CXCursor_SwitchStmt: lower_tested(lower, node, stmt, STMT_SWITCH); break;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt: lower_case(lower, node, stmt, rest, is_in_braces); break;
    case CXCursor_LabelStmt:
        stmt->kind = STMT_LABEL;
        stmt->label.label = label_of(lower, node->cursor);
        stmt->label.body = lower_labelled(lower, node_last_child(node), rest, is_in_braces);
        break;
    case CXCursor_GotoStmt:
        stmt->kind = STMT_GOTO;
        stmt->label.label = label_of(lower, clang_getCursorReferenced(node->cursor));
        break;
    case CXCursor_BreakStmt: lower_jump(lower, node, stmt, STMT_BREAK, lower->break_target); break;
    case CXCursor_ContinueStmt:
        lower_jump(lower, node, stmt, STMT_CONTINUE, lower->continue_target);
        break;
    case CXCursor_ReturnStmt:
        stmt->kind = STMT_RETURN;
        if (node->children.count > 0)
            stmt->expression = lower_expr(lower, node->children.items[0]);
        break;
    case CXCursor_GCCAsmStmt: make_unsupported(lower, stmt, node, "inline assembly"); break;
    case CXCursor_IndirectGotoStmt: make_unsupported(lower, stmt, node, "a computed goto"); break;
    default: make_unsupported(lower, stmt, node, "a statement of this kind"); break;
    }
}

void lower_statements(Lowering *lower, Node *node, StmtVec *out, bool is_in_braces) {
    if (node->pragma) {
        lower_directive(lower, node, out, is_in_braces);
    } else if (node->kind == CXCursor_DeclStmt) {
        lower_declarations(lower, node, out);
    } else if (node->kind == CXCursor_UnexposedStmt && node->children.count > 0) {
        lower_statements(lower, node_last_child(node), out, is_in_braces); /* with attributes */
    } else {
        Stmt *stmt = stmt_new(lower->arena, STMT_EMPTY, node->place);
        stmt->span = node_span(node);
        take_leading_trivia(lower, node, stmt);
        VEC_PUSH(lower->arena, *out, stmt);
        lower_into(lower, node, stmt, out, is_in_braces);
        take_trailing_trivia(lower, node, stmt);
    }
}

Stmt *lower_stmt(Lowering *lower, Node *node) {
    StmtVec statements = {0};
    lower_statements(lower, node, &statements, false);
    return as_one_statement(lower, &statements, node);
}
