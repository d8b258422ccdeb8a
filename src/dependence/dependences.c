/* Reports iterations that are proved to depend on each other, and those that are likely to. */
#include "dependence/dependences.h"
#include "algebra/extremes.h"
#include "algebra/prove.h"
#include "dependence/conflict.h"
#include "facts/trace/extents.h"
#include "ir/expr.h"

/* The accesses that one nest makes to one object. */
typedef struct {
    Diags *diags;
    Algebra *algebra;
    const ParallelLoop *first;
    const Object *object;
    AccessVec accesses;
    VEC(size_t) writes; /* where they are among the accesses */
} Group;

typedef VEC(Group *) Groups;

static const char *quoted(const Group *group, const Access *access) {
    return expr_describe(group->algebra->arena, access->expr);
}

static Place pragma_of(const Group *group) { return group->first->nest->directive->place; }

static const char *counter_name(const ParallelLoop *loop) {
    return loop->nest->loops.items[loop->depth].counter->name;
}

static const char *section_text(const Group *group) {
    const Object *object = group->object;
    const bool is_array = object->symbol && object->symbol->type->kind == TYPE_ARRAY;
    return arena_printf(group->algebra->arena, is_array ? "%s" : "%s[0:length]", object->name);
}

static void suggest_atomic(const Group *group, const Access *update) {
    const Object *object = group->object;
    Arena *arena = group->algebra->arena;
    if (update->expr->kind == EXPR_MEMBER || object->kind == OBJECT_LINK) {
        const bool is_fixed = poly_is_invariant(update->offset);
        diag_note(group->diags, update->expr->place, "put '#pragma gpu_atomic' before the update%s",
                  is_fixed ? arena_printf(arena, ", or for a sum add 'reduce(+:%s)'",
                                          quoted(group, update))
                           : "");
        return;
    }
    diag_note(group->diags, update->expr->place,
              "put '#pragma gpu_atomic' before the update, or for a sum add 'reduce(+:%s[0:%s])'",
              object->name, poly_is(update->offset, 0) ? "1" : "length");
}

/* It is written first, and read too. */
static bool is_scratch(const Group *group) {
    return group->accesses.items[0]->is_write && group->writes.count < group->accesses.count &&
           group->object->kind != OBJECT_LINK;
}

static void suggest_private(const Group *group) {
    diag_note(group->diags, pragma_of(group), "if '%s' is scratch space, add 'private(%s)'",
              group->object->name, section_text(group));
}

static void report_conflict(const Group *group, const ParallelLoop *carrier, const Access *write,
                            const Access *other) {
    Diags *diags = group->diags;
    const bool is_accumulation = write->is_update && write->offset == other->offset;
    if (is_accumulation)
        diag_error(diags, write->expr->place,
                   "iterations over '%s' depend on each other: more than one updates '%s'",
                   counter_name(carrier), quoted(group, write));
    else if (write == other)
        diag_error(diags, write->expr->place,
                   "iterations over '%s' depend on each other: more than one writes '%s'",
                   counter_name(carrier), quoted(group, write));
    else
        diag_error(
            diags, other->expr->place,
            "iterations over '%s' depend on each other: '%s' %s what another iteration writes",
            counter_name(carrier), quoted(group, other), other->is_write ? "overwrites" : "reads");
    if (!is_accumulation && write != other)
        diag_note(diags, write->expr->place, "that iteration writes it here, as '%s'",
                  quoted(group, write));

    if (is_scratch(group) && !poly_mentions(write->offset, carrier->counter))
        suggest_private(group);
    else if (write->is_update && other->is_update)
        suggest_atomic(group, write);
    diag_note(diags, pragma_of(group),
              "add 'independent' only if gpupp is mistaken, or if a race here does no harm");
}

/* Storing the same value in every iteration harms nothing that comes after the store. */
static bool could_matter(const ParallelLoop *carrier, const Access *write, const Access *other,
                         bool write_comes_first) {
    if (other->is_write)
        return ((write->varies | other->varies) & carrier->bit) != 0;
    return (write->varies & carrier->bit) || write->is_update || !write_comes_first ||
           poly_mentions(write->offset, carrier->counter);
}

static bool check_pair(const Group *group, size_t write_at, size_t other_at) {
    const Access *write = group->accesses.items[write_at], *other = group->accesses.items[other_at];
    if (write->is_atomic || other->is_atomic || (other->is_write && other_at < write_at))
        return false;
    for (const ParallelLoop *loop = write->loop; loop; loop = loop->outer)
        if (loop->nest == group->first->nest &&
            could_matter(loop, write, other, write_at < other_at) &&
            accesses_conflict(group->algebra, group->first, loop, write, other)) {
            report_conflict(group, loop, write, other);
            return true;
        }
    return false;
}

static bool find_conflict(const Group *group) {
    for (size_t at = 0; at < group->accesses.count; at++)
        VEC_EACH (write_at, group->writes)
            if (check_pair(group, *write_at, at))
                return true;
    return false;
}

static bool has_own_counter(const Group *group, const Poly *offset) {
    for (int i = 0; i < offset->count; i++)
        for (int j = 0; j < offset->terms[i].degree; j++) {
            const Atom *atom = offset->terms[i].factors[j];
            if (atom->kind == ATOM_COUNTER && atom->id >= group->first->counter->id)
                return true;
        }
    return false;
}

/* As in `count[key[i]]++`. */
static bool is_scattered(const Group *group, const Access *write) {
    if (has_own_counter(group, write->offset) ||
        write->offset->outline.level < group->first->counter->id)
        return false;
    return write->is_indirect || (folds_counter(write->offset, group->first) &&
                                  !poly_is_constant(poly_top(write->offset)->operands[1]));
}

