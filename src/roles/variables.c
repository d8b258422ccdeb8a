/* Gives each variable from outside a nest its role. */
#include "ir/expr.h"
#include "roles/review.h"
#include "roles/roles.h"

/* A kernel's parameters may take 4 KiB, of which the launch itself needs a part. */
enum { LARGEST_VALUE = 1024, MOST_PARAMETER_BYTES = 3072, POINTER_BYTES = 8 };

static LaterUse use_after(const Review *review, Symbol *symbol) {
    const Nest *nest = review->nest;
    Liveness *liveness = review->compiler->liveness;
    if (!nest->launch)
        return use_after_launch(liveness, nest, symbol);
    if (nest->function->differs_on_host)
        return (LaterUse){LATER_ELSEWHERE, NULL};
    return later_use_within(liveness, nest->function, nest_as_written(nest), review->launch,
                            nest->stmt, symbol);
}

static bool is_used_before(const Review *review, const Part *part, Symbol *symbol) {
    for (const Part *earlier = review->parts.items.items; earlier < part; earlier++)
        if (usage_in(&review->parts, earlier, variable_subject(symbol))->accesses.count > 0)
            return true;
    return false;
}

/* Whether an inner part reads what the part that writes the variable leaves unassigned. */
static const Event *read_of_unassigned(const Review *review, const Part *part, Symbol *symbol) {
    const Usage *usage = usage_in(&review->parts, part, variable_subject(symbol));
    for (const Part *later = part + 1; later <= body_part(&review->parts); later++) {
        const Usage *inner = usage_in(&review->parts, later, variable_subject(symbol));
        VEC_EACH (read, inner->pieces)
            VEC_EACH (piece, usage->pieces)
                if (read->exposed && !piece->is_assigned && bits_overlap(read->bits, piece->bits))
                    return read->exposed;
    }
    return NULL;
}

static bool has_plain_write(const Piece *piece) {
    return piece->write && !piece->write->location.is_in_array;
}

static bool report_mixed_atomic(const Review *review, Symbol *symbol, const Piece *piece) {
    const Compiler *compiler = review->compiler;
    const Event *plain = piece->write ? piece->write : piece->read;
    if (!piece->atomic || piece->atomic->location.is_in_array || !plain)
        return false;
    if (is_first_report(review, symbol)) {
        diag_error(compiler->diags, plain->place,
                   "'%s' is updated by gpu_atomic, so the loop cannot also use it plainly",
                   location_describe(compiler->arena, variable_subject(symbol), piece->bits));
        note_calls(compiler, plain);
        diag_note(compiler->diags, piece->atomic->place, "other iterations change it here");
    }
    return true;
}

/* The piece that an error should be about, or NULL if only array members and atomics change. */
static const Piece *shared_scalar(const Usage *usage) {
    const Piece *found = NULL;
    VEC_EACH (piece, usage->pieces)
        if (has_plain_write(piece) && (!found || (piece->exposed && !found->exposed)))
            found = piece;
    return found;
}

static const Piece *first_written(const Usage *usage) {
    VEC_EACH (piece, usage->pieces)
        if (piece->write && !piece->is_assigned)
            return piece;
    return shared_scalar(usage);
}

static bool is_wholly_assigned(const Usage *usage) {
    VEC_EACH (piece, usage->pieces)
        if (!piece->is_assigned)
            return false;
    return true;
}

/* Whether one copy for all iterations may do, which is then for the analysis of dependence to say:
 * they only store in it, or it is changed out of the body's sight. */
static bool may_be_shared(const Review *review, const Part *part, const Symbol *symbol,
                          const Usage *usage) {
    if (review->nest->launch || part->kind != PART_BODY || type_holds_pointer(symbol->type))
        return false;
    VEC_EACH (piece, usage->pieces)
        if (has_plain_write(piece) && piece->read &&
            !(piece->exposed && (piece->write->within || piece->write->kind == EVENT_ESCAPE)))
            return false;
    return true;
}

static void classify_written(Review *review, const Part *part, Variable *variable) {
    Symbol *symbol = variable->symbol;
    const Usage *usage = usage_in(&review->parts, part, variable_subject(symbol));
    const Piece *scalar = shared_scalar(usage);
    bool is_fresh = !usage_exposed(usage) && !is_used_before(review, part, symbol) &&
                    !read_of_unassigned(review, part, symbol) &&
                    (scalar || symbol->type->size <= LARGEST_VALUE);
    variable->role = ROLE_TEMPORARY;
    if (is_fresh) {
        LaterUse later = use_after(review, symbol);
        bool is_device_pointer =
            !review->nest->launch && part->kind == PART_BODY && type_holds_pointer(symbol->type);
        variable->is_read_later =
            later.kind != LATER_NEVER && is_wholly_assigned(usage) && !is_device_pointer;
        if (later.kind <= LATER_UNLIKELY || variable->is_read_later)
            return;
        if (scalar && is_device_pointer) {
            report_lasting_pointer(review, symbol, scalar, later);
            return;
        }
        if (scalar && !may_be_shared(review, part, symbol, usage)) {
            report_missing_last_value(review, symbol, first_written(usage), later);
            return;
        }
    }
    variable->role = ROLE_MEMORY;
    VEC_EACH (piece, usage->pieces)
        if (report_mixed_atomic(review, symbol, piece))
            return;
    if ((scalar && !may_be_shared(review, part, symbol, usage)) || part->kind == PART_PRELUDE)
        report_carried_value(review, symbol, scalar ? scalar : first_written(usage));
}

static const Part *writing_part(const Review *review, Symbol *symbol) {
    VEC_EACH (part, review->parts.items)
        if (usage_write(usage_in(&review->parts, part, variable_subject(symbol))))
            return part;
    return NULL;
}

