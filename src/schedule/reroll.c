/* Makes a loop whose body holds a copy of its statements for each of several values of the counter
 * run one copy, for every value. The copies may be jammed into inner loops, and each may have
 * variables of its own. A loop for the remainder is taken in. */
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "schedule/untuner.h"

enum { MOST_COPIES = 16, MOST_STATEMENTS = 200 };

typedef struct {
    Stmt *stmt;
    const Stmt *block;
    int copy;      /* -1 until it is known */
    size_t family; /* the number of the statement that it is a copy of */
} Item;

typedef struct {
    Symbol *first, *own;
    int copy;
} Renaming;

typedef VEC(Renaming) Renamings;

typedef struct {
    const Untuner *untuner;
    const Range *range;
    int copies;
    VEC(Item) leaves;
    Uses set;     /* by the leaves */
    Uses headers; /* of the loops around them */
    Renamings names;
} Roller;

static void list_leaves(Roller *roller, Stmt *block) {
    VEC_EACH (item, block->block) {
        Stmt *stmt = *item, header = *stmt;
        if (stmt->kind == STMT_FOR)
            header.loop.body = NULL;
        if (stmt->kind == STMT_FOR && !stmt_mentions(&header, roller->range->counter)) {
            uses_add(&roller->headers, &header, NULL);
            list_leaves(roller, stmt->loop.body);
        } else if (stmt->kind == STMT_BLOCK)
            list_leaves(roller, stmt);
        else if (stmt->kind != STMT_EMPTY) {
            VEC_PUSH(roller->untuner->arena, roller->leaves, (Item){stmt, block, .copy = -1});
            uses_add(&roller->set, stmt, NULL);
        }
    }
}

static SymbolVec variables_of(Arena *arena, Stmt *stmt, const Uses *set) {
    const Uses uses = uses_of(arena, NULL, stmt, NULL);
    SymbolVec variables = {0};
    VEC_EACH (symbol, uses.symbols)
        if (uses_has(set, *symbol, ASSIGNED | DECLARED) && (*symbol)->type->kind != TYPE_ARRAY)
            VEC_PUSH(arena, variables, *symbol);
    return variables;
}

static bool rename_in_expr(Expr *expr, void *names) {
    if (expr->kind == EXPR_SYMBOL && map_get(names, expr->symbol))
        expr->symbol = map_get(names, expr->symbol);
    return true;
}

static bool rename_in_stmt(Stmt *stmt, void *names) {
    if (stmt->kind == STMT_DECLARE && map_get(names, stmt->declare.symbol))
        stmt->declare.symbol = map_get(names, stmt->declare.symbol);
    return true;
}

/* With each of the variables `own` of `code` in place of its counterpart. */
static bool is_copy(const Untuner *untuner, Stmt *code, SymbolVec own, const Stmt *model,
                    SymbolVec of_model) {
    Map names = {0};
    for (size_t i = 0; i < own.count && own.count == of_model.count; i++) {
        if (!type_same(own.items[i]->type, of_model.items[i]->type))
            return false;
        map_put(untuner->arena, &names, own.items[i], of_model.items[i]);
    }
    walk_stmt(&(Walker){rename_in_stmt, rename_in_expr, &names}, code);
    return own.count == of_model.count && have_same_effect(untuner, code, model);
}

static bool agrees(const Renamings *names, Renaming next) {
    VEC_EACH (known, *names)
        if (known->copy == next.copy && (known->first == next.first) != (known->own == next.own))
            return false;
    return true;
}

static Item *find_copy(Roller *roller, const Item *first, int copy) {
    const Untuner *untuner = roller->untuner;
    Arena *arena = untuner->arena;
    const SymbolVec variables = variables_of(arena, first->stmt, &roller->set);
    VEC_EACH (leaf, roller->leaves) {
        if (leaf->copy >= 0 || leaf->block != first->block)
            continue;
        const SymbolVec own = variables_of(arena, leaf->stmt, &roller->set);
        bool fits = own.count == variables.count;
        for (size_t i = 0; fits && i < own.count; i++)
            fits = agrees(&roller->names, (Renaming){variables.items[i], own.items[i], copy});
        if (!fits || !is_copy(untuner,
                              shifted(untuner, first->stmt, roller->range->counter,
                                      poly_constant(untuner->algebra, copy)),
                              variables, leaf->stmt, own))
            continue;
        for (size_t i = 0; i < own.count; i++)
            VEC_PUSH(arena, roller->names, (Renaming){variables.items[i], own.items[i], copy});
        return leaf;
    }
    return NULL;
}