/* Whether a guard such as `if (k >= first[i])` gives each iteration its own part of an inner loop.
 */
static bool starts_elsewhere(const Group *group, const Access *write) {
    for (const Scope *scope = write->scope; scope; scope = scope->parent)
        if (scope->subject && !scope->is_upper &&
            scope->bound->outline.level >= group->first->counter->id)
            return true;
    return false;
}

/* Whether all iterations would write the same elements, but for a condition on the data. */
static bool is_guarded_repeat(const Group *group, const Access *write) {
    Algebra *algebra = group->algebra;
    const Poly *offset = write->offset;
    const bool is_fixed = offset->outline.level < group->first->counter->id;
    if (!write->scope->is_doubtful ||
        (!is_fixed && (poly_has(offset, ATOM_UNKNOWN) || starts_elsewhere(group, write))))
        return false;
    bool is_repeated = false;
    for (const ParallelLoop *loop = write->loop; loop; loop = loop->outer) {
        if (loop->nest != group->first->nest)
            continue;
        if (poly_mentions(offset, loop->counter))
            return false;
        is_repeated |= !proves_order(algebra, write->scope,
                                     variable_bound(algebra, write->scope, loop->counter, true),
                                     variable_bound(algebra, write->scope, loop->counter, false));
    }
    return is_repeated;
}

/* As in `if (x[i] > *best) *best = x[i]`. */
static bool is_read_first(const Group *group, size_t write_at) {
    const Access *write = group->accesses.items[write_at];
    for (size_t back = 1; back <= write_at; back++) {
        const Access *earlier = group->accesses.items[write_at - back];
        if (earlier->offset == write->offset)
            return !earlier->is_write;
    }
    return false;
}

static void warn_about_collisions(const Group *group) {
    VEC_EACH (at, group->writes) {
        const Access *write = group->accesses.items[*at];
        if (write->is_atomic)
            continue;
        const bool repeats = is_guarded_repeat(group, write);
        const bool overwrites = repeats && write->varies && !write->is_update;
        if (overwrites && is_scratch(group)) {
            diag_warning(group->diags, write->expr->place,
                         "'%s' is overwritten if two iterations get here", quoted(group, write));
            suggest_private(group);
        } else if (write->is_update ? repeats || is_scattered(group, write)
                                    : overwrites && is_read_first(group, *at)) {
            diag_warning(group->diags, write->expr->place,
                         "updates of '%s' are lost if two iterations make them to the same element",
                         quoted(group, write));
            suggest_atomic(group, write);
        } else {
            continue;
        }
        diag_note(group->diags, pragma_of(group),
                  "if no two iterations can do that, add 'independent'");
        return;
    }
}

/* What stands between collapsed loops is evaluated again in each iteration of the inner ones. */
static bool find_overwritten_header(const Group *group) {

    VEC_EACH (item, group->accesses) {
        const Access *read = *item;
        if (!read->is_in_header || read->loop->nest != group->first->nest ||
            read->offset->outline.level < group->first->counter->id)
            continue;
        VEC_EACH (at, group->writes) {
            const Access *write = group->accesses.items[*at];
            if (accesses_are_apart(group->algebra, write, read))
                continue;
            diag_error(group->diags, read->expr->place,
                       "'%s' is read between collapsed loops, but the inner loop may change it",
                       quoted(group, read));
            diag_note(group->diags, write->expr->place, "'%s' is written here",
                      quoted(group, write));
            diag_note(
                group->diags, pragma_of(group),
                "collapse fewer loops, or add 'independent' if the two are never the same element");
            return true;
        }
    }
    return false;
}

static bool is_shared_in(const Nest *nest, const Object *object) {
    const Variable *variable = object->symbol ? nest_variable(nest, object->symbol) : NULL;
    if (object->kind == OBJECT_WILD || nest->directive->independent)
        return false;
    if (object->kind == OBJECT_VARIABLE)
        return nest->directive->kind == DIRECTIVE_LOOP &&
               (!variable || variable->role == ROLE_MEMORY || variable->role == ROLE_VALUE);
    return !variable || (variable->role != ROLE_PRIVATE_SECTION && variable->role != ROLE_REDUCED);
}

static void add_to_group(Group model, const Access *access, Map *by_key, Groups *groups) {
    Arena *arena = model.algebra->arena;
    const char *key =
        arena_printf(arena, "%p %p", (const void *)model.first, (const void *)model.object);
    Group *group = map_get_string(by_key, key);
    if (!group) {
        group = ARENA_NEW(arena, Group);
        *group = model;
        map_put_string(arena, by_key, key, group);
        VEC_PUSH(arena, *groups, group);
    }
    if (access->is_write)
        VEC_PUSH(arena, group->writes, group->accesses.count);
    VEC_PUSH(arena, group->accesses, access);
}

void check_dependences(Compiler *compiler, Launch *launch) {
    Diags *diags = compiler->diags;
    const Trace *trace = launch->trace;
    Map by_key = {0};
    Groups groups = {0};
    VEC_EACH (item, trace->accesses) {
        const Access *access = *item;
        if (access->is_merged || !access->object->is_written || !access->expr)
            continue;
        for (const ParallelLoop *loop = access->loop; loop; loop = loop->outer)
            if (loop->depth == 0 && is_shared_in(loop->nest, access->object))
                add_to_group((Group){diags, trace->algebra, loop, .object = access->object}, access,
                             &by_key, &groups);
    }
    VEC_EACH (group, groups)
        if (!find_conflict(*group) && !find_overwritten_header(*group))
            warn_about_collisions(*group);
}
