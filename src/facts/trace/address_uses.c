#include "facts/trace/address_uses.h"

#include "ir/expr.h"

typedef struct {
    Compiler *compiler;
    const Nest *launch;
    ObjectVec followed;
} Settler;

/* The objects whose addresses may meet at one place. */
typedef struct {
    const Expr *expr;
    ObjectVec objects;
    bool needs_device_addresses;
} Meeting;

static void list_followed(Settler *settler, const Object *object) {
    VEC_EACH (link, object->links)
        if (link_is_followed(*link)) {
            VEC_PUSH(settler->compiler->arena, settler->followed, *link);
            list_followed(settler, *link);
        }
}

static bool stays_the_hosts(const Object *object) {
    return object->kind == OBJECT_WILD || (object->parent && !link_is_followed(object));
}

/* Two pointers may lead to one table, in which the runtime then translates the member for both. */
static bool may_be_translated(const Settler *settler, const Object *link) {
    VEC_EACH (other, settler->followed)
        if ((*other)->leaf->field == link->leaf->field &&
            type_same((*other)->leaf->type, link->leaf->type))
            return true;
    return false;
}

static bool needs_device_addresses(const Settler *settler, const Meeting *meeting) {
    bool has_root = false;
    VEC_EACH (object, meeting->objects) {
        if ((*object)->kind == OBJECT_LINK && may_be_translated(settler, *object))
            return true;
        has_root |= (*object)->kind == OBJECT_ROOT && !stays_the_hosts(*object);
    }
    return has_root && meeting->needs_device_addresses;
}

/* Returns whether there was a link left to follow. */
static bool follow_links(Settler *settler, const Meeting *meeting) {
    const bool follows_all = needs_device_addresses(settler, meeting);
    const size_t before = settler->followed.count;
    VEC_EACH (item, meeting->objects) {
        Object *link = *item;
        if (link->kind != OBJECT_WILD && stays_the_hosts(link) &&
            (follows_all || may_be_translated(settler, link))) {
            link->is_read = true;
            VEC_PUSH(settler->compiler->arena, settler->followed, link);
        }
    }
    return settler->followed.count > before;
}

static bool is_passed_by_value(const Nest *launch, const Object *object) {
    const Variable *variable =
        object->kind == OBJECT_VARIABLE ? nest_variable(launch, object->symbol) : NULL;
    return variable && variable->role == ROLE_VALUE;
}

static void check_meeting(const Settler *settler, const Meeting *meeting) {
    const Object *wild = NULL, *copy = NULL;
    bool has_outer_pointer = false;
    VEC_EACH (object, meeting->objects) {
        wild = (*object)->kind == OBJECT_WILD ? *object : wild;
        copy = is_passed_by_value(settler->launch, *object) ? *object : copy;
        has_outer_pointer |=
            (*object)->kind != OBJECT_VARIABLE && (*object)->kind != OBJECT_LITERAL;
    }
    Diags *diags = settler->compiler->diags;
    const Place place = meeting->expr->place;
    if (wild && needs_device_addresses(settler, meeting))
        diag_error(diags, place,
                   "cannot relate a pointer that the loop follows to one that it cannot follow "
                   "(%s); store and compare indices instead",
                   wild->problem);
    else if (copy && has_outer_pointer)
        diag_error(diags, place,
                   "the kernel has a copy of '%s', whose address differs; put '&%s' in a variable "
                   "before the loop, and use that",
                   copy->name, copy->name);
}

static void join(Arena *arena, Meeting *meeting, const AddressUse *use) {
    meeting->expr = use->expr;
    meeting->needs_device_addresses = use->is_header;
    for (int side = 0; side < 2; side++)
        VEC_EACH (object, use->sides[side])
            VEC_PUSH(arena, meeting->objects, *object);
}

static bool is_conversion(const AddressUse *use) { return use->expr->kind == EXPR_CONVERT; }

static bool meets_host_address(const AddressUse *use) {
    for (int side = 0; side < 2; side++)
        VEC_EACH (object, use->sides[side])
            if (stays_the_hosts(*object))
                return true;
    return false;
}

void settle_address_uses(Compiler *compiler, const Nest *launch, const Trace *trace) {
    Arena *arena = compiler->arena;
    Settler settler = {compiler, launch, {0}};
    VEC_EACH (root, trace->roots)
        if (!(*root)->parent)
            list_followed(&settler, *root);

    /* One for each use, and a last one for all addresses that meet as integers. */
    const size_t count = trace->address_uses.count;
    Meeting *meetings = arena_alloc(arena, (count + 1) * sizeof *meetings);
    for (size_t i = 0; i < count; i++) {
        const AddressUse *use = trace->address_uses.items[i];
        if (!is_conversion(use) || trace->relates_integer_addresses)
            join(arena, &meetings[is_conversion(use) ? count : i], use);
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i <= count; i++)
            has_changed |= follow_links(&settler, &meetings[i]);
    }
    for (size_t i = 0; i <= count; i++)
        if (meetings[i].expr)
            check_meeting(&settler, &meetings[i]);
    for (size_t i = 0; i < count; i++) {
        AddressUse *use = trace->address_uses.items[i];
        use->is_on_host = is_conversion(use) ? !needs_device_addresses(&settler, &meetings[count])
                                             : meets_host_address(use) && !use->is_header;
    }
}
