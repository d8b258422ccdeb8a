/* Whether the iterations of a launch's loops are independent, and what it takes to make them so.
 *
 * It errs towards a dependence: what is not proved, for want of a method or of budget, is tested
 * when the program runs. The stub tests what is known at the launch; a kernel checks the rest. */
#pragma once

#include "facts/compiler.h"
#include "facts/trace/extents.h"
#include "facts/update.h"

/* Iterations may collide where each of a hazard's invariant facts is at least 0. */
typedef VEC(PolyVec) Hazards;

/* On what terms a place in the code may write what other iterations write too. */
typedef enum {
    SHARING_NONE,
    SHARING_ATOMIC,
    SHARING_ATOMIC_IF_NEEDED, /* only in a launch whose tests find that iterations meet */
    SHARING_SAME_VALUE,
    SHARING_BY_ORDER, /* the order of threads picks the element, which the user has asked for */
    SHARING_LAST_WINS,
} Sharing;

typedef struct {
    int64_t offset, size;
} ByteRun;

typedef VEC(ByteRun) ByteRuns;

/* An lvalue, or a library call or its argument, through which the launch uses memory. */
typedef struct {
    AccessVec accesses;
    Sharing sharing;
    unsigned group; /* unless the sharing is none: sites may meet only within a group; from 0 */
    const Update *update; /* that it is the target of, if that can be atomic; or NULL */
    bool is_atomic_as_written;
    /* A minimum, maximum, `or` or `and` that other iterations may read. It is a read too where it
     * changes nothing, which the check finds out. */
    bool may_be_silent;
    const ByteRuns *used_bytes; /* of a struct that is copied, if not all; see copies.h */

} Site;

/* One loop's share of an offset, and the range of its counter. */
typedef struct {
    const TracedLoop *loop;
    const Poly *stride, *first, *last;
} PatternAxis;

/* Accesses as a box, which the runtime compares with others once all sizes are numbers. */
typedef struct {
    const Site *site;
    bool is_write;
    const Poly *start, *size; /* `start` is NULL if they may be anywhere in their array */
    VEC(PatternAxis) axes;    /* the outermost first */
    PolyVec conditions;
} Pattern;

/* Of one object. */
typedef struct {
    AccessVec accesses;
    Hazards hazards; /* of iterations meeting each other in it */
    Hazards wraps;   /* of its offsets being other than the proofs and patterns take them for */
    bool is_unproved, needs_rows_apart;
    bool is_own; /* a variable or private section, which only the iterations of a gpu_loop share */
    bool has_second_name; /* another object, or a variable that is copied, may turn out to be it */
    VEC(Pattern) patterns;
    bool is_exact; /* the patterns hold nothing but its accesses */
} Traffic;

typedef enum {
    VERDICT_PARALLEL,
    VERDICT_PARALLEL_IF, /* unless a hazard holds */
    VERDICT_TESTED,      /* the stub compares its patterns */
    VERDICT_CHECKED,     /* a kernel checks it */
    VERDICT_TRUSTED,     /* `independent` */
    VERDICT_SERIAL,      /* of a loop that is not marked */
} VerdictKind;

typedef struct {
    VerdictKind kind;
    Hazards hazards;
    bool needs_rows_apart;
    StringVec atomics, last_stores, sums; /* what it takes, in the user's names */
    const Access *source, *sink;          /* the first two that were not proved apart, or NULL */
    const char *obstacle;                 /* else why it is serial, or NULL */
    /* Of a loop that is not marked, as sets of identities: the variables from outside it that it
     * changes; those of them that it only updates; and the elements that it only updates. */
    Map changed, carried, summed;
    ObjectVec own_memory; /* variables from outside it, of which it writes an element or a member */
} Verdict;

typedef struct Dependence {
    const Trace *trace;
    const Nest *launch; /* as it was traced */
    ObjectVec objects;
    Map traffic;      /* by object */
    Map sites;        /* by the identity of an expression */
    Map verdicts;     /* of the marked loops, by statement */
    bool has_repairs; /* some update is to become atomic */
    bool has_last_stores, needs_rows_apart;
    bool may_need_check;
    Map chosen; /* the loops that gpupp spreads of its own accord, by the identity of their tests */
} Dependence;

/* Fills in launch->dependence, from the trace. Reports a dependence that is certain. */
void analyze_dependence(Compiler *compiler, Launch *launch);

/* Each loop of the launch and its callees once, with the worst of its verdicts and of its copies',
 * since a schedule cannot tell those apart. */
typedef struct {
    const Stmt *stmt;
    bool is_marked;
    Verdict verdict;
} LoopVerdict;

typedef VEC(LoopVerdict) LoopVerdicts;

LoopVerdicts judge_all_loops(Arena *arena, Calls *calls, const Dependence *dependence);

/* A copy whose patterns have an axis for each chosen loop. */
const Dependence *dependence_choosing(const Dependence *dependence, const Map *chosen);
bool loop_is_chosen(const Dependence *dependence, const Stmt *loop);

/* Whether its iterations may meet even if it has no second name. */
bool traffic_is_in_doubt(const Traffic *traffic);

/* Whether a pointer from outside the launch could lead to the variable. */
static inline bool symbol_may_have_alias(const Symbol *symbol) {
    return symbol->is_address_taken || symbol->storage == STORAGE_EXTERNAL;
}

Site *dependence_site(const Dependence *dependence, const Expr *expr);                 /* or NULL */
const Traffic *dependence_traffic(const Dependence *dependence, const Object *object); /* or NULL */
