/* Automatic residency: decides what host code must do so that data can stay on the device between
 * launches. <gpupp/abi/residency.h> has the other half.
 *
 * Host code without guards runs only while its thread has no automatic data. So each access in a
 * function that launches, or that such a function calls, gets a guard; and before anything that is
 * not known to be safe, everything is flushed, and the listed data that it may use is handed over.
 * So it errs towards more guards, wider ones, and flushes. */
#pragma once

#include "base/map.h"
#include "facts/compiler.h"

typedef enum { USE_READ, USE_WRITE, USE_OVERWRITE } Use;

/* Something that must happen before a piece of host code. Its texts are C expressions. */
typedef struct {
    enum {
        DEMAND_BYTES,  /* [begin, end) from `pointer` */
        DEMAND_OBJECT, /* all that `pointer` points into */
        DEMAND_STRING, /* from `begin` up to a zero */
        DEMAND_FORMAT, /* the strings that the format `pointer` prints from the va_list `begin` */
        DEMAND_FREE,   /* `pointer` is about to be freed */
        DEMAND_ALL,    /* all data, listed or not */
        DEMAND_FLUSH,  /* code without guards is about to run */
        DEMAND_HANDED, /* to that code: `end` bytes from `pointer`, else its object, else all */
        DEMAND_JUMP,   /* a longjmp may leave the regions */
        DEMAND_CALL,   /* the next launching function of this file has a guarded caller */
        DEMAND_WAIT,   /* for the kernels that are running, since a clock is read */
    } kind;
    Use use;
    const char *pointer, *begin, *end;
    int slot;
    bool is_wide;             /* it has no bounds, or constant ones that are far apart */
    const char *condition;    /* or NULL */
    const char *why, *remedy; /* of DEMAND_ALL and DEMAND_FLUSH; the remedy may be NULL */
    const Stmt *code;         /* that those two are for */
    bool is_for_listed;       /* there can be no other data */
    /* Of DEMAND_HANDED; see gpupp_hand_over. */
    bool is_updated, may_go_up;
    const char *callee, *callee_pointer;
} Demand;

typedef VEC(Demand) Demands;

typedef enum {
    GUARD_FRAME,       /* a launching function's body */
    GUARD_STAY,        /* a launch, or a directive or loop around one, whose data may stay */
    GUARD_LOCAL,       /* a statement soon after the declaration of `local`, which may stay */
    GUARD_STATEMENT,   /* `demands` go before it */
    GUARD_DECLARATION, /* the same, but no braces may go around it */
    GUARD_EXPRESSION,
    GUARD_AFTER_CALL,   /* `demands` follow a call that gives nothing */
    GUARD_AFTER_VALUE,  /* or one that gives a value */
    GUARD_LVALUE,       /* its address is guarded as it is computed */
    GUARD_STORE,        /* the target of an assignment whose value must come first */
    GUARD_STORED_VALUE, /* and that value, after which the target is guarded */
    GUARD_CALL,         /* to a launching function of this file */
    GUARD_FAR_CALL,     /* to `function`, which gpupp may or may not have compiled */
    GUARD_CALLEE,      /* a pointer that is called; `use` is USE_WRITE if it may lead to a launch */
    GUARD_TEAM_OF_ONE, /* an OpenMP region */
    GUARD_ON_DEVICE,   /* "memset(" and the like, which become the runtime's */
    GUARD_FREED,       /* an argument of free */
    GUARD_REALLOCATED,
    GUARD_STRING, /* an argument that is read up to its zero */
    GUARD_STREAM, /* a FILE *, which may write to memory */
} GuardKind;

typedef struct {
    GuardKind kind;
    Span span;
    Place place;
    Use use;  /* of an lvalue */
    int slot; /* likewise */
    Demands demands;
    const Stmt *launch;
    const Symbol *local;
    const Function *function; /* the one that it is in */
    const Function *callee;
    bool keeps_guards; /* of GUARD_ON_DEVICE: it must not void those of the callers */
    bool names_all;    /* of a region with default(none) */
} Guard;

typedef struct {
    VEC(Guard) guards;   /* of two with the same span, the earlier is outside */
    Map staying;         /* the parsed statements whose data may stay */
    Map guarded_locals;  /* the arrays on the stack that may stay */
    Map unguarded;       /* from a function that cannot have guards to why: "has ..." */
    FunctionVec offered; /* launching functions that other files may call without a flush */
    FunctionVec entries; /* those, and the other guarded ones that unseen code may call */
    FunctionVec trusted; /* those with external linkage on whose bodies guards or kernels rest */
    SymbolVec globals;   /* each is `gpupp_global_NAME` in the demands, for its address */
    PlaceVec hidden;     /* code in headers and macros that costs a flush */
    bool needs_allocation_sizes;
} Residency;

/* One for each of these units, any of which may get guards for the sake of another. It reads the
 * parsed program, in which only the statements in the set `launched` are launches. */
const Residency *plan_residency(Arena *arena, const UnitVec *units, Map launched);
