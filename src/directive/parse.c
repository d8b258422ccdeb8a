#include "directive/parse.h"

#include "base/map.h"
#include "base/text.h"
#include "directive/lexer.h"
#include "directive/suggest.h"
#include "directive/vocabulary.h"

#include <string.h>
#include <strings.h>

typedef struct {
    TokenKind kind;
    const char *spelling;
    Place place;
    bool follows_gap;
    int nesting;
    size_t partner; /* of a bracket; for any other token, its own index */
} Word;

/* Words [begin, end). */
typedef struct {
    size_t begin, end;
} Range;

typedef struct {
    Arena *arena;
    VEC(Word) words; /* the last is TOKEN_END */
    Directive *directive;
    const Clause *clause; /* the one being read */
    Map given;            /* the single-valued clauses so far */
    DirectiveFault *fault;
} Parser;

static Place advanced(Place place, const char *text, size_t from, size_t to) {
    for (size_t i = from; i < to; i++) {
        place.offset++;
        place.line += text[i] == '\n';
        place.column = text[i] == '\n' ? 1 : place.column + 1;
    }
    return place;
}

static Parser split_words(Arena *arena, PragmaText pragma) {
    Parser parser = {.arena = arena};
    Lexer lexer = {.text = pragma.text, .size = pragma.size};
    Place place = pragma.place;
    Token last = {0}, token;
    do {
        token = lexer_next(&lexer);
        if (token.kind == TOKEN_COMMENT)
            continue;
        if (pragma.is_in_place)
            place = advanced(place, pragma.text, last.begin,
                             token.kind == TOKEN_END ? last.end : token.begin);
        VEC_PUSH(arena, parser.words,
                 (Word){token.kind, token_spelling(arena, pragma.text, token), place,
                        token.begin > last.end, token_nesting(pragma.text, token),
                        parser.words.count});
        last = token;
    } while (token.kind != TOKEN_END);
    return parser;
}

static const Word *word_at(const Parser *parser, size_t index) {
    return &parser->words.items[index < parser->words.count ? index : parser->words.count - 1];
}

static bool is(const Parser *parser, size_t index, const char *spelling) {
    return strcmp(word_at(parser, index)->spelling, spelling) == 0;
}

static const char *range_text(const Parser *parser, Range range) {
    Text text = text_new(parser->arena);
    for (size_t i = range.begin; i < range.end; i++) {
        if (i > range.begin && word_at(parser, i)->follows_gap)
            text_append(&text, " ");
        text_append(&text, word_at(parser, i)->spelling);
    }
    return text_string(&text);
}

__attribute__((format(printf, 3, 4))) static bool fail(Parser *parser, size_t index,
                                                       const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    parser->fault->place = word_at(parser, index)->place;
    parser->fault->message = arena_vprintf(parser->arena, format, arguments);
    va_end(arguments);
    return false;
}

static bool fail_expecting(Parser *parser, size_t index, const char *what) {
    parser->fault->note = arena_printf(parser->arena, "for example: %s", parser->clause->example);
    return fail(parser, index, "expected %s in the '%s' clause", what, parser->clause->name);
}

static bool fail_unknown(Parser *parser, size_t index, const char *noun, const char *suggestion,
                         const StringVec *choices) {
    const char *word = word_at(parser, index)->spelling;
    if (suggestion)
        return fail(parser, index, "unknown %s '%s'; did you mean '%s'?", noun, word, suggestion);
    if (choices->count > 0)
        parser->fault->note = arena_printf(parser->arena, "the choices are: %s",
                                           string_join(parser->arena, choices, ", "));
    return fail(parser, index, "unknown %s '%s'", noun, word);
}

static bool read_word(Parser *parser, size_t index, const Vocabulary *vocabulary, int *value) {
    const char *word = word_at(parser, index)->spelling;
    *value = vocabulary_find(vocabulary, word);
    if (*value >= 0)
        return true;
    StringVec choices = {0};
    for (size_t i = 0; i < vocabulary->count; i++)
        if (vocabulary->names[i])
            VEC_PUSH(parser->arena, choices, vocabulary->names[i]);
    return fail_unknown(parser, index, vocabulary->noun,
                        nearest_spelling(word, choices.items, choices.count), &choices);
}

