/* What the files of this folder share while they go through one nest. */
#pragma once

#include "facts/flow/liveness.h"
#include "facts/flow/parts.h"

typedef struct {
    Compiler *compiler;
    Nest *nest;
    Parts parts;
    Uses uses;     /* of the whole nest */
    Graph *launch; /* for a gpu_loop: the graph of the launch around it */
    Map *reported; /* variables that have had their error in the launch */

} Review;

/* Checks that nothing changes what an earlier part relies on, and finds the ragged loops. */
void check_invariance(Review *review);
/* Checks for uses of the original of a variable that threads have copies of. */
void check_other_names(Review *review);

/* Whether this is the variable's first error in the launch. */
bool is_first_report(const Review *review, const Symbol *symbol);
/* Notes that lead from an access down the calls that make it. */
void note_calls(const Compiler *compiler, const Event *access);

/* The errors for a write that fits no role, each with what would mend it. */
void report_carried_value(Review *review, Symbol *symbol, const Piece *piece);
void report_missing_last_value(Review *review, Symbol *symbol, const Piece *piece, LaterUse later);
void report_lasting_pointer(Review *review, Symbol *symbol, const Piece *piece, LaterUse later);

/* True only if the subscripts prove that the nest never reaches `element`, although it may use
 * others of the array. The mentions that are spelt as in the clause have been replaced. */
bool nest_avoids_element(const Review *review, Expr *element);
