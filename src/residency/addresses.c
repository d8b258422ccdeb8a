#include "residency/addresses.h"

#include "algebra/notation.h"
#include "base/text.h"
#include "facts/trace/rows.h"
#include "ir/expr.h"

#include <string.h>

enum { POINTERS = 32, REALS = 64, ALL_KINDS = 127, LONGEST_TEXT = 600 };

/* An integer's kind is its size. Characters may be part of anything. */
static unsigned kind_of(const Type *type) {
    if (type->kind == TYPE_POINTER)
        return POINTERS;
    if (type->kind == TYPE_FLOATING || type->kind == TYPE_COMPLEX)
        return REALS;
    return type_is_integer(type) && type->size > 1 ? (unsigned)type->size : ALL_KINDS;
}

static bool is_in_union(const Expr *lvalue) {
    for (; lvalue; lvalue = expr_enclosing_lvalue(lvalue))
        if (lvalue->type->kind == TYPE_RECORD && lvalue->type->record->is_union)
            return true;
    return false;
}

const Symbol *object_variable(const Object *object) {
    if (object->kind != OBJECT_ROOT)
        return NULL;
    const Expr *address = object->address;
    const Expr *whole =
        address->kind == EXPR_UNARY ? address->unary.operand : expr_decayed_array(address);
    return whole && whole->kind == EXPR_SYMBOL ? whole->symbol : NULL;
}

bool is_made_by_unseen_call(const Speller *speller, const Access *access) {
    return access->expr && access->expr->kind == EXPR_CALL &&
           call_read(&speller->placer->functions, access->expr).kind == CALL_UNSEEN;
}

/* An unseen call that could change a pointer has been handed all the data already. */
void speller_pass(Speller *speller, const Access *access) {
    if (!access->is_write || (speller->is_flushed && is_made_by_unseen_call(speller, access)))
        return;
    const bool is_typed =
        access->expr && access->expr->kind != EXPR_CALL && !is_in_union(access->expr);
    Written *written = &speller->written;
    *(object_variable(access->object) ? &written->by_name : &written->by_pointer) |=
        is_typed ? kind_of(access->expr->type) : ALL_KINDS;
}

/* A call that is made once, such as an fread, cannot change what is loaded before it. */
void speller_note_writes(Speller *speller) {
    VEC_EACH (item, speller->trace->accesses) {
        const Access *access = *item;
        if (!access->expr || access->expr->kind != EXPR_CALL || access->within ||
            access->is_detached || speller->trace->has_label)
            speller_pass(speller, access);
    }
}

static bool may_change(const Speller *speller, const Object *object, const Type *type) {
    const Symbol *variable = object_variable(object);
    unsigned written = speller->written.by_pointer;
    if (variable && type_innermost(variable->type)->is_const)
        return false;
    if (variable && !variable->is_address_taken && variable->storage != STORAGE_EXTERNAL)
        written = 0;
    if (!variable || object->is_written)
        written |= speller->written.by_name;
    return speller->calls_writer || (written & kind_of(type)) != 0;
}

static bool is_in_scope(const Speller *speller, const Symbol *symbol) {
    return uses_has(&speller->uses, symbol, NAMED) && !uses_has(&speller->uses, symbol, DECLARED);
}

/* A variable that only a callee names may be hidden here, or not yet declared. */
static const char *spell_global_address(Placer *placer, const Symbol *symbol) {
    if (symbol->is_thread_local ||
        (symbol->storage != STORAGE_EXTERNAL && !map_get(&placer->own->globals, symbol)))
        return NULL;
    const Symbol *known = map_get_string(&placer->own->named_globals, symbol->name);
    if (!known) {
        map_put_string(placer->arena, &placer->own->named_globals, symbol->name, (void *)symbol);
        VEC_PUSH(placer->arena, placer->own->residency.globals, (Symbol *)symbol);
    }
    return known && known != symbol ? NULL
                                    : arena_printf(placer->arena, "gpupp_global_%s", symbol->name);
}

/* A variable of the function that nothing points to, or a member of one. */
static const char *spell_value(const Speller *speller, const Expr *expr) {
    Arena *arena = speller->placer->arena;
    if (expr->kind == EXPR_SYMBOL && is_in_scope(speller, expr->symbol))
        return expr->symbol->host_text ? arena_printf(arena, "(long)(%s)", expr->symbol->host_text)
                                       : expr->symbol->name;
    const char *object =
        expr->kind == EXPR_MEMBER ? spell_value(speller, expr->member.object) : NULL;
    if (!object || !expr->member.field->name)
        return object;
    return arena_printf(arena, "%s.%s", object, expr->member.field->name);
}

