#include "emit/host/edits.h"

#include "emit/common/spelling.h"
#include "ir/stmt.h"
#include "ir/walk.h"

#include <stdlib.h>
#include <string.h>

typedef struct Insertion {
    unsigned offset, span_length;
    bool opens;
    size_t sequence;
    const char *text;
} Insertion;

void edits_wrap(Edits *edits, Span span, const char *before, const char *after) {
    size_t sequence = edits->insertions.count;
    unsigned length = span.end - span.begin;
    VEC_PUSH(edits->arena, edits->insertions,
             (Insertion){span.begin, length, true, sequence, before});
    VEC_PUSH(edits->arena, edits->insertions,
             (Insertion){span.end, length, false, sequence, after});
}

/* At one offset: what closes, the innermost first, then what opens, the outermost first. */
static int compare_insertions(const void *first, const void *second) {
    const Insertion *a = first, *b = second;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->opens != b->opens)
        return a->opens ? 1 : -1;
    bool a_is_outside = a->span_length != b->span_length ? a->span_length > b->span_length
                                                         : a->sequence < b->sequence;
    return a_is_outside == a->opens ? -1 : 1;
}

static unsigned line_start(const SourceFile *file, unsigned offset) {
    while (offset > 0 && file->text[offset - 1] != '\n')
        offset--;
    return offset;
}

const char *edits_indentation(const Edits *edits, unsigned offset) {
    const char *line = edits->file->text + line_start(edits->file, offset);
    return arena_strndup(edits->arena, line, strspn(line, " \t"));
}

static const void *key_of(Span statement) { return (const void *)(statement.begin + (uintptr_t)1); }

static bool note_neighbours(Stmt *block, void *context) {
    Edits *edits = context;
    bool precedes_declaration = false;
    for (size_t i = block->kind == STMT_BLOCK ? block->block.count : 0; i-- > 0;) {
        const Stmt *stmt = block->block.items[i];
        if (!span_is_empty(stmt->span))
            *(Neighbours *)map_entry(edits->arena, &edits->neighbours, key_of(stmt->span),
                                     sizeof(Neighbours)) = (Neighbours){
                i > 0 && block->block.items[i - 1]->kind != STMT_DECLARE, precedes_declaration};
        if (!stmt_is_directive(stmt, DIRECTIVE_UPDATE))
            precedes_declaration = stmt->kind == STMT_DECLARE;
    }
    return true;
}

void edits_survey(Edits *edits, Stmt *body) {
    walk_stmt(&(Walker){.stmt = note_neighbours, .context = edits}, body);
}

Neighbours edits_neighbours(const Edits *edits, Span statement) {
    const Neighbours *found = map_get(&edits->neighbours, key_of(statement));
    return found ? *found : (Neighbours){0};
}

void edits_precede(Edits *edits, Span statement, Place like, const char *declaration) {
    const char *indentation =
        edits_indentation(edits, place_is_in(like, edits->file) ? like.offset : statement.begin);
    const char *line = arena_printf(edits->arena, "%s%s\n", indentation, declaration);
    if (edits_neighbours(edits, statement).follows_statement)
        line = arena_printf(edits->arena,
                            "#pragma GCC diagnostic push\n"
                            "#pragma GCC diagnostic ignored \"-Wdeclaration-after-statement\"\n"
                            "%s#pragma GCC diagnostic pop\n",
                            line);
    edits_wrap(edits, statement, line, "");
}

typedef struct {
    const Edits *edits;
    Text *out;
    unsigned offset, line;
    bool needs_marker;
} Cursor;

static void end_line(Text *out) {
    while (out->size > 0 && (out->bytes[out->size - 1] == ' ' || out->bytes[out->size - 1] == '\t'))
        out->bytes[--out->size] = '\0';
    if (out->size > 0 && out->bytes[out->size - 1] != '\n')
        text_append(out, "\n");
}

/* Takes up the user's text again at its own line and column. */
static void resume(Cursor *cursor, unsigned until) {
    const SourceFile *file = cursor->edits->file;
    unsigned blank = (unsigned)strspn(file->text + cursor->offset, " \t\r");
    if (cursor->offset + blank < until && file->text[cursor->offset + blank] == '\n') {
        cursor->offset += blank + 1;
        cursor->line++;
    }
    text_printf(cursor->out, "#line %u\n", cursor->line);
    for (unsigned at = line_start(file, cursor->offset); at < cursor->offset; at++)
        text_append(cursor->out, file->text[at] == '\t' ? "\t" : " ");
    cursor->needs_marker = false;
}

static void copy_until(Cursor *cursor, unsigned until) {
    const char *text = cursor->edits->file->text;
    if (cursor->offset == until)
        return;
    if (cursor->needs_marker)
        resume(cursor, until);
    text_append_bytes(cursor->out, text + cursor->offset, until - cursor->offset);
    for (; cursor->offset < until; cursor->offset++)
        cursor->line += text[cursor->offset] == '\n' ||
                        (text[cursor->offset] == '\r' && text[cursor->offset + 1] != '\n');
    if (cursor->edits->file->passage_count > 0)
        cursor->line = source_place(cursor->edits->file, until).line;
}

void edits_apply(Edits *edits, Text *out) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const SourceFile *file = edits->file;
    Cursor cursor = {.edits = edits, .out = out, .line = 1};
    if (strncmp(file->text, byte_order_mark, strlen(byte_order_mark)) == 0)
        cursor.offset = (unsigned)strlen(byte_order_mark);
    if (edits->insertions.count)
        qsort(edits->insertions.items, edits->insertions.count, sizeof(Insertion),
              compare_insertions);

    text_printf(out, "#line 1 %s\n", path_literal(edits->arena, file));
    VEC_EACH (insertion, edits->insertions) {
        size_t length = strlen(insertion->text);
        bool has_own_lines = length > 0 && insertion->text[length - 1] == '\n';
        copy_until(&cursor, insertion->offset);
        if (has_own_lines)
            end_line(out);
        else if (cursor.needs_marker && length > 0)
            resume(&cursor, cursor.offset);
        text_append(out, insertion->text);
        cursor.needs_marker |= has_own_lines;
    }
    copy_until(&cursor, (unsigned)file->size);
    end_line(out);
}