static bool brackets_match(const Parser *parser, size_t open, size_t close) {
    return (is(parser, open, "(") && is(parser, close, ")")) ||
           (is(parser, open, "[") && is(parser, close, "]")) ||
           (is(parser, open, "{") && is(parser, close, "}"));
}

static bool pair_brackets(Parser *parser) {
    VEC(size_t) open = {0};
    for (size_t i = 0; i < parser->words.count; i++) {
        Word *word = &parser->words.items[i];
        if (word->nesting > 0)
            VEC_PUSH(parser->arena, open, i);
        if (word->nesting >= 0)
            continue;
        if (open.count == 0 || !brackets_match(parser, open.items[open.count - 1], i))
            return fail(parser, i, "unmatched '%s' in this directive", word->spelling);
        word->partner = open.items[--open.count];
        parser->words.items[word->partner].partner = i;
    }
    if (open.count == 0)
        return true;
    size_t last = open.items[open.count - 1];
    parser->fault->note = "to continue a pragma on the next line, end this one with a backslash";
    return fail(parser, last, "this '%s' is never closed", word_at(parser, last)->spelling);
}

/* The first `separator` outside brackets and outside the middle of a ?:, or range.end. */
static size_t find(const Parser *parser, Range range, const char *separator) {
    size_t conditionals = 0;
    for (size_t i = range.begin; i < range.end; i = word_at(parser, i)->partner + 1) {
        if (is(parser, i, "?"))
            conditionals++;
        else if (conditionals > 0)
            conditionals -= is(parser, i, ":");
        else if (is(parser, i, separator))
            return i;
    }
    return range.end;
}

static bool is_parenthesised(const Parser *parser, Range range) {
    return range.begin < range.end && is(parser, range.begin, "(") &&
           word_at(parser, range.begin)->partner + 1 == range.end;
}

static Range inside(Range range) { return (Range){range.begin + 1, range.end - 1}; }

typedef bool ItemReader(Parser *parser, Range item);

static bool read_list(Parser *parser, Range list, ItemReader *read_item) {
    for (size_t end = 0; list.begin <= list.end; list.begin = end + 1) {
        end = find(parser, list, ",");
        if (!read_item(parser, (Range){list.begin, end}))
            return false;
    }
    return true;
}

/* A word after a complete value, as in `block_size=64 reduce(+:s)`, starts another clause. */
static bool check_no_clause_follows(Parser *parser, Range range) {
    for (size_t i = word_at(parser, range.begin)->partner + 1; i < range.end;
         i = word_at(parser, i)->partner + 1) {
        const Word *before = word_at(parser, i - 1);
        bool ends_value = before->kind == TOKEN_NUMBER ||
                          (before->kind == TOKEN_WORD && !is(parser, i - 1, "sizeof")) ||
                          is(parser, i + 1, "=");
        if (ends_value && clause_named(word_at(parser, i)->spelling))
            return fail(parser, i, "expected ',' before '%s'", word_at(parser, i)->spelling);
    }
    return true;
}

static bool is_closed_quote(const char *spelling) {
    const char *at = spelling + 1;
    while (*at && *at != spelling[0])
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at != 0;
}

static bool read_operand(Parser *parser, Range range, Operand *operand) {
    if (range.begin == range.end)
        return fail_expecting(parser, range.begin, "an expression");
    for (size_t i = range.begin; i < range.end; i++) {
        const Word *word = word_at(parser, i);
        if (is(parser, i, ";") || word->spelling[0] == '#' || word->spelling[0] == '\\' ||
            (word->kind == TOKEN_QUOTED && !is_closed_quote(word->spelling)))
            return fail(parser, i, "unexpected '%c' in the '%s' clause", word->spelling[0],
                        parser->clause->name);
    }
    operand->text = range_text(parser, range);
    operand->place = word_at(parser, range.begin)->place;
    return check_no_clause_follows(parser, range);
}

static void *clause_member(const Parser *parser) {
    return (char *)parser->directive + parser->clause->member;
}

