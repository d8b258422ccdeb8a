/* Defines structs and unions with the host's layout. The IR has offsets but not the attributes or
 * pragmas behind them, so each member gets whatever puts it at its offset. */
#include "emit/cxx/layout.h"
#include "emit/cxx/state.h"

#include <inttypes.h>
#include <string.h>

enum { BYTE = 8 };

typedef struct {
    const char *tag;
    bool stands_alone; /* it is spelt without "struct" */
    bool is_declared;
    Member *members;       /* per field; NULL until it is laid out */
    int64_t end;           /* the first bit after its members */
    int64_t natural_align; /* that its members give it */
} RecordState;

static RecordState *state_of(Printer *printer, const Record *record) {
    return map_entry(printer->arena, &printer->records, record, sizeof(RecordState));
}

static const char *keyword(const Record *record) { return record->is_union ? "union" : "struct"; }

static RecordState *named_state(Printer *printer, const Record *record, const char *fallback) {
    RecordState *state = state_of(printer, record);
    if (state->tag)
        return state;
    const char *wish = record->tag ? record->tag : record->name ? record->name : fallback;
    state->tag = name_tag(printer, wish);
    if (record->name && strcmp(wish, record->name) == 0)
        state->stands_alone = name_claim_tag(printer, state->tag);
    return state;
}

const char *record_spelling(Printer *printer, const Record *record, Spelling how) {
    RecordState *state = named_state(printer, record, "unnamed");
    if (!state->is_declared) {
        state->is_declared = true;
        text_line(&printer->types, "%s %s;", keyword(record), state->tag);
    }
    if (state->stands_alone && how != SPELL_WITHOUT_TYPEDEFS)
        return state->tag;
    return arena_printf(printer->arena, "%s %s", keyword(record), state->tag);
}

static bool is_padding(const Field *field) { return !field->name && field->is_bit_field; }

static int64_t bits_of(const Field *field) {
    if (field->is_bit_field)
        return field->bit_width;
    return field->type->size > 0 ? field->type->size * BYTE : 0;
}

/* The largest member, so that `{}` zeroes the whole union, as C's zero fill does. */
const Field *union_leader(const Record *record) {
    const Field *leader = NULL;
    VEC_EACH (field, record->fields)
        if (!is_padding(field) && (!leader || bits_of(field) > bits_of(leader)))
            leader = field;
    return leader;
}

/* Of the type as it is printed, which leaves out a typedef's own alignment. */
static int64_t printed_align(const Type *type) {
    type = type_innermost(type);
    if (type->kind == TYPE_RECORD)
        return type->record->align;
    if (type->kind == TYPE_COMPLEX)
        return type->target->size;
    int64_t align = type->kind == TYPE_UNSUPPORTED ? type->align : type->size;
    return align > 0 ? align : 1;
}

