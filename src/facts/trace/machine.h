/* The state of the symbolic run behind trace.h, shared by the files of this folder.
 *
 * The run goes through each loop once, for any iteration. A variable whose value is not known there
 * is forgotten: a number becomes an unknown, and a pointer may be anything that it was ever seen to
 * hold. Whenever that knowledge grows after it was used, the whole run is repeated. */
#pragma once

#include "facts/trace/region.h"
#include "facts/trace/trace.h"

typedef struct {
    Object *object;
    const Poly *offset;
    const Poly *when; /* true where the pointer is this one; NULL for always */
} Target;

typedef struct Value {
    const Poly *number;   /* of an integer */
    Expr *input;          /* of a floating-point number that is known beforehand, or NULL */
    VEC(Target) targets;  /* of a pointer, which is null where none applies; or of its number */
    struct Value *leaves; /* of a struct, by its layout */

} Value;

/* Offsets that are `residue` plus a multiple of `modulus`. */
typedef struct {
    Object *object;
    Wide modulus, residue;
} Holding;

/* All that a pointer was ever seen to hold. */
typedef struct {
    VEC(Holding) holdings;
    bool was_used; /* in this run */
} History;

typedef struct Cell {
    Object *object;
    const Leaf *leaf;
    const Value *value; /* NULL while it is as it was before the code */
    History history;
    unsigned stamp; /* marks it during one pass over the trail */
    size_t slot;    /* and finds it in that pass's result */
} Cell;

typedef struct ObjectState {
    const Layout *layout;
    Cell *cells;     /* of a variable, per leaf */
    Object **links;  /* of a root or a link, per leaf; NULL until it is loaded */
    Entry entry;     /* of a variable */
    bool is_summary; /* the cells stand for many elements or many calls, and hold no values */
    bool is_assigned;
    bool is_assumed_constant; /* a load from this root was taken as invariant */
    unsigned born;            /* as in Access */
    const Poly *row;          /* a link's ATOM_ROW */
} ObjectState;

typedef struct {
    Cell *cell;
    const Value *value;
} Change;

typedef VEC(Change) Changes;

typedef struct {
    const Poly *when; /* the frame's path */
    Value value;
} Return;

/* A loop, a switch or a function's body that the run is inside. */
typedef struct Enclosure {
    Region *region;
    const Scope *scope; /* where its body starts */
    bool is_switch;
    struct Enclosure *outer;
} Enclosure;

typedef struct {
    Function *function; /* NULL for the traced code itself */
    Region *region;
    const Poly *path; /* the conditions around the current statement; NULL if they are not known */
    VEC(Return) returns;
    unsigned labels, jumps; /* how many were passed */
    bool has_passed_goto;   /* so that `path` no longer tells which return is taken */
} Frame;

/* A function, and what is known of its calls that were not followed one by one. */
typedef struct {
    Function *function;
    Object *result;
    bool is_active, is_recursive, is_queued;
} Callee;

typedef struct {
    Arena *arena;
    Calls *calls;
    const TraceRequest *request;
    Trace *trace;
    Algebra *algebra;

    /* Kept from one run to the next. */
    Map objects; /* by Symbol, or by the Expr of a temporary */
    Map roots;   /* the pointer that a Cell holds on entry */
    Map regions, callees;
    Map address_uses; /* by the identity of an expression */
    Object *literal;
    Region detached; /* what the functions that are run apart from their calls change */
    VEC(History *) used_histories;
    size_t budget; /* of steps, beyond which calls are no longer followed one by one */
    bool must_repeat;

    Changes trail; /* each cell's earlier values, to undo a branch */
    const Scope *scope;
    Frame *frame;
    Enclosure *enclosure;
    const ParallelLoop *loop;
    const TracedLoop *within;
    const Poly *time; /* as in Access */
    VEC(Callee *) queue;
    Map branches, recorded;
    size_t steps;
    unsigned stamp, depth, trials;
    unsigned stops;    /* how many calls of exit and its kin were passed */
    bool is_silent;    /* accesses are not recorded */
    bool is_detached;  /* in a function that is run once for all its calls */
    bool is_in_header; /* as in Access */
} Machine;