static bool read_axis(Parser *parser, Range range) {
    Sizes *sizes = clause_member(parser);
    if (sizes->count == (int)COUNT_OF(sizes->axis))
        return fail(parser, range.begin, "'%s' takes at most three sizes", parser->clause->name);
    return read_operand(parser, range, &sizes->axis[sizes->count++]);
}

static bool read_sizes(Parser *parser, Range range) {
    if (is_parenthesised(parser, range) && find(parser, inside(range), ",") < range.end - 1)
        return read_list(parser, inside(range), read_axis);
    return read_axis(parser, range);
}

static bool check_clause_ends(Parser *parser, size_t index, Range range) {
    return index >= range.end ||
           fail(parser, index, "expected ',' before '%s'", word_at(parser, index)->spelling);
}

static bool read_schedule(Parser *parser, Range range) {
    int schedule = 0;
    if (range.begin == range.end)
        return fail_expecting(parser, range.begin, "'cyclic' or 'blocked'");
    if (!read_word(parser, range.begin, &schedule_words, &schedule))
        return false;
    parser->directive->schedule = (Schedule)schedule;
    return check_clause_ends(parser, range.begin + 1, range);
}

static bool are_axes(const char *axes) {
    for (const char *axis = axes; *axis; axis++)
        if (!strchr("xyz", *axis) || strchr(axis + 1, *axis))
            return false;
    return *axes != 0;
}

static bool read_mapping(Parser *parser, Range range) {
    size_t at = range.begin;
    int level = 0, fit = FIT_LOOP;
    if (at + 3 > range.end || !is(parser, at + 1, "."))
        return fail_expecting(parser, at, "LEVEL.AXES or LEVEL.AXES.FIT");
    if (!read_word(parser, at, &level_words, &level))
        return false;
    if (parser->directive->kind == DIRECTIVE_LOOP && level != LEVEL_THREAD)
        return fail(parser, at, "a gpu_loop runs on the threads of one block; use level 'thread'");
    const char *axes = word_at(parser, at + 2)->spelling;
    if (!are_axes(axes))
        return fail(parser, at + 2, "'%s' is not an ordering of one to three of x, y and z", axes);
    bool has_fit = is(parser, at + 3, ".");
    if (has_fit && at + 5 > range.end)
        return fail_expecting(parser, at + 4, "'loop', 'direct' or 'exact'");
    if (has_fit && !read_word(parser, at + 4, &fit_words, &fit))
        return false;

    Mapping *mapping = &parser->directive->mapping;
    *mapping = (Mapping){.place = word_at(parser, at)->place, .level = level, .fit = fit};
    memcpy(mapping->axes, axes, strlen(axes));
    return check_clause_ends(parser, at + (has_fit ? 5 : 3), range);
}

/* The '[' of the first `[start:length]` in the range, or range.end. */
static size_t find_bounds(const Parser *parser, Range range) {
    for (size_t i = range.begin; i < range.end; i = word_at(parser, i)->partner + 1) {
        size_t close = word_at(parser, i)->partner;
        if (is(parser, i, "[") && find(parser, (Range){i + 1, close}, ":") < close)
            return i;
    }
    return range.end;
}

static bool read_section(Parser *parser, Range range, Section *section) {
    size_t open = find_bounds(parser, range);
    if (!read_operand(parser, (Range){range.begin, open}, &section->base))
        return false;
    if (open == range.end)
        return true;
    size_t close = word_at(parser, open)->partner;
    if (close + 1 < range.end && is(parser, close + 1, "[")) {
        parser->fault->note = "a section of a two-dimensional array counts whole rows: a[0:rows]";
        return fail(parser, close + 1, "a section has one [start:length], at its end");
    }
    size_t colon = find(parser, (Range){open + 1, close}, ":");
    size_t stride = find(parser, (Range){colon + 1, close}, ":");
    if (stride < close)
        return fail(parser, stride, "a section is [start:length], and has no stride");
    if (colon + 1 == close)
        return fail_expecting(parser, close, "the section's length");
    section->start = (Operand){.text = "0", .place = word_at(parser, colon)->place};
    return (colon == open + 1 || read_operand(parser, (Range){open + 1, colon}, &section->start)) &&
           read_operand(parser, (Range){colon + 1, close}, &section->length) &&
           check_clause_ends(parser, close + 1, range);
}

