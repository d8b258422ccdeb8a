#include "pipeline/choice.h"

#include "dependence/dependence.h"
#include "dependence/sites.h"
#include "idioms/idioms.h"
#include "schedule/arrangement.h"
#include "schedule/plain_loops.h"
#include "slice/slice.h"

enum { WIDEST_SKEW = 4 };

static const Attempt no_attempt = {.fault = FAULT_OTHER};

typedef struct {
    Compiler *compiler;
    const PipelineOptions *options;
    const Nest *parsed;
} Chooser;

/* What an attempt has left to the time when the program runs. */
typedef struct {
    bool is_unproved, goes_by_data;
    bool has_fixed_atomic;     /* on one address, for which all threads would queue */
    bool is_steered_by_stores; /* so that no verdict of the check lasts */
    bool may_reorder;          /* updates that may meet, other than those that may be silent */
    bool seems_serial; /* all iterations store to the same elements, and read some of them */
    bool has_distance; /* a size or a count says how far from its store an iteration reads */
} Doubts;

static bool reads_at_distance(Algebra *algebra, const Traffic *traffic) {
    VEC_EACH (write, traffic->accesses)
        for (size_t i = 0; (*write)->is_write && i < traffic->accesses.count; i++) {
            const Access *read = traffic->accesses.items[i];
            const Poly *gap = poly_subtract(algebra, read->offset, (*write)->offset);
            if (!read->is_write && read->within && read->within->marked &&
                ((*write)->cursors || (poly_is_invariant(gap) && !poly_is_constant(gap))))
                return true;
        }
    return false;
}

static bool is_by_rule(const Access *access) {
    return access->within && !poly_has(access->offset, ATOM_UNKNOWN) &&
           !poly_has(access->offset, ATOM_LOAD);
}

static bool moves_with_launch(const Access *access) {
    const TracedLoop *outermost = access->within;
    while (outermost->outer)
        outermost = outermost->outer;
    return poly_mentions(access->offset, outermost->counter);
}

/* Only conditions that hardly ever hold could keep such iterations apart. */
static bool reads_what_all_sweep(const Traffic *traffic) {
    bool sweeps = false, reads = false;
    VEC_EACH (access, traffic->accesses) {
        if (!is_by_rule(*access))
            continue;
        sweeps |= (*access)->is_write && !moves_with_launch(*access) &&
                  !poly_is_invariant((*access)->offset);
        reads |= !(*access)->is_write && moves_with_launch(*access);
    }
    return traffic->is_unproved && !traffic->is_own && sweeps && reads;
}

static Doubts doubts_of(const Attempt *made) {
    const Dependence *dependence = made->launch.dependence;
    Doubts doubts = {.is_steered_by_stores =
                         made->launch.checker && made->launch.checker->is_steered_by_stores};
    VEC_EACH (object, dependence->objects) {
        const Traffic *traffic = dependence_traffic(dependence, *object);
        doubts.is_unproved |= traffic->is_unproved;
        doubts.seems_serial |= reads_what_all_sweep(traffic);
        doubts.has_distance |= (traffic->hazards.count > 0 || traffic->is_unproved) &&
                               reads_at_distance(dependence->trace->algebra, traffic);
        VEC_EACH (access, traffic->accesses) {
            const Site *site = dependence_site(dependence, (*access)->expr);
            doubts.goes_by_data |= traffic->is_unproved && (*access)->is_write &&
                                   poly_has((*access)->offset, ATOM_UNKNOWN);
            doubts.may_reorder |= site && site->update && site->sharing != SHARING_NONE &&
                                  !update_may_be_silent(site->update);
            doubts.has_fixed_atomic |= site && site->sharing == SHARING_ATOMIC &&
                                       !site->is_atomic_as_written &&
                                       poly_is_invariant((*access)->offset);
        }
    }
    return doubts;
}

bool attempt_is_proved(const Attempt *made) { return !made->fault && !doubts_of(made).is_unproved; }

bool attempt_seems_serial(const Attempt *made) {
    return !made->fault && doubts_of(made).seems_serial;
}