/* objects.c: variables, and what they hold. */
Object *object_of_symbol(Machine *machine, Symbol *symbol);
Object *object_temporary(Machine *machine, const void *key, const Type *type);
Object *object_wild(Machine *machine, const void *key, const char *problem);
Object *object_link(Machine *machine, Object *parent, size_t leaf);
/* NULL if the pointer in that leaf, at that offset, must be followed as a link. */
Object *object_stored_root(Machine *machine, Object *parent, const Leaf *leaf, const Poly *offset);
Value cell_read(Machine *machine, Cell *cell);
void cell_write(Machine *machine, Cell *cell, Value value);
void cell_remember(Machine *machine, Cell *cell, Value value); /* it may come to hold this */
void cell_forget(Machine *machine, Cell *cell);
void object_forget(Machine *machine, Object *object);
void trail_undo(Machine *machine, size_t mark);
/* For a call that has returned, so that no branch around it has to join what it left behind. */
void trail_undo_locals(Machine *machine, size_t mark, const Function *function);
Region *region_of(Machine *machine, Stmt *stmt);
void region_forget(Machine *machine, Region *region, bool only_body);
void region_forget_changed(Machine *machine, const Region *region);
void region_note_change(Machine *machine, Object *object);

/* values.c: C's operators. */
const Poly *known_or_any(Machine *machine, const Poly *number, const Type *type);
Value value_unknown(Machine *machine, const Type *type);    /* its pointers are null */
Value value_by_order(Machine *machine, const Expr *source); /* see ATOM_UNKNOWN */
Value value_zero(Machine *machine, const Type *type);
Value value_pointing_at(Machine *machine, Object *object);
Value value_moved(Machine *machine, Value pointer, const Poly *bytes);
Value value_select(Machine *machine, const Type *type, const Poly *condition, Value then,
                   Value otherwise);
const Poly *value_truth(Machine *machine, const Type *type, Value value);
Value value_convert(Machine *machine, Value value, const Type *from, const Type *to);

typedef struct {
    Value value;
    const Type *type;
} Typed;

Value value_binary(Machine *machine, BinaryOp op, const Type *type, Typed left, Typed right);

/* memory.c and record.c: loads and stores. `how` gives the part of each Access that the address
 * and the machine do not. */
Value memory_load(Machine *machine, Value address, const Type *type, Access how);
void memory_store(Machine *machine, Value address, const Type *type, Value value, Access how);
void memory_copy(Machine *machine, Value to, const Value *from, const Expr *call);
void memory_touch(Machine *machine, Value address, Access how);
/* `right` is NULL for a conversion. */
void note_address_use(Machine *machine, const Expr *expr, Typed left, const Typed *right,
                      bool is_header);
/* Says that two scopes are the branches of a choice made in a third. */
void memory_note_branches(Machine *machine, const Scope *before, const Scope *const branches[2]);

/* expressions.c */
Value evaluate(Machine *machine, Expr *expr);
Value evaluate_address(Machine *machine, Expr *lvalue);
void initialize(Machine *machine, Object *object, const Type *type, Expr *initializer);
Access access_to(Machine *machine, const Expr *lvalue);
void execute_atomic(Machine *machine, const Stmt *stmt);

/* statements.c */
typedef Value Branch(Machine *machine, void *node);
/* Runs `branch` on each node, where the condition is true and where it is false, and joins. */
Value run_branches(Machine *machine, Value condition, Branch *branch, void *const nodes[2],
                   const Type *type);
void execute(Machine *machine, Stmt *stmt);
void enclosure_enter(Machine *machine, Enclosure *enclosure, Region *region);
void enclosure_leave(Machine *machine);

/* loops.c and parallel.c */
void loop_enter(Machine *machine, const Stmt *stmt, const Poly *counter,
                const ParallelLoop *marked);
void execute_loop(Machine *machine, Stmt *stmt);
void execute_nest(Machine *machine, const Nest *nest);

/* carried.c */
Value evaluate_order_call(Machine *machine, const Expr *call, const Value *arguments);
void note_move(Machine *machine, Object *variable, const Expr *target, Value value);

/* invoke.c and library_calls.c */
Value evaluate_call(Machine *machine, Expr *call);
Value evaluate_library_call(Machine *machine, Expr *expr, const Value *arguments);
Value evaluate_skipped_call(Machine *machine, const Expr *call, const Value *arguments,
                            const SkippedCall *skipped);
void run_queued_functions(Machine *machine);
