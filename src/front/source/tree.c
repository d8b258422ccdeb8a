#include "front/source/tree.h"

#include "front/source/input.h"
#include "front/source/probe.h"

#include <string.h>

typedef struct {
    Reader *reader;
    bool is_too_deep;
} Builder;

Span node_span(const Node *node) {
    bool is_exact = node->opens && node->closes && node->file->is_main && node->begin < node->end;
    return is_exact ? (Span){node->begin, node->end} : (Span){0};
}

bool node_is_expression(const Node *node) {
    return clang_isExpression(node->kind) || node->kind == NODE_IMPLICIT_CAST ||
           node->kind == NODE_SHORT_CONDITIONAL;
}

Node *node_last_child(const Node *node) {
    return node->children.count ? node->children.items[node->children.count - 1] : NULL;
}

CXType node_clang_type(const Node *node) { return clang_getCursorType(node->cursor); }

enum CXUnaryOperatorKind node_unary_operator(const Node *node) {
    return node->kind == CXCursor_UnaryOperator ? clang_getCursorUnaryOperatorKind(node->cursor)
                                                : CXUnaryOperator_Invalid;
}

static bool is_binary(const Node *node) {
    return node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator;
}

enum CXBinaryOperatorKind node_binary_operator(const Node *node) {
    return is_binary(node) ? clang_getCursorBinaryOperatorKind(node->cursor)
                           : CXBinaryOperator_Invalid;
}

Node *node_stripped(Node *node) {
    while (node->kind == CXCursor_ParenExpr || node->kind == NODE_IMPLICIT_CAST ||
           node_unary_operator(node) == CXUnaryOperator_Extension)
        node = node->children.items[0];
    return node;
}

bool node_constant(const Node *node, int64_t *value) {
    CXEvalResult result = clang_Cursor_Evaluate(node->cursor);
    if (!result)
        return false;
    bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_isUnsignedInt(result)
                     ? (int64_t)clang_EvalResult_getAsUnsigned(result)
                     : clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}

Spelling spelling_of(Reader *reader, const Node *node) {
    Position position = reader_spelt_at(reader, node->start);
    File *file = position.file;
    if (!file || file_origin(file, position.edited_offset).insertion)
        return (Spelling){0};
    file_split(reader->arena, file);
    size_t index = file_token_index(file, file_origin(file, position.edited_offset).offset);
    return (Spelling){file, index,
                      index < file->tokens.count && file->tokens.items[index].in_directive};
}

const FileToken *spelling_next(Spelling *spelling) {
    const File *file = spelling->file;
    while (file && spelling->next < file->tokens.count) {
        const FileToken *token = &file->tokens.items[spelling->next++];
        if (spelling->in_directive && token->token.starts_line)
            break;
        if (spelling->in_directive ? token->token.kind != TOKEN_COMMENT
                                   : file_token_is_code(file, token))
            return token;
    }
    spelling->file = NULL;
    return NULL;
}

static void copy_begin(Node *node, const Node *from) {
    node->start = from->start;
    node->written = from->written;
    node->place = from->place;
    node->file = from->file;
    node->begin = from->begin;
    node->first_macro = from->first_macro;
}

static void copy_end(Node *node, const Node *from) {
    node->end = from->file == node->file ? from->end : 0;
    node->last_macro = from->last_macro;
}

static void read_begin(Reader *reader, Node *node, CXSourceLocation start) {
    node->start = start;
    node->written = reader_written_at(reader, start);
    node->place = reader_place(reader, node->written);
    Position expanded = reader_expanded_at(reader, start);
    if (!expanded.file || !expanded.file->is_scanned)
        return;
    node->file = expanded.file;
    node->begin = file_origin(expanded.file, expanded.edited_offset).offset;
    node->first_macro = expansion_starting_at(expanded);
}

/* clang moves an end that is in a macro's body to the end of the call, but leaves one that is in an
 * argument. An end that stays 0 is unknown. */
static void read_end(Reader *reader, Node *node, CXSourceLocation location) {
    Position written = reader_written_at(reader, location);
    Position expanded = reader_expanded_at(reader, location);
    if (!node->file || written.file != node->file || expanded.file != node->file ||
        written.edited_offset == 0)
        return;
    Origin last = file_origin(node->file, written.edited_offset - 1);
    unsigned end = last.insertion ? last.offset : last.offset + 1;
    if (written.edited_offset == expanded.edited_offset) {
        node->last_macro = expansion_ending_at(written);
        node->end = end;
        return;
    }
    node->last_macro = expansion_starting_at(expanded);
    if (node->last_macro && node->last_macro->end >= end)
        node->end = node->last_macro->end;
}

static void take_semicolon(Reader *reader, Node *node) {
    if (node->end == 0 ||
        (node->last_macro && expansion_terminator(reader, node->last_macro) == ';'))
        return;
    const FileToken *next = file_code_from(node->file, node->end);
    node->end = file_token_is(node->file, next, ";") ? next->token.end : 0;
}

static bool ends_with_statement(enum CXCursorKind kind) {
    return kind == CXCursor_IfStmt || kind == CXCursor_ForStmt || kind == CXCursor_WhileStmt ||
           kind == CXCursor_SwitchStmt || kind == CXCursor_CaseStmt ||
           kind == CXCursor_DefaultStmt || kind == CXCursor_LabelStmt ||
           kind == CXCursor_UnexposedStmt;
}

