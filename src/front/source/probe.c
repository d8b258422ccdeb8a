#include "front/source/probe.h"

#include "base/text.h"

static void write_probe(Arena *arena, Pragma *pragma) {
    Text text = text_new(arena);
    text_printf(&text, " %s" PROBE_FUNCTION "(%zu", pragma->stands_alone ? "" : "if (",
                pragma->probe->order);
    OperandUseVec uses = directive_operands(arena, pragma->directive);
    VEC_EACH (use, uses) {
        unsigned begin = (unsigned)(text.size + sizeof ", (" - 1);
        text_printf(&text, ", (%s)", use->operand->text);
        VEC_PUSH(arena, pragma->operands,
                 (ProbeOperand){begin, (unsigned)text.size - 1, use->operand->place});
    }
    text_append(&text, pragma->stands_alone ? "); " : ")); else ");
    pragma->probe->text = text_string(&text);
}

void probe_insert(Reader *reader, Pragma *pragma, File *file, unsigned offset) {
    Arena *arena = reader->arena;
    pragma->stands_alone = pragma->directive->kind == DIRECTIVE_UPDATE;
    pragma->probe = ARENA_NEW(arena, Insertion);
    *pragma->probe = (Insertion){.offset = offset, .order = reader->probes.count, .pragma = pragma};
    write_probe(arena, pragma);
    VEC_PUSH(arena, file->insertions, pragma->probe);
    VEC_PUSH(arena, reader->probes, pragma);
}

void probe_reject(Reader *reader, Pragma *pragma) {
    if (pragma->directive->kind == DIRECTIVE_ATOMIC && !pragma->stands_alone) {
        pragma->stands_alone = true;
        write_probe(reader->arena, pragma);
    } else if (pragma->probe->text) {
        probe_report_misplaced(reader->diags, pragma->directive->kind, pragma->text.place);
        pragma->probe->text = NULL;
    }
}

/* An operand's parentheses count as part of it. */
static const ProbeOperand *operand_at(const Pragma *pragma, unsigned within) {
    VEC_EACH (operand, pragma->operands)
        if (within + 1 >= operand->begin && within <= operand->end)
            return operand;
    return NULL;
}

bool probe_has_operand_at(const Pragma *pragma, unsigned within) {
    return operand_at(pragma, within) != NULL;
}

Place probe_place(const Pragma *pragma, unsigned within) {
    const ProbeOperand *operand = operand_at(pragma, within);
    if (!operand)
        return pragma->text.place;
    /* The operand's text has lost its comments and extra blanks; follow it as far as it agrees. */
    Place place = operand->place;
    const char *text = pragma->probe->text;
    for (unsigned at = operand->begin; text && at < within && pragma->text.is_in_place &&
                                       text[at] == place.file->text[place.offset];
         at++) {
        place.offset++;
        place.column++;
    }
    return place;
}

void probe_report_misplaced(Diags *diags, DirectiveKind kind, Place place) {
    const char *name = directive_name(kind);
    switch (kind) {
    case DIRECTIVE_LAUNCH:
    case DIRECTIVE_LOOP:
        diag_error(diags, place,
                   "%s must stand right before a 'for' loop; move it there, or write the loop as "
                   "'for (i = start; i < bound; i += step)'",
                   name);
        break;
    case DIRECTIVE_ATOMIC:
        diag_error(diags, place, "%s must stand right before a statement that updates a variable",
                   name);
        break;
    case DIRECTIVE_DATA:
    case DIRECTIVE_DEFAULTS:
        diag_error(diags, place, "%s must stand before a statement that is not a declaration",
                   name);
        diag_note(diags, place, "put braces around the code that it should cover");
        break;
    case DIRECTIVE_UPDATE:
        diag_error(diags, place, "%s must stand directly inside braces, among statements", name);
        diag_note(diags, place, "a compiler that ignores it would otherwise read another program");
        break;
    }
}