static void find_family(Roller *roller, Item *first) {
    const size_t known = roller->names.count;
    Item *members[MOST_COPIES] = {0};
    int count = 0;
    for (Item *next = first; next;
         next = count < roller->copies ? find_copy(roller, first, count) : NULL) {
        next->copy = count;
        next->family = (size_t)(first - roller->leaves.items);
        members[count++] = next;
    }
    if (count == roller->copies)
        return;
    roller->names.count = known;
    while (count > 0)
        members[--count]->copy = -1;
}

static bool is_of_first_copy(const Roller *roller, Stmt *stmt) {
    VEC_EACH (name, roller->names)
        if (stmt_mentions(stmt, name->first) ||
            (stmt->kind == STMT_DECLARE && stmt->declare.symbol == name->first))
            return true;
    return false;
}

/* Those that name the counter tell whose the variables are. */
static bool find_families(Roller *roller) {
    VEC_EACH (leaf, roller->leaves)
        if (leaf->copy < 0 && stmt_mentions(leaf->stmt, roller->range->counter))
            find_family(roller, leaf);
    VEC_EACH (leaf, roller->leaves)
        if (leaf->copy < 0 && is_of_first_copy(roller, leaf->stmt))
            find_family(roller, leaf);
    size_t next[MOST_COPIES] = {0};
    VEC_EACH (leaf, roller->leaves) {
        if (leaf->copy < 0 || leaf->family < next[leaf->copy])
            return false;
        next[leaf->copy] = leaf->family;
    }
    return true;
}

static bool are_in_order(const Roller *roller) {
    VEC_EACH (leaf, roller->leaves)
        if (leaf > roller->leaves.items &&
            (leaf->block != leaf[-1].block || leaf->copy < leaf[-1].copy))
            return false;
    return true;
}

/* A variable is either every copy's, which must then follow each other, or of no use outside. */
static bool have_sound_variables(const Roller *roller, Stmt *rest) {
    Stmt *loop = roller->range->loop;
    const Stmt kept[] = {*loop, rest ? *rest : *loop};
    loop->kind = (rest ? rest : loop)->kind = STMT_EMPTY;
    const Uses outside = uses_of(roller->untuner->arena, NULL, roller->untuner->root, NULL);
    *(rest ? rest : loop) = kept[1];
    *loop = kept[0];
    VEC_EACH (name, roller->names) {
        const bool is_common = name->first == name->own;
        if (uses_has(&roller->headers, name->first, MENTIONED) ||
            uses_has(&roller->headers, name->own, MENTIONED))
            return false;
        if (is_common ? !are_in_order(roller)
                      : uses_has(&outside, name->first, MENTIONED) ||
                            uses_has(&outside, name->own, MENTIONED))
            return false;
        VEC_EACH (other, roller->names)
            if ((other->first == name->first && (other->first == other->own) != is_common) ||
                (!is_common && (other->first == name->own ||
                                (other->own == name->own && other->copy != name->copy))))
                return false;
    }
    return true;
}

/* What must be shown of such a loop could not be, once it was gone. */
static bool holds_merged(const Untuner *untuner, Stmt *code) {
    const StmtVec loops = loops_in(untuner->arena, code);
    VEC_EACH (loop, loops)
        VEC_EACH (merged, untuner->made->merged)
            if (is_same_loop(*loop, merged->loop))
                return true;
    return false;
}

