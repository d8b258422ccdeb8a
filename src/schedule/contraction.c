/* Reads a nest as parallel loops, then a start, serial loops and a finish. */
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "schedule/contractor.h"

enum { MOST_PARALLEL_LOOPS = 8, MOST_SUMS = 4, HEAVIEST_STEP = 40, HEAVIEST_FINISH = 300 };

static int64_t terms_width(const Side *side) {
    return (int64_t)side->terms.count * side->terms.items[0]->type->size;
}

int64_t contraction_width(const Contraction *contraction) {
    const int64_t rows = terms_width(&contraction->rows),
                  columns = terms_width(&contraction->columns);
    const int64_t terms = rows > columns ? rows : columns,
                  sum = (int64_t)contraction->sums.count * contraction->sums.items[0]->type->size;
    return terms > sum ? terms : sum;
}

void contraction_add_uses(const Contraction *contraction, Uses *uses) {
    const Loops *groups[] = {&contraction->batch, &contraction->rows.loops,
                             &contraction->columns.loops, &contraction->depth};
    Stmt *const parts[] = {contraction->start, contraction->step, contraction->finish,
                           contraction->before_row, contraction->after_row};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        VEC_EACH (loop, *groups[i]) {
            uses_add(uses, NULL, loop->start);
            uses_add(uses, NULL, loop->step);
            if (!is_same_loop(loop->stmt, contraction->marked_loop))
                uses_add(uses, NULL, loop->bound);
        }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        uses_add(uses, parts[i], NULL);
    VEC_EACH (term, contraction->rows.terms)
        uses_add(uses, NULL, *term);
    VEC_EACH (term, contraction->columns.terms)
        uses_add(uses, NULL, *term);
}

void tiling_add_uses(const Tiling *tiling, Uses *uses) {
    VEC_EACH (part, tiling->parts)
        contraction_add_uses(*part, uses);
    VEC_EACH (array, tiling->arrays)
        uses_add(uses, NULL, array->length);
}

static bool deepen(Stmt *stmt, void *deepest) {
    if (stmt->kind != STMT_FOR)
        return true;
    const int depth = 1 + loop_depth(stmt->loop.body);
    *(int *)deepest = depth > *(int *)deepest ? depth : *(int *)deepest;
    return false;
}

int loop_depth(Stmt *code) {
    int deepest = 0;
    walk_stmt(&(Walker){.stmt = deepen, .context = &deepest}, code);
    return deepest;
}

bool has_fixed_header(const Arranger *arranger, const LoopForm *loop) {
    return is_known_early(arranger, loop->start) && is_known_early(arranger, loop->bound) &&
           is_known_early(arranger, loop->step);
}

static bool reads_fixed_loop(const Arranger *arranger, const Stmt *stmt, LoopForm *form) {
    return loop_counts(arranger->arena, stmt, form) && stmt->loop.init.count == 1 &&
           !loop_may_not_end(form) && type_is_integer(form->counter->type) &&
           form->counter->type->size <= type_long.size &&
           form->bound->type->size <= type_long.size && has_fixed_header(arranger, form);
}

/* Whether it is the counter, plus or minus what is fixed; or the reverse. */
static bool moves_with(const Arranger *arranger, const Expr *limit, const Symbol *counter) {
    if (!limit->type->is_signed || !type_is_integer(limit->type))
        return false;
    if (limit->kind == EXPR_CONVERT)
        return type_holds_values_of(limit->type, limit->convert.operand->type) &&
               moves_with(arranger, limit->convert.operand, counter);
    if (limit->kind != EXPR_BINARY ||
        (limit->binary.op != BINARY_ADD && limit->binary.op != BINARY_SUBTRACT))
        return limit->kind == EXPR_SYMBOL && limit->symbol == counter;
    const bool is_left_fixed = is_known_early(arranger, limit->binary.left);
    return (is_left_fixed || is_known_early(arranger, limit->binary.right)) &&
           moves_with(arranger, is_left_fixed ? limit->binary.right : limit->binary.left, counter);
}

bool counts_by_one(const LoopForm *loop) {
    int64_t step = 0;
    return !loop->counts_down && expr_constant(loop->step, &step) && step == 1 &&
           loop->counter->type->is_signed &&
           (loop->test == BINARY_LESS || loop->test == BINARY_LESS_EQUAL);
}

/* Then the columns that neighbouring rows have leave no gap. */
static bool is_triangular(const Arranger *arranger, const LoopForm *row, const LoopForm *column) {
    return counts_by_one(row) && counts_by_one(column) &&
           (is_known_early(arranger, column->start) ||
            moves_with(arranger, column->start, row->counter)) &&
           (is_known_early(arranger, column->bound) ||
            moves_with(arranger, column->bound, row->counter));
}

