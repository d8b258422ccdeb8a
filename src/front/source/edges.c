/* Whether a node that begins or ends in a macro call has that call to itself.
 *
 * libclang cannot say whether a token is the first or last of an expansion. But any other token
 * of the call would belong to a sibling, which then overlaps the node, or to the parent, whose own
 * punctuation is then missing from the text beside the call. */
#include "front/source/tree.h"

typedef struct {
    const Node *parent, *before, *after;
} Neighbours;

static bool is_plain_punctuator(const FileToken *token) {
    return token && token->token.kind == TOKEN_PUNCTUATOR && !token->in_macro;
}

static bool opens(const Node *node, Neighbours around) {
    const Node *parent = around.parent;
    if (!node->first_macro)
        return node->file != NULL;
    if (parent->pragma || clang_equalLocations(node->start, parent->start))
        return parent->opens;
    const FileToken *token = file_code_before(node->file, node->begin);
    if (!token || parent->file != node->file || parent->begin >= node->begin)
        return false;
    unsigned taken = around.before ? around.before->end : 0;
    if (taken > node->begin || (around.before && around.before->last_macro == node->first_macro))
        return false;
    if (!node_is_expression(node)) {
        bool is_else =
            parent->kind == CXCursor_IfStmt && parent->children.count == 3 && !around.after;
        return !is_else || file_token_is(node->file, token, "else");
    }
    if (parent->kind == CXCursor_VarDecl)
        return file_token_is(node->file, token, "=");
    return token->token.begin >= taken &&
           (is_plain_punctuator(token) || file_token_is(node->file, token, "return"));
}

static bool closes(Reader *reader, const Node *node, Neighbours around) {
    const Node *parent = around.parent;
    if (node->end == 0 || !node->last_macro)
        return node->end != 0;
    bool is_expression = node_is_expression(node);
    if (is_expression && expansion_terminator(reader, node->last_macro))
        return false;
    if (around.after && around.after->begin < node->end)
        return false;
    bool has_own_closer =
        parent->kind == CXCursor_CompoundStmt || parent->kind == CXCursor_ParenExpr ||
        parent->kind == CXCursor_CallExpr || parent->kind == CXCursor_ArraySubscriptExpr ||
        parent->kind == CXCursor_InitListExpr || parent->kind == CXCursor_DoStmt ||
        parent->kind == CXCursor_MemberRefExpr || parent->kind == CXCursor_StmtExpr ||
        parent->kind == CXCursor_GenericSelectionExpr || parent->kind == CXCursor_UnexposedExpr ||
        node_unary_operator(parent) == CXUnaryOperator_PostInc ||
        node_unary_operator(parent) == CXUnaryOperator_PostDec;
    if (parent->end < node->end || (parent->end == node->end && has_own_closer))
        return false;
    if (parent->last_macro == node->last_macro && !has_own_closer && !parent->closes)
        return false;
    if (!is_expression)
        return true;
    const FileToken *token = file_code_from(node->file, node->end);
    return is_plain_punctuator(token) && (!around.after || token->token.end <= around.after->begin);
}

static void settle_children(Reader *reader, Node *parent) {
    Node **children = parent->children.items;
    size_t count = parent->children.count;
    /* The children of a declaration are its sizes, out of order, and then its initialiser. */
    bool are_in_order = !clang_isDeclaration(parent->kind);
    for (size_t i = 0; i < count; i++) {
        Neighbours around = {parent, are_in_order && i > 0 ? children[i - 1] : NULL,
                             are_in_order && i + 1 < count ? children[i + 1] : NULL};
        children[i]->opens = opens(children[i], around);
        children[i]->closes = closes(reader, children[i], around);
        settle_children(reader, children[i]);
    }
}

void tree_settle_edges(Reader *reader, Node *root) {
    root->opens = root->file && !root->first_macro;
    root->closes = root->end != 0 && !root->last_macro;
    settle_children(reader, root);
}