/* Whether the loop covers all from where this one ends, with the same body. */
static bool is_remainder(Untuner *untuner, const Range *range, Stmt *body, const Range *rest) {
    Arena *arena = untuner->arena;
    Algebra *algebra = untuner->algebra;
    if (!poly_is(rest->step, 1) || rest->ends.count > 1 || holds_merged(untuner, rest->loop))
        return false;
    Stmt *copy = stmt_clone(arena, rest->loop->loop.body);
    const Uses of_copy = uses_of(arena, NULL, copy, NULL),
               of_body = uses_of(arena, NULL, body, NULL);
    SymbolVec own = variables_of(arena, copy, &of_copy),
              models = variables_of(arena, body, &of_body);
    for (size_t i = 0; i < own.count && i < models.count; i++)
        if (own.items[i] != models.items[i] && !uses_has(&of_copy, own.items[i], DECLARED))
            return false;
    VEC_PUSH(arena, own, rest->counter);
    VEC_PUSH(arena, models, range->counter);
    if (!is_copy(untuner, copy, own, body, models))
        return false;
    const Poly *end = exact_end(untuner, range), *last = rest->ends.items[0];
    if (rest->start ? rest->start != end : rest->counter != range->counter)
        return false;
    const Poly *overrun = poly_subtract(
        algebra, poly_add(algebra, range->ends.items[0], range->step), poly_plus(algebra, last, 1));
    return (poly_is_constant(overrun)
                ? assume_not_positive(untuner, overrun)
                : assume_not_positive(untuner, poly_subtract(algebra, end, last))) &&
           (!rest->start ||
            assume_not_positive(untuner, poly_subtract(algebra, range->start, end)));
}

/* Rows whose length is `n` can be told apart only if the end is that. */
static const Poly *end_without_remainder(Untuner *untuner, const Range *range, int copies) {
    Algebra *algebra = untuner->algebra;
    const Poly *end = range->ends.items[0], *length = poly_subtract(algebra, end, range->start);
    const Wide excess = length ? poly_constant_term(length) % copies : 0,
               gap = excess > 0 ? copies - excess : -excess;
    return range->loop != untuner->root &&
                   assume_multiple(untuner, poly_plus(algebra, length, gap), range->step)
               ? poly_plus(algebra, end, gap)
               : exact_end(untuner, range);
}

bool reroll(Untuner *untuner, const Range *range, Stmt *rest) {
    Arena *arena = untuner->arena;
    const Wide copies = poly_is_constant(range->step) ? poly_constant_term(range->step) : 0;
    if (copies < 2 || copies > MOST_COPIES || range->ends.count > 1)
        return false;
    Roller roller = {untuner, range, (int)copies, .set = uses_of(arena, NULL, NULL, NULL),
                     .headers = uses_of(arena, NULL, NULL, NULL)};
    Stmt *body = stmt_clone(arena, range->loop->loop.body);
    list_leaves(&roller, body);
    if (roller.leaves.count == 0 || roller.leaves.count > MOST_STATEMENTS ||
        !find_families(&roller))
        return false;
    VEC_EACH (leaf, roller.leaves)
        if (leaf->copy > 0)
            leaf->stmt->kind = STMT_EMPTY;
    const bool is_in_order = are_in_order(&roller),
               is_jammed = !is_in_order || roller.leaves.items->block != body;
    flatten_body(arena, &body);
    Range remainder, whole = *range;
    const bool has_rest = rest && read_range(untuner, rest, &remainder) &&
                          is_remainder(untuner, range, body, &remainder);
    whole.step = poly_constant(untuner->algebra, 1);
    whole.ends = (PolyVec){0};
    VEC_PUSH(arena, whole.ends,
             has_rest ? remainder.ends.items[0]
                      : end_without_remainder(untuner, range, roller.copies));
    if (!have_sound_variables(&roller, has_rest ? rest : NULL) || !write_range(untuner, &whole))
        return false;
    range->loop->loop.body = body;
    if (has_rest)
        rest->kind = STMT_EMPTY;
    if (is_jammed)
        VEC_PUSH(arena, untuner->made->merged, (Merged){range->loop, is_in_order});
    return true;
}
