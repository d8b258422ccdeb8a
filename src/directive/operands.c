#include "directive/operands.h"

typedef struct {
    Arena *arena;
    OperandUseVec uses;
} Listing;

static void add(Listing *listing, Operand *operand, OperandRole role, const char *clause) {
    if (operand->text)
        VEC_PUSH(listing->arena, listing->uses, (OperandUse){operand, role, clause});
}

static void add_section(Listing *listing, Section *section, OperandRole bare, const char *clause) {
    add(listing, &section->base, section->length.text ? OPERAND_ARRAY : bare, clause);
    add(listing, &section->start, OPERAND_BOUND, clause);
    add(listing, &section->length, OPERAND_BOUND, clause);
}

OperandUseVec directive_operands(Arena *arena, Directive *directive) {
    Listing listing = {.arena = arena};
    for (int i = 0; i < directive->block_size.count; i++)
        add(&listing, &directive->block_size.axis[i], OPERAND_SIZE, "block_size");
    for (int i = 0; i < directive->grid_size.count; i++)
        add(&listing, &directive->grid_size.axis[i], OPERAND_SIZE, "grid_size");
    add(&listing, &directive->iters_per_thread, OPERAND_SIZE, "iters_per_thread");
    add(&listing, &directive->collapse, OPERAND_DEPTH, "collapse");
    add(&listing, &directive->config, OPERAND_CONFIG, "config");
    add(&listing, &directive->condition, OPERAND_CONDITION, "if");
    VEC_EACH (item, directive->data)
        add_section(&listing, &item->section, OPERAND_ARRAY, data_motion_name(item->motion));
    VEC_EACH (item, directive->reductions) {
        add_section(&listing, &item->target, OPERAND_VARIABLE, "reduce");
        add(&listing, &item->index, OPERAND_VARIABLE, "reduce");
    }
    VEC_EACH (section, directive->privates)
        add_section(&listing, section, OPERAND_VARIABLE, "private");
    return listing.uses;
}