/* Returns the body of the last. `chosen` gets all the loops that they stand for. The last may be
 * triangular if `is_ragged` is given. */
static Stmt *read_parallel_loops(const Arranger *arranger, Stmt *body, Loops *loops, Loops *chosen,
                                 bool *is_ragged) {
    while (loops->count < MOST_PARALLEL_LOOPS && !(is_ragged && *is_ragged)) {
        lift_common_loop(arranger, body, chosen);
        LoopForm form;
        if (!verdict_without_sums(arranger, sole_statement(body), &form) ||
            !type_is_integer(form.counter->type))
            break;
        if (!has_fixed_header(arranger, &form) &&
            !(is_ragged &&
              (*is_ragged = loops->count > 0 &&
                            is_triangular(arranger, &loops->items[loops->count - 1], &form))))
            break;
        VEC_PUSH(arranger->arena, *loops, form);
        VEC_PUSH(arranger->arena, *chosen, form);
        body = form.stmt->loop.body;
    }
    return body;
}

/* Returns the block's first loop, or NULL. */
static Stmt *split_at_loop(Arena *arena, const Stmt *block, Stmt **before, Stmt **after) {
    Stmt *loop = NULL;
    *before = stmt_new(arena, STMT_BLOCK, block->place);
    *after = stmt_new(arena, STMT_BLOCK, block->place);
    VEC_EACH (stmt, block->block) {
        if (!loop && (*stmt)->kind == STMT_FOR)
            loop = *stmt;
        else
            VEC_PUSH(arena, (loop ? *after : *before)->block, *stmt);
    }
    return loop;
}

static bool read_depth(const Arranger *arranger, Contraction *found, const Stmt *block) {
    LoopForm form;
    Stmt *loop = split_at_loop(arranger->arena, block, &found->start, &found->finish);
    for (; loop && reads_fixed_loop(arranger, loop, &form); loop = sole_statement(found->step)) {
        VEC_PUSH(arranger->arena, found->depth, form);
        found->step = loop->loop.body;
    }
    return found->step && !stmt_effects(arranger->compiler->calls, found->step).has_loop &&
           !is_short(found->depth.items, found->depth.count);
}

static bool find_stored_element(Expr *expr, void *element) {
    Expr *target = expr_written_lvalue(expr);
    if (target && target->kind != EXPR_SYMBOL)
        *(Expr **)element = target;
    return true;
}

static void put_first(Arena *arena, Stmt *block, Stmt *stmt) {
    const StmtVec rest = block->block;
    block->block = stmt_block(arena, stmt, NULL)->block;
    VEC_EACH (item, rest)
        VEC_PUSH(arena, block->block, *item);
}

/* An element in which the loop accumulates stays in a variable meanwhile. */
static bool promote_element(const Arranger *arranger, Contraction *found) {
    Arena *arena = arranger->arena;
    Expr *element = NULL;
    walk_stmt(&(Walker){.expr = find_stored_element, .context = &element}, found->step);
    if (!element)
        return !has_lasting_effect(arranger, found->start);
    element = expr_clone(arena, element);
    const Uses uses = uses_of(arena, NULL, found->step, NULL),
               of_element = uses_of(arena, NULL, NULL, element);
    bool is_fixed = expr_is_pure(arranger->compiler->calls, element) && !found->before_row &&
                    found->step->block.count == 1 && !expr_is_bit_field(element);
    VEC_EACH (symbol, of_element.symbols)
        is_fixed &= !uses_has(&uses, *symbol, DECLARED) &&
                    (!uses_has(&uses, *symbol, ASSIGNED) || (*symbol)->type->kind == TYPE_ARRAY);
    VEC_EACH (loop, found->depth)
        is_fixed &= !expr_mentions(element, loop->counter);
    is_fixed &= found->step->block.items[0]->kind == STMT_EXPRESSION &&
                expr_written_lvalue(found->step->block.items[0]->expression) &&
                expr_equal(expr_written_lvalue(found->step->block.items[0]->expression), element);
    Symbol *sum = symbol_new(arena, "so_far", element->type, element->place);
    replace_all(arena, found->start, NULL, element, expr_symbol(arena, sum, element->place));
    replace_all(arena, found->step, NULL, element, expr_symbol(arena, sum, element->place));
    VEC_EACH (stmt, found->start->block)
        is_fixed &= !stmt_touches_written(arranger, *stmt);
    put_first(arena, found->start, stmt_declaring(arena, sum, expr_clone(arena, element)));
    put_first(arena, found->finish,
              stmt_assigning(arena, element, expr_symbol(arena, sum, element->place)));
    return is_fixed;
}