static void classify(Review *review, Variable *variable, const Map *privates) {
    const Nest *nest = review->nest;
    Symbol *symbol = variable->symbol;
    const Section *section = map_get(privates, symbol);
    bool is_array = symbol->type->kind == TYPE_ARRAY;
    const Part *writer = is_array ? NULL : writing_part(review, symbol);
    if (nest_counts_with(nest, symbol)) {
        variable->role = ROLE_COUNTER;
        variable->is_read_later = use_after(review, symbol).kind != LATER_NEVER;
    } else if (nest_reduction(nest, symbol) || nest_reduction(nest->launch, symbol)) {
        variable->role = ROLE_REDUCED;
    } else if (section && (!writer || writer->kind == PART_BODY)) {
        variable->role = is_array || section->length.expr ? ROLE_PRIVATE_SECTION : ROLE_PRIVATE;
        variable->section = section;
        if (writer && variable->role == ROLE_PRIVATE_SECTION && is_first_report(review, symbol))
            diag_error(
                review->compiler->diags,
                usage_write(usage_in(&review->parts, writer, variable_subject(symbol)))->place,
                "'%s' points at each thread's private section, so the loop cannot change it; "
                "copy it to a pointer of the loop's own",
                symbol->name);
    } else if (writer) {
        classify_written(review, writer, variable);
    } else {
        const bool stays = is_array || symbol->type->size > LARGEST_VALUE ||
                           map_get(&nest->compared_variables, symbol);
        variable->role = stays ? ROLE_MEMORY : ROLE_VALUE;
    }
    if (variable->role != ROLE_COUNTER && variable->role != ROLE_TEMPORARY)
        variable->is_read_on_entry = true;
}

static int64_t parameter_bytes(const Variable *variable) {
    bool is_copied = variable->role == ROLE_VALUE || variable->role == ROLE_PRIVATE;
    int64_t size = variable->symbol->type->size;
    return is_copied && size > POINTER_BYTES ? size : POINTER_BYTES;
}

/* Leaves the largest structs in memory until the rest fit. */
static void fit_parameters(Nest *launch) {
    int64_t total = 0;
    VEC_EACH (variable, launch->variables)
        total += parameter_bytes(variable);
    for (int64_t limit = LARGEST_VALUE / 2; limit >= POINTER_BYTES; limit /= 2) {
        VEC_EACH (variable, launch->variables) {
            const Type *type = variable->symbol->type;
            if (total > MOST_PARAMETER_BYTES && variable->role == ROLE_VALUE &&
                type->kind == TYPE_RECORD && type->size > limit) {
                total -= type->size - POINTER_BYTES;
                variable->role = ROLE_MEMORY;
            }
        }
    }
}

/* In the order of their first use, which is that of the kernel's parameters. */
static void list_variables(Review *review) {
    Arena *arena = review->compiler->arena;
    Nest *nest = review->nest;
    Uses all = uses_of(arena, review->compiler->calls, NULL, NULL);
    Uses on_entry = uses_of(arena, review->compiler->calls, NULL, nest->loops.items[0].start);
    VEC_EACH (loop, nest->loops) {
        VEC_EACH (stmt, loop->prelude)
            uses_add(&all, *stmt, NULL);
        uses_add_symbol(&all, loop->counter, NAMED);
        uses_add(&all, NULL, loop->start);
        uses_add(&all, NULL, loop->bound);
        uses_add(&all, NULL, loop->step);
    }
    uses_add(&all, nest->body, NULL);
    uses_add_clauses(&on_entry, nest->directive);
    VEC_EACH (stand_in, nest->stand_ins)
        uses_add_symbol(&on_entry, stand_in->symbol, NAMED);
    for (size_t i = 0; !nest->launch && i < nest->hoisted.count; i++)
        uses_add(&on_entry, NULL, nest->hoisted.items[i].value);
    VEC_EACH (symbol, on_entry.symbols)
        uses_add_symbol(&all, *symbol, NAMED);

    VEC_EACH (symbol, all.symbols)
        if (!uses_has(&review->uses, *symbol, DECLARED) && !symbol_is_embedded(*symbol) &&
            !(*symbol)->is_snapshot)
            VEC_PUSH(arena, nest->variables,
                     (Variable){.symbol = *symbol,
                                .is_read_on_entry = uses_has(&on_entry, *symbol, MENTIONED)});
    VEC_EACH (variable, nest->variables)
        map_put(arena, &nest->variable_by_symbol, variable->symbol, variable);
}

static void review_nest(Review review, Nest *nest) {
    Compiler *compiler = review.compiler;
    review.nest = nest;
    review.parts = parts_of(compiler, nest);
    review.uses = uses_of(compiler->arena, NULL, nest->stmt, NULL);
    nest->effects = stmt_effects(compiler->calls, nest->stmt);
    list_variables(&review);
    check_invariance(&review);
    Map privates = {0};
    VEC_EACH (section, nest->directive->privates)
        map_put(compiler->arena, &privates, expr_without_conversions(section->base.expr)->symbol,
                section);
    VEC_EACH (variable, nest->variables)
        classify(&review, variable, &privates);
    check_other_names(&review);
}

const Nest *assign_roles(Compiler *compiler, const Nest *given) {
    Nest *launch = nest_clone(compiler->arena, given);
    Review review = {.compiler = compiler, .reported = &(Map){0}};
    if (launch->inner.count > 0)
        review.launch = graph_of_stmt(compiler->arena, launch->stmt);
    VEC_EACH (inner, launch->inner)
        review_nest(review, *inner);
    review_nest(review, launch);
    fit_parameters(launch);
    return launch;
}
