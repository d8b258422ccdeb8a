#include "facts/flow/builder.h"
#include "facts/loop_form.h"
#include "ir/expr.h"

typedef struct Jumps {
    Block *on_break, *on_continue;
    Block *dispatch; /* of a switch */
    bool has_default;
} Jumps;

Block *new_block(Builder *builder) { return ARENA_NEW(builder->arena, Block); }

void add_edge(Builder *builder, Block *from, Block *to) {
    VEC_PUSH(builder->arena, to->predecessors, from);
    to->is_reached |= from->is_reached;
}

void continue_at(Builder *builder, Block *block) {
    add_edge(builder, builder->current, block);
    builder->current = block;
}

static void jump_to(Builder *builder, Block *block) {
    add_edge(builder, builder->current, block);
    builder->current = new_block(builder);
}

Event *add_event(Builder *builder, EventKind kind, Location location, Place place) {
    Event *event = ARENA_NEW(builder->arena, Event);
    *event = (Event){.kind = kind == EVENT_ASSIGN && !location.is_exact ? EVENT_WRITE : kind,
                     .location = location,
                     .place = place,
                     .block = builder->current,
                     .order = ++builder->order,
                     .region = builder->region};
    Symbol *symbol = location.subject.symbol;
    if (symbol && symbol_is_static(symbol) && !location.subject.is_pointee &&
        !map_get(&builder->graph->events[0], symbol))
        VEC_PUSH(builder->arena, builder->graph->globals, symbol);
    if (symbol)
        event_map_add(builder->arena, &builder->graph->events[location.subject.is_pointee], symbol,
                      event);
    return event;
}

void event_map_add(Arena *arena, Map *map, const Symbol *symbol, const Event *event) {
    EventVec *events = map_entry(arena, map, symbol, sizeof *events);
    VEC_PUSH(arena, *events, event);
}

bool event_writes(const Event *event) {
    return event->kind == EVENT_WRITE || event->kind == EVENT_ASSIGN || event->kind == EVENT_ATOMIC;
}

EventVec graph_events(const Graph *graph, Subject subject) {
    const EventVec *events = map_get(&graph->events[subject.is_pointee], subject.symbol);
    return events ? *events : (EventVec){0};
}

static void add_variable_event(Builder *builder, EventKind kind, Symbol *symbol, Place place) {
    if (symbol)
        add_event(builder, kind, location_of_subject(variable_subject(symbol)), place);
}

static Block *label_block(Builder *builder, const Label *label) {
    Block *block = map_get(&builder->labels, label);
    if (!block) {
        block = new_block(builder);
        map_put(builder->arena, &builder->labels, label, block);
        add_edge(builder, builder->any_label, block);
    }
    return block;
}

static void build_declaration(Builder *builder, Stmt *stmt) {
    Symbol *symbol = stmt->declare.symbol;
    if (symbol_is_static(symbol))
        return;
    build_value(builder, stmt->declare.initializer, (Sink){.holder = symbol});
    add_variable_event(builder, stmt->declare.initializer ? EVENT_ASSIGN : EVENT_FORGET, symbol,
                       symbol->place);
}

static void build_if(Builder *builder, Stmt *stmt) {
    Block *then = new_block(builder);
    Block *otherwise = new_block(builder);
    Block *end = new_block(builder);
    build_branch(builder, stmt->branch.condition, then, otherwise);
    builder->current = then;
    build_stmt(builder, stmt->branch.then);
    add_edge(builder, builder->current, end);
    builder->current = otherwise;
    build_stmt(builder, stmt->branch.otherwise);
    continue_at(builder, end);
}

static Jumps *new_jumps(Builder *builder, const Stmt *stmt) {
    Jumps *jumps = ARENA_NEW(builder->arena, Jumps);
    *jumps = (Jumps){.on_break = new_block(builder), .on_continue = new_block(builder)};
    map_put(builder->arena, &builder->jumps, stmt, jumps);
    return jumps;
}

static bool surely_runs(Arena *arena, Stmt *loop) {
    LoopForm form;
    const char *why = NULL;
    Place where;
    int64_t runs = 0;
    if (loop->kind != STMT_FOR || !loop_form_read(arena, loop, &form, &why, &where))
        return loop->kind == STMT_DO;
    Expr *first = expr_convert(arena, form.bound->type, form.start);
    return expr_constant(expr_binary(arena, form.test, &type_int, first, form.bound), &runs) &&
           runs;
}

