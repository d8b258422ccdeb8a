/* An array that every iteration writes before it reads it is scratch space, and each gets its own.
 * If its contents may matter afterwards, the last iteration works in the original. Where
 * subscripts are beyond the proof, a work array of the loop's alone is left to the check. */
#include "algebra/as_expr.h"
#include "dependence/coverage.h"
#include "dependence/pairs.h"
#include "facts/trace/launch.h"
#include "idioms/idioms.h"
#include "idioms/rewriter.h"

enum { LARGEST_WHOLE_COPY = 4096, LARGEST_CHECKED_COPY = 1 << 20 };

typedef struct {
    const Rewriter *rewriter;
    const Trace *trace;
    const Object *object;
    AccessVec reads, writes;
    Coverage coverage;
} Scratch;

/* Whether it keeps to its iteration's own part. Not so where only a start moves, as with `j = i`.
 */
static bool has_own_part(Scratch *scratch, const Access *write) {
    Algebra *algebra = scratch->trace->algebra;
    for (const ParallelLoop *loop = write->loop; loop; loop = loop->outer)
        if (poly_mentions(write->offset, loop->counter) &&
            (!poly_is_constant(poly_split(algebra, write->offset, loop->counter).slope) ||
             write->within->marked ||
             separate(algebra, loop->counter, write, write, &scratch->coverage.budget).is_proved))
            return true;
    return false;
}

/* False if every iteration has its own part anyway, for each copy would be as large as all. */
static bool list_accesses(Scratch *scratch) {
    bool is_reused = false;
    VEC_EACH (item, scratch->trace->accesses) {
        const Access *access = *item;
        if (access->object != scratch->object)
            continue;
        if (!access->loop || access->is_in_header || access->is_atomic || access->is_detached)
            return false;
        is_reused = is_reused || (access->is_write && !has_own_part(scratch, access));
        if (access->is_write)
            VEC_PUSH(scratch->rewriter->arena, scratch->writes, access);
        else if (!access->is_merger)
            VEC_PUSH(scratch->rewriter->arena, scratch->reads, access);
    }
    return is_reused && scratch->reads.count > 0;
}

static bool are_covered(Scratch *scratch, const AccessVec *accesses, const AccessVec *writes,
                        bool is_any_time) {
    VEC_EACH (access, *accesses)
        if (!(is_any_time && access_is_uniform(*access)) &&
            !access_is_covered(&scratch->coverage, *access, writes, is_any_time))
            return false;
    return true;
}

static bool last_iteration_writes_all(Scratch *scratch) {
    AccessVec uniform = {0};
    VEC_EACH (write, scratch->writes)
        if (access_is_uniform(*write))
            VEC_PUSH(scratch->rewriter->arena, uniform, *write);
    return are_covered(scratch, &scratch->writes, &uniform, true);
}

static bool may_leave_pointer(const Scratch *scratch) {
    VEC_EACH (store, scratch->trace->pointer_stores)
        if (store->source == scratch->object)
            return true;
    VEC_EACH (variable, scratch->rewriter->nest->variables)
        if (variable->role > ROLE_MEMORY && type_holds_pointer(variable->symbol->type) &&
            (variable->role > ROLE_TEMPORARY || variable->is_read_later))
            return true;
    return false;
}

/* Under a hazard, the loop's next launch runs on the host and reads what this one has left. */
static bool is_dead_afterwards(const Scratch *scratch) {
    const Rewriter *rewriter = scratch->rewriter;
    Symbol *symbol = scratch->object->symbol;
    if (symbol->type->kind != TYPE_ARRAY)
        return is_used_only_by_loop(rewriter, symbol) &&
               (scratch->coverage.hazards.count == 0 || !may_launch_again(rewriter, symbol));
    return !is_read_later(rewriter, symbol) ||
           (is_used_only_by_loop(rewriter, symbol) && !may_launch_again(rewriter, symbol) &&
            !may_leave_pointer(scratch) && !symbol->has_cleanup);
}

static bool is_markable(const Access *access) {
    const Expr *expr = access->expr;
    return expr && (expr_is_indirect(expr) || expr->kind == EXPR_MEMBER) && !access->is_partial &&
           (type_is_arithmetic(expr->type) || expr->type->kind == TYPE_RECORD) &&
           !expr_is_misaligned(expr) && poly_is(access->size, expr->type->size);
}

static bool is_beyond_proof(const Access *access) {
    return access->offset->outline.kinds >> ATOM_UNKNOWN != 0;
}

