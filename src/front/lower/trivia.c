/* Comments, blank lines and other compilers' pragmas, each given to the statement beside it. */
#include "directive/openmp.h"
#include "front/lower/lower.h"
#include "front/source/pragmas.h"

#include <string.h>

static unsigned gap_start(const File *file, unsigned offset) {
    const FileToken *before = file_code_before(file, offset);
    return before ? before->token.end : 0;
}

static bool is_foreign(const Pragma *pragma) {
    return pragma->kind != PRAGMA_DIRECTIVE && pragma->kind != PRAGMA_OTHER;
}

/* Those that start in [begin, end). */
static PragmaVec foreign_pragmas(Lowering *lower, const File *file, unsigned begin, unsigned end) {
    PragmaVec pragmas = {0};
    for (size_t i = pragma_index(file, begin);
         i < file->pragmas.count && file->pragmas.items[i]->span.begin < end; i++)
        if (is_foreign(file->pragmas.items[i]) && pragma_is_active(file->pragmas.items[i]))
            VEC_PUSH(lower->arena, pragmas, file->pragmas.items[i]);
    return pragmas;
}

PragmaVec pragmas_before(Lowering *lower, const Node *node) {
    if (!node->file || node->file->pragmas.count == 0)
        return (PragmaVec){0};
    return foreign_pragmas(lower, node->file, gap_start(node->file, node->begin), node->begin + 1);
}

/* Whether text may be put in front of this line though it was meant for after it. */
static bool may_precede(const File *file, DirectiveLine line) {
    const FileToken *hash = &file->tokens.items[line.hash];
    if (!file_directive_is(file, line, "pragma"))
        return file_directive_nesting(file, line) != 0 || file_directive_is_alternative(file, line);
    size_t index = pragma_index(file, hash->token.begin);
    if (index == file->pragmas.count || file_token_is_skipped(file, hash))
        return true;
    const Pragma *pragma = file->pragmas.items[index];
    return pragma->kind == PRAGMA_LOOP_HINT || pragma->kind == PRAGMA_OTHER ||
           (pragma->directive && pragma->directive->kind != DIRECTIVE_UPDATE);
}

/* Moves *begin back to a line that is under no more #if than the statement. */
static bool leave_conditionals(const File *file, unsigned statement, unsigned *begin) {
    int open = 0;
    for (size_t at = file_token_index(file, statement); at > 0; at--) {
        if (open == 0 && at < file->tokens.count && file->tokens.items[at].token.begin <= *begin) {
            *begin = file->tokens.items[at].token.begin;
            return true;
        }
        const FileToken *token = &file->tokens.items[at - 1];
        if (token->in_directive) {
            DirectiveLine line = file_directive_at(file, at - 1);
            open -= file_directive_nesting(file, line);
            if (open < 0 || !may_precede(file, line) ||
                (open == 0 && file_directive_is_alternative(file, line)))
                break;
            at = line.hash + 1;
        } else if (token->token.kind != TOKEN_COMMENT && !token->is_silent) {
            break;
        }
    }
    return false;
}

/* An inactive pragma counts where it can: the file may yet be compiled with -fopenmp. */
unsigned start_before_pragmas(const Node *node, unsigned begin) {
    const File *file = node->file;
    const FileToken *code = file_code_from(file, begin);
    unsigned statement = code ? code->token.begin : begin, earliest = begin;
    for (size_t i = pragma_index(file, gap_start(file, begin));
         i < file->pragmas.count && file->pragmas.items[i]->span.begin < begin; i++) {
        const Pragma *pragma = file->pragmas.items[i];
        if (pragma->kind != PRAGMA_LOOP_HINT)
            continue;
        if (pragma->span.begin < earliest)
            earliest = pragma->span.begin;
        if (pragma_is_active(pragma))
            begin = pragma->span.begin;
    }
    if (leave_conditionals(file, statement, &earliest))
        return earliest;
    leave_conditionals(file, statement, &begin);
    return begin;
}

/* A statement holds one pragma, or all of OpenMP's. Those matter most, since they change who runs
 * it. */
static void claim_pragma(Lowering *lower, Pragma *pragma, Stmt *stmt) {
    if (!openmp_read(stmt->foreign_pragma))
        stmt->foreign_pragma = pragma->line;
    else if (openmp_read(pragma->line))
        stmt->foreign_pragma =
            arena_printf(lower->arena, "%s\n%s", stmt->foreign_pragma, pragma->line);
    pragma->is_claimed = true;
}

