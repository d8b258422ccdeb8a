/* Prints the IR as C++ that means what the C meant. */
#pragma once

#include "base/backend.h"
#include "base/text.h"
#include "facts/calls.h"

typedef struct Printer Printer;

/* Asked first about every statement, in callees too; returns whether it has printed it. It must
 * print STMT_DIRECTIVE and the statements that passes make. Comments are printed around it. */
typedef bool StmtHook(void *context, Text *out, Stmt *stmt);

Printer *printer_new(Arena *arena, Calls *calls, Backend backend, StmtHook *hook, void *context);

/* Must be given the code of every kernel before any is printed. */
void printer_expect(Printer *printer, Stmt *code);

/* Starts a kernel or a stub, in which all of the function's symbols are printed under distinct
 * names. Arrays declared outside it arrive as pointers to their first element.
 *
 * In a stub, expressions run on the host: every load from memory goes through `gpupp::newest(x)`,
 * and their callees are defined for both sides. In a kernel that can stop, `gpupp_stop` is in
 * scope, and is handed down to the callees that need it. */
typedef enum { PRINT_KERNEL, PRINT_STUB } PrintSide;
void printer_begin(Printer *printer, PrintSide side);

/* Says that a variable declared outside the kernel or stub is one of its parameters or locals. */
void printer_import(Printer *printer, const Symbol *symbol);
/* Says that this loop's body becomes a lambda, so that `continue` is `return`. */
void printer_mark_parallel(Printer *printer, const Stmt *loop);

const char *print_name(Printer *printer, const Symbol *symbol);
/* A name like `wish` that nothing else in this kernel or stub has or will have. */
const char *print_fresh_name(Printer *printer, const char *wish);
/* A name like `wish` for something at namespace scope, such as a kernel. */
const char *print_global_name(Printer *printer, const char *wish);
const char *print_type(Printer *printer, const Type *type);
const char *print_declaration(Printer *printer, const Type *type, const char *name);
/* Safe as an argument, an initialiser or the right side of `=`, and of exactly its IR type. */
const char *print_expr(Printer *printer, const Expr *expr);
const char *print_lvalue(Printer *printer, const Expr *expr); /* the place itself, not loaded */
void print_stmt(Printer *printer, Text *out, Stmt *stmt);
void print_body(Printer *printer, Text *out, Stmt *stmt); /* the same, without a block's braces */

/* Every constant, type, table and function that the text printed so far needs, in an order that
 * compiles, with assertions on the layout of each record. */
void print_definitions(Printer *printer, Text *out);

/* The records whose layout was asserted. */
typedef VEC(const Record *) RecordVec;
RecordVec printer_records(const Printer *printer);
