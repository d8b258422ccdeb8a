/* A nest's code in the order in which it runs, with a graph for each part. */
#pragma once

#include "check/checker.h"

typedef enum { PART_ARRAY_SIZES, PART_CLAUSES, PART_HEADER, PART_PRELUDE, PART_BODY } PartKind;

/* The outermost start is in none of them: it is evaluated once, before the rest. */
typedef struct {
    PartKind kind;
    LoopForm *loop; /* of a header, or the one after a prelude */
    StmtVec stmts;
    ExprVec exprs;
    Graph *graph;
} Part;

typedef struct {
    Checker *checker;
    Draft *draft;
    VEC(Part) items; /* the last is the body */
    Map updates;     /* for advice; by variable */
    bool has_updates;
} Parts;

Parts parts_of(Checker *checker, Draft *draft);

static inline const Part *body_part(const Parts *parts) {
    return &parts->items.items[parts->items.count - 1];
}

static inline const Usage *usage_in(const Parts *parts, const Part *part, Subject subject) {
    return usage_of(parts->checker->flow, part->graph, subject);
}

/* Checks that nothing changes what an earlier part relies on, and finds the ragged loops. */
void check_invariance(Parts *parts);
/* Checks for uses of the original of a variable that threads have copies of. */
void check_other_names(Parts *parts);
/* Moves into the body the declarations between collapsed loops that only the body needs. */
void sink_declarations(Parts *parts);

/* Whether this is the variable's first error in the launch. */
bool is_first_report(const Parts *parts, const Symbol *symbol);
/* Notes that lead from an access down the calls that make it. */
void note_calls(const Checker *checker, const Event *access);

/* The errors for a write that fits no role, each with the clause that would mend it. */
void report_carried_value(Parts *parts, Symbol *symbol, const Piece *piece);
void report_missing_last_value(Parts *parts, Symbol *symbol, const Piece *piece, LaterUse later);
void report_lasting_pointer(Parts *parts, Symbol *symbol, const Piece *piece, LaterUse later);
