/* clang's cursors for one declaration, copied into a tree that can be walked freely, with the
 * user's text that each node covers. */
#pragma once

#include "front/source/macros.h"

/* Kinds that libclang has no name for, on values that it does not use here. */
#define NODE_EXPRESSION_STATEMENT CXCursor_InvalidFile
#define NODE_IMPLICIT_CAST CXCursor_NoDeclFound
#define NODE_SHORT_CONDITIONAL CXCursor_NotImplemented /* a ?: b */

typedef struct Node Node;
typedef VEC(Node *) NodeVec;

struct Node {
    enum CXCursorKind kind;
    CXCursor cursor;
    NodeVec children;
    Pragma *pragma;   /* if it is a probe */
    bool gives_value; /* as the last statement of a statement expression */

    CXSourceLocation start;
    Position written; /* of its first token */
    Place place;

    /* Its text, widened to whole macro calls, and those calls. A statement has its ';'. */
    File *file;
    unsigned begin, end;
    const Expansion *first_macro, *last_macro;
    bool opens, closes; /* the widening has taken in nothing else, at that end */
};

/* NULL, after an error, if it is nested too deeply. */
Node *tree_build(Reader *reader, CXCursor cursor);

Span node_span(const Node *node);
bool node_is_expression(const Node *node);
Node *node_last_child(const Node *node); /* or NULL */
/* Without parentheses, implicit conversions and __extension__. */
Node *node_stripped(Node *node);
CXType node_clang_type(const Node *node);
enum CXUnaryOperatorKind node_unary_operator(const Node *node); /* invalid for other kinds */
enum CXBinaryOperatorKind node_binary_operator(const Node *node);
/* Folds it if it is an integer constant. */
bool node_constant(const Node *node, int64_t *value);

/* Sets `opens` and `closes` throughout. */
void tree_settle_edges(Reader *reader, Node *root);

/* The tokens of the text that spells a node, which may be a macro's body, from its first on. */
typedef struct {
    File *file;
    size_t next;
    bool in_directive;
} Spelling;

Spelling spelling_of(Reader *reader, const Node *node);
const FileToken *spelling_next(Spelling *spelling); /* NULL at the end */