static bool read_data_item(Parser *parser, Range range) {
    DataItem item = {.motion = parser->clause->motion};
    bool is_read = read_section(parser, range, &item.section);
    VEC_PUSH(parser->arena, parser->directive->data, item);
    return is_read;
}

static bool read_private_item(Parser *parser, Range range) {
    Section section = {0};
    bool is_read = read_section(parser, range, &section);
    VEC_PUSH(parser->arena, parser->directive->privates, section);
    return is_read;
}

static bool read_reduce_item(Parser *parser, Range range) {
    ReduceItem item = {0};
    bool is_read = read_section(parser, range, &item.target);
    VEC_PUSH(parser->arena, parser->directive->reductions, item);
    return is_read;
}

static bool read_reduce(Parser *parser, Range range) {
    int op = 0;
    if (range.begin + 2 > range.end || !is(parser, range.begin + 1, ":"))
        return fail_expecting(parser, range.begin, "an operator and ':'");
    if (is(parser, range.begin, "-") || is(parser, range.begin, "sum"))
        return fail_unknown(parser, range.begin, reduce_words.noun, "+", NULL);
    Directive *directive = parser->directive;
    size_t first = directive->reductions.count;
    if (!read_word(parser, range.begin, &reduce_words, &op) ||
        !read_list(parser, (Range){range.begin + 2, range.end}, read_reduce_item))
        return false;

    ReduceItem *items = directive->reductions.items + first;
    size_t count = directive->reductions.count - first;
    for (size_t i = 0; i < count; i++)
        items[i].op = (ReduceOp)op;
    if (op != REDUCE_MINLOC && op != REDUCE_MAXLOC)
        return true;
    const char *name = reduce_op_name((ReduceOp)op);
    if (count != 2 || items[0].target.length.text || items[1].target.length.text)
        return fail(parser, range.begin, "'%s' takes two scalars: reduce(%s:value,index)", name,
                    name);
    items[0].index = items[1].target.base;
    directive->reductions.count--;
    return true;
}

static bool read_assigned(Parser *parser, Range range) {
    if (range.begin == range.end || !is(parser, range.begin, "="))
        return fail_expecting(parser, range.begin, "'='");
    Range value = {range.begin + 1, range.end};
    switch (parser->clause->syntax) {
    case SYNTAX_SIZES: return read_sizes(parser, value);
    case SYNTAX_SCHEDULE: return read_schedule(parser, value);
    case SYNTAX_MAPPING: return read_mapping(parser, value);
    default: return read_operand(parser, value, clause_member(parser));
    }
}

static bool read_parenthesised(Parser *parser, Range range) {
    if (range.begin == range.end || !is(parser, range.begin, "("))
        return fail_expecting(parser, range.begin, "'('");
    Range list = {range.begin + 1, word_at(parser, range.begin)->partner};
    if (!check_clause_ends(parser, list.end + 1, range))
        return false;
    switch (parser->clause->syntax) {
    case SYNTAX_DATA: return read_list(parser, list, read_data_item);
    case SYNTAX_PRIVATE: return read_list(parser, list, read_private_item);
    case SYNTAX_REDUCE: return read_reduce(parser, list);
    default: return read_operand(parser, list, clause_member(parser));
    }
}

static bool fail_unsuited(Parser *parser, size_t index) {
    StringVec takers = {0};
    for (size_t kind = 0; kind < directive_words.count; kind++)
        if (clause_suits(parser->clause, (DirectiveKind)kind))
            VEC_PUSH(parser->arena, takers, directive_words.names[kind]);
    parser->fault->note = arena_printf(parser->arena, "it belongs on %s",
                                       string_join(parser->arena, &takers, " or "));
    return fail(parser, index, "'%s' is not a clause of %s", parser->clause->name,
                directive_name(parser->directive->kind));
}

static bool check_given_once(Parser *parser, size_t index) {
    return map_add(parser->arena, &parser->given, parser->clause) ||
           fail(parser, index, "'%s' is given twice; keep one", parser->clause->name);
}