static bool find_sums(const Arranger *arranger, Contraction *found) {
    const Uses start = uses_of(arranger->arena, NULL, found->start, NULL),
               step = uses_of(arranger->arena, NULL, found->step, NULL);
    VEC_EACH (item, start.symbols) {
        Symbol *symbol = *item;
        if (!uses_has(&start, symbol, ASSIGNED | DECLARED) || !uses_has(&step, symbol, ASSIGNED))
            continue;
        VEC_PUSH(arranger->arena, found->sums, symbol);
        if ((symbol->type->kind != TYPE_INTEGER && symbol->type->kind != TYPE_FLOATING) ||
            symbol->type->size > type_long.size ||
            !type_same(symbol->type, found->sums.items[0]->type))
            return false;
    }
    return found->sums.count > 0 && found->sums.count <= MOST_SUMS;
}

static bool is_sum(const Contraction *found, const Symbol *symbol) {
    VEC_EACH (sum, found->sums)
        if (*sum == symbol)
            return true;
    return false;
}

/* Each part becomes a function of its own, which only the sums may leave. The code around a row's
 * columns, and their finish, count as one. */
static bool separate_parts(const Arranger *arranger, Contraction *found) {
    Arena *arena = arranger->arena;
    Stmt *last = found->finish;
    if (found->before_row)
        last = stmt_block(arena, stmt_block(arena, found->before_row, found->finish),
                          found->after_row);
    Stmt *const parts[] = {found->start, found->step, last};
    Uses uses[COUNT_OF(parts)];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        uses[i] = uses_of(arena, NULL, parts[i], NULL);
        VEC_EACH (loop, found->depth)
            if (i != 1 && uses_has(&uses[i], loop->counter, MENTIONED))
                return false;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        VEC_EACH (item, uses[i].symbols) {
            Symbol *symbol = *item;
            if (!uses_has(&uses[i], symbol, ASSIGNED | DECLARED) ||
                symbol->type->kind == TYPE_ARRAY || (is_sum(found, symbol) && i > 0))
                continue;
            if (!is_sum(found, symbol) && (i == 1 ? !uses_has(&uses[i], symbol, DECLARED)
                                                  : uses_has(&uses[1], symbol, MENTIONED) ||
                                                        uses_has(&uses[2 - i], symbol, MENTIONED)))
                return false;
            if (!uses_has(&uses[i], symbol, DECLARED))
                put_first(arena, i == 2 && found->before_row ? found->before_row : parts[i],
                          stmt_declaring(arena, symbol, NULL));
        }
    VEC_EACH (sum, found->sums)
        if (stmt_mentions(found->before_row, *sum) || stmt_mentions(found->after_row, *sum))
            return false;
    return true;
}

static bool is_product(const Contraction *found) {
    const Stmt *step = sole_statement(found->step);
    const Expr *update = step->kind == STMT_EXPRESSION ? step->expression : NULL;
    if (!update || update->kind != EXPR_ASSIGN || found->sums.count > 1 ||
        found->rows.terms.count + found->columns.terms.count != 2)
        return false;
    const Expr *added = update->assign.op == BINARY_ADD ? update->assign.value : NULL,
               *value = update->assign.value;
    if (expr_restates_target(update) && value->kind == EXPR_BINARY &&
        value->binary.op == BINARY_ADD)
        added = value->binary.left->kind == EXPR_SYMBOL ? value->binary.right : value->binary.left;
    return added && added->kind == EXPR_BINARY && added->binary.op == BINARY_MULTIPLY &&
           added->binary.left->kind == EXPR_SYMBOL && added->binary.right->kind == EXPR_SYMBOL &&
           expr_mentions(added, found->rows.names.items[0]) &&
           expr_mentions(added, found->columns.names.items[0]);
}

static bool find_risk(Expr *expr, void *found) {
    *(bool *)found |= expr_is_indirect(expr) ||
                      (expr->kind == EXPR_CALL && expr->call.function->body) ||
                      (type_is_integer(expr->type) && may_divide_by_zero(expr, NULL)) ||
                      (expr->kind == EXPR_ASSIGN && type_is_integer(expr->type) &&
                       (expr->assign.op == BINARY_DIVIDE || expr->assign.op == BINARY_REMAINDER));
    return true;
}

/* A tile also takes the steps of pairs that the serial loop does not have. */
static bool may_fault_outside(const Contraction *found) {
    bool is_found = false;
    walk_stmt(&(Walker){.expr = find_risk, .context = &is_found}, found->step);
    return found->is_ragged && is_found;
}

