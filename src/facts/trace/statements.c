/* Runs statements other than loops, and joins the branches of a choice. */
#include "facts/trace/machine.h"
#include "ir/expr.h"

/* How a branch left things. */
typedef struct {
    const Scope *start, *end;
    Value value;
    bool has_stopped;
} Outcome;

/* A cell that either branch changed, and what each left in it; NULL for no change. */
typedef struct {
    Cell *cell;
    const Value *values[2];
} Difference;

typedef VEC(Difference) Differences;

void enclosure_enter(Machine *machine, Enclosure *enclosure, Region *region) {
    *enclosure = (Enclosure){region, machine->scope, false, machine->enclosure};
    machine->enclosure = enclosure;
}

void enclosure_leave(Machine *machine) { machine->enclosure = machine->enclosure->outer; }

/* A jump may arrive from anywhere in the innermost body that holds all the jumps. */
static void arrive_by_jump(Machine *machine) {
    const Enclosure *enclosure = machine->enclosure;
    while (enclosure->region != machine->frame->region &&
           (enclosure->is_switch || enclosure->region->is_jumped_into))
        enclosure = enclosure->outer;
    machine->scope = scope_doubting(machine->algebra, enclosure->scope);
    machine->frame->labels++;
    region_forget(machine, enclosure->region, true);
}

static void take_changes(Machine *machine, size_t mark, Changes *changes) {
    for (size_t i = mark; i < machine->trail.count; i++) {
        Cell *cell = machine->trail.items[i].cell;
        VEC_PUSH(machine->arena, *changes, (Change){cell, cell->value});
    }
    trail_undo(machine, mark);
}

static void join_changes(Machine *machine, Value condition, const Changes changes[2],
                         const Outcome outcomes[2]) {
    const size_t most = changes[0].count + changes[1].count;
    Differences differences = {arena_alloc(machine->arena, most * sizeof(Difference)), 0, most};
    const unsigned stamp = ++machine->stamp;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; outcomes[side].end && i < changes[side].count; i++) {
            const Change *change = &changes[side].items[i];
            if (change->cell->stamp != stamp) {
                change->cell->stamp = stamp;
                change->cell->slot = differences.count++;
                differences.items[change->cell->slot].cell = change->cell;
            }
            differences.items[change->cell->slot].values[side] = change->value;
        }
    VEC_EACH (difference, differences) {
        Cell *cell = difference->cell;
        const Value *const *values = difference->values;
        if (!outcomes[0].end || !outcomes[1].end) {
            cell_write(machine, cell, *values[outcomes[0].end ? 0 : 1]);
            continue;
        }
        const Value value = value_select(machine, cell->leaf->type, condition.number,
                                         values[0] ? *values[0] : cell_read(machine, cell),
                                         values[1] ? *values[1] : cell_read(machine, cell));
        cell_write(machine, cell, value);
    }
}

static const Scope *joined_scope(Machine *machine, const Scope *before, const Outcome outcomes[2]) {
    if (outcomes[0].end && outcomes[1].end) {
        const bool is_whole =
            outcomes[0].end == outcomes[0].start && outcomes[1].end == outcomes[1].start;
        return is_whole ? before : scope_doubting(machine->algebra, before);
    }
    const Outcome *live = &outcomes[outcomes[0].end ? 0 : 1],
                  *dead = &outcomes[outcomes[0].end ? 1 : 0];
    /* Trace.may_stop already says all that the doubt after an assertion would. */
    if (dead->has_stopped && live->end && live->end == live->start && live->end->is_doubtful)
        return before;
    return live->end;
}

Value run_branches(Machine *machine, Value condition, Branch *branch, void *const nodes[2],
                   const Type *type) {
    Algebra *algebra = machine->algebra;
    Frame *frame = machine->frame;
    const Scope *before = machine->scope;
    const Scope *starts[2] = {scope_where(algebra, before, condition.number, true),
                              scope_where(algebra, before, condition.number, false)};
    memory_note_branches(machine, before, starts);
    const Poly *path = frame->path;
    const unsigned labels = frame->labels;
    const size_t mark = machine->trail.count;
    Outcome outcomes[2];
    Changes changes[2] = {{0}};
    for (int side = 0; side < 2; side++) {
        const unsigned stops = machine->stops, jumps = frame->jumps;
        machine->scope = starts[side];
        frame->path =
            poly_and(algebra, path, side ? poly_not(algebra, condition.number) : condition.number);
        const Value value = branch(machine, nodes[side]);
        outcomes[side] = (Outcome){starts[side], machine->scope, value,
                                   machine->stops != stops && frame->jumps == jumps};
        take_changes(machine, mark, &changes[side]);
    }
    frame->path = path;
    machine->scope = joined_scope(machine, before, outcomes);
    join_changes(machine, condition, changes, outcomes);
    if (frame->labels != labels)
        arrive_by_jump(machine);

    if (!outcomes[0].end || !outcomes[1].end)
        return outcomes[outcomes[0].end ? 0 : 1].value;
    return value_select(machine, type, condition.number, outcomes[0].value, outcomes[1].value);
}

static Value statement_branch(Machine *machine, void *node) {
    execute(machine, node);
    return (Value){0};
}

static void execute_if(Machine *machine, Stmt *stmt) {
    Expr *test = stmt->branch.condition;
    const Value tested = evaluate(machine, test);
    const Value condition = {.number = value_truth(machine, test->type, tested)};
    run_branches(machine, condition, statement_branch,
                 (void *[]){stmt->branch.then, stmt->branch.otherwise}, &type_void);
}

