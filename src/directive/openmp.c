#include "directive/openmp.h"

#include "base/text.h"
#include "directive/lexer.h"

#include <string.h>

static const struct {
    const char *word;
    unsigned traits;
} words[] = {
    {"parallel", OPENMP_STARTS_TEAM},
    {"target", OPENMP_STARTS_TEAM | OPENMP_LEAVES_TEAM},
    {"teams", OPENMP_STARTS_TEAM | OPENMP_MAKES_TEAMS | OPENMP_LEAVES_TEAM},
    {"for", OPENMP_IS_FOR | OPENMP_SHARES_LOOP | OPENMP_BINDS_LOOP},
    {"loop", OPENMP_SHARES_LOOP | OPENMP_BINDS_LOOP},
    {"distribute", OPENMP_SHARES_LOOP | OPENMP_BINDS_LOOP},
    {"simd", OPENMP_BINDS_LOOP},
    {"unroll", OPENMP_BINDS_LOOP},
    {"tile", OPENMP_BINDS_LOOP},
    {"taskloop", OPENMP_BINDS_LOOP | OPENMP_REORDERS},
    {"task", OPENMP_REORDERS},
    {"sections", OPENMP_REORDERS},
    {"section", OPENMP_REORDERS},
    {"ordered", OPENMP_IS_ORDERED},
    {"atomic", OPENMP_ATOMIC | OPENMP_SIGNALS},
    {"capture", OPENMP_CAPTURES},
    {"critical", OPENMP_SIGNALS},
    {"flush", OPENMP_SIGNALS},
    {"lastprivate", OPENMP_USES_MEMORY},
    {"copyprivate", OPENMP_USES_MEMORY},
};

static unsigned read_line(const char *line, size_t size) {
    Lexer lexer = {.text = line, .size = size};
    if (!token_is(line, lexer_next(&lexer), "omp"))
        return 0;
    unsigned traits = OPENMP_ANY;
    bool distributes = false, only_maps = false;
    int depth = 0;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;
         depth += token_nesting(line, token)) {
        for (size_t i = 0; depth == 0 && i < COUNT_OF(words); i++)
            traits |= token_is(line, token, words[i].word) ? words[i].traits : 0;
        traits |= depth == 1 && token_is(line, token, "none") ? OPENMP_NAMES_ALL : 0;
        if (depth > 0 && token.kind == TOKEN_PUNCTUATOR &&
            (strchr("[(.*", line[token.begin]) || token_is(line, token, "->")))
            traits |= OPENMP_USES_MEMORY;
        distributes |= depth == 0 && token_is(line, token, "distribute");
        only_maps |=
            depth == 0 && (token_is(line, token, "data") || token_is(line, token, "update"));
    }
    if (distributes && !(traits & OPENMP_MAKES_TEAMS))
        traits &= ~(unsigned)OPENMP_SHARES_LOOP;
    return only_maps ? traits & ~(unsigned)OPENMP_STARTS_TEAM : traits;
}

unsigned openmp_read(const char *pragmas) {
    unsigned traits = 0;
    for (const char *line = pragmas; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        traits |= read_line(line, strcspn(line, "\n"));
    }
    return traits;
}