static const Idioms *idioms_of(const Attempt *made) { return made->launch.nest->idioms; }

static bool has_floating_sums(const Nest *nest) {
    VEC_EACH (reduction, nest->reductions)
        if (!reduction->is_section && !type_is_integer(reduction->value->type) &&
            reduction->clause->op <= REDUCE_MULTIPLY)
            return true;
    return false;
}

static bool reorders_rounding(const Attempt *made) {
    return !made->fault &&
           (has_floating_sums(made->launch.nest) || idioms_regroup_sums(idioms_of(made)) ||
            repairs_round_by_order(made->launch.dependence, SHARING_ATOMIC));
}

bool choice_breaks_order(const Compiler *compiler, const Nest *parsed, const Choice *choice) {
    return nest_keeps_rounding(compiler->calls, parsed) &&
           (reorders_rounding(&choice->main) || reorders_rounding(&choice->offer));
}

/* Blocks draw their tiles in any order, so a thread's own sum would not repeat bit for bit. */
static bool has_unrepeatable_sums(const Nest *nest) {
    return idioms_keep_order(nest->idioms) && has_floating_sums(nest);
}

static Attempt attempt_with(const Chooser *chooser, Idioms request) {
    return attempt(chooser->compiler, chooser->options,
                   with_idioms(chooser->compiler->arena, chooser->parsed, request));
}

static Attempt attempt_at_depth(const Chooser *chooser, Idioms request) {
    const Attempt made = attempt_with(chooser, request);
    if (made.fault || !has_unrepeatable_sums(made.launch.nest))
        return made;
    request.has_repeatable_sums = true;
    const Attempt repeatable = attempt_with(chooser, request);
    return repeatable.fault ? made : repeatable;
}

/* A scan that runs through a whole nest has more iterations to spread. */
static Attempt attempt_idioms(const Chooser *chooser, Idioms request) {
    const Nest *parsed = chooser->parsed;
    for (request.depth = nest_is_bare(parsed) ? depth_of_perfect_nest(chooser->compiler, parsed)
                                              : 0;
         request.depth > 1; request.depth--) {
        const Attempt made = attempt_at_depth(chooser, request);
        if (attempt_is_proved(&made) && idioms_of(&made)->notes.count > 0)
            return made;
    }
    request.depth = 0;
    return attempt_at_depth(chooser, request);
}

/* A wider skew orders all that a narrower one does, but takes more steps. */
static Attempt attempt_wavefront(const Chooser *chooser) {
    if (!stmt_effects(chooser->compiler->calls, chooser->parsed->stmt->directive.body->loop.body)
             .has_loop)
        return no_attempt;
    const Attempt widest = attempt_with(chooser, (Idioms){.depth = 1, .skew = WIDEST_SKEW});
    if (!attempt_is_proved(&widest))
        return no_attempt;
    for (unsigned skew = 1; skew < WIDEST_SKEW; skew++) {
        const Attempt made = attempt_with(chooser, (Idioms){.depth = 1, .skew = skew});
        if (attempt_is_proved(&made))
            return made;
    }
    return widest;
}

static Attempt attempt_by_one_team(const Chooser *chooser) {
    Compiler *compiler = chooser->compiler;
    const Attempt made =
        attempt(compiler, chooser->options, as_serial_nest(compiler, chooser->parsed));
    return !made.fault && made.launch.nest->arrangement ? made : no_attempt;
}

static Attempt attempt_in_order(const Chooser *chooser) {
    const Nest *parsed = chooser->parsed;
    Stmt *body = parsed->stmt->directive.body->loop.body;
    return nest_is_bare(parsed) && stmt_effects(chooser->compiler->calls, body).has_loop
               ? attempt_by_one_team(chooser)
               : no_attempt;
}

static Choice only(Attempt main) { return (Choice){no_attempt, main}; }

static Choice offering(Attempt offer, Offer terms, Attempt main) {
    if (main.fault)
        return only(offer);
    offer.launch.offer = terms;
    return (Choice){offer, main};
}

