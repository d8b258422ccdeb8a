#include "dependence/errors.h"

#include "ir/expr.h"

/* Each iteration stores before it reads, at offsets that are the same in all of them. */
static bool looks_like_scratch(const Traffic *traffic, const ParallelLoop *carrier) {
    const Access *first = traffic->accesses.items[0];
    bool is_scratch = first->is_write && !first->is_update && first->object->symbol &&
                      first->object->kind != OBJECT_LINK && !first->object->stored;
    VEC_EACH (access, traffic->accesses)
        is_scratch &= !poly_mentions((*access)->offset, carrier->counter);
    for (const Scope *scope = first->scope; scope && scope != carrier->scope; scope = scope->parent)
        is_scratch &= !scope->is_doubtful &&
                      !(scope->kind == FACT_TESTED && poly_mentions(scope->fact, carrier->counter));
    return is_scratch;
}

void report_conflict(Diags *diags, const Dependence *dependence, const ParallelLoop *carrier,
                     const Access *write, const Access *other) {
    Arena *arena = dependence->trace->algebra->arena;
    const char *counter = symbol_describe(carrier->nest->loops.items[carrier->depth].counter);
    const char *written = expr_describe(arena, write->expr);
    if (write->expr == other->expr || (write->is_update && write->offset == other->offset)) {
        diag_error(diags, write->expr->place,
                   "iterations over '%s' depend on each other: more than one %s '%s'", counter,
                   write->is_update ? "updates" : "writes", written);
    } else {
        diag_error(
            diags, other->expr->place,
            "iterations over '%s' depend on each other: '%s' %s what another iteration writes",
            counter, expr_describe(arena, other->expr), other->is_write ? "overwrites" : "reads");
        diag_note(diags, write->expr->place, "that iteration writes it here, as '%s'", written);
    }
    const Object *object = write->object;
    const Place pragma = carrier->nest->directive->place;
    if (looks_like_scratch(dependence_traffic(dependence, object), carrier))
        diag_note(diags, pragma,
                  "if '%s' is scratch space that nothing reads after the loop, add 'private(%s%s)'",
                  object->name, object->name,
                  object->symbol->type->kind == TYPE_POINTER ? "[0:length]" : "");
    else
        diag_note(diags, pragma,
                  "write the results to a second array if the old values are meant; else mark a "
                  "loop inside this one, or leave it on the host");
}

/* What stands between collapsed loops is evaluated again in each iteration of the inner ones. */
bool report_overwritten_header(Diags *diags, Algebra *algebra, const Traffic *traffic) {
    VEC_EACH (item, traffic->accesses) {
        const Access *read = *item;
        if (!read->is_in_header || !read->loop || read->loop->nest->directive->independent)
            continue;
        VEC_EACH (other, traffic->accesses) {
            const Access *write = *other;
            const ParallelLoop *around = write->loop;
            while (around && around != read->loop)
                around = around->outer;
            if (!write->is_write || !around || accesses_are_apart(algebra, write, read))
                continue;
            diag_error(diags, read->expr->place,
                       "'%s' is read between collapsed loops, but the inner loop may change it",
                       expr_describe(algebra->arena, read->expr));
            diag_note(diags, write->expr->place, "'%s' is written here",
                      expr_describe(algebra->arena, write->expr));
            diag_note(diags, read->loop->nest->directive->place, "collapse fewer loops");
            return true;
        }
    }
    return false;
}