static const Scope *case_scope(Machine *machine, const Scope *entry, const Poly *operand,
                               const Stmt *label) {
    if (machine->scope || !label->case_label.low || label->case_label.high)
        return scope_doubting(machine->algebra, entry);
    const Poly *value = evaluate(machine, label->case_label.low).number;
    return scope_where(machine->algebra, entry,
                       poly_compare(machine->algebra, BINARY_EQUAL, operand, value), true);
}

static void execute_switch(Machine *machine, Stmt *stmt) {
    Frame *frame = machine->frame;
    const Poly *operand = evaluate(machine, stmt->loop.condition).number, *path = frame->path;
    const Scope *entry = machine->scope;
    const unsigned labels = frame->labels;
    Region *region = region_of(machine, stmt);
    Enclosure enclosure;
    enclosure_enter(machine, &enclosure, region);
    enclosure.is_switch = true;
    region_forget(machine, region, false);
    const size_t mark = machine->trail.count;
    machine->scope = NULL;
    frame->path = NULL;

    const bool is_block = stmt->loop.body->kind == STMT_BLOCK;
    for (size_t i = 0; i < (is_block ? stmt->loop.body->block.count : 1); i++) {
        Stmt *item = is_block ? stmt->loop.body->block.items[i] : stmt->loop.body;
        for (; item && item->kind == STMT_CASE; item = item->case_label.body) {
            machine->scope = case_scope(machine, entry, operand, item);
            trail_undo(machine, mark);
            if (frame->labels != labels)
                arrive_by_jump(machine);
        }
        execute(machine, item);
    }
    trail_undo(machine, mark);
    enclosure_leave(machine);
    frame->path = path;
    machine->scope = region->jumps_out ? scope_doubting(machine->algebra, entry) : entry;
    if (frame->labels != labels)
        arrive_by_jump(machine);
    else
        region_forget(machine, region, false);
}

static void execute_declaration(Machine *machine, const Stmt *stmt) {
    Symbol *symbol = stmt->declare.symbol;
    if (symbol_is_static(symbol))
        return;
    Object *object = object_of_symbol(machine, symbol);
    object->state->born = machine->algebra->last_id;
    if (symbol->type->extent)
        evaluate(machine, symbol->type->extent);
    if (stmt->declare.initializer)
        initialize(machine, object, symbol->type, stmt->declare.initializer);
    else
        object_forget(machine, object);
}

static void execute_return(Machine *machine, const Stmt *stmt) {
    Frame *frame = machine->frame;
    const Value value = stmt->expression ? evaluate(machine, stmt->expression) : (Value){0};
    const bool is_path_known = !frame->labels && !frame->has_passed_goto;
    if (machine->scope &&
        (stmt->expression || !frame->function || frame->function->result->kind == TYPE_VOID))
        VEC_PUSH(machine->arena, frame->returns,
                 (Return){is_path_known ? frame->path : NULL, value});
}

static void execute_directive(Machine *machine, Stmt *stmt) {
    const Nest *nest = machine->request->launch ? nest_inner(machine->request->launch, stmt) : NULL;
    if (nest)
        execute_nest(machine, nest);
    else
        execute(machine, stmt->directive.body);
}

static void execute_candidate(Machine *machine, const Stmt *stmt) {
    evaluate(machine, stmt->candidate.value);
    if (stmt->candidate.index)
        evaluate(machine, stmt->candidate.index);
    object_forget(machine, object_of_symbol(machine, stmt->candidate.best));
    if (stmt->candidate.best_index)
        object_forget(machine, object_of_symbol(machine, stmt->candidate.best_index));
}

static void execute_loop_statement(Machine *machine, Stmt *stmt) {
    const unsigned labels = machine->frame->labels;
    execute_loop(machine, stmt);
    if (machine->frame->labels != labels && region_of(machine, stmt)->is_jumped_into)
        arrive_by_jump(machine);
    else
        machine->frame->labels = labels;
}

/* Code that never runs is gone through all the same, since it may hold a label. */
static void execute_node(Machine *machine, Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_EMPTY: break;
    case STMT_BLOCK:
        VEC_EACH (item, stmt->block)
            execute(machine, *item);
        break;
    case STMT_DECLARE: execute_declaration(machine, stmt); break;
    case STMT_EXPRESSION: evaluate(machine, stmt->expression); break;
    case STMT_IF: execute_if(machine, stmt); break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO: execute_loop_statement(machine, stmt); break;
    case STMT_SWITCH: execute_switch(machine, stmt); break;
    case STMT_CASE:
    case STMT_LABEL:
        machine->trace->has_label |= stmt->kind == STMT_LABEL;
        arrive_by_jump(machine);
        execute(machine, stmt->kind == STMT_CASE ? stmt->case_label.body : stmt->label.body);
        break;
    case STMT_RETURN:
    case STMT_GOTO:
    case STMT_BREAK:
    case STMT_CONTINUE:
        if (stmt->kind == STMT_RETURN)
            execute_return(machine, stmt);
        machine->frame->has_passed_goto |= stmt->kind == STMT_GOTO;
        machine->frame->jumps++;
        machine->scope = NULL;
        break;
    case STMT_DIRECTIVE: execute_directive(machine, stmt); break;
    case STMT_ATOMIC: execute_atomic(machine, stmt); break;
    case STMT_CANDIDATE: execute_candidate(machine, stmt); break;
    case STMT_BARRIER: execute(machine, stmt->barrier.for_leader); break;
    case STMT_UNSUPPORTED: machine->trace->is_incomplete = true; break;
    }
}

void execute(Machine *machine, Stmt *stmt) {
    if (!stmt)
        return;
    const Poly *time = machine->time;
    if (stmt->phase)
        machine->time = poly_constant(machine->algebra, stmt->phase);
    machine->depth++;
    execute_node(machine, stmt);
    machine->time = time;
    machine->depth--;
}
