/* Cuts a launch's nest into products, and the parts between them.
 *
 * A loop whose iterations are independent, but for updates that one statement makes, can run each
 * statement of its body as a loop of its own. So a cut may go wherever no variable passes it. */
#include "facts/flow/usage.h"
#include "footprint/footprint.h"
#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/stmt.h"
#include "outline/inline.h"
#include "schedule/contractor.h"

#include <gpupp/abi/tiles.h>

enum { HEAVIEST_NEST = 2000, MOST_CUTS = 12 };

bool uses_memory(const Function *function, void *compiler) {
    const Effects *effects = function_effects(((Compiler *)compiler)->calls, function);
    return effects->has_loop || effects->reads_memory || effects->writes_memory;
}

static bool find_jump(Stmt *stmt, void *found) {
    *(bool *)found |= stmt->kind != STMT_BLOCK && stmt->kind != STMT_DECLARE &&
                      stmt->kind != STMT_EXPRESSION && stmt->kind != STMT_IF &&
                      stmt->kind != STMT_FOR && stmt->kind != STMT_EMPTY;
    return true;
}

bool is_plain_body(const Arranger *arranger, Stmt *body) {
    const Nest *nest = arranger->nest;
    const Uses uses = uses_of(arranger->arena, arranger->compiler->calls, body, NULL);
    VEC_EACH (item, uses.symbols) {
        const Symbol *symbol = *item;
        const Variable *variable = nest_variable(nest, symbol);
        if (variable &&
            (variable->role == ROLE_TEMPORARY
                 ? (variable->is_read_later && uses_has(&uses, symbol, ASSIGNED)) ||
                       uses_has(&uses, symbol, NAMED_BY_CALLEE)
                 : uses_has(&uses, symbol, ASSIGNED) && symbol->type->kind != TYPE_ARRAY))
            return false;
        const bool is_own =
            variable ? variable->role == ROLE_TEMPORARY : uses_has(&uses, symbol, DECLARED);
        const bool is_array = symbol->type->kind == TYPE_ARRAY;
        if (is_own && ((!is_array && (!type_is_scalar(symbol->type) || symbol->is_address_taken)) ||
                       symbol->type->is_volatile || symbol_is_embedded(symbol)))
            return false;
    }
    bool has_jump = false;
    walk_stmt(&(Walker){.stmt = find_jump, .context = &has_jump}, body);
    return !has_jump;
}

/* As a set of bits. */
static unsigned sharings_of(const Launch *launch) {
    unsigned sharings = 0;
    VEC_EACH (access, launch->trace->accesses) {
        const Site *site =
            (*access)->expr ? dependence_site(launch->dependence, (*access)->expr) : NULL;
        sharings |= site ? 1U << site->sharing : 0;
    }
    return sharings;
}

static bool may_be_tiled(const Launch *launch) {
    const Nest *nest = launch->dependence->launch;
    const Verdict *verdict = map_get(&launch->dependence->verdicts, nest->loops.items[0].stmt);
    VEC_EACH (loop, nest->loops)
        if (!type_is_integer(loop->counter->type) || loop->is_ragged || loop->prelude.count > 0)
            return false;
    if (sharings_of(launch) & (1U << SHARING_BY_ORDER | 1U << SHARING_LAST_WINS))
        return false;
    return verdict && verdict->kind != VERDICT_CHECKED && !nest->is_serial &&
           !nest->reductions.count && !nest->effects.prints && !nest->effects.stops &&
           !nest->effects.uses_atomics && nest->effects.weight <= HEAVIEST_NEST &&
           launch->trace->all_loops.count > 2 && !launch->footprint->has_checks &&
           !launch->footprint->has_conversions;
}

typedef struct {
    const Arranger *arranger;
    Tiling *tiling;
    Loops chosen;
    size_t products;
} Cutter;

/* The loops around the statements in hand, inside the launch's own. */
typedef struct Around {
    const Stmt *loop;
    const struct Around *outer;
} Around;

static Stmt *copy_within(Arena *arena, const Around *around, Stmt **first, Stmt **end) {
    Stmt *code = stmt_new(arena, STMT_BLOCK, (*first)->place);
    code->block = (StmtVec){first, (size_t)(end - first), (size_t)(end - first)};
    for (; around; around = around->outer) {
        Stmt *loop = ARENA_NEW(arena, Stmt);
        *loop = *around->loop;
        loop->loop.body = code;
        code = stmt_block(arena, loop, NULL);
    }
    return stmt_clone(arena, code);
}

bool reads_earlier_value(const Arranger *arranger, StmtVec code, const Uses *set) {
    Graph *graph = graph_build(arranger->arena, &code, &(ExprVec){0});
    Flow *flow = flow_new(arranger->arena, arranger->compiler->calls);
    VEC_EACH (symbol, set->symbols)
        if (uses_has(set, *symbol, ASSIGNED | DECLARED) && (*symbol)->type->kind != TYPE_ARRAY &&
            usage_exposed(usage_of(flow, graph, variable_subject(*symbol))))
            return true;
    return false;
}