static bool read_clause(Parser *parser, Range range) {
    size_t at = range.begin;
    DirectiveKind kind = parser->directive->kind;
    if (at == range.end || word_at(parser, at)->kind != TOKEN_WORD)
        return fail(parser, at, "expected the name of a clause");
    const char *name = word_at(parser, at)->spelling;
    parser->clause = clause_named(name);
    if (!parser->clause) {
        StringVec choices = clause_names(parser->arena, kind);
        return fail_unknown(parser, at, "clause", clause_suggestion(parser->arena, kind, name),
                            &choices);
    }
    if (!clause_suits(parser->clause, kind))
        return fail_unsuited(parser, at);

    Range rest = {at + 1, range.end};
    switch (parser->clause->syntax) {
    case SYNTAX_FLAG:
        parser->directive->independent = true;
        return check_given_once(parser, at) && check_clause_ends(parser, rest.begin, rest);
    case SYNTAX_VALUE:
    case SYNTAX_SIZES:
    case SYNTAX_SCHEDULE:
    case SYNTAX_MAPPING: return check_given_once(parser, at) && read_assigned(parser, rest);
    case SYNTAX_CONDITION: return check_given_once(parser, at) && read_parenthesised(parser, rest);
    case SYNTAX_DATA:
    case SYNTAX_PRIVATE:
    case SYNTAX_REDUCE: break;
    }
    return read_parenthesised(parser, rest);
}

/* For `gpu launch` and `gpu-launch`: the directive that the words make together, or NULL. */
static const char *split_directive_name(const Parser *parser) {
    if (strcasecmp(word_at(parser, 0)->spelling, "gpu") != 0)
        return NULL;
    const char *rest = word_at(parser, is(parser, 1, "-") ? 2 : 1)->spelling;
    int kind = vocabulary_find(&directive_words, arena_printf(parser->arena, "gpu_%s", rest));
    return kind < 0 ? NULL : directive_name((DirectiveKind)kind);
}

static bool read_directive(Parser *parser) {
    int kind = 0;
    const char *joined = split_directive_name(parser);
    if (joined)
        return fail_unknown(parser, 0, directive_words.noun, joined, NULL);
    if (!read_word(parser, 0, &directive_words, &kind) || !pair_brackets(parser))
        return false;
    parser->directive->kind = (DirectiveKind)kind;

    const char *name = directive_name((DirectiveKind)kind);
    Range rest = {1, parser->words.count - 1};
    if (rest.begin == rest.end)
        return true;
    if (!is_parenthesised(parser, rest)) {
        size_t stray = is(parser, 1, "(") ? word_at(parser, 1)->partner + 1 : 1;
        parser->fault->note = arena_printf(
            parser->arena, "clauses go in one pair of parentheses: %s(clause, clause)", name);
        return fail(parser, stray, "unexpected '%s' after %s", word_at(parser, stray)->spelling,
                    name);
    }
    return rest.end - rest.begin == 2 || read_list(parser, inside(rest), read_clause);
}

bool pragma_is_directive(Arena *arena, PragmaText pragma) {
    Parser parser = split_words(arena, pragma);
    const char *word = word_at(&parser, 0)->spelling;
    if (strncasecmp(word, "gpu_", strlen("gpu_")) == 0 || split_directive_name(&parser))
        return true;
    for (size_t i = 0; i < directive_words.count; i++)
        if (spelling_distance(word, directive_words.names[i]) <= 1)
            return true;
    return false;
}

const char *pragma_one_line(Arena *arena, PragmaText pragma) {
    Parser parser = split_words(arena, pragma);
    return range_text(&parser, (Range){0, parser.words.count - 1});
}

Directive *directive_parse(Arena *arena, PragmaText pragma, DirectiveFault *fault) {
    Parser parser = split_words(arena, pragma);
    parser.fault = fault;
    *fault = (DirectiveFault){0};
    parser.directive = ARENA_NEW(arena, Directive);
    parser.directive->place = pragma.place;
    parser.directive->text = range_text(&parser, (Range){0, parser.words.count - 1});
    parser.directive->depth = 1;
    return read_directive(&parser) ? parser.directive : NULL;
}
