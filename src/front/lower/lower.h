/* From clang's tree to the IR: what the files of this folder share. */
#pragma once

#include "front/source/differences.h"
#include "front/source/tree.h"
#include "ir/expr.h"
#include "ir/stmt.h"

typedef struct Program Program;

/* The declarations of one name at file scope. */
typedef struct {
    CXCursor latest, definition;
    bool is_defined, is_weak, is_destructor;
    Function *function; /* with the body that this input gives it */
} Declared;

/* The lengths of a variably modified type: one entry for each array or pointer level. */
typedef struct Dimension {
    Expr *length;    /* a long; NULL for a pointer, or if it is not known */
    bool is_settled; /* it cannot change any more */
    struct Dimension *next;
} Dimension;

/* One input, being lowered. */
typedef struct {
    Arena *arena;
    Program *program;
    Reader *reader;
    Unit *unit;
    Map declared; /* by name */
    Map types, records, field_positions, symbols, functions, dimensions, labels;
    Differences *differences; /* or NULL */
    bool has_failed;
    const char *real_path;
    VEC(Declared *) spare_functions; /* of headers, which count only if something names them */

    Function *function;
    Stmt *break_target, *continue_target;
} Lowering;

/* types.c */
const Type *lower_type(Lowering *lower, CXType type);
bool is_variable_array(CXType type);
bool is_function(CXType type);

/* records.c */
Record *lower_record(Lowering *lower, CXType canonical);
int64_t field_position(Lowering *lower, CXCursor field); /* in a lowered record; else -1 */

/* symbols.c */
void index_declarations(Lowering *lower);

Symbol *symbol_of(Lowering *lower, CXCursor declaration);
/* With the values of const integers put in, if that makes it a constant; else as it is. */
Expr *folded_if_constant(Lowering *lower, Expr *expr);
void note_known_value(Lowering *lower, Symbol *symbol, CXCursor declaration, Expr *initializer);
Symbol *declare_local(Lowering *lower, CXCursor declaration, const Type *type);
void note_addresses_in(Lowering *lower, CXCursor declaration); /* a static one's initialiser */
void lower_constant_initializer(Lowering *lower, Symbol *symbol, CXCursor definition);

/* functions.c */
Function *function_of(Lowering *lower, CXCursor declaration);
Function *library_function_named(Lowering *lower, const char *name, CXCursor declaration);
Function *function_addressed(Lowering *lower, CXCursor declaration);
/* The function that holds this input's definition, even if the linker may replace it. */
Function *function_defined(Lowering *lower, Declared *declared);
void lower_function_body(Lowering *lower, Function *function, CXCursor definition);

/* expr.c */
Expr *lower_expr(Lowering *lower, Node *node);
Expr *lower_discarded(Lowering *lower, Node *node); /* one whose value is not used */
const Type *value_type(Lowering *lower, const Node *node);
Expr *unsupported_expr(Lowering *lower, const char *what, const Type *type, Place place);
Expr *lower_unsupported(Lowering *lower, const Node *node, const char *what);
ExprVec lower_expression_children(Lowering *lower, const Node *node);
Expr *converted(Lowering *lower, const Type *type, Expr *operand);
bool has_side_effect(const Expr *expr); /* an assignment, ++ or -- */

/* literals.c */
Expr *lower_number(Lowering *lower, const Node *node);
Expr *lower_folded(Lowering *lower, const Node *node); /* NULL if it is not a constant */
Expr *lower_string(Lowering *lower, const Node *node);
void name_constant(Lowering *lower, const Node *node, Expr *expr);

/* calls.c */
Expr *lower_call(Lowering *lower, Node *node);
Expr *lower_assertion(Lowering *lower, Node *node); /* NULL unless it is glibc's assert */
bool is_failed_assertion(const Expr *expr);

/* generic.c */
Node *chosen_association(Lowering *lower, const Node *selection); /* NULL if it cannot be told */

/* initializer.c */
Expr *lower_initializer(Lowering *lower, Node *node, const Type *type);

/* vla.c. A row is an array of variable size that a pointer leads to. */
bool points_to_rows(const Node *pointer);
bool is_row(const Node *node);
Expr *row_length(Lowering *lower, Node *pointer); /* in flat elements */
Expr *scaled_by_row(Lowering *lower, Node *pointer, Expr *offset);
/* `*p` or `p[i]` where p is or points to a row; a row comes back as a pointer to its start. */
Expr *lower_row_access(Lowering *lower, Node *pointer, Node *offset);
Expr *lower_variable_sizeof(Lowering *lower, Node *node);
/* The type of a variable, parameter or typedef. Its run-time dimensions are declared in `out`. */
const Type *lower_declared_type(Lowering *lower, Node *declaration, StmtVec *out);

/* stmt.c */
void lower_statements(Lowering *lower, Node *node, StmtVec *out, bool is_in_braces);
Stmt *lower_stmt(Lowering *lower, Node *node);

/* directives.c */
void lower_directive(Lowering *lower, Node *node, StmtVec *out, bool is_in_braces);
void report_included_directives(Lowering *lower);

/* agreement.c */
void check_agreement_with_host(Lowering *lower, Function *function, CXCursor definition);

/* trivia.c: what stands between statements. */
void take_leading_trivia(Lowering *lower, const Node *node, Stmt *stmt);
/* Those directly above the definition. */
void take_function_comments(Lowering *lower, const Node *definition, Stmt *body);
void take_trailing_trivia(Lowering *lower, const Node *node, Stmt *stmt);
/* Those between `offset` and the code before it become empty statements. */
void take_standalone_pragmas(Lowering *lower, File *file, unsigned offset, StmtVec *out);
/* Where text can go in front of a statement without parting it from its loop's pragmas. */
unsigned start_before_pragmas(const Node *node, unsigned begin);
/* The other compilers' pragmas between the code before a statement and its own. */
typedef VEC(Pragma *) PragmaVec;
PragmaVec pragmas_before(Lowering *lower, const Node *node);