/* The same, ordered so that it may read what later iterations write, however far ahead they are. */
static Attempt attempt_old_values(const Chooser *chooser, const Attempt *made) {
    if (made->fault || !doubts_of(made).has_distance)
        return no_attempt;
    const Attempt ordered = attempt_idioms(chooser, (Idioms){.expects_old_values = true});
    return attempt_is_proved(&ordered) && idioms_keep_order(idioms_of(&ordered)) ? ordered
                                                                                 : no_attempt;
}

/* For a loop that is parallel once rewritten. */
static Choice choose_for_idiom(const Chooser *chooser, Attempt rewritten) {
    const Attempt ordered = attempt_old_values(chooser, &rewritten);
    if (!ordered.fault && !idioms_keep_order(idioms_of(&rewritten)))
        return offering(rewritten, OFFER_IF_RIGHT, ordered);
    rewritten = ordered.fault ? rewritten : ordered;
    const Attempt in_order =
        idioms_of(&rewritten)->needs_many_iterations ? attempt_in_order(chooser) : no_attempt;
    /* What a short call is left to must not decline it as well. */
    return !in_order.fault && in_order.launch.nest->arrangement->hazards.count == 0
               ? offering(rewritten, OFFER_IF_LONG, in_order)
               : only(rewritten);
}

/* If no proof will do. The check may yet find that the iterations of an inner loop share it. */
static Choice check_scratch(const Chooser *chooser, const Attempt *rewritten) {
    if (attempt_is_proved(rewritten) || !idioms_of(rewritten)->could_check_scratch)
        return only(no_attempt);
    const Attempt outer = attempt_at_depth(chooser, (Idioms){.may_check_scratch = true});
    if (outer.fault)
        return only(no_attempt);
    const Choice choice = choose_for_idiom(chooser, outer);
    const Nest *parsed = chooser->parsed;
    for (int depth = nest_is_bare(parsed) ? depth_of_perfect_nest(chooser->compiler, parsed) : 0;
         depth > 1; depth--) {
        const Attempt made = attempt_at_depth(chooser, (Idioms){depth, .may_check_scratch = true});
        if (!made.fault && attempt_is_proved(&made) >= attempt_is_proved(&outer) &&
            idioms_of(&made)->notes.count >= idioms_of(&outer)->notes.count)
            return offering(made, choice.offer.fault ? OFFER_IF_RIGHT : choice.offer.launch.offer,
                            choice.main);
    }
    return choice;
}

/* Rewriting makes a gpu_loop a plain one, which must not pass for having mended it. */
static bool has_gpu_loop(const Chooser *chooser) {
    return stmt_effects(chooser->compiler->calls, chooser->parsed->stmt).has_gpu_loop;
}

/* The check has a thread for each iteration of the marked loops. If it must run at every launch,
 * as in Floyd and Warshall's shortest paths, the whole nest had better be marked. */
static Attempt attempt_whole_nest(const Chooser *chooser, const Doubts *doubts) {
    const Nest *parsed = chooser->parsed;
    const int depth = doubts->is_steered_by_stores && nest_is_bare(parsed)
                          ? depth_of_perfect_nest(chooser->compiler, parsed)
                          : 0;
    const Attempt made = depth > 1 ? attempt_with(chooser, (Idioms){.depth = depth}) : no_attempt;
    return !made.fault && idioms_of(&made)->notes.count == 0 &&
                   !made.launch.nest->reductions.count && !doubts_of(&made).may_reorder
               ? made
               : no_attempt;
}

