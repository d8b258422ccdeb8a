#include "emit/device/invariants.h"

static const char *spell_load(Invariants *invariants, const Atom *atom) {
    const char *name = map_get(&invariants->loaded, atom);
    if (name)
        return name;
    Arena *arena = invariants->out->arena;
    Printer *printer = invariants->printer;
    const char *pointer = print_expr(printer, atom->expr);
    const char *offset = notate(&invariants->notation, atom->operands[0]);
    if (atom->kind == ATOM_LOAD) {
        name = print_fresh_name(printer, "setting");
        text_line(invariants->out, "const auto %s = gpupp::value_at<%s>(%s, %s);", name,
                  print_type(printer, type_with_const(arena, atom->type, false)), pointer, offset);
    } else {
        name = print_fresh_name(printer, "text_size");
        text_line(invariants->out, "const long %s = gpupp::string_size(%s, %s);", name, pointer,
                  offset);
    }
    map_put(arena, &invariants->loaded, atom, (void *)name);
    return name;
}

static const char *spell_input(const Atom *atom, void *context) {
    Invariants *invariants = context;
    Arena *arena = invariants->out->arena;
    if (atom->kind == ATOM_TRIPS)
        return arena_printf(arena, "%s.trips",
                            invariants->loops.items[poly_constant_term(atom->operands[0])]);
    if (atom->kind != ATOM_INPUT)
        return spell_load(invariants, atom);
    const char *text = print_expr(invariants->printer, atom->expr);
    const bool is_primary = atom->expr->kind == EXPR_SYMBOL || atom->expr->kind == EXPR_MEMBER;
    return is_primary ? text : arena_printf(arena, "(%s)", text);
}

Invariants *invariants_new(Printer *printer, Text *out, StringVec loops) {
    Invariants *invariants = ARENA_NEW(out->arena, Invariants);
    *invariants =
        (Invariants){{out->arena, spell_input, invariants, "gpupp::", "gpupp::wide", false},
                     printer,
                     out,
                     .loops = loops};
    return invariants;
}
