/* What the files behind respell.h share. */
#pragma once

#include "facts/compiler.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/edit.h"

typedef struct {
    Compiler *compiler;
    Arena *arena;
    const Nest *launch; /* NULL in a callee */
    Function *owner;
    Stmt *code; /* the body of either */
    bool has_changed;
} Speller;

/* Of a statement in a block. */
typedef struct Position {
    Stmt *block;
    size_t index;
    const Stmt *loop; /* whose body the block is, or NULL */
    const struct Position *outer;
} Position;

static inline Stmt *stmt_at(const Position *at) { return at->block->block.items[at->index]; }

/* position.c. `at` stays with its statement. */
void insert_before(Speller *speller, Position *at, Stmt *stmt);
void insert_after(Speller *speller, const Position *at, Stmt *stmt);
/* Whether what follows may read the value that the statement leaves in a plain variable. */
bool is_read_after(const Speller *speller, const Position *at, Symbol *variable);
/* A copy of the value that a plain variable has before the statement, as it was assigned if that
 * means the same all through the statement; else its name. */
Expr *value_before(const Speller *speller, const Position *at, Symbol *variable);

/* Whether only its name leads to it. */
bool is_plain_variable(const Symbol *symbol);
Symbol *new_local(const Speller *speller, const char *name, const Type *type, Place place);

/* temporaries.c. Moves structs and short arrays into the inner loops that alone need them. */
void narrow_temporaries(Speller *speller);
/* counting.c. Gives a loop one counter, from which it works out all that steps evenly. */
void count_loop(Speller *speller, Position *at);
/* bulk.c. Makes a loop of a call of memset or memcpy. */
void spell_out_bulk_call(Speller *speller, Position *at);
/* And of the `= {0}` of a large array. */
void spell_out_zeros(Speller *speller, Position *at);
/* accumulators.c. Gives a variable to each member, element or flag that a loop only adds to. */
void name_accumulators(Speller *speller, Position *at);
