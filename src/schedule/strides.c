/* How far apart in memory the accesses of neighbouring iterations are. */
#include "dependence/dependence.h"
#include "ir/expr.h"
#include "schedule/schedule.h"

/* Neighbours that are closer than this still share a memory transaction. */
enum { WIDE_STRIDE = 128 };

typedef enum { STRIDE_NONE, STRIDE_UNIT, STRIDE_SMALL, STRIDE_WIDE, STRIDE_IRREGULAR } Stride;

static Stride stride_along(Algebra *algebra, const Access *access, const Atom *counter) {
    if (!poly_mentions(access->offset, counter))
        return STRIDE_NONE;
    const Split split = poly_split(algebra, access->offset, counter);
    if (poly_mentions(split.rest, counter) || poly_mentions(split.slope, counter))
        return STRIDE_IRREGULAR;
    if (!poly_is_constant(split.slope))
        return STRIDE_WIDE;
    const Wide bytes = wide_abs(poly_constant_term(split.slope));
    if (bytes <= access->size->outline.low || bytes == access->object->element->size)
        return STRIDE_UNIT;
    return bytes < WIDE_STRIDE ? STRIDE_SMALL : STRIDE_WIDE;
}

static bool counts(const Access *access) {
    return !access->is_merged && access->object->kind != OBJECT_VARIABLE;
}

bool is_same_loop(const Stmt *a, const Stmt *b) {
    return a->loop.condition && b->loop.condition &&
           expr_identity(a->loop.condition) == expr_identity(b->loop.condition);
}

const TracedLoop *loop_around(const Access *access, const Stmt *loop) {
    const TracedLoop *around = access->within;
    while (around && !is_same_loop(around->stmt, loop))
        around = around->outer;
    return around;
}

static Stride stride_in(const Trace *trace, const Access *access, const Stmt *loop) {
    const TracedLoop *around = counts(access) ? loop_around(access, loop) : NULL;
    return around ? stride_along(trace->algebra, access, around->counter) : STRIDE_NONE;
}

/* Writes weigh more, since a strided one costs a read as well. */
static size_t merit_of(const Trace *trace, const Stmt *loop) {
    size_t merit = 0;
    VEC_EACH (access, trace->accesses) {
        const Stride stride = stride_in(trace, *access, loop);
        const size_t worth = stride == STRIDE_UNIT ? 4 : stride == STRIDE_SMALL ? 2 : 0;
        merit += (*access)->is_write ? worth + worth / 2 : worth;
    }
    return merit;
}

size_t fastest_loop(const Trace *trace, const LoopForm *loops, size_t count) {
    size_t fastest = 0;
    for (size_t i = 0, best = 0; count > 1 && i < count; i++) {
        const size_t merit = merit_of(trace, loops[i].stmt);
        fastest = merit >= best ? i : fastest;
        best = merit >= best ? merit : best;
    }
    return fastest;
}

size_t fastest_store(const Trace *trace, const LoopForm *loops, size_t count) {
    for (size_t i = count; i-- > 0;)
        VEC_EACH (access, trace->accesses)
            if ((*access)->is_write && stride_in(trace, *access, loops[i].stmt) == STRIDE_UNIT)
                return i;
    return count - 1;
}

bool is_contiguous(const Trace *trace, const Expr *expr, const Stmt *loop) {
    VEC_EACH (access, trace->accesses)
        if ((*access)->expr && expr_holds_copy(expr, (*access)->expr) &&
            stride_in(trace, *access, loop) == STRIDE_UNIT)
            return true;
    return false;
}

/* Whether it moves on by a little in one loop, and by a lot in the other. */
static bool runs_along(const Trace *trace, const Access *access, const Stmt *loop,
                       const Stmt *other) {
    const Stride stride = stride_in(trace, access, loop);
    return (stride == STRIDE_UNIT || stride == STRIDE_SMALL) &&
           (stride_in(trace, access, other) >= STRIDE_WIDE ||
            (stride == STRIDE_UNIT && poly_has(access->offset, ATOM_UNKNOWN)));
}

long contiguity_gain(const Trace *trace, const Stmt *loop, const Stmt *other) {
    long gain = 0;
    VEC_EACH (access, trace->accesses)
        gain += runs_along(trace, *access, loop, other) -
                (runs_along(trace, *access, other, loop) &&
                 stride_in(trace, *access, loop) >= STRIDE_WIDE);
    return gain;
}

static bool is_atomic(const Dependence *dependence, const Access *access) {
    const Site *site = access->expr ? dependence_site(dependence, access->expr) : NULL;
    return access->is_atomic || (site && site->sharing == SHARING_ATOMIC);
}

