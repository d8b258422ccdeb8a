/* Follows a launch's calls, and reports each fault with the chain of calls that leads to it. */
#include "check/faults.h"

/* A chain longer than this is shown by its two ends. */
enum { MOST_CALL_NOTES = 12, MOST_FAULTS = 20 };

typedef struct {
    Inspection inspection;
    bool has_errors; /* reported when it was first reached */
    bool is_clean;   /* and so is everything that it calls */
} Verdict;

typedef struct Visit {
    FirstCall call;
    const struct Visit *caller; /* NULL if the loop itself calls it */
    Verdict *verdict;
} Visit;

typedef struct {
    Checker *checker;
    VEC(Visit *) visits;
    Map visited, messages;
} Tour;

static Verdict *verdict_of(Checker *checker, const Function *function) {
    Verdict *verdict = map_get(&checker->verdicts, function);
    if (verdict)
        return verdict;
    verdict = ARENA_NEW(checker->arena, Verdict);
    map_put(checker->arena, &checker->verdicts, function, verdict);
    verdict->inspection = inspect_callee(checker, function);
    size_t errors = diags_error_count(checker->diags);
    if (verdict->inspection.faults.count == 0) {
        lower_atomics(checker, function->body, NULL);
        check_openmp_pragmas(checker, function->body);
    }
    verdict->has_errors = diags_error_count(checker->diags) > errors;
    return verdict;
}

static void note_chain(const Checker *checker, const Visit *const *chain, size_t length) {
    for (size_t step = 1; step < length; step++) {
        const Visit *visit = chain[length - 1 - step];
        if (step <= MOST_CALL_NOTES / 2 || length - step <= MOST_CALL_NOTES / 2)
            diag_note(checker->diags, visit->call.place, "'%s' calls '%s' here",
                      visit->caller->call.callee->name, visit->call.callee->name);
    }
}

static void report(Tour *tour, const Fault *fault, const Visit *visit) {
    const Checker *checker = tour->checker;
    if (map_get_string(&tour->messages, fault->message) || tour->messages.count >= MOST_FAULTS)
        return;
    map_put_string(checker->arena, &tour->messages, fault->message, tour);
    VEC(const Visit *) chain = {0};
    Place place = fault->place;
    for (const Visit *link = visit; link; link = link->caller) {
        VEC_PUSH(checker->arena, chain, link);
        place = link->call.place;
    }
    diag_error(checker->diags, place, "%s", fault->message);
    note_chain(checker, chain.items, chain.count);
    if (visit)
        diag_note(checker->diags, fault->place, "the call leads here, in '%s'",
                  visit->call.callee->name);
    if (fault->hint)
        diag_note(checker->diags, fault->hint_place, "%s", fault->hint);
}

static void take_in(Tour *tour, const Inspection *inspection, const Visit *caller) {
    Arena *arena = tour->checker->arena;
    VEC_EACH (fault, inspection->faults)
        report(tour, fault, caller);
    VEC_EACH (call, inspection->calls) {
        if (!map_add(arena, &tour->visited, call->callee))
            continue;
        Visit *visit = ARENA_NEW(arena, Visit);
        *visit = (Visit){.call = *call, .caller = caller};

        VEC_PUSH(arena, tour->visits, visit);
    }
}

bool check_reachable_code(Checker *checker, Draft *launch) {
    Tour tour = {.checker = checker};
    const Inspection own = inspect_launch(checker, launch);
    bool is_clean = true;
    take_in(&tour, &own, NULL);
    for (size_t i = 0; i < tour.visits.count; i++) {
        Visit *visit = tour.visits.items[i];
        visit->verdict = verdict_of(checker, visit->call.callee);
        is_clean &= !visit->verdict->has_errors;
        if (!visit->verdict->is_clean)
            take_in(&tour, &visit->verdict->inspection, visit);
    }
    if (!is_clean || tour.messages.count > 0)
        return false;
    VEC_EACH (visit, tour.visits)
        (*visit)->verdict->is_clean = true;
    return true;
}