static int64_t round_up(int64_t value, int64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/* These two return the alignment that the member gives its record. */
static int64_t place_bit_field(const Record *record, const Field *field, int64_t cursor,
                               Member *member) {
    int64_t align = printed_align(field->type);
    int64_t unit = align * BYTE;
    bool straddles = field->bit_offset % unit + field->bit_width > unit;
    member->is_packed = straddles || align > record->align;
    bool moves_on = !member->is_packed && cursor % unit + field->bit_width > unit;
    if ((moves_on ? round_up(cursor, unit) : cursor) != field->bit_offset)
        member->padding_from = cursor;
    if (member->is_packed)
        member->attribute = " __attribute__((packed))";
    return member->is_packed ? 1 : align;
}

static int64_t place_object(Arena *arena, const Record *record, const Field *field, int64_t cursor,
                            Member *member) {
    int64_t natural = printed_align(field->type);
    member->is_packed = natural > record->align || field->bit_offset % (natural * BYTE) != 0;
    int64_t least = member->is_packed ? 1 : natural;
    int64_t align = least;
    while (align < record->align && round_up(cursor, align * BYTE) < field->bit_offset)
        align *= 2;
    if (round_up(cursor, align * BYTE) != field->bit_offset) {
        align = least;
        member->padding_from = cursor;
    }
    if (align > least)
        member->attribute = arena_printf(arena, " __attribute__((%saligned(%" PRId64 ")))",
                                         member->is_packed ? "packed, " : "", align);
    else if (member->is_packed)
        member->attribute = " __attribute__((packed))";
    return align;
}

/* `names` is shared with the anonymous records inside it. */
static void lay_out(Printer *printer, const Record *record, Map *names) {
    RecordState *state = state_of(printer, record);
    state->members = arena_alloc(printer->arena, (record->fields.count + 1) * sizeof(Member));
    state->natural_align = 1;
    const Field *leader = record->is_union ? union_leader(record) : NULL;
    VEC_EACH (field, record->fields) {
        Member *member = &state->members[field - record->fields.items];
        *member = (Member){.attribute = "", .padding_from = -1};
        if (is_padding(field))
            continue;
        int64_t cursor = record->is_union ? 0 : state->end;
        int64_t align = field->is_bit_field
                            ? place_bit_field(record, field, cursor, member)
                            : place_object(printer->arena, record, field, cursor, member);
        if (align > state->natural_align)
            state->natural_align = align;
        if (field->bit_offset + bits_of(field) > state->end)
            state->end = field->bit_offset + bits_of(field);

        /* An attribute needs a name to attach to, and a designator needs one to select. */
        if (field->name || *member->attribute || (leader && field != leader))
            member->name = name_member(printer, names, field->name ? field->name : "part");
        else
            lay_out(printer, field->type->record, names);
    }
}

const Member *record_member(Printer *printer, const Record *record, const Field *field) {
    RecordState *state = state_of(printer, record);
    if (!state->members)
        record_define(printer, record);
    return &state->members[field - record->fields.items];
}

/* Nameless bit-fields, which initialisers skip. */
static void print_padding(Text *out, int64_t from, int64_t to) {
    while (from < to) {
        int64_t next = round_up(from + 1, BYTE) < to ? round_up(from + 1, BYTE) : to;
        text_line(out, "unsigned char : %" PRId64 ";", next - from);
        from = next;
    }
}

typedef struct {
    Printer *printer;
    Text body;
    const char *tag;
    Map names;
    StringVec offsets;
} RecordText;

static void print_record(RecordText *text, const Record *record, const char *tag, int64_t base);

/* In C++ a member may not take the name of a type that its record uses. */
static Spelling member_spelling(const RecordText *text, const Type *type) {
    for (; type; type = type->target) {
        const char *name = type->kind == TYPE_RECORD ? type->record->name : NULL;
        if ((type->alias && map_get_string(&text->names, type->alias)) ||
            (name && map_get_string(&text->names, name)))
            return SPELL_WITHOUT_TYPEDEFS;
    }
    return SPELL_IN_RECORD;
}

/* Not const, or C++ could neither assign the record nor declare one without an initialiser. */
static const Type *member_type(RecordText *text, const Record *record, const Field *field) {
    Printer *printer = text->printer;
    Type *type = ARENA_NEW(printer->arena, Type);
    *type = *type_with_const(printer->arena, field->type, false);
    bool is_last = field == &record->fields.items[record->fields.count - 1];
    if (type->kind == TYPE_ARRAY && type->length <= 0)
        type->length = is_last && record->fields.count > 1 && !record->is_union ? -1 : 0;

    const Type *innermost = type_innermost(type);
    if (innermost->kind == TYPE_RECORD) {
        const char *name = field->name ? field->name : "part";
        named_state(printer, innermost->record,
                    arena_printf(printer->arena, "%s_%s", text->tag, name));
        record_define(printer, innermost->record);
    }
    return type;
}

static void print_member(RecordText *text, const Record *record, const Field *field, int64_t base) {
    Printer *printer = text->printer;
    const Member *member = record_member(printer, record, field);
    int64_t offset = base + (field->bit_offset / BYTE);
    if (member->padding_from >= 0)
        print_padding(&text->body, member->padding_from, field->bit_offset);
    if (!member->name) {
        print_record(text, field->type->record, NULL, offset);
        return;
    }
    const Type *type = member_type(text, record, field);
    const char *declaration =
        spell_declaration(printer, type, member->name, member_spelling(text, type));
    if (field->is_bit_field)
        declaration = arena_printf(printer->arena, "%s : %d", declaration, field->bit_width);
    else if (offset > 0)
        VEC_PUSH(printer->arena, text->offsets,
                 arena_printf(printer->arena, "%s) == %" PRId64, member->name, offset));
    text_line(&text->body, "%s%s;", declaration, member->attribute);
}

static void print_record(RecordText *text, const Record *record, const char *tag, int64_t base) {
    Arena *arena = text->printer->arena;
    const RecordState *state = state_of(text->printer, record);
    const char *align = record->align > state->natural_align
                            ? arena_printf(arena, " alignas(%" PRId64 ")", record->align)
                            : "";
    text_open(&text->body, "%s%s%s%s", keyword(record), align, tag ? " " : "", tag ? tag : "");
    const Field *leader = record->is_union ? union_leader(record) : NULL;
    if (leader)
        print_member(text, record, leader, base);
    VEC_EACH (field, record->fields)
        if (field != leader && !is_padding(field))
            print_member(text, record, field, base);

    bool falls_short = round_up(state->end, record->align * BYTE) < record->size * BYTE;
    if (record->fields.count == 0 || (falls_short && record->is_union))
        text_line(&text->body, "char %s[%" PRId64 "];",
                  name_member(text->printer, &text->names, "padding"), record->size);
    else if (falls_short)
        print_padding(&text->body, state->end, record->size * BYTE);
    text_close(&text->body, ";");
}

static void print_assertion(RecordText *text, const Record *record) {
    Printer *printer = text->printer;
    const char *type = record_spelling(printer, record, SPELL_IN_RECORD);
    Text test = text_new(printer->arena);
    text_printf(&test, "sizeof(%s) == %" PRId64 " && alignof(%s) == %" PRId64, type, record->size,
                type, record->align);
    VEC_EACH (offset, text->offsets)
        text_printf(&test, " && offsetof(%s, %s", type, *offset);
    code_line(&text->body, "static_assert(%s);", text_string(&test));
}

void record_define(Printer *printer, const Record *record) {
    RecordState *state = state_of(printer, record);
    if (state->members || !record->is_complete)
        return;
    RecordText text = {.printer = printer,
                       .body = text_new(printer->arena),
                       .tag = named_state(printer, record, "unnamed")->tag};
    map_put_string(printer->arena, &text.names, text.tag, state);
    lay_out(printer, record, &text.names);
    print_record(&text, record, text.tag, 0);
    state->is_declared = true;
    print_assertion(&text, record);

    text_gap(&printer->types);
    text_append(&printer->types, text_string(&text.body));
    text_gap(&printer->types);
    VEC_PUSH(printer->arena, printer->asserted, record);
}
