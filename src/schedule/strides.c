/* How far apart in memory the accesses of neighbouring iterations are. */
#include "dependence/dependence.h"
#include "ir/expr.h"
#include "ir/stmt.h"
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

/* Writes weigh more, since a strided one costs a read as well. */
static size_t merit_of(const Trace *trace, const ParallelLoop *loop) {
    size_t merit = 0;
    VEC_EACH (access, trace->accesses) {
        const Stride stride =
            counts(*access) ? stride_along(trace->algebra, *access, loop->counter) : STRIDE_NONE;
        const size_t worth = stride == STRIDE_UNIT ? 4 : stride == STRIDE_SMALL ? 2 : 0;
        merit += (*access)->is_write ? worth + worth / 2 : worth;
    }
    return merit;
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

static void measure(const Nest *launch, const Dependence *dependence, Strides *strides) {
    const Trace *trace = dependence->trace;
    size_t best = 0;

    VEC_EACH (access, trace->accesses)
        strides->walks_rows |= walks_row(trace, *access);
    VEC_EACH (loop, trace->loops) {
        if ((*loop)->nest->launch) /* a gpu_loop; the trace is of the nest before its repairs */
            continue;
        const size_t merit = merit_of(trace, *loop);
        if (merit >= best) {
            best = merit;
            strides->fastest_loop = (*loop)->depth;
        }
        if (launch->loops.count == 1)
            measure_elements(dependence, *loop, strides);
    }
}

/* The `for` loop that is all of the launch's body, or NULL. */
static const Stmt *only_inner_loop(const Nest *launch) {
    const Stmt *body = sole_statement(launch->body);
    return body->kind == STMT_FOR ? body : NULL;
}

/* The counter of the outermost serial loop around an access. */
static const Atom *serial_counter(const Access *access) {
    const Atom *counter = NULL;
    for (const Scope *scope = access->scope; scope; scope = scope->parent)
        if (is_serial_counter(access, scope->subject) &&
            (!counter || scope->subject->id < counter->id))
            counter = scope->subject;
    return counter;
}

/* Whether the serial loop looks as parallel as the launch, and walks along what the access writes.
 */
static bool inner_loop_is_better(const Trace *trace, const Access *write) {
    const Atom *counter = serial_counter(write);
    if (!counter || stride_along(trace->algebra, write, counter) != STRIDE_UNIT)
        return false;
    VEC_EACH (other, trace->accesses)
        if (counts(*other) && (*other)->object->is_written &&
            ((*other)->object == write->object ? (*other)->offset != write->offset
                                               : !poly_mentions((*other)->offset, counter)))
            return false;
    return true;
}

static const Access *strided_write(const Trace *trace, const ParallelLoop *loop) {
    const Access *found = NULL;
    VEC_EACH (item, trace->accesses) {
        const Access *access = *item;
        const Stride stride =
            counts(access) ? stride_along(trace->algebra, access, loop->counter) : STRIDE_NONE;
        if (access->is_write && stride == STRIDE_UNIT)
            return NULL;
        if (access->is_write && stride == STRIDE_WIDE && !found)
            found = access;
    }
    return found;
}

static void warn_about_strides(Diags *diags, const Nest *launch, const Trace *trace,
                               const Strides *strides, size_t depth) {
    const ParallelLoop *loop = NULL;
    VEC_EACH (candidate, trace->loops)
        if (!(*candidate)->nest->launch && (*candidate)->depth == depth)
            loop = *candidate;
    const Access *write = loop ? strided_write(trace, loop) : NULL;
    if (!write || !write->loop)
        return;
    const bool is_collapsed_already = strides->fastest_loop != depth;
    if (!is_collapsed_already && !(only_inner_loop(launch) && inner_loop_is_better(trace, write)))
        return;
    diag_warning(diags, write->expr->place,
                 "neighbouring threads stride through memory at '%s', which is slow",
                 expr_describe(trace->algebra->arena, write->expr));
    if (is_collapsed_already)
        diag_note(diags, launch->directive->place, "make the loop over '%s' the innermost one",
                  launch->loops.items[strides->fastest_loop].counter->name);
    else
        diag_note(diags, launch->directive->place,
                  "if the inner loop's iterations are independent too, add 'collapse=%zu'",
                  launch->loops.count + 1);
}

void measure_strides(Compiler *compiler, Launch *launch) {
    const Nest *nest = launch->nest;
    Strides *strides = ARENA_NEW(compiler->arena, Strides);
    measure(nest, launch->dependence, strides);
    launch->strides = strides;
    const Spread spread = spread_of(nest, strides);
    if (spread.level == LEVEL_GLOBAL && !nest->directive->mapping.axes[0])
        warn_about_strides(compiler->diags, nest, launch->trace, strides, spread.fastest_loop);
}