static void take_pragmas(Lowering *lower, const Node *node, Stmt *stmt) {
    PragmaVec pragmas = pragmas_before(lower, node);
    unsigned begin = node->begin;
    VEC_EACH (each, pragmas) {
        Pragma *pragma = *each;
        if (pragma->is_claimed || (node->pragma && pragma->kind == PRAGMA_LOOP_HINT))
            continue;
        claim_pragma(lower, pragma, stmt);
        if (pragma->span.begin < begin)
            begin = pragma->span.begin;
    }
    if (!node->pragma && begin < node->begin && !span_is_empty(stmt->span))
        stmt->span.begin = start_before_pragmas(node, begin);
}

void take_standalone_pragmas(Lowering *lower, File *file, unsigned offset, StmtVec *out) {
    if (!file || file->pragmas.count == 0)
        return;
    PragmaVec pragmas = foreign_pragmas(lower, file, gap_start(file, offset), offset);
    VEC_EACH (each, pragmas) {
        Pragma *pragma = *each;
        if (pragma->is_claimed || pragma->kind != PRAGMA_STANDALONE)
            continue;
        Stmt *stmt = stmt_new(lower->arena, STMT_EMPTY, pragma->text.place);
        if (file->is_main)
            stmt->span = pragma->span;
        claim_pragma(lower, pragma, stmt);
        VEC_PUSH(lower->arena, *out, stmt);
    }
}

static const char *claim_comment(Lowering *lower, const File *file, FileToken *token) {
    if (token->token.kind != TOKEN_COMMENT || token->is_claimed || token->in_directive ||
        file_token_is_skipped(file, token))
        return NULL;
    token->is_claimed = true;
    char *text = token_spelling(lower->arena, file->source.text, token->token);
    char *out = text;
    for (const char *at = text; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            *out++ = (char)(*at == '\r' ? '\n' : *at);
    *out = 0;
    return text;
}

static int newlines_before(const File *file, size_t index) {
    const char *text = file->source.text;
    int count = 0;
    for (unsigned at = index > 0 ? file->tokens.items[index - 1].token.end : 0;
         at < file->tokens.items[index].token.begin; at++)
        count += text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n');
    return count;
}

void take_leading_trivia(Lowering *lower, const Node *node, Stmt *stmt) {
    File *file = node->file;
    if (!file)
        return;
    take_pragmas(lower, node, stmt);
    size_t own = file_token_index(file, node->begin), first = own;
    for (size_t i = file_token_index(file, gap_start(file, node->begin)); i < own; i++) {
        const char *comment = claim_comment(lower, file, &file->tokens.items[i]);
        if (comment && stmt->comments.count == 0)
            first = i;
        if (comment)
            VEC_PUSH(lower->arena, stmt->comments, comment);
    }
    stmt->follows_blank_line = (node->opens || first < own) && first < file->tokens.count &&
                               newlines_before(file, first) > 1;
}

void take_function_comments(Lowering *lower, const Node *definition, Stmt *body) {
    File *file = definition->file;
    if (!file)
        return;
    size_t own = file_token_index(file, definition->begin), first = own;
    while (first > 0 && first < file->tokens.count && newlines_before(file, first) <= 1 &&
           file->tokens.items[first - 1].token.kind == TOKEN_COMMENT &&
           newlines_before(file, first - 1) > 0)
        first--;
    for (size_t i = first; i < own; i++) {
        const char *comment = claim_comment(lower, file, &file->tokens.items[i]);
        if (comment)
            VEC_PUSH(lower->arena, body->comments, comment);
    }
}

void take_trailing_trivia(Lowering *lower, const Node *node, Stmt *stmt) {
    File *file = node->file;
    if (!file || node->end == 0)
        return;
    /* Those that a macro has put in the middle of an expression. */
    if (stmt->kind != STMT_BLOCK) {
        PragmaVec pragmas = foreign_pragmas(lower, file, node->begin, node->end);
        VEC_EACH (pragma, pragmas)
            if (!(*pragma)->is_claimed)
                claim_pragma(lower, *pragma, stmt);
    }
    size_t next = file_token_index(file, node->end);
    if (node->closes && next < file->tokens.count && newlines_before(file, next) == 0)
        stmt->trailing_comment = claim_comment(lower, file, &file->tokens.items[next]);
}
