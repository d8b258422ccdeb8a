#include "driver/cc/targets.h"

#include "driver/process.h"
#include "driver/words.h"

#include <stdlib.h>
#include <string.h>

/* Code for GPUs before it has no atomic addition of doubles, and keeps a warp's lanes in step. */
enum { VOLTA = 70 };

static StringVec named_targets(const Invocation *run) {
    StringVec targets = {0};
    const char *list = last_value(&run->arguments, "--gpu-arch");
    for (char *rest = list ? arena_strdup(run->arena, list) : NULL; rest;)
        ADD_WORDS(run->arena, &targets, strsep(&rest, ","));
    return targets;
}

static bool holds(const StringVec *words, const char *wanted) {
    VEC_EACH (word, *words)
        if (strcmp(*word, wanted) == 0)
            return true;
    return false;
}

static void add_once(Arena *arena, StringVec *words, const char *word) {
    if (!holds(words, word))
        ADD_WORDS(arena, words, word);
}

static void add_code(Arena *arena, StringVec *words, const char *ptx, const char *code) {
    add_once(arena, words, arena_printf(arena, "-gencode=arch=%s,code=%s", ptx, code));
}

static long number_of(const char *target) { return strtol(strchr(target, '_') + 1, NULL, 10); }

/* PTX compiles fastest, and the driver finishes it for any GPU. That takes it a second or so, which
 * this machine's own GPUs are spared. */
static void add_default_cuda_targets(const Invocation *run, const char *nvcc, StringVec *words) {
    Arena *arena = run->arena;
    const StringVec known = ask_program(arena, (const char *[]){nvcc, "--list-gpu-arch", NULL});
    if (!known.count)
        return;
    const char *oldest = known.items[0];
    const char *modern = number_of(oldest) < VOLTA ? "compute_70" : oldest;
    add_code(arena, words, oldest, oldest);
    add_code(arena, words, modern, modern);

    const StringVec present =
        ask_program(arena, (const char *[]){"nvidia-smi", "--query-gpu=compute_cap",
                                            "--format=csv,noheader", NULL});
    VEC_EACH (capability, present) {
        char *minor;
        const long major = strtol(*capability, &minor, 10);
        const char *own = arena_printf(arena, "compute_%ld%s", major, minor + (*minor == '.'));
        if (holds(&known, own))
            add_code(arena, words, number_of(own) < VOLTA ? own : modern,
                     arena_printf(arena, "sm%s", strchr(own, '_')));
    }
}

static bool add_cuda_target(const Invocation *run, const char *target, StringVec *words) {
    if (is_one_of(target, "native all all-major")) {
        ADD_WORDS(run->arena, words, "-arch", target);
        return true;
    }
    if (!is_one_of(target, "sm_* compute_*")) {
        diag_error(run->diags, NO_PLACE,
                   "--gpu-arch: '%s' is not a CUDA target; write sm_90, compute_90 or native",
                   target);
        return false;
    }
    const char *ptx = arena_printf(run->arena, "compute%s", strchr(target, '_'));
    add_code(run->arena, words, ptx, ptx);
    add_code(run->arena, words, ptx, target);
    return true;
}

bool add_cuda_targets(const Invocation *run, const char *nvcc, StringVec *words) {
    const StringVec targets = named_targets(run);
    if (!targets.count)
        add_default_cuda_targets(run, nvcc, words);
    VEC_EACH (target, targets)
        if (!add_cuda_target(run, *target, words))
            return false;
    return true;
}

void add_hip_targets(const Invocation *run, StringVec *words) {
    Arena *arena = run->arena;
    StringVec targets = named_targets(run);
    const StringVec agents =
        targets.count ? (StringVec){0}
                      : ask_program(arena, (const char *[]){"rocm_agent_enumerator", NULL});
    VEC_EACH (agent, agents)
        if (starts_with(*agent, "gfx") && strcmp(*agent, "gfx000") != 0) /* that is the CPU */
            add_once(arena, &targets, *agent);
    if (!targets.count)
        ADD_WORDS(arena, &targets, "gfx90a");
    VEC_EACH (target, targets)
        ADD_WORDS(arena, words, arena_printf(arena, "--offload-arch=%s", *target));
}