/* `region` is the loop's directive, if that has private variables. Their originals keep their
 * values, as on the path where the body never runs. */
static void build_loop(Builder *builder, Stmt *stmt, const Directive *region) {
    const Directive *outer = builder->region;
    const Jumps *jumps = new_jumps(builder, stmt);
    Block *test = new_block(builder);
    Block *body = new_block(builder);
    const size_t landmarks = builder->graph->calls.count + builder->graph->directive_exits.count;
    VEC_EACH (init, stmt->loop.init)
        build_stmt(builder, *init);
    add_edge(builder, builder->current, !region && surely_runs(builder->arena, stmt) ? body : test);
    builder->region = region ? region : outer;
    body->is_reached = builder->current->is_reached;
    builder->current = body;
    build_stmt(builder, stmt->loop.body);
    builder->region = outer;
    continue_at(builder, jumps->on_continue);
    build_effects(builder, stmt->loop.step);
    continue_at(builder, test);
    build_branch(builder, stmt->loop.condition, body, jumps->on_break);
    builder->current = jumps->on_break;
    if (builder->graph->calls.count + builder->graph->directive_exits.count > landmarks) {
        jumps->on_break->is_landmark = true; /* it may be a time loop */
        map_put(builder->arena, &builder->graph->directive_exits, stmt, jumps->on_break);
    }
}

static void build_switch(Builder *builder, Stmt *stmt) {
    Jumps *jumps = new_jumps(builder, stmt);
    Jumps *outer = builder->innermost_switch;
    build_effects(builder, stmt->loop.condition);
    jumps->dispatch = builder->current;
    builder->current = new_block(builder);
    builder->innermost_switch = jumps;
    build_stmt(builder, stmt->loop.body);
    builder->innermost_switch = outer;
    if (!jumps->has_default)
        add_edge(builder, jumps->dispatch, jumps->on_break);
    continue_at(builder, jumps->on_break);
}

static void build_case(Builder *builder, Stmt *stmt) {
    Jumps *jumps = builder->innermost_switch;
    builder->label_count++;
    continue_at(builder, new_block(builder));
    if (jumps) {
        add_edge(builder, jumps->dispatch, builder->current);
        jumps->has_default |= !stmt->case_label.low;
    }
    build_stmt(builder, stmt->case_label.body);
}

static void build_break_or_continue(Builder *builder, const Stmt *stmt) {
    const Jumps *jumps = map_get(&builder->jumps, stmt->target);
    if (!jumps)
        jump_to(builder, builder->graph->exit);
    else
        jump_to(builder, stmt->kind == STMT_BREAK ? jumps->on_break : jumps->on_continue);
}

static void build_section(Builder *builder, const Section *section) {
    build_effects(builder, section->base.expr);
    build_effects(builder, section->start.expr);
    build_effects(builder, section->length.expr);
}

static void build_clauses(Builder *builder, const Directive *directive) {
    for (size_t axis = 0; axis < COUNT_OF(directive->block_size.axis); axis++) {
        build_effects(builder, directive->block_size.axis[axis].expr);
        build_effects(builder, directive->grid_size.axis[axis].expr);
    }
    build_effects(builder, directive->iters_per_thread.expr);
    build_effects(builder, directive->config.expr);
    build_effects(builder, directive->condition.expr);
    VEC_EACH (item, directive->data)
        build_section(builder, &item->section);
    VEC_EACH (section, directive->privates)
        if (section->length.expr)
            build_section(builder, section);
    /* A reduction starts from the value before the loop, even if its updates only store. */
    if (directive->kind == DIRECTIVE_LAUNCH) {
        VEC_EACH (item, directive->reductions) {
            build_section(builder, &item->target);
            build_effects(builder, item->index.expr);
        }
    }
}

static void build_directive(Builder *builder, Stmt *stmt) {
    const Directive *directive = stmt->directive.directive;
    Block *after = new_block(builder);
    after->is_landmark = true;
    build_clauses(builder, directive);
    if (directive->privates.count > 0)
        build_loop(builder, stmt->directive.body, directive);
    else
        build_stmt(builder, stmt->directive.body);
    continue_at(builder, after);
    map_put(builder->arena, &builder->graph->directive_exits, stmt, after);
}

