/* The control-flow graph of some code, with what it does to variables along the way.
 * It errs towards more paths, but for longjmp's, and towards a write that is not an assignment. */
#pragma once

#include "base/map.h"
#include "facts/flow/location.h"

typedef struct Block Block;
typedef struct Event Event;
typedef VEC(const Event *) EventVec;
typedef VEC(int64_t) NumberVec;

/* The points between consecutive statements that hold no label and that control can pass through.
 * A search crosses those without an event of its variable in one step. */
typedef struct {
    VEC(Block *) points;
    NumberVec orders; /* of the last event before each */
} Run;

struct Block {
    VEC(Block *) predecessors;
    bool is_reached;  /* as far as the code before it shows; a label always is */
    bool is_landmark; /* it follows a call or a directive, where liveness is asked about */
    const Run *run;   /* or NULL */
    int64_t order;    /* in that run */
    /* For searches; each is valid while its stamp is that of the search. */
    size_t visit_stamp, assignment_stamp;
    int64_t first_assignment;
    Block *next_pending;
};

typedef enum {
    EVENT_READ,
    EVENT_WRITE,  /* may change the location */
    EVENT_ASSIGN, /* replaces all of it */
    EVENT_ATOMIC,
    EVENT_FORGET, /* leaves no value, and changes no original: a declaration, a private store */
    EVENT_ESCAPE, /* its address becomes a value */
    EVENT_PASS,   /* its address is an argument of a visible function */
    EVENT_CALL,   /* of a visible function; it has no location */
} EventKind;

struct Event {
    EventKind kind;
    Location location;
    Place place;
    Block *block;
    int64_t order;           /* rises along a block and a run; of equals, the reads come first */
    const Directive *region; /* the innermost around it that has private variables */
    Symbol *holder;          /* the variable or parameter that receives the address, or NULL */
    bool is_read_only;       /* the address is a pointer to const */
    const Function *callee;
    Block *after;        /* where a call returns to */
    const Event *within; /* the event in `callee` that this one stands for */
};

typedef struct {
    Block *entry, *exit; /* jumps out of the code lead to the exit */
    Map events[2];       /* by Subject.is_pointee, then by symbol */
    SymbolVec globals;   /* the variables with static storage that have events */
    EventVec calls;
    Map directive_exits; /* statement to Block */
    size_t searches;     /* so far, which stamps the latest */
} Graph;

/* Of the statements, followed by the expressions. */
Graph *graph_build(Arena *arena, const StmtVec *stmts, const ExprVec *exprs);
Graph *graph_of_stmt(Arena *arena, Stmt *stmt);

EventVec graph_events(const Graph *graph, Subject subject);
bool event_writes(const Event *event);

/* Appends to the EventVec that a map holds for a symbol. */
void event_map_add(Arena *arena, Map *map, const Symbol *symbol, const Event *event);
