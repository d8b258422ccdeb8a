/* What the printer's files share. Nothing outside this folder includes it. */
#pragma once

#include "base/map.h"

#include "emit/cxx/printer.h"
#include "facts/uses.h"
#include "ir/expr.h"

/* A function or a table of the generated file. It is named at its first use and printed last. */
typedef struct Definition {
    const char *name;
    const Function *function; /* or NULL, and `table` */
    const Symbol *table;

    VEC(struct Definition *) uses;
    const char *signature, *body;
    bool runs_on_host, is_ordered, needs_prototype;
} Definition;

/* The kernel, stub or function that is being printed. */
typedef struct {
    Map names;           /* of symbols and labels */
    Map visible;         /* the names that are in scope now */
    Map ever_used;       /* those, and the ones whose block has ended */
    Map library_calls;   /* functions that were called without "::" */
    Map suffixes;        /* per wished name, the last number that was tried */
    Map imports;         /* symbols that arrive from outside */
    Map extents;         /* of the statements that were surveyed for jumps */
    SymbolVec declared;  /* in the blocks that are open */
    StringVec *hoisted;  /* declarations to put before the current statement, if there is one */
    Definition *current; /* NULL in a kernel or a stub */
    const Stmt *hooked;  /* what the hook is printing */
    const Type *switch_type;
    bool is_stub;
} Scope;

/* The struct in which functions with many globals receive them. */
typedef struct {
    const char *type, *parameter;
    SymbolVec members;
    Map member_of, member_names; /* by symbol; the names that are taken */
    Text definition;
} GlobalsRecord;

struct Printer {
    Arena *arena;
    Calls *calls;
    Backend backend;
    StmtHook *hook;
    void *hook_context;
    Scope scope;
    Map parallel_loops;

    Map global_names, tags, library_calls, undefined_macros, suffixes;
    Map aliases, records, constants, definitions;
    GlobalsRecord globals;
    Uses expected; /* of all kernels, and of the functions that they reach */
    Map scanned_functions;
    VEC(Definition *) roots; /* what kernels and stubs use directly */
    RecordVec asserted;
    Text undefines, types, constant_lines;
};

/* names.c */
const char *name_local(Printer *printer, const Symbol *symbol);
const char *name_label(Printer *printer, const Label *label);
const char *name_global(Printer *printer, const char *wish);
const char *name_typedef(Printer *printer, const char *wish);
const char *name_tag(Printer *printer, const char *wish);
/* Lets a tag stand without "struct", unless something else has its name. */
bool name_claim_tag(Printer *printer, const char *tag);
const char *name_member(Printer *printer, Map *siblings, const char *wish);
const char *name_library_function(Printer *printer, const char *name);
/* A name that is declared between these two is free again afterwards. */
size_t names_open_block(const Printer *printer);
void names_close_block(Printer *printer, size_t mark);
const char *name_declared(Printer *printer, Symbol *symbol);

/* types.c */
typedef enum {
    SPELL_IN_CODE,
    SPELL_IN_RECORD,       /* what a pointer leads to need not be defined */
    SPELL_WITHOUT_TYPEDEFS /* the same, where a member may hide a typedef */
} Spelling;
const char *spell_declaration(Printer *printer, const Type *type, const char *name, Spelling how);
void write_cast_to(Printer *printer, Text *out, const Type *type); /* just the "(T)" */
const Type *type_unqualified(Arena *arena, const Type *type);
void require_complete(Printer *printer, const Type *type); /* or what it points to */

/* records.c */
typedef struct {
    const char *name; /* NULL if it stays anonymous, or is a nameless bit-field */
    const char *attribute;
    int64_t padding_from; /* the bit from which padding must be written out; -1 for none */
    bool is_packed;
} Member;
const char *record_spelling(Printer *printer, const Record *record, Spelling how);
void record_define(Printer *printer, const Record *record);
const Member *record_member(Printer *printer, const Record *record, const Field *field);
/* The member that is printed first, and that an initialiser without a designator sets. */
const Field *union_leader(const Record *record);

/* The functions below append an expression and return how tightly it binds. */