/* Whether the statements from `first` on read nothing that the block has left in a variable. */
static bool may_cut_at(const Arranger *arranger, const Stmt *block, size_t first) {
    const Uses set = uses_of(arranger->arena, NULL, (Stmt *)block, NULL);
    return !reads_earlier_value(
        arranger, (StmtVec){block->block.items + first, block->block.count - first, 0}, &set);
}

static bool add_part(Cutter *cutter, const Contraction *part, const Loops *chosen) {
    Arena *arena = cutter->arranger->arena;
    if (!part || cutter->tiling->parts.count == GPUPP_MOST_PARTS)
        return false;
    VEC_PUSH(arena, cutter->tiling->parts, part);
    VEC_EACH (loop, *chosen)
        VEC_PUSH(arena, cutter->chosen, *loop);
    cutter->products += part->step != NULL;
    return true;
}

static bool cut_block(Cutter *cutter, const Around *around, const Stmt *block);

static bool cut_inside(Cutter *cutter, const Around *around, const Stmt *loop) {
    const Cutter before = *cutter;
    const size_t parts = cutter->tiling->parts.count;
    LoopForm form;
    if (parallel_verdict(cutter->arranger, loop, &form) &&
        has_fixed_header(cutter->arranger, &form) &&
        may_cut_at(cutter->arranger, loop->loop.body, 0) &&
        cut_block(cutter, &(Around){loop, around}, loop->loop.body) &&
        cutter->products > before.products) {
        VEC_PUSH(cutter->arranger->arena, cutter->chosen, form);
        return true;
    }
    *cutter = before;
    cutter->tiling->parts.count = parts;
    return false;
}

/* Takes the longest product that starts at the first of these cuts, or else one piece. Returns the
 * cut at which that ends, or NULL. */
static const size_t *take_part(Cutter *cutter, const Around *around, Stmt **items,
                               const size_t *cut, const size_t *last) {
    const Arranger *arranger = cutter->arranger;
    for (const size_t *end = last; end > cut; end--) {
        Loops chosen = {0};
        const Contraction *product = read_product(
            *arranger, copy_within(arranger->arena, around, items + *cut, items + *end), &chosen);
        if (product && (end == cut + 1 || !product->before_row))
            return add_part(cutter, product, &chosen) ? end : NULL;
    }
    Loops chosen = {0};
    const bool is_taken =
        (cut[1] == *cut + 1 && cut_inside(cutter, around, items[*cut])) ||
        add_part(cutter,
                 read_rows(*arranger,
                           copy_within(arranger->arena, around, items + *cut, items + cut[1]),
                           &chosen),
                 &chosen);
    return is_taken ? cut + 1 : NULL;
}

/* In a long block, statements that hold no loop stay together. */
static bool cut_block(Cutter *cutter, const Around *around, const Stmt *block) {
    Stmt **items = block->block.items;
    size_t cuts[MOST_CUTS + 1] = {0}, count = 0;
    for (size_t i = 1; i <= block->block.count; i++) {
        if (count == MOST_CUTS)
            return false;
        if (i == block->block.count || ((block->block.count <= GPUPP_MOST_PARTS ||
                                         loop_depth(items[i - 1]) || loop_depth(items[i])) &&
                                        may_cut_at(cutter->arranger, block, i)))
            cuts[++count] = i;
    }
    const size_t *cut = cuts;
    while (cut && cut < cuts + count)
        cut = take_part(cutter, around, items, cut, cuts + count);
    return cut != NULL;
}

const Tiling *find_tiling(const Arranger *arranged) {
    if (!may_be_tiled(arranged->given))
        return NULL;
    Arena *arena = arranged->arena;
    Arranger own = *arranged;
    own.nest = nest_clone(arena, arranged->given->dependence->launch);
    for (size_t i = 1; i < own.nest->loops.count; i++)
        if (!has_fixed_header(&own, &own.nest->loops.items[i]))
            return NULL;
    Stmt *body = own.nest->body;
    inline_calls(own.compiler, own.nest->function, &body, uses_memory);
    Cutter cutter = {&own, .tiling = ARENA_NEW(arena, Tiling)};
    note_writes(&own, body);
    if (!is_plain_body(&own, body) || !expand_own_arrays(&own, body, cutter.tiling) ||
        !drop_abbreviations(&own, &body) || !cut_block(&cutter, NULL, body) || !cutter.products)
        return NULL;
    VEC_EACH (loop, cutter.chosen)
        choose_loop(arranged, loop);
    return cutter.tiling;
}
