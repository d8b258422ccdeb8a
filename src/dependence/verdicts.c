#include "dependence/verdicts.h"

#include <string.h>

void verdict_worsen(Verdict *verdict, VerdictKind kind, const Access *source, const Access *sink) {
    if (kind <= verdict->kind)
        return;
    verdict->kind = kind;
    verdict->source = source;
    verdict->sink = sink;
}

void verdict_add_separation(Algebra *algebra, Verdict *verdict, const Separation *separation) {
    hazards_add(algebra, &verdict->hazards, &separation->hazards);
    verdict->needs_rows_apart |= separation->needs_rows_apart;
    verdict_worsen(verdict, VERDICT_PARALLEL_IF, NULL, NULL);
}

void verdict_add_name(Arena *arena, StringVec *names, const char *name) {
    VEC_EACH (known, *names)
        if (strcmp(*known, name) == 0)
            return;
    VEC_PUSH(arena, *names, name);
}