/* Not one through pointers that swap. */
static bool is_plain_read(const Trace *trace, const Access *access) {
    const Destinations *all = map_get(&trace->destinations, expr_identity(access->expr));
    return !access->is_write && (!all || all->read.count < 2);
}

/* A proof that fails on plain subscripts has most likely met a real dependence. Since nothing else
 * gives the array a value, the loop has no other way to be parallel. */
static bool is_fit_for_check(const Scratch *scratch) {
    Symbol *symbol = scratch->object->symbol;
    bool is_first = true, is_doubtful = false;
    VEC_EACH (access, scratch->trace->accesses) {
        if ((*access)->object != scratch->object)
            continue;
        if (!is_markable(*access) || (is_first && is_plain_read(scratch->trace, *access)))
            return false;
        is_first = false;
        is_doubtful |= is_beyond_proof(*access);
    }
    return is_doubtful && scratch->coverage.bytes > 0 &&
           scratch->coverage.bytes <= LARGEST_CHECKED_COPY &&
           is_used_only_by_loop(scratch->rewriter, symbol) && is_dead_afterwards(scratch);
}

/* What a bound reads from memory, the launch holds fixed. */
static Expr *is_last_iteration(const Rewriter *rewriter) {
    Arena *arena = rewriter->arena;
    Expr *test = NULL;
    VEC_EACH (loop, rewriter->nest->loops) {
        if (loop->is_ragged || loop->counter->type->kind != TYPE_INTEGER ||
            !type_is_integer(loop->bound->type))
            return NULL;
        Expr *next = expr_long(arena, loop->counts_down ? BINARY_SUBTRACT : BINARY_ADD,
                               name_of(rewriter, loop->counter), expr_clone(arena, loop->step));
        Expr *goes_on =
            expr_arithmetic(arena, loop->test, next,
                            expr_convert(arena, &type_long, expr_clone(arena, loop->bound)));
        test = expr_both(arena, test, expr_not(arena, goes_on));
    }
    return test;
}

/* In elements, from the pointer on; NULL if there is no bound, or if it reaches before that. */
static Expr *length_of(const Scratch *scratch, int64_t unit) {
    Algebra *algebra = scratch->trace->algebra;
    const Poly *end = poly_constant(algebra, unit);
    const Extents extents = extents_of(scratch->trace, &scratch->writes, false);
    VEC_EACH (extent, extents) {
        if (extent->is_fallback)
            continue;
        if (extent->reach == REACH_ANYWHERE || extent->begin->outline.low < 0)
            return NULL;
        end = poly_apply(algebra, ATOM_MAX, end, extent->end);
    }
    const Poly *length = poly_apply(algebra, ATOM_FLOOR, poly_plus(algebra, end, unit - 1),
                                    poly_constant(algebra, unit));
    return poly_as_expr(algebra->arena, length, scratch->rewriter->loop->place);
}

static const Type *type_of_copy(const Scratch *scratch) {
    Arena *arena = scratch->rewriter->arena;
    const Type *whole = scratch->object->symbol->type, *element = whole->target;
    const bool is_small =
        scratch->coverage.bytes >= 0 && scratch->coverage.bytes <= LARGEST_WHOLE_COPY;
    Expr *length = is_small || element->size <= 0 ? NULL : length_of(scratch, element->size);
    if (!length)
        return scratch->coverage.bytes >= 0 || whole->extent ? whole : NULL;
    Type *array = ARENA_NEW(arena, Type);
    *array = (Type){TYPE_ARRAY,        .size = -1,   .align = element->align,
                    .target = element, .length = -1, .extent = length};
    if (expr_constant(length, &array->length)) {
        array->size = array->length * element->size;
        array->extent = NULL;
    }
    return array;
}

static bool is_only_a_pointer_in_body(const Rewriter *rewriter, Symbol *symbol) {
    Arena *arena = rewriter->arena;
    const Rewriter trial = rewriter_of(rewriter->compiler, nest_clone(arena, rewriter->nest));
    Expr *pointer =
        expr_convert(arena, type_decayed(arena, symbol->type), name_of(rewriter, symbol));
    replace_all(arena, trial.body, NULL, pointer, expr_integer(arena, &type_int, 0, NO_PLACE));
    return !stmt_mentions(trial.nest->stmt, symbol);
}

