#include "directive/vocabulary.h"

#include "directive/suggest.h"

#include <string.h>

static const char *const directive_names[] = {
    [DIRECTIVE_LAUNCH] = "gpu_launch",     [DIRECTIVE_LOOP] = "gpu_loop",
    [DIRECTIVE_ATOMIC] = "gpu_atomic",     [DIRECTIVE_DATA] = "gpu_data",
    [DIRECTIVE_DEFAULTS] = "gpu_defaults", [DIRECTIVE_UPDATE] = "gpu_update",
};
static const char *const reduce_names[] = {
    [REDUCE_ADD] = "+",         [REDUCE_MULTIPLY] = "*",    [REDUCE_MIN] = "min",
    [REDUCE_MAX] = "max",       [REDUCE_BIT_AND] = "&",     [REDUCE_BIT_OR] = "|",
    [REDUCE_BIT_XOR] = "^",     [REDUCE_AND] = "&&",        [REDUCE_OR] = "||",
    [REDUCE_MINLOC] = "minloc", [REDUCE_MAXLOC] = "maxloc",
};
static const char *const schedule_names[] = {
    [SCHEDULE_CYCLIC] = "cyclic", [SCHEDULE_BLOCKED] = "blocked"};
static const char *const level_names[] = {
    [LEVEL_GLOBAL] = "global", [LEVEL_BLOCK] = "block", [LEVEL_THREAD] = "thread"};
static const char *const fit_names[] = {
    [FIT_LOOP] = "loop", [FIT_DIRECT] = "direct", [FIT_EXACT] = "exact"};

const Vocabulary directive_words = {directive_names, COUNT_OF(directive_names), "directive"};
const Vocabulary reduce_words = {reduce_names, COUNT_OF(reduce_names), "reduction operator"};
const Vocabulary schedule_words = {schedule_names, COUNT_OF(schedule_names), "schedule"};
const Vocabulary level_words = {level_names, COUNT_OF(level_names), "mapping level"};
const Vocabulary fit_words = {fit_names, COUNT_OF(fit_names), "mapping fit"};

enum {
    LAUNCH = 1U << DIRECTIVE_LAUNCH,
    LOOP = 1U << DIRECTIVE_LOOP,
    DATA = 1U << DIRECTIVE_DATA,
    DEFAULTS = 1U << DIRECTIVE_DEFAULTS,
    UPDATE = 1U << DIRECTIVE_UPDATE,
};

#define INTO(name) .member = offsetof(Directive, name)

static const Clause clauses[] = {
    {"block_size", SYNTAX_SIZES, LAUNCH | DEFAULTS, "block_size=256", INTO(block_size),
     .alias = "num_threads"},
    {"grid_size", SYNTAX_SIZES, LAUNCH, "grid_size=1024", INTO(grid_size), .alias = "num_teams"},
    {"iters_per_thread", SYNTAX_VALUE, LAUNCH | DEFAULTS, "iters_per_thread=4",
     INTO(iters_per_thread)},
    {"schedule", SYNTAX_SCHEDULE, LAUNCH | DEFAULTS, .example = "schedule=cyclic"},
    {"collapse", SYNTAX_VALUE, LAUNCH | LOOP, "collapse=2", INTO(collapse)},
    {"mapping", SYNTAX_MAPPING, LAUNCH | LOOP, .example = "mapping=thread.xy"},
    {"config", SYNTAX_VALUE, LAUNCH, "config=shape", INTO(config)},
    {"if", SYNTAX_CONDITION, LAUNCH, "if(n > 1000)", INTO(condition)},
    {"independent", SYNTAX_FLAG, LAUNCH | LOOP, .example = "independent"},
    {"reduce", SYNTAX_REDUCE, LAUNCH | LOOP, "reduce(+:sum)", .alias = "reduction"},
    {"private", SYNTAX_PRIVATE, LAUNCH | LOOP, "private(t, w[0:n])", .alias = "firstprivate"},
    {"in", SYNTAX_DATA, LAUNCH | DATA, "in(a[0:n])", .motion = DATA_IN, .alias = "copyin"},
    {"out", SYNTAX_DATA, LAUNCH | DATA, "out(a[0:n])", .motion = DATA_OUT, .alias = "copyout"},
    {"inout", SYNTAX_DATA, LAUNCH | DATA, "inout(a[0:n])", .motion = DATA_INOUT, .alias = "copy"},
    {"create", SYNTAX_DATA, LAUNCH | DATA, "create(a[0:n])", .motion = DATA_CREATE,
     .alias = "alloc"},
    {"host", SYNTAX_DATA, UPDATE, "host(a[0:n])", .motion = DATA_HOST, .alias = "from"},
    {"device", SYNTAX_DATA, UPDATE, "device(a[0:n])", .motion = DATA_DEVICE, .alias = "to"},
};

const char *directive_name(DirectiveKind kind) { return directive_names[kind]; }
const char *reduce_op_name(ReduceOp op) { return reduce_names[op]; }

const char *data_motion_name(DataMotion motion) {
    const Clause *clause = clauses;
    while (clause->syntax != SYNTAX_DATA || clause->motion != motion)
        clause++;
    return clause->name;
}

int vocabulary_find(const Vocabulary *vocabulary, const char *word) {
    for (size_t i = 0; i < vocabulary->count; i++)
        if (vocabulary->names[i] && strcmp(vocabulary->names[i], word) == 0)
            return (int)i;
    return -1;
}

const Clause *clause_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(clauses); i++)
        if (strcmp(clauses[i].name, name) == 0)
            return &clauses[i];
    return NULL;
}

bool clause_suits(const Clause *clause, DirectiveKind kind) {
    return (clause->directives >> kind) & 1U;
}

StringVec clause_names(Arena *arena, DirectiveKind kind) {
    StringVec names = {0};
    for (size_t i = 0; i < COUNT_OF(clauses); i++)
        if (clause_suits(&clauses[i], kind))
            VEC_PUSH(arena, names, clauses[i].name);
    return names;
}

const char *clause_suggestion(Arena *arena, DirectiveKind kind, const char *name) {
    for (size_t i = 0; i < COUNT_OF(clauses); i++)
        if (clause_suits(&clauses[i], kind) && clauses[i].alias &&
            strcmp(clauses[i].alias, name) == 0)
            return clauses[i].name;
    StringVec names = clause_names(arena, kind);
    return nearest_spelling(name, names.items, names.count);
}
const char *level_name(Level level) { return level_names[level]; }
const char *fit_name(Fit fit) { return fit_names[fit]; }
