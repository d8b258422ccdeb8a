/* Gives each variable from outside a nest its role. */
#include "ir/expr.h"
#include "roles/parts.h"
#include "roles/uses.h"

/* A kernel's parameters may take 4 KiB, of which the launch itself needs a part. */
enum { LARGEST_VALUE = 1024, MOST_PARAMETER_BYTES = 3072, POINTER_BYTES = 8 };

static LaterUse use_after(const Parts *parts, Symbol *symbol) {
    const Nest *nest = parts->draft->nest;
    if (nest->function->differs_on_host)
        return (LaterUse){LATER_ELSEWHERE, NULL};
    return later_use(parts->checker->liveness, nest->function, nest->stmt, symbol);
}

static bool is_used_before(const Parts *parts, const Part *part, Symbol *symbol) {
    for (const Part *earlier = parts->items.items; earlier < part; earlier++)
        if (usage_in(parts, earlier, variable_subject(symbol))->accesses.count > 0)
            return true;
    return false;
}

/* Whether an inner part reads what the part that writes the variable leaves unassigned. */
static const Event *read_of_unassigned(const Parts *parts, const Part *part, Symbol *symbol) {
    const Usage *usage = usage_in(parts, part, variable_subject(symbol));
    for (const Part *later = part + 1; later <= body_part(parts); later++) {
        const Usage *inner = usage_in(parts, later, variable_subject(symbol));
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

static bool report_mixed_atomic(const Parts *parts, Symbol *symbol, const Piece *piece) {
    const Checker *checker = parts->checker;
    const Event *plain = piece->write ? piece->write : piece->read;
    if (!piece->atomic || piece->atomic->location.is_in_array || !plain)
        return false;
    if (is_first_report(parts, symbol)) {
        diag_error(checker->diags, plain->place,
                   "'%s' is updated by gpu_atomic, so the loop cannot also use it plainly",
                   location_describe(checker->arena, variable_subject(symbol), piece->bits));
        note_calls(checker, plain);
        diag_note(
            checker->diags, piece->atomic->place,
            "other iterations change it here; an atomic 'v = x++' gives the value that it had");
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

static void classify_written(Parts *parts, const Part *part, Variable *variable) {
    Symbol *symbol = variable->symbol;
    const Usage *usage = usage_in(parts, part, variable_subject(symbol));
    const Piece *scalar = shared_scalar(usage);
    bool is_fresh = !usage_exposed(usage) && !is_used_before(parts, part, symbol) &&
                    !read_of_unassigned(parts, part, symbol) &&
                    (scalar || symbol->type->size <= LARGEST_VALUE);
    variable->role = ROLE_TEMPORARY;
    if (is_fresh) {
        LaterUse later = use_after(parts, symbol);
        bool is_device_pointer =
            !parts->draft->launch && part->kind == PART_BODY && type_holds_pointer(symbol->type);
        variable->is_read_later =
            later.kind != LATER_NEVER && is_wholly_assigned(usage) && !is_device_pointer;
        if (later.kind <= LATER_UNLIKELY || variable->is_read_later)
            return;
        if (scalar && is_device_pointer) {
            report_lasting_pointer(parts, symbol, scalar, later);
            return;
        }
        if (scalar) {
            report_missing_last_value(parts, symbol, first_written(usage), later);
            return;
        }
    }
    variable->role = ROLE_MEMORY;
    VEC_EACH (piece, usage->pieces)
        if (report_mixed_atomic(parts, symbol, piece))
            return;
    if (scalar || part->kind == PART_PRELUDE)
        report_carried_value(parts, symbol, scalar ? scalar : first_written(usage));
}

static const Part *writing_part(const Parts *parts, Symbol *symbol) {
    VEC_EACH (part, parts->items)
        if (usage_write(usage_in(parts, part, variable_subject(symbol))))
            return part;
    return NULL;
}

static void classify(Parts *parts, Variable *variable, const Map *privates) {
    const Draft *draft = parts->draft;
    Symbol *symbol = variable->symbol;
    const Section *section = map_get(privates, symbol);
    bool is_array = symbol->type->kind == TYPE_ARRAY;
    const Part *writer = is_array ? NULL : writing_part(parts, symbol);
    if (nest_counts_with(draft->nest, symbol)) {
        variable->role = ROLE_COUNTER;
        variable->is_read_later = use_after(parts, symbol).kind != LATER_NEVER;
    } else if (draft_reduction(draft, symbol) || draft_reduction(draft->launch, symbol)) {
        variable->role = ROLE_REDUCED;
    } else if (section && (!writer || writer->kind == PART_BODY)) {
        variable->role = is_array || section->length.expr ? ROLE_PRIVATE_SECTION : ROLE_PRIVATE;
        variable->section = section;
        if (writer && variable->role == ROLE_PRIVATE_SECTION && is_first_report(parts, symbol))
            diag_error(
                parts->checker->diags,
                usage_write(usage_in(parts, writer, variable_subject(symbol)))->place,
                "'%s' points at each thread's private section, so the loop cannot change it; "
                "copy it to a pointer of the loop's own",
                symbol->name);
    } else if (writer) {
        classify_written(parts, writer, variable);
    } else {
        variable->role = is_array || symbol->type->size > LARGEST_VALUE ? ROLE_MEMORY : ROLE_VALUE;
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

void classify_variables(Checker *checker, Draft *draft) {
    Parts parts = parts_of(checker, draft);
    Map privates = {0};
    sink_declarations(&parts);
    list_variables(checker, draft);
    check_invariance(&parts);
    VEC_EACH (section, draft->directive->privates)
        map_put(checker->arena, &privates, expr_without_conversions(section->base.expr)->symbol,
                section);
    VEC_EACH (variable, draft->nest->variables)
        classify(&parts, variable, &privates);
    check_other_names(&parts);
    if (!draft->launch)
        fit_parameters(draft->nest);
}