static bool has_sound_parts(const Arranger *arranger, const Contraction *found) {
    Calls *calls = arranger->compiler->calls;
    if (stmt_effects(calls, found->step).weight > HEAVIEST_STEP + 20 * found->sums.count ||
        stmt_effects(calls, found->finish).weight > HEAVIEST_FINISH)
        return false;
    if (may_fault_outside(found))
        return false;
    if (found->is_ragged &&
        (found->rows.loops.count > 1 || found->columns.loops.count > 1 ||
         !is_triangular(arranger, found->rows.loops.items, found->columns.loops.items)))
        return false;
    return !found->before_row ||
           (found->columns.loops.count == 1 && contraction_width(found) <= type_long.size &&
            !has_lasting_effect(arranger, found->before_row) &&
            !stmt_touches_written(arranger, found->start));
}

/* With the columns that store side by side, if that will do. */
static const Contraction *with_operands(const Arranger *arranger, const Contraction *found,
                                        const Loops *parallel) {
    const bool is_last = found->is_ragged || found->before_row;
    const size_t first = is_last ? parallel->count - 1
                                 : fastest_store(arranger->trace, parallel->items, parallel->count);
    for (size_t nth = 0; nth < (is_last ? 1 : parallel->count); nth++) {
        Contraction *trial = ARENA_NEW(arranger->arena, Contraction);
        *trial = *found;
        trial->step = stmt_clone(arranger->arena, found->step);
        if (take_operands(arranger, trial, parallel,
                          (first + parallel->count - nth) % parallel->count) &&
            has_sound_parts(arranger, trial)) {
            trial->is_product = is_product(trial);
            return trial;
        }
    }
    return NULL;
}

static bool is_atomic_site(const Expr *expr, const void *dependence) {
    const Site *site = dependence_site(dependence, expr);
    return site && site->sharing == SHARING_ATOMIC;
}

/* Where iterations update the same elements, the marked loop can only run in order, further in. */
static Stmt *read_marked_loops(Arranger *arranger, Stmt *body, Loops *parallel) {
    Arena *arena = arranger->arena;
    const Nest *nest = arranger->nest;
    note_writes(arranger, body);
    if (!drop_abbreviations(arranger, &body))
        return NULL;
    if (!stmt_find(body, is_atomic_site, arranger->given->dependence)) {
        VEC_EACH (loop, nest->loops)
            VEC_PUSH(arena, *parallel, *loop);
        return body;
    }
    Stmt marked = *nest->loops.items[0].stmt;
    marked.loop.body = body;
    return nest->loops.count == 1 && has_fixed_header(arranger, nest->loops.items)
               ? stmt_block(arena, stmt_clone(arena, &marked), NULL)
               : NULL;
}

static bool read_columns_in_order(const Arranger *arranger, Contraction *found, const Stmt *body,
                                  Loops *parallel) {
    LoopForm column;
    found->depth.count = 0;
    found->step = NULL;
    const Stmt *loop = split_at_loop(arranger->arena, body, &found->before_row, &found->after_row);
    if (!loop || found->is_ragged || !reads_fixed_loop(arranger, loop, &column) ||
        !read_depth(arranger, found, loop->loop.body) || loop_depth(found->after_row) > 1 ||
        stmt_mentions(found->before_row, column.counter) ||
        stmt_mentions(found->after_row, column.counter))
        return false;
    VEC_PUSH(arranger->arena, *parallel, column);
    return true;
}

const Contraction *read_product(Arranger arranger, Stmt *body, Loops *chosen) {
    Contraction found = {.marked_loop = arranger.nest->loops.items[0].stmt};
    Loops parallel = {0};
    body = read_marked_loops(&arranger, body, &parallel);
    body = body ? read_parallel_loops(&arranger, body, &parallel, chosen, &found.is_ragged) : NULL;
    return parallel.count > 0 && body &&
                   (read_depth(&arranger, &found, body) ||
                    read_columns_in_order(&arranger, &found, body, &parallel)) &&
                   promote_element(&arranger, &found) && find_sums(&arranger, &found) &&
                   separate_parts(&arranger, &found)
               ? with_operands(&arranger, &found, &parallel)
               : NULL;
}

const Contraction *read_rows(Arranger arranger, Stmt *body, Loops *chosen) {
    Arena *arena = arranger.arena;
    Contraction *found = ARENA_NEW(arena, Contraction);
    found->marked_loop = arranger.nest->loops.items[0].stmt;
    body = read_marked_loops(&arranger, body, &found->rows.loops);
    if (!body)
        return NULL;
    found->finish = read_parallel_loops(&arranger, body, &found->rows.loops, chosen, NULL);
    const Uses uses = uses_of(arena, NULL, found->finish, NULL);
    VEC_EACH (symbol, uses.symbols)
        if (uses_has(&uses, *symbol, ASSIGNED) && !uses_has(&uses, *symbol, DECLARED) &&
            (*symbol)->type->kind != TYPE_ARRAY)
            put_first(arena, found->finish, stmt_declaring(arena, *symbol, NULL));
    return found->rows.loops.count > 0 && loop_depth(found->finish) < 2 ? found : NULL;
}