static Choice improve(const Chooser *chooser, Attempt plain) {
    if (has_gpu_loop(chooser))
        return only(plain);
    const Doubts doubts = doubts_of(&plain);
    if (doubts.is_unproved || doubts.has_fixed_atomic) {
        const Attempt rewritten = attempt_idioms(chooser, (Idioms){0});
        const Idioms *idioms = idioms_of(&rewritten);
        if (!rewritten.fault && doubts_of(&rewritten).is_unproved < doubts.is_unproved)
            return choose_for_idiom(chooser, rewritten);
        const Choice checked = check_scratch(chooser, &rewritten);
        if (!checked.main.fault)
            return checked;
        if (!rewritten.fault && doubts.has_fixed_atomic && idioms->has_places &&
            !idioms_keep_order(idioms) && doubts_of(&rewritten).is_unproved == doubts.is_unproved)
            return only(rewritten);
    }
    const Attempt in_order = doubts.seems_serial ? attempt_in_order(chooser) : no_attempt;
    if (!in_order.fault && in_order.launch.nest->arrangement->hazards.count == 0)
        return only(in_order);
    const Attempt ordered = attempt_old_values(chooser, &plain);
    if (!ordered.fault)
        return offering(plain, OFFER_IF_RIGHT, ordered);
    const Attempt wavefront =
        doubts.is_unproved && !doubts.goes_by_data ? attempt_wavefront(chooser) : no_attempt;
    const Attempt whole = wavefront.fault ? attempt_whole_nest(chooser, &doubts) : no_attempt;
    return whole.fault ? offering(plain, OFFER_IF_RIGHT, wavefront)
                       : offering(whole, OFFER_IF_RIGHT, plain);
}

static Choice rescue(const Chooser *chooser, Attempt plain) {
    const Attempt rewritten = attempt_idioms(chooser, (Idioms){0});
    if (has_gpu_loop(chooser))
        return only(!rewritten.fault &&
                            (plain.fault == FAULT_OF_FORM || idioms_of(&rewritten)->notes.count > 0)
                        ? rewritten
                        : plain);
    if (attempt_is_proved(&rewritten))
        return choose_for_idiom(chooser, rewritten);
    const Choice checked = check_scratch(chooser, &rewritten);
    if (!checked.main.fault)
        return checked;
    const Attempt in_order = attempt_in_order(chooser);
    const bool needs_wavefront =
        chooser->parsed->directive->depth > 1
            ? plain.fault == FAULT_OF_MEMORY && attempt_with(chooser, (Idioms){.depth = 1}).fault
            : in_order.fault || serial_nest_is_slow(chooser->compiler->arena, in_order.launch.nest);
    const Attempt wavefront = needs_wavefront ? attempt_wavefront(chooser) : no_attempt;
    if (!wavefront.fault || !in_order.fault)
        return only(wavefront.fault ? in_order : wavefront);
    /* Its errors are about what is left once all else has been mended. */
    const bool says_more = plain.fault != FAULT_OF_MEMORY &&
                           (rewritten.fault != FAULT_OF_VARIABLES || plain.fault == FAULT_OF_FORM ||
                            diags_error_count(rewritten.diags) < diags_error_count(plain.diags));
    return only(!rewritten.fault || says_more ? rewritten : plain);
}

static Choice with_plain_loops(const Chooser *chooser, Choice written) {
    Arena *arena = chooser->compiler->arena;
    if (written.main.fault || !written.offer.fault)
        return written;
    const PlainLoops plain =
        as_plain_loops(chooser->compiler, chooser->parsed, &written.main.launch);
    if (!plain.nest)
        return written;
    const Attempt made =
        attempt(chooser->compiler, chooser->options,
                with_idioms(arena, plain.nest,
                            (Idioms){.needs_arrays_apart = true, .hazards = plain.hazards}));
    return !made.fault && plain_loops_will_do(arena, &plain, &made.launch, &written.main.launch)
               ? offering(made, OFFER_IF_RIGHT, written.main)
               : written;
}

Choice choose_way(Compiler *compiler, const PipelineOptions *options, const Nest *parsed) {
    const Chooser chooser = {compiler, options, parsed};
    const Attempt plain = attempt(compiler, options, parsed);
    if (parsed->directive->independent || plain.fault == FAULT_OTHER)
        return only(plain);
    const Choice choice =
        with_plain_loops(&chooser, (plain.fault ? rescue : improve)(&chooser, plain));
    const Attempt ordered =
        choice_breaks_order(compiler, parsed, &choice) ? attempt_by_one_team(&chooser) : no_attempt;
    return ordered.fault ? choice : only(ordered);
}