static void build_candidate(Builder *builder, Stmt *stmt) {
    build_effects(builder, stmt->candidate.value);
    build_effects(builder, stmt->candidate.index);
    add_variable_event(builder, EVENT_READ, stmt->candidate.best, stmt->place);
    add_variable_event(builder, EVENT_WRITE, stmt->candidate.best, stmt->place);
    add_variable_event(builder, EVENT_READ, stmt->candidate.best_index, stmt->place);
    add_variable_event(builder, EVENT_WRITE, stmt->candidate.best_index, stmt->place);
}

static void build_sequence(Builder *builder, const StmtVec *stmts) {
    Run *run = NULL;
    const Block *start = builder->current;
    size_t label_count = builder->label_count;
    VEC_EACH (stmt, *stmts) {
        build_stmt(builder, *stmt);
        if (builder->current == start)
            continue;
        if (!run || builder->label_count != label_count || !builder->current->is_reached)
            run = ARENA_NEW(builder->arena, Run);
        Block *point = new_block(builder);
        *point = (Block){.run = run, .order = builder->order};
        VEC_PUSH(builder->arena, run->points, point);
        VEC_PUSH(builder->arena, run->orders, point->order);
        continue_at(builder, point);
        start = point;
        label_count = builder->label_count;
    }
}

void build_stmt(Builder *builder, Stmt *stmt) {
    if (!stmt)
        return;
    switch (stmt->kind) {
    case STMT_EMPTY: break;
    case STMT_BLOCK: build_sequence(builder, &stmt->block); break;
    case STMT_DECLARE: build_declaration(builder, stmt); break;
    case STMT_EXPRESSION: build_effects(builder, stmt->expression); break;
    case STMT_IF: build_if(builder, stmt); break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO: build_loop(builder, stmt, NULL); break;
    case STMT_SWITCH: build_switch(builder, stmt); break;
    case STMT_CASE: build_case(builder, stmt); break;
    case STMT_LABEL:
        builder->label_count++;
        continue_at(builder, label_block(builder, stmt->label.label));
        builder->current->is_reached = true;
        build_stmt(builder, stmt->label.body);
        break;
    case STMT_GOTO: jump_to(builder, label_block(builder, stmt->label.label)); break;
    case STMT_BREAK:
    case STMT_CONTINUE: build_break_or_continue(builder, stmt); break;
    case STMT_RETURN:
        build_value(builder, stmt->expression, (Sink){0});
        jump_to(builder, builder->graph->exit);
        break;
    case STMT_DIRECTIVE: build_directive(builder, stmt); break;
    case STMT_ATOMIC:
        build_effects(builder, stmt->atomic.value);
        build_access(builder, EVENT_ATOMIC, stmt->atomic.target);
        build_access(builder, EVENT_ASSIGN, stmt->atomic.capture);
        break;
    case STMT_CANDIDATE: build_candidate(builder, stmt); break;
    case STMT_BARRIER: build_stmt(builder, stmt->barrier.for_leader); break;
    case STMT_UNSUPPORTED:
        build_unknown_use(builder, &stmt->unsupported.operands);
        add_edge(builder, builder->current, builder->any_label);
        continue_at(builder, new_block(builder));
        break;
    }
}

Graph *graph_build(Arena *arena, const StmtVec *stmts, const ExprVec *exprs) {
    Graph *graph = ARENA_NEW(arena, Graph);
    Builder builder = {.arena = arena, .graph = graph};
    graph->entry = builder.current = new_block(&builder);
    graph->exit = new_block(&builder);
    builder.any_label = new_block(&builder);
    graph->entry->is_reached = true;
    build_sequence(&builder, stmts);
    VEC_EACH (expr, *exprs)
        build_effects(&builder, *expr);
    continue_at(&builder, graph->exit);
    return graph;
}

Graph *graph_of_stmt(Arena *arena, Stmt *stmt) {
    return graph_build(arena, &(StmtVec){.items = &stmt, .count = 1}, &(ExprVec){0});
}
