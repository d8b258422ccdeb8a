/* Structs and unions. Those of different inputs are one Record where C calls them compatible. */
#include "base/text.h"
#include "front/lower/length_names.h"
#include "front/lower/program.h"

#include <string.h>

/* The records of one tag, and the inputs that use each: an input's own are all distinct. */
typedef struct Candidate {
    Record *record;
    VEC(const Lowering *) users;
    struct Candidate *next;
} Candidate;

typedef struct {
    Lowering *lower;
    CursorVec cursors;
    VEC(Field) fields; /* without their types */
} Outline;

/* Among the keywords that the declaration begins with, or those of the typedefs behind it. */
static bool says_signed(Arena *arena, CXCursor declaration, CXType type) {
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(declaration);
    CXToken *tokens = NULL;
    unsigned count = 0;
    bool is_found = false;
    clang_tokenize(unit, clang_getCursorExtent(declaration), &tokens, &count);
    for (unsigned i = 0; i < count && clang_getTokenKind(tokens[i]) == CXToken_Keyword; i++)
        is_found |= is_one_of(take_string(arena, clang_getTokenSpelling(unit, tokens[i])),
                              "signed __signed __signed__");
    clang_disposeTokens(unit, tokens, count);
    CXCursor named = clang_getTypeDeclaration(type);
    if (is_found || named.kind != CXCursor_TypedefDecl)
        return is_found || named.kind == CXCursor_EnumDecl;
    return says_signed(arena, named, clang_getTypedefDeclUnderlyingType(named));
}

static enum CXVisitorResult outline_field(CXCursor cursor, CXClientData data) {
    Outline *outline = data;
    Arena *arena = outline->lower->arena;
    const char *name = take_string(arena, clang_getCursorSpelling(cursor));
    bool is_bit_field = clang_Cursor_isBitField(cursor);
    size_t *position = ARENA_NEW(arena, size_t);
    *position = outline->fields.count;
    cursor_map_put(arena, &outline->lower->field_positions, cursor, position);
    VEC_PUSH(arena, outline->cursors, cursor);
    VEC_PUSH(arena, outline->fields,
             (Field){.name = *name && !strpbrk(name, " (") ? name : NULL,
                     .bit_offset = clang_Cursor_getOffsetOfField(cursor),
                     .is_bit_field = is_bit_field,
                     .bit_width = is_bit_field ? clang_getFieldDeclBitWidth(cursor) : 0});
    return CXVisit_Continue;
}

static const Type *field_type(const Outline *outline, size_t index) {
    return lower_type(outline->lower, clang_getCursorType(outline->cursors.items[index]));
}

static bool same_layout(const Record *known, const Record *own, const Outline *outline) {
    if (known->size != own->size || known->align != own->align ||
        known->fields.count != outline->fields.count)
        return false;
    for (size_t i = 0; i < known->fields.count; i++) {
        const Field *a = &known->fields.items[i], *b = &outline->fields.items[i];
        if (strcmp(a->name ? a->name : "", b->name ? b->name : "") != 0 ||
            a->bit_offset != b->bit_offset || a->bit_width != b->bit_width)
            return false;
    }
    return true;
}

/* A field that leads back to the record is compared on the assumption that the two are one. */
static bool is_compatible(Lowering *lower, CXCursor declaration, Record *known, const Record *own,
                          const Outline *outline) {
    if (known->is_union != own->is_union)
        return false;
    if (!known->is_complete || !own->is_complete)
        return true;
    if (!same_layout(known, own, outline))
        return false;
    cursor_map_put(lower->arena, &lower->records, declaration, known);
    for (size_t i = 0; i < known->fields.count; i++)
        if (!type_same(known->fields.items[i].type, field_type(outline, i)))
            return false;
    return true;
}

static bool is_used_by(const Candidate *candidate, const Lowering *lower) {
    VEC_EACH (user, candidate->users)
        if (*user == lower)
            return true;
    return false;
}

static Record describe(Lowering *lower, CXType type, CXCursor declaration) {
    int64_t size = clang_Type_getSizeOf(type);
    Record record = {.place = reader_cursor_place(lower->reader, declaration),
                     .is_union = declaration.kind == CXCursor_UnionDecl,
                     .is_complete = size >= 0,
                     .is_library =
                         clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)),
                     .size = size >= 0 ? size : -1,
                     .align = size >= 0 ? clang_Type_getAlignOf(type) : 1};
    /* One without a tag is spelt as its typedef's name, or by its place in parentheses. */
    const char *spelling =
        take_string(lower->arena, clang_getTypeSpelling(clang_getUnqualifiedType(type)));
    if (!strchr(spelling, '('))
        *(strchr(spelling, ' ') ? &record.tag : &record.name) =
            take_string(lower->arena, clang_getCursorSpelling(declaration));
    return record;
}

static const char *record_key(Arena *arena, const Record *record, const Outline *outline) {
    if (record->tag)
        return record->tag;
    const char *first = outline->fields.count ? outline->fields.items[0].name : NULL;
    return arena_printf(arena, "%s %s", record->name ? record->name : "", first ? first : "");
}

Record *lower_record(Lowering *lower, CXType canonical) {
    Arena *arena = lower->arena;
    CXCursor definition = clang_getTypeDeclaration(canonical);
    CXCursor declaration = clang_getCanonicalCursor(definition);
    Record *record = cursor_map_get(&lower->records, declaration);
    if (record)
        return record;
    Record own = describe(lower, canonical, definition);
    Outline outline = {.lower = lower};
    clang_Type_visitFields(canonical, outline_field, &outline);

    const char *key = record_key(arena, &own, &outline);
    Candidate *match =
        lower->program->opened.count > 1 ? map_get_string(&lower->program->records, key) : NULL;
    while (match && (is_used_by(match, lower) ||
                     !is_compatible(lower, declaration, match->record, &own, &outline)))
        match = match->next;
    if (!match) {
        match = ARENA_NEW(arena, Candidate);
        match->record = ARENA_NEW(arena, Record);
        match->next = map_get_string(&lower->program->records, key);
        map_put_string(arena, &lower->program->records, key, match);
    }
    VEC_PUSH(arena, match->users, lower);
    record = match->record;
    cursor_map_put(arena, &lower->records, declaration, record);
    if (!record->is_complete) {
        *record = own;
        for (size_t i = 0; i < outline.fields.count; i++) {
            Field field = outline.fields.items[i];
            CXCursor cursor = outline.cursors.items[i];
            field.type = with_length_names(arena, field_type(&outline, i), field.name,
                                           reader_cursor_place(lower->reader, cursor));
            field.has_doubtful_sign = lower->reader->input->dialect.has_unsigned_bit_fields &&
                                      field.is_bit_field && field.type->is_signed &&
                                      !says_signed(arena, cursor, clang_getCursorType(cursor));
            VEC_PUSH(arena, record->fields, field);
        }
    }
    if (own.is_complete && (own.tag || own.name) && own.place.file &&
        clang_getCursorSemanticParent(definition).kind == CXCursor_TranslationUnit)
        VEC_PUSH(arena, lower->unit->records, record);
    return record;
}

int64_t field_position(Lowering *lower, CXCursor field) {
    const size_t *position = cursor_map_get(&lower->field_positions, field);
    return position ? (int64_t)*position : -1;
}