static bool is_statement_position(const Node *parent, size_t index, size_t count) {
    if (parent->kind == CXCursor_CompoundStmt)
        return true;
    if (parent->kind == CXCursor_DoStmt)
        return index == 0;
    if (parent->kind == CXCursor_IfStmt)
        return index > 0;
    return ends_with_statement(parent->kind) && index + 1 == count;
}

static Node *as_statement(Reader *reader, Node *expression) {
    Node *node = ARENA_NEW(reader->arena, Node);
    node->kind = NODE_EXPRESSION_STATEMENT;
    node->cursor = expression->cursor;
    VEC_PUSH(reader->arena, node->children, expression);
    copy_begin(node, expression);
    copy_end(node, expression);
    node->pragma = expression->pragma;
    if (!node->pragma || node->first_macro)
        take_semicolon(reader, node);
    else
        node->end = node->pragma->span.end;
    return node;
}

/* Asking clang for the extent of each link of a long chain would take quadratic time. */
static void locate(Reader *reader, Node *node) {
    const Node *last = node_last_child(node);
    if (last && (is_binary(node) || node->kind == NODE_IMPLICIT_CAST ||
                 node->kind == CXCursor_ConditionalOperator)) {
        copy_begin(node, node->children.items[0]);
        copy_end(node, last);
    } else if (last && ends_with_statement(node->kind)) {
        read_begin(reader, node, clang_getCursorLocation(node->cursor));
        copy_end(node, last);
    } else {
        CXSourceRange extent = clang_getCursorExtent(node->cursor);
        read_begin(reader, node, clang_getRangeStart(extent));
        read_end(reader, node, clang_getRangeEnd(extent));
        if (clang_isStatement(node->kind) && node->kind != CXCursor_CompoundStmt &&
            node->kind != CXCursor_DeclStmt && node->kind != CXCursor_NullStmt)
            take_semicolon(reader, node);
        /* clang makes one up for a label at the end of a block. */
        if (node->kind == CXCursor_NullStmt && node->end > 0 && !node->last_macro &&
            node->file->source.text[node->end - 1] != ';')
            node->end = 0;
    }
}

static bool same_extent(CXCursor a, CXCursor b) {
    return clang_equalRanges(clang_getCursorExtent(a), clang_getCursorExtent(b));
}

static void classify_unexposed(Node *node, CursorVec *children) {
    CXCursor *items = children->items;
    if (children->count == 1 && clang_isExpression(items[0].kind) &&
        same_extent(node->cursor, items[0])) {
        node->kind = NODE_IMPLICIT_CAST;
    } else if (children->count == 4 && clang_isExpression(items[0].kind) &&
               same_extent(items[0], items[1]) && same_extent(items[0], items[2])) {
        node->kind = NODE_SHORT_CONDITIONAL;
        items[1] = items[3];
        children->count = 2;
    }
}

static void recognise_probe(Reader *reader, Node *node) {
    int64_t number = 0;
    if (node->kind == CXCursor_IfStmt) {
        node->pragma = node->children.items[0]->pragma;
    } else if (node->kind == CXCursor_CallExpr && node->children.count >= 2 &&
               strcmp(take_string(reader->arena, clang_getCursorSpelling(node->cursor)),
                      PROBE_FUNCTION) == 0 &&
               node_constant(node->children.items[1], &number) &&
               (uint64_t)number < reader->probes.count) {
        node->pragma = reader->probes.items[number];
    }
}

static bool has_code_inside(enum CXCursorKind kind) {
    return !clang_isDeclaration(kind) || kind == CXCursor_VarDecl || kind == CXCursor_ParmDecl ||
           kind == CXCursor_TypedefDecl;
}

/* A gpu_atomic that stands alone takes the declaration after it as its child. */
static void add_child(Reader *reader, Node *parent, Node *child) {
    Node *last = node_last_child(parent);
    if (child->kind == CXCursor_DeclStmt && last && last->kind == NODE_EXPRESSION_STATEMENT &&
        last->pragma && last->pragma->directive->kind == DIRECTIVE_ATOMIC &&
        last->children.count == 1) {
        parent = last;
        copy_end(last, child);
    }
    VEC_PUSH(reader->arena, parent->children, child);
}

static Node *build(Builder *builder, CXCursor cursor, int depth) {
    Reader *reader = builder->reader;
    if (depth > DEEPEST_NESTING) {
        input_report_too_deep(reader->diags, reader_cursor_place(reader, cursor));
        builder->is_too_deep = true;
        return NULL;
    }
    Node *node = ARENA_NEW(reader->arena, Node);
    node->kind = cursor.kind;
    node->cursor = cursor;
    CursorVec children = {0};
    if (depth == 0 || has_code_inside(cursor.kind))
        children = cursor_children(reader->arena, cursor);
    if (node->kind == CXCursor_UnexposedExpr)
        classify_unexposed(node, &children);
    for (size_t i = 0; i < children.count; i++) {
        Node *child = build(builder, children.items[i], depth + 1);
        if (builder->is_too_deep)
            return NULL;
        if (node_is_expression(child) && is_statement_position(node, i, children.count))
            child = as_statement(reader, child);
        add_child(reader, node, child);
    }
    locate(reader, node);
    recognise_probe(reader, node);
    return node;
}

Node *tree_build(Reader *reader, CXCursor cursor) {
    Builder builder = {.reader = reader};
    Node *root = build(&builder, cursor, 0);
    if (root)
        tree_settle_edges(reader, root);
    return root;
}
