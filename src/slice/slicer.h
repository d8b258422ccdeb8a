/* What the files of this folder share.
 *
 * A slice is built from the last statement to the first. Building asks what is relevant, and finds
 * more that is; the code that has asked is then built again, until nothing changes. */
#pragma once

#include "dependence/dependence.h"
#include "slice/slice.h"

/* The launch's own code, or a callee. */
typedef struct {
    const Function *function; /* or NULL */
    Function slice;
    bool is_queued;
} Part;

/* Whether the slice has anything between a point and the end of each. */
typedef struct {
    bool in_function, in_loop;
} Follows;

typedef struct {
    Arena *arena;
    Calls *calls;
    const Nest *launch;
    const Dependence *dependence;
    bool marks_second_names, marks_only_scratch;

    Map relevant, askers;
    VEC(Part *) queue;
    Map clocked; /* the innermost loops of the gpu_loops that are checked */
    Map silent;  /* by statement, each Update that is left out where it changes nothing */
    int64_t grain;
    bool stores_unwatched;

    Part *part;
    Map copies; /* of its loops and switches */
    Follows follows;
    bool keeps_cases;
} Slicer;

/* A key is a loop or switch, a part that is not empty, or one of those that follow. */
bool is_relevant(Slicer *slicer, const void *key);
void make_relevant(Slicer *slicer, const void *key);

const void *value_key(const Symbol *symbol);
const void *name_key(const Symbol *symbol); /* it must be declared */
const void *object_key(const Object *object);
static inline const void *result_key(const Function *function) { return &function->result; }
static inline const void *effects_key(const Function *function) { return &function->body; }

/* The part does something that its callers must keep. */
void note_effect(Slicer *slicer);

/* The expression with its marks. */
Expr *slice_value(Slicer *slicer, const Expr *expr);
/* What must be done of it if its value is not needed; or NULL. */
Expr *slice_effects(Slicer *slicer, const Expr *expr);
/* The same two for finding an lvalue, without using it. */
Expr *slice_place(Slicer *slicer, const Expr *lvalue);
Expr *slice_place_effects(Slicer *slicer, const Expr *lvalue);
/* One after the other. Either may be NULL. */
Expr *sequence(Arena *arena, Expr *first, Expr *second);

ObjectVec objects_of(const Slicer *slicer, const Expr *expr, bool is_write);
void refine_grain(Slicer *slicer, int64_t alignment);
/* Whether the slice must really store to it. */
bool is_stored(Slicer *slicer, const Expr *lvalue);
/* The lvalue, to be really read or written. */
Expr *slice_use(Slicer *slicer, const Expr *lvalue, bool is_write);
/* What stands for a use of it that is left out; or NULL. */
Expr *slice_mark(Slicer *slicer, const Expr *lvalue, bool is_write);
/* Whether an update would change its target, which this reads; or NULL if unknown. */
Expr *slice_changes(Slicer *slicer, const Update *update);
Expr *slice_library_call(Slicer *slicer, const Expr *call, bool needs_value);

/* scratch.c. Such an lvalue is addressable as a whole. */
bool is_checked_scratch(const Nest *launch, const Symbol *symbol);
bool may_be_scratch(const Slicer *slicer, const Expr *lvalue, bool is_write);
/* Takes and returns the address of the sliced lvalue. */
Expr *mark_scratch(Slicer *slicer, const Expr *lvalue, Expr *pointer);
Expr *slice_scratch_store(Slicer *slicer, const Expr *store);
/* `slice` has only the marks of scratch space. False if the kernel may take other paths than it. */
bool scratch_can_be_checked(const Nest *launch, const Slice *slice);
/* If all iterations use their scratch space alike, the first one's `body` speaks for the rest. */
void spare_repeated_checks(const Slicer *slicer, const Slice *slice, Stmt *body);

/* These add statements, the last first. */
void slice_stmt(Slicer *slicer, const Stmt *stmt, StmtVec *reversed);
void add_effects(Slicer *slicer, Expr *effects, StmtVec *reversed);
Stmt *block_of_reversed(Arena *arena, const StmtVec *reversed, Place place);
Stmt *slice_block(Slicer *slicer, const Stmt *stmt); /* NULL if nothing is left */