static const char *spell_root(const Speller *speller, const Object *root) {
    const Symbol *variable = object_variable(root);
    if (!variable)
        return spell_value(speller, root->address);
    if (!is_in_scope(speller, variable))
        return symbol_is_static(variable) ? spell_global_address(speller->placer, variable) : NULL;
    return arena_printf(speller->placer->arena, "%s%s",
                        variable->type->kind == TYPE_ARRAY ? "" : "&", variable->name);
}

/* It never faults, since the code itself may not get as far as this load. */
static const char *spell_load(Speller *speller, const Object *object, const Poly *offset,
                              const Type *type) {
    if (may_change(speller, object, type) || type->size > type_long.size)
        return NULL;
    const Symbol *variable = object_variable(object);
    if (variable && is_in_scope(speller, variable) && poly_is(offset, 0) &&
        !map_get(&speller->placer->functions.guarded_variables, variable) &&
        !variable->type->is_volatile && !variable->type->is_atomic &&
        (type_same(variable->type, type) ||
         (variable->type->kind == TYPE_POINTER && type->kind == TYPE_POINTER)))
        return variable->name;
    const char *base = spell_base(speller, object, &offset);
    const char *bytes = base ? spell_number(speller, offset) : NULL;
    if (!bytes)
        return NULL;
    return arena_printf(speller->placer->arena, "GPUPP_PEEK(%s, %d, %s, %s)",
                        type->kind == TYPE_POINTER ? "long" : type->spelling,
                        placer_slot(speller->placer, base), base, bytes);
}

static const Object *root_at(const Speller *speller, const Expr *address) {
    VEC_EACH (root, speller->trace->roots)
        if ((*root)->address == address)
            return *root;
    return NULL;
}

static const char *spell_input(const Atom *atom, void *context) {
    Speller *speller = context;
    const Object *root = atom->kind == ATOM_LOAD ? root_at(speller, atom->expr) : NULL;
    const char *text = NULL;
    if (atom->kind == ATOM_INPUT && type_is_integer(atom->expr->type))
        text = spell_value(speller, atom->expr);
    else if (root)
        text = spell_load(speller, root, atom->operands[0], atom->type);
    speller->has_failed |= !text;
    return text ? text : "";
}

static const char *spell(Speller *speller, const Poly *poly,
                         const char *(*write)(const Notation *, const Poly *)) {
    if (!poly || !poly_is_invariant(poly))
        return NULL;
    const Notation notation = {speller->placer->arena, spell_input, speller, "gpupp_",
                               "(gpupp_wide)",         .is_c = true};
    const bool had_failed = speller->has_failed;
    speller->has_failed = false;
    const char *text = write(&notation, poly);
    const bool is_spelt = !speller->has_failed && strlen(text) <= LONGEST_TEXT;
    speller->has_failed = had_failed;
    return is_spelt ? text : NULL;
}

const char *spell_number(Speller *speller, const Poly *number) {
    return spell(speller, number, notate);
}

const char *spell_conditions(Speller *speller, const PolyVec *conditions) {
    StringVec texts = {0};
    VEC_EACH (condition, *conditions) {
        const char *text = spell(speller, *condition, notate_fact);
        if (!text)
            return NULL;
        VEC_PUSH(speller->placer->arena, texts, text);
    }
    return string_join(speller->placer->arena, &texts, " && ");
}

static const char *spell_link(Speller *speller, const Object *link, const Poly **offset) {
    Algebra *algebra = speller->trace->algebra;
    const Split split = split_at_row(algebra, *offset);
    const Wide size = link->element->size > 0 ? link->element->size : 1;
    if (!split.slope || !split.rest || !poly_is_multiple(split.slope, size))
        return NULL;
    *offset = split.rest;
    return spell_load(speller, link->parent,
                      poly_plus(algebra, poly_divided(algebra, split.slope, size), -1),
                      link->leaf->type);
}

const char *spell_base(Speller *speller, const Object *object, const Poly **offset) {
    if (object->kind == OBJECT_LINK)
        return spell_link(speller, object, offset);
    return object->kind == OBJECT_ROOT ? spell_root(speller, object) : NULL;
}