/* The last iteration has the original, if there is a test for it. */
static Symbol *give_copies(const Rewriter *rewriter, Symbol *shared, const Type *type,
                           Expr *is_last) {
    Arena *arena = rewriter->arena;
    Symbol *copy = new_variable(rewriter, shared->name, "own", type);
    copy->is_address_taken = true;
    const Type *pointer = type_decayed(arena, shared->type);
    Expr *original = expr_convert(arena, pointer, name_of(rewriter, shared)),
         *own = expr_convert(arena, pointer, name_of(rewriter, copy));
    Symbol *used = is_last ? new_variable(rewriter, shared->name, "used", pointer) : NULL;
    replace_all(arena, rewriter->body, NULL, original, used ? name_of(rewriter, used) : own);
    if (used)
        add_at_start(rewriter,
                     stmt_declaring(arena, used, expr_choice(arena, is_last, original, own)));
    add_at_start(rewriter, stmt_declaring(arena, copy, NULL));
    rewriter->idioms->needs_arrays_apart |= used != NULL;
    rewriter->idioms->needs_many_iterations = true;
    return copy;
}

static void leave_to_check(const Scratch *scratch) {
    const Rewriter *rewriter = scratch->rewriter;
    Idioms *idioms = rewriter->idioms;
    Symbol *shared = scratch->object->symbol;
    if (!is_fit_for_check(scratch))
        return;
    idioms->could_check_scratch = true;
    if (!idioms->may_check_scratch)
        return;
    Symbol *copy = give_copies(rewriter, shared, shared->type, NULL);
    VEC_PUSH(rewriter->arena, idioms->checked_scratch, copy);
    add_note(rewriter,
             "each iteration has its own %s, if a check finds that it reads only what it has "
             "written there",
             symbol_describe(shared));
}

static void privatise(Scratch *scratch) {
    const Rewriter *rewriter = scratch->rewriter;
    Symbol *shared = scratch->object->symbol;
    if (!is_only_a_pointer_in_body(rewriter, shared) || !list_accesses(scratch))
        return;
    if (!are_covered(scratch, &scratch->reads, &scratch->writes, false)) {
        leave_to_check(scratch);
        return;
    }
    const bool lasts = !is_dead_afterwards(scratch);
    Expr *is_last = lasts ? is_last_iteration(rewriter) : NULL;
    const Type *type = type_of_copy(scratch);
    if (!type || (lasts && (!is_last || !last_iteration_writes_all(scratch))) ||
        !add_hazards(rewriter, &scratch->coverage.hazards))
        return;
    give_copies(rewriter, shared, type, is_last);
    add_note(rewriter, "%s is scratch space, of which each iteration has its own",
             symbol_describe(shared));
}

/* With anything else, since a copy has another address. */
static bool is_compared(const Trace *trace, const Object *object) {
    VEC_EACH (use, trace->address_uses) {
        size_t own = 0;
        for (int side = 0; side < 2; side++)
            VEC_EACH (target, (*use)->sides[side])
                own += *target == object;
        if (own > 0 && (own != 2 || (*use)->sides[0].count != 1 || (*use)->sides[1].count != 1))
            return true;
    }
    return false;
}

static bool is_candidate(const Nest *nest, const Uses *uses, const Object *object) {
    const Symbol *symbol = object->symbol;
    const Variable *variable = nest_variable(nest, symbol);
    const TypeKind kind = symbol->type->kind;
    return object->is_written && !object->parent && !type_holds_pointer(object->element) &&
           !object->element->is_volatile && (kind == TYPE_POINTER || kind == TYPE_ARRAY) &&
           !uses_has(uses, symbol, NAMED_BY_CALLEE | NAMED_ASIDE) &&
           (!variable || variable->role == (kind == TYPE_ARRAY ? ROLE_MEMORY : ROLE_VALUE));
}

const Nest *privatise_scratch(Compiler *compiler, const Nest *given) {
    if (!given->idioms || given->idioms->skew)
        return given;
    Nest *nest = nest_clone(compiler->arena, given);
    const Rewriter rewriter = rewriter_of(compiler, nest);
    const Trace *trace = launch_trace(compiler, given);
    const Uses uses = uses_of(compiler->arena, compiler->calls, nest->stmt, NULL);
    VEC_EACH (object, trace->roots) {
        const Type *type = (*object)->symbol->type;
        if (!trace->is_incomplete && !is_compared(trace, *object) &&
            is_candidate(nest, &uses, *object))
            privatise(
                &(Scratch){&rewriter, trace, *object,
                           .coverage = {trace, .bytes = type->kind == TYPE_ARRAY ? type->size : -1,
                                        .budget = PROOF_BUDGET}});
    }
    return nest;
}