/* constants.c */
Precedence write_number(Printer *printer, Text *out, const Expr *number);
Precedence write_integer_as(Printer *printer, Text *out, int64_t value, const Type *type);
bool is_character_literal(const Expr *expr);
bool is_constexpr(const Expr *expr);
const char *define_constant(Printer *printer, const char *wish, const Type *type,
                            const Expr *value);

/* conversions.c */
Precedence write_conversion(Printer *printer, Text *out, const Expr *operand, const Type *type);
/* Where C++ converts as C does: the right side of `=`, an argument, a returned value. */
void write_assigned(Printer *printer, Text *out, const Expr *expr, const Type *type);
/* The same in braces and after `case`, where C++ forbids narrowing. */
void write_unnarrowed(Printer *printer, Text *out, const Expr *expr, const Type *type);
/* Where overloads and templates see the type. */
void write_exactly(Printer *printer, Text *out, const Expr *expr);
/* Two operands, with only the casts that C++ needs to bring both to `type`. */
typedef struct {
    const Expr *left, *right;
} Operands;
Operands balance_operands(Printer *printer, Operands operands, const Type *type);
Operands balance_arms(Printer *printer, Operands arms, const Type *type);
Operands balance_comparison(Printer *printer, const Expr *comparison);
const Expr *without_promotion(const Expr *expr);
const Expr *without_widening(const Expr *expr);
const Expr *as_condition(const Expr *expr);
bool is_null_pointer(const Expr *expr);

/* expressions.c. A value has its IR type, or one that promotes to it. */
Precedence write_value(Printer *printer, Text *out, const Expr *expr);
Precedence write_place(Printer *printer, Text *out, const Expr *expr);
void write_operand(Printer *printer, Text *out, const Expr *expr, Precedence context);
void write_place_operand(Printer *printer, Text *out, const Expr *expr, Precedence context);

void write_discarded(Printer *printer, Text *out, const Expr *expr);

/* operators.c */
Precedence write_unary(Printer *printer, Text *out, const Expr *expr);
Precedence write_binary(Printer *printer, Text *out, const Expr *expr);
Precedence write_assignment(Printer *printer, Text *out, const Expr *expr);
Precedence write_conditional(Printer *printer, Text *out, const Expr *expr);
Precedence write_bool_step(Printer *printer, Text *out, const Expr *step); /* its new value */

/* wrapping.c */
bool must_wrap(const Printer *printer, const Expr *expr);
Precedence write_wrapping(Printer *printer, Text *out, const Expr *expr, bool is_discarded);

/* calls.c */
Precedence write_call(Printer *printer, Text *out, const Expr *call);

/* initializers.c */
void write_initializer(Printer *printer, Text *out, const Expr *value, const Type *type);
/* Gives `name`, which was declared without an initialiser, its first value. */
Precedence write_late_initializer(Printer *printer, Text *out, const char *name, const Expr *value,
                                  const Type *type);
Precedence write_literal_value(Printer *printer, Text *out, const Expr *literal);
Precedence write_literal_place(Printer *printer, Text *out, const Expr *literal);

/* statements.c */
Precedence write_statement_expression(Printer *printer, Text *out, const Expr *expr);
void print_statements(Printer *printer, Text *out,
                      Stmt *block); /* without its braces or comments */

/* jumps.c */
/* Prepares the two questions below, for a statement that no jump enters and for all inside it. */
void survey_jumps(Printer *printer, Stmt *stmt);
/* For each statement of a block, whether some jump lands after it without passing through it. */
bool *find_bypassed(Printer *printer, const StmtVec *statements);
bool is_entered_from_outside(const Printer *printer, const Stmt *stmt);
bool stmt_may_complete(const Stmt *stmt);

/* definitions.c */
const Definition *use_function(Printer *printer, const Function *function);
const char *use_embedded(Printer *printer, const Symbol *symbol);

/* globals.c */
void add_global_parameters(Printer *printer, StringVec *parameters, const Effects *callee);
StringVec global_arguments(Printer *printer, const Effects *callee);
void print_global_bindings(Printer *printer, Text *out, const Function *function);
void define_globals_record(Printer *printer);
