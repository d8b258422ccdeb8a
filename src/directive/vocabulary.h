/* The words of the directives. These tables drive parsing, legality and suggestions. */
#pragma once

#include "directive/directive.h"

typedef struct {
    const char *const *names; /* by the value of their enum; an entry may be NULL */
    size_t count;
    const char *noun;
} Vocabulary;

extern const Vocabulary directive_words, reduce_words, schedule_words, level_words, fit_words;

/* The value that `word` names, or -1. */
int vocabulary_find(const Vocabulary *vocabulary, const char *word);

typedef enum {
    SYNTAX_FLAG,
    SYNTAX_VALUE,
    SYNTAX_SIZES,
    SYNTAX_SCHEDULE,
    SYNTAX_MAPPING,
    SYNTAX_CONDITION,
    SYNTAX_DATA,
    SYNTAX_PRIVATE,
    SYNTAX_REDUCE,
} ClauseSyntax;

typedef struct {
    const char *name;
    ClauseSyntax syntax;
    unsigned directives; /* a bit per DirectiveKind that takes it */
    const char *example;
    size_t member;     /* where in a Directive its Operand or Sizes goes */
    DataMotion motion; /* of a data clause */
    const char *alias; /* what OpenMP or OpenACC calls it, or NULL */
} Clause;

const Clause *clause_named(const char *name); /* or NULL */
bool clause_suits(const Clause *clause, DirectiveKind kind);
/* The clause of this directive that an unknown name was meant to be, or NULL. */
const char *clause_suggestion(Arena *arena, DirectiveKind kind, const char *name);
StringVec clause_names(Arena *arena, DirectiveKind kind);