static void measure_elements(const Dependence *dependence, const ParallelLoop *loop,
                             Strides *strides) {
    const Trace *trace = dependence->trace;
    int64_t narrowest = INT64_MAX, widest = 0;
    VEC_EACH (item, trace->accesses) {
        const Access *access = *item;
        if (!counts(access) || is_atomic(dependence, access) || poly_is_invariant(access->offset))
            continue;
        const int64_t size = access->object->element->size;
        if (!poly_is(access->size, size) ||
            access->offset != poly_times(trace->algebra, loop->value, size))
            return;
        narrowest = size < narrowest ? size : narrowest;
        widest = size > widest ? size : widest;
    }
    strides->narrowest_element = widest ? narrowest : 0;
    strides->widest_element = widest;
}

static bool is_serial_counter(const Access *access, const Atom *atom) {
    return atom && atom->kind == ATOM_COUNTER && atom->id > access->loop->counter->id;
}

static bool walks_row(const Trace *trace, const Access *access) {
    if (!counts(access) || !access->loop)
        return false;
    if (!poly_has(access->offset, ATOM_UNKNOWN) &&
        stride_along(trace->algebra, access, access->loop->counter) < STRIDE_WIDE)
        return false;
    for (const Scope *scope = access->scope; scope; scope = scope->parent)
        if (is_serial_counter(access, scope->subject) &&
            stride_along(trace->algebra, access, scope->subject) == STRIDE_UNIT)
            return true;
    return false;
}

static bool transposes(const Nest *launch, const Trace *trace, size_t fastest) {
    const LoopForm *loops = launch->loops.items;
    const size_t second = launch->loops.count - 1 - (fastest == launch->loops.count - 1);
    VEC_EACH (access, trace->accesses)
        if (stride_in(trace, *access, loops[second].stmt) == STRIDE_UNIT &&
            stride_in(trace, *access, loops[fastest].stmt) == STRIDE_WIDE && (*access)->within &&
            is_same_loop((*access)->within->stmt, loops[launch->loops.count - 1].stmt))
            return true;
    return false;
}

static bool nest_spreads(const Nest *launch, const Stmt *stmt) {
    VEC_EACH (loop, launch->loops)
        if (is_same_loop(loop->stmt, stmt))
            return true;
    return false;
}

static bool shares_loads(const Nest *launch, const Trace *trace, size_t fastest) {
    const Stmt *second =
        launch->loops.items[launch->loops.count - 1 - (fastest == launch->loops.count - 1)].stmt;
    VEC_EACH (item, trace->accesses) {
        const Access *access = *item;
        const TracedLoop *outer = loop_around(access, second);
        if (!outer || access->is_write || !counts(access) ||
            !poly_mentions(access->offset, outer->counter))
            continue;
        const Poly *slope = poly_split(trace->algebra, access->offset, outer->counter).slope;
        for (const TracedLoop *inner = access->within; inner != outer; inner = inner->outer)
            if (!nest_spreads(launch, inner->stmt) &&
                poly_split(trace->algebra, access->offset, inner->counter).slope == slope)
                return true;
    }
    return false;
}

static void measure(const Nest *launch, const Dependence *dependence, Strides *strides) {
    const Trace *trace = dependence->trace;
    VEC_EACH (access, trace->accesses)
        strides->walks_rows |= walks_row(trace, *access);
    strides->fastest_loop = fastest_loop(trace, launch->loops.items, launch->loops.count);
    strides->transposes = launch->arrangement && launch->loops.count > 1 &&
                          transposes(launch, trace, strides->fastest_loop);
    strides->shares_loads =
        launch->loops.count > 1 && shares_loads(launch, trace, strides->fastest_loop);
    VEC_EACH (loop, trace->loops)
        if (!(*loop)->nest->launch && launch->loops.count == 1)
            measure_elements(dependence, *loop, strides);
}

static const Access *strided_write(const Trace *trace, const Stmt *loop) {
    const Access *found = NULL;
    VEC_EACH (item, trace->accesses) {
        const Access *access = *item;
        const Stride stride = stride_in(trace, access, loop);
        if (access->is_write && stride == STRIDE_UNIT)
            return NULL;
        if (access->is_write && stride == STRIDE_WIDE && !found)
            found = access;
    }
    return found;
}

void measure_strides(Compiler *compiler, Launch *launch) {
    const Nest *nest = launch->nest;
    Strides *strides = ARENA_NEW(compiler->arena, Strides);
    measure(nest, launch->dependence, strides);
    launch->strides = strides;
    const Spread spread = spread_of(nest, strides);
    const bool is_held_back = spread.level == LEVEL_GLOBAL && !nest->directive->mapping.axes[0] &&
                              !idioms_keep_order(nest->idioms) &&
                              spread.fastest_loop != strides->fastest_loop;
    const Access *write =
        is_held_back ? strided_write(launch->trace, nest->loops.items[spread.fastest_loop].stmt)
                     : NULL;
    if (!write)
        return;
    diag_warning(compiler->diags, write->expr->place,
                 "neighbouring threads stride through memory at '%s', which is slow",
                 expr_describe(compiler->arena, write->expr));
    diag_note(compiler->diags, nest->directive->place, "make the loop over '%s' the innermost one",
              nest->loops.items[strides->fastest_loop].counter->name);
}
