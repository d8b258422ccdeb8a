/* Initialisers come from libclang as they were written. This is C's walk over the "current
 * object", which gives every value its position. */
#include "front/lower/lower.h"

#include <stdlib.h>

enum { LONGEST_RANGE = 1 << 20 };

/* An object being initialised: either whole, or by its parts. */
typedef struct Object {
    const Type *type;
    int64_t position; /* in its parent */
    Expr *value;
    VEC(struct Object *) parts;
    Map by_position;
} Object;

/* A part of an aggregate. */
typedef struct {
    Object *object;
    int64_t position;
} Step;

typedef VEC(Step) Path;

typedef struct {
    Lowering *lower;
    const char *problem;
    int64_t repeats; /* values that ranges have added */
} Walk;

static bool is_aggregate(const Type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

static int64_t part_count(const Type *type) {
    return type->kind == TYPE_ARRAY ? type->length : (int64_t)type->record->fields.count;
}

static bool is_union(const Type *type) {
    return type->kind == TYPE_RECORD && type->record->is_union;
}

/* A bit-field without a name takes no value. */
static int64_t first_part_from(const Type *type, int64_t position) {
    while (type->kind == TYPE_RECORD && position < part_count(type) &&
           type->record->fields.items[position].is_bit_field &&
           !type->record->fields.items[position].name)
        position++;
    return position;
}

static void clear(Object *object) {
    *object = (Object){.type = object->type, .position = object->position};
}

static Object *part_at(Walk *walk, Step step) {
    Arena *arena = walk->lower->arena;
    Object *parent = step.object;
    if (parent->value)
        walk->problem = "an initialiser that overrides part of a struct's value";
    Object *part = map_get(&parent->by_position, offset_key((size_t)step.position));
    if (part)
        return part;
    if (is_union(parent->type))
        clear(parent);
    part = ARENA_NEW(arena, Object);
    part->position = step.position;
    part->type = parent->type->kind == TYPE_ARRAY
                     ? parent->type->target
                     : parent->type->record->fields.items[step.position].type;
    if (part->type->size < 0)
        walk->problem = "an initialiser of a flexible array member";
    VEC_PUSH(arena, parent->parts, part);
    map_put(arena, &parent->by_position, offset_key((size_t)step.position), part);
    return part;
}

static Step *last_step(const Path *path) { return &path->items[path->count - 1]; }

static bool is_past_end(const Path *path) {
    return last_step(path)->position >= part_count(last_step(path)->object->type);
}

static void advance(Path *path) {
    for (;;) {
        Step *step = last_step(path);
        const Type *type = step->object->type;
        step->position =
            is_union(type) ? part_count(type) : first_part_from(type, step->position + 1);
        if (path->count == 1 || !is_past_end(path))
            return;
        path->count--;
    }
}

static bool fills_whole(const Type *type, const Expr *value) {
    if (type->kind == TYPE_ARRAY)
        return value->type->kind == TYPE_ARRAY && type_is_integer(type->target);
    return type->kind != TYPE_RECORD || type_same(type, value->type);
}

static void fill_with_value(Walk *walk, Object *object, Expr *value) {
    Lowering *lower = walk->lower;
    clear(object);
    if (object->type->kind != TYPE_ARRAY) {
        object->value = converted(lower, object->type, value);
    } else if (value->kind != EXPR_STRING) {
        walk->problem = "a wide string";
    } else {
        for (int64_t i = 0; i < object->type->length && (size_t)i < value->string.size; i++)
            part_at(walk, (Step){object, i})->value = expr_integer(
                lower->arena, object->type->target, value->string.bytes[i], value->place);
    }
}

static void fill_with_list(Walk *walk, Object *object, const Node *list);

/* Where braces are left out, a value goes to the first part that it can fill. */
static void fill_at(Walk *walk, Path *path, Node *node, Expr *value) {
    Object *part = part_at(walk, *last_step(path));
    if (!value) {
        fill_with_list(walk, part, node);
        return;
    }
    while (!walk->problem && !fills_whole(part->type, value)) {
        VEC_PUSH(walk->lower->arena, *path, (Step){part, first_part_from(part->type, 0)});
        if (is_past_end(path))
            walk->problem = "an initialiser of an empty struct or array";
        else
            part = part_at(walk, *last_step(path));
    }
    if (!walk->problem)
        fill_with_value(walk, part, value);
}

/* NULL for a list in braces. */
static Expr *value_of(Walk *walk, Node *node) {
    return node->kind == CXCursor_InitListExpr ? NULL : lower_expr(walk->lower, node);
}

static bool is_designated(const Node *node) {
    return node->kind == CXCursor_UnexposedExpr && node->children.count >= 2 &&
           node_clang_type(node).kind == CXType_Void;
}

typedef struct {
    CXCursor field; /* or a null cursor, and the positions */
    int64_t low, high;
} Designator;

typedef VEC(Designator) DesignatorVec;

/* `[1][2]` and `[1 ... 2]` have the same children, so the text must tell. Returns how many
 * children the next pair of brackets accounts for, or 0 if the text has no more. */
static int read_brackets(Spelling *spelling) {
    int depth = 0, count = 1;
    for (const FileToken *token = spelling_next(spelling); token; token = spelling_next(spelling)) {
        int nesting = token_nesting(spelling->file->source.text, token->token);
        if (depth == 0 && file_token_is(spelling->file, token, "="))
            break;
        depth += nesting;
        count += depth == 1 && file_token_is(spelling->file, token, "...");
        if (depth == 0 && nesting < 0)
            return count;
    }
    return 0;
}

static DesignatorVec read_designators(Walk *walk, const Node *node) {
    Node **children = node->children.items;
    size_t count = node->children.count - 1;
    Spelling spelling = count > 1 ? spelling_of(walk->lower->reader, node) : (Spelling){0};
    DesignatorVec designators = {0};
    for (size_t i = 0; i < count; i++) {
        Designator designator = {.field = clang_getCursorReferenced(children[i]->cursor)};
        if (node_is_expression(children[i])) {
            designator.field = clang_getNullCursor();
            int used = read_brackets(&spelling);
            bool may_be_range = i + 1 < count && node_is_expression(children[i + 1]);
            if (!node_constant(children[i], &designator.low) || (may_be_range && used == 0))
                walk->problem = "a designator that macros have put together";
            designator.high = designator.low;
            if (may_be_range && used == 2)
                node_constant(children[++i], &designator.high);
        }
        VEC_PUSH(walk->lower->arena, designators, designator);
    }
    return designators;
}

static void fill_designated(Walk *walk, Path *path, Object *object, const Designator *designator,
                            size_t count, Node *node) {
    int64_t low = designator->low, high = designator->high;
    if (!clang_Cursor_isNull(designator->field))
        low = high = field_position(walk->lower, designator->field);
    if (!is_aggregate(object->type) || low < 0 || high >= part_count(object->type))
        walk->problem = "a designator of this kind";
    else if ((walk->repeats += high - low) > LONGEST_RANGE)
        walk->problem = "a range of more than a million elements in an initialiser";
    size_t depth = path->count;
    for (int64_t position = low; !walk->problem && position <= high; position++) {
        path->count = depth;
        VEC_PUSH(walk->lower->arena, *path, (Step){object, position});
        if (count > 1)
            fill_designated(walk, path, part_at(walk, *last_step(path)), designator + 1, count - 1,
                            node);
        else
            fill_at(walk, path, node, value_of(walk, node));
    }
}

static bool has_call_or_assignment(Node *node) {
    enum CXUnaryOperatorKind op = node_unary_operator(node);
    if (node->kind == CXCursor_CallExpr || node->kind == CXCursor_CompoundAssignOperator ||
        node_binary_operator(node) == CXBinaryOperator_Assign ||
        (op != CXUnaryOperator_Invalid && op <= CXUnaryOperator_PreDec))
        return true;
    VEC_EACH (child, node->children)
        if (has_call_or_assignment(*child))
            return true;
    return false;
}

static void fill_with_item(Walk *walk, Path *path, Node *item) {
    if (!is_designated(item)) {
        if (!is_past_end(path))
            fill_at(walk, path, item, value_of(walk, item));
        return;
    }
    DesignatorVec designators = read_designators(walk, item);
    VEC_EACH (designator, designators)
        if (designator->high > designator->low && has_call_or_assignment(node_last_child(item)))
            walk->problem = "a range of elements whose initialiser calls or assigns";
    if (walk->problem || designators.count == 0)
        return;
    Object *object = path->items[0].object;
    path->count = 0;
    fill_designated(walk, path, object, designators.items, designators.count,
                    node_last_child(item));
}

static bool is_string_for(Lowering *lower, const Type *type, Node *node) {
    return type->kind == TYPE_ARRAY && type_is_integer(type->target) &&
           node_stripped(node)->kind == CXCursor_StringLiteral &&
           lower_type(lower, node_clang_type(node))->kind == TYPE_ARRAY;
}

static void fill_with_list(Walk *walk, Object *object, const Node *list) {
    Lowering *lower = walk->lower;
    Node *first = list->children.count ? list->children.items[0] : NULL;
    const Type *type = object->type;
    clear(object);
    if (!is_aggregate(type)) {
        if (!type_is_scalar(type) || (type->kind == TYPE_COMPLEX && list->children.count > 1))
            walk->problem = "an initialiser of this type";
        else if (list->children.count == 0)
            fill_with_value(walk, object, expr_integer(lower->arena, &type_int, 0, list->place));
        else if (first->kind == CXCursor_InitListExpr)
            fill_with_list(walk, object, first);
        else
            fill_with_value(walk, object, lower_expr(lower, first));
        return;
    }
    if (list->children.count == 1 && is_string_for(lower, type, first)) {
        fill_with_value(walk, object, lower_expr(lower, first));
        return;
    }
    Path path = {0};
    VEC_PUSH(lower->arena, path, (Step){object, first_part_from(type, 0)});
    VEC_EACH (item, list->children) {
        fill_with_item(walk, &path, *item);
        if (walk->problem)
            return;
        advance(&path);
    }
}

static int by_position(const void *left, const void *right) {
    const Object *a = *(Object *const *)left, *b = *(Object *const *)right;
    return (a->position > b->position) - (a->position < b->position);
}

static Expr *finished(Lowering *lower, Object *object, Place place) {
    if (object->value)
        return object->value;
    Expr *expr = expr_new(lower->arena, EXPR_INITIALIZER, object->type, place);
    if (object->parts.count > 1)
        qsort((void *)object->parts.items, object->parts.count, sizeof(Object *), by_position);
    VEC_EACH (part, object->parts)
        VEC_PUSH(lower->arena, expr->initializer,
                 (InitializerItem){(*part)->position, finished(lower, *part, place)});
    return expr;
}

static void collect_values(Lowering *lower, Node *node, ExprVec *values) {
    if (is_designated(node))
        collect_values(lower, node_last_child(node), values);
    else if (node->kind != CXCursor_InitListExpr)
        VEC_PUSH(lower->arena, *values, lower_expr(lower, node));
    else
        VEC_EACH (child, node->children)
            collect_values(lower, *child, values);
}

Expr *lower_initializer(Lowering *lower, Node *node, const Type *type) {
    Walk walk = {.lower = lower};
    Object object = {.type = type};
    if (node->kind == CXCursor_InitListExpr)
        fill_with_list(&walk, &object, node);
    else if (type->kind == TYPE_ARRAY && node_stripped(node)->kind == CXCursor_CompoundLiteralExpr)
        fill_with_list(&walk, &object, node_last_child(node_stripped(node)));
    else
        fill_with_value(&walk, &object, lower_expr(lower, node));
    if (!walk.problem)
        return finished(lower, &object, node->place);
    Expr *expr = unsupported_expr(lower, walk.problem, type, node->place);
    collect_values(lower, node, &expr->unsupported.operands);
    return expr;
}
