/* Symbolic execution: every access to memory that a statement or an expression may make, with all
 * that it calls.
 *
 * The code is run on symbols: numbers are polynomials over loop counters and over values that are
 * known beforehand, and a pointer is an object with such an offset. Whatever cannot be expressed
 * becomes an ATOM_UNKNOWN, so the result always covers what really happens. So does what is
 * left when a budget runs out, unless `is_incomplete` is set. */
#pragma once

#include "algebra/scope.h"
#include "facts/nest.h"
#include "facts/trace/layout.h"

typedef enum {
    OBJECT_VARIABLE, /* the code's own copy of a variable, or a temporary */
    OBJECT_ROOT,     /* memory that a variable from outside is, or points at */
    OBJECT_LINK,     /* what the pointers at one place in each element of `parent` point at */
    OBJECT_LITERAL,  /* strings and embedded constants */
    OBJECT_WILD,     /* what a pointer that cannot be followed points at */
} ObjectKind;

typedef struct Object Object;
typedef VEC(Object *) ObjectVec;

struct Object {
    ObjectKind kind;
    const char *name;
    const Type *element; /* innermost */
    Symbol *symbol;      /* of a variable or a root; NULL for a temporary */
    Expr *address;       /* a root's offset 0, as it can be evaluated before the code */
    /* In a launch, a pointer at a fixed place in a root, such as a callee's `grid->cells`, leads to
     * a root too. It has a parent as a link does, and a new symbol that must be set to `stored`. */
    Object *parent;
    const Leaf *leaf; /* where the pointer is: in each element, or for a root, from offset 0 */
    Expr *stored;
    bool is_address_used; /* by an atom */
    ObjectVec links;      /* those that were loaded, followed or not */
    const char *problem;  /* of a wild object, as a sentence */
    bool is_read, is_written;
    struct ObjectState *state;
};

/* A loop of a gpu_launch or a gpu_loop. One that is reached twice has two of these. */
typedef struct ParallelLoop {
    const Nest *nest;
    size_t depth; /* among the nest's loops */
    const Atom *counter;
    const Poly *value;  /* of the C counter; NULL for a pointer */
    const Scope *scope; /* of its iterations */

    const struct ParallelLoop *outer;
} ParallelLoop;

/* Any loop, marked or not. One that is reached twice has two of these. */
typedef struct TracedLoop {
    const Stmt *stmt;
    const Function *function; /* NULL in the traced code itself */
    const Atom *counter;
    const ParallelLoop *marked; /* or NULL */
    const struct TracedLoop *outer;
} TracedLoop;

/* A carried variable that moves one way, as one iteration finds it and leaves it; both negated if
 * it falls. The next iteration starts no lower than this one ends. */
typedef struct {
    const Poly *start, *end;
    bool is_bounded; /* so that the subscripts show whether it wraps */
} CursorSpan;

/* An assignment to a carried integer, in arithmetic that does not wrap. */
typedef struct {
    const Symbol *symbol;
    const Expr *target;
    const Scope *scope;
    const Poly *before, *after;
    bool is_repeated; /* in an inner loop */
} Move;

/* What is known of the cursors wherever some access is made. */
typedef struct {
    VEC(CursorSpan) all;
    PolyVec facts;
} Cursors;

/* What a call of `gpupp_order.observe` was given. */
typedef struct {
    const Expr *call;
    const Scope *scope;
    const Poly *number;
} Observation;

typedef struct {
    Object *object;
    const Poly *offset, *size; /* in bytes */
    const Scope *scope;
    bool is_write;
    bool is_update; /* half of `x += e`, `x++` or the like */
    bool is_atomic;
    bool is_partial;   /* some bytes may be left out, as beside a bit-field */
    bool is_merged;    /* another access stands for it and for its twin in the other branch */
    bool is_merger;    /* that other one */
    bool is_of_clause; /* all of a section that a gpu_loop reduces, or makes private */
    bool is_in_header; /* made by a header or prelude of `loop`'s nest, inside `loop` */
    const Poly *value; /* what a store writes, or a name for it, if that is known beforehand */
    unsigned born;     /* a variable is shared by the iterations of the counters with a higher id */
    const Expr *expr;
    const ParallelLoop *loop; /* the innermost one around it, or NULL */
    const TracedLoop *within; /* the same, of any kind */
    bool is_detached; /* in a function that was run once for all its calls, so in any loop */
    /* If not NULL, it is made before all that later iterations make at a later time. */
    const Poly *time;
    const Cursors *cursors; /* NULL unless its offset depends on one */
} Access;

/* A pointer that is stored outside the code's own variables. */
typedef struct {
    const Expr *expr;
    const Leaf *leaf; /* if it is part of a struct that is copied whole, that part; else NULL */
    Object *source;   /* what it points at; NULL for a null pointer */
    Object *destination;
} PointerStore;

/* Pointers into two objects meet in a comparison or a subtraction. */
typedef struct {
    Object *left, *right;
    bool is_equality;
} PointerPair;

/* A place in a launch that looks at addresses themselves: a comparison or a subtraction of two
 * pointers, or the conversion of one to an integer. */
typedef struct {
    const Expr *expr;
    ObjectVec sides[2]; /* what each operand may point at */
    bool is_header;     /* the test of a marked loop, which must keep its form */
    bool is_on_host; /* of the host's addresses: the kernel converts its own. See address_uses.h */
} AddressUse;

typedef enum {
    ENTRY_UNSET,  /* declared inside, or assigned before it is read */
    ENTRY_VALUE,  /* the code works on a copy, which starts with the value before it */
    ENTRY_MEMORY, /* the variable itself is a root */
} Entry;

/* What a call may do with the memory that one of its arguments points at. */
typedef struct {
    size_t argument;
    bool is_write;
    /* The size is `unit` times the arguments that have a bit in `factors`; 0 for any size. */
    int64_t unit;
    unsigned factors;
    bool is_string; /* it is recorded as a partial read of its first byte */
} ArgumentUse;

typedef VEC(ArgumentUse) ArgumentUses;

typedef struct {
    ArgumentUses uses;
    bool gives_literal; /* else a pointer that it returns is wild */
} SkippedCall;

typedef struct {
    /* One of these three. */
    Stmt *stmt;
    Expr *expr;
    const Nest *launch; /* what its kernel does */
    Entry (*entry_of)(const Symbol *symbol, void *context);
    /* If given, says which calls are not to be followed. They must leave alone every variable that
     * is not ENTRY_MEMORY. */
    bool (*skip_call)(const Expr *call, SkippedCall *skipped, void *context);
    void *context;
    bool keeps_sites; /* as for a launch, equal accesses from different places are kept apart */
} TraceRequest;

/* Where one lvalue, library call or argument of one has led, the code's own variables included. */
typedef struct {
    ObjectVec read, written;
} Destinations;

typedef struct Trace {
    Algebra *algebra;
    Layouts *layouts;
    ObjectVec roots; /* those whose pointer was used, in any way */
    VEC(Access *) accesses;
    Map destinations; /* of a launch, by the identity of an expression */
    VEC(PointerStore) pointer_stores;
    VEC(PointerPair) pointer_pairs;
    VEC(AddressUse *) address_uses;
    bool relates_integer_addresses; /* two addresses meet after they were made integers */
    VEC(const ParallelLoop *) loops;
    VEC(const TracedLoop *) all_loops;
    VEC(Move) moves; /* each variable's first is that of its marker */
    VEC(Observation) observations;
    const Scope *launched; /* holds whenever a launch has an iteration */
    bool may_stop;         /* exit, abort or assert may keep any access from being made */
    /* It makes a call that cannot be seen, or holds a construct that the IR lacks, or its pointers
     * are too tangled. So there may be other accesses. */
    bool has_label; /* so a goto may run any of it again */
    bool is_incomplete;
} Trace;

Trace *trace_accesses(Arena *arena, Calls *calls, const TraceRequest *request);

/* True only if they share no byte. `inner` is made within the scope of `outer`. */
bool accesses_are_apart(Algebra *algebra, const Access *inner, const Access *outer);

/* Whether the kernel needs the device's address in this link. */
bool link_is_followed(const Object *link);

static inline bool object_is_used(const Object *object) {
    return object->is_read || object->is_written;
}

/* For two accesses at one offset. As in `c[i] = 0; c[i] += x`, the later one reads only what the
 * earlier one has stored in the same iteration. */
bool access_reads_back(const Access *access, const Access *earlier);
