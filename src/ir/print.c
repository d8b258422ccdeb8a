#include "ir/print.h"

#include <string.h>

static const char *whole(const Text *out, const Expr *expr) {
    return expr_print(out, expr, PRECEDENCE_COMMA);
}

static const char *operand(const Text *out, const Expr *expr) {
    return expr_print(out, expr, PRECEDENCE_ASSIGNMENT);
}

static const char *declaration(const Text *out, const Stmt *stmt) {
    const Symbol *symbol = stmt->declare.symbol;
    const Type *type = symbol->type;
    const char *name = symbol->name;
    if (type->extent) {
        name = arena_printf(out->arena, "%s[%s]", name, whole(out, type->extent));
        type = type->target;
    }
    const Expr *value = stmt->declare.initializer;
    const char *storage = symbol->storage == STORAGE_EXTERNAL ? "extern "
                          : symbol_is_static(symbol)          ? "static "
                                                              : "";
    return arena_printf(out->arena, "%s%s%s%s", storage, type_declare(out->arena, type, name),
                        value ? " = " : "", operand(out, value));
}

static void print_contents(Text *out, const Stmt *body) {
    if (body->kind != STMT_BLOCK)
        stmt_print(out, body);
    else
        VEC_EACH (item, body->block)
            stmt_print(out, *item);
}

static void print_braced(Text *out, const char *head, const Stmt *body, const char *tail) {
    text_open(out, "%s", head);
    print_contents(out, body);
    text_close(out, tail);
}

/* The declarations share their specifiers, so all but the first lose them. */
static void print_for(Text *out, const Stmt *stmt) {
    StringVec init = {0};
    VEC_EACH (item, stmt->loop.init) {
        const bool declares = (*item)->kind == STMT_DECLARE;
        const char *text = declares ? declaration(out, *item) : whole(out, (*item)->expression);
        if (declares && init.count > 0) {
            const Type *base = (*item)->declare.symbol->type;
            while (!base->alias && (base->kind == TYPE_POINTER || base->kind == TYPE_ARRAY))
                base = base->target;
            text += strlen(type_describe(out->arena, base)) + 1;
        }
        VEC_PUSH(out->arena, init, text);
    }
    print_braced(out,
                 arena_printf(out->arena, "for (%s; %s; %s)", string_join(out->arena, &init, ", "),
                              whole(out, stmt->loop.condition), whole(out, stmt->loop.step)),
                 stmt->loop.body, "");
}

static void print_case(Text *out, const Stmt *stmt) {
    const Expr *high = stmt->case_label.high;
    if (stmt->case_label.low)
        text_line(out, "case %s%s%s:;", operand(out, stmt->case_label.low), high ? " ... " : "",
                  operand(out, high));
    else
        text_line(out, "default:;");
    stmt_print(out, stmt->case_label.body);
}

static const char *section_text(const Text *out, const Section *section) {
    const char *base = expr_print(out, section->base.expr, PRECEDENCE_POSTFIX);
    if (!section->length.expr)
        return base;
    return arena_printf(out->arena, "%s[%s:%s]", base, operand(out, section->start.expr),
                        operand(out, section->length.expr));
}

static void add_clause(const Text *out, StringVec *clauses, const char *name, const char *value) {
    if (*value)
        VEC_PUSH(out->arena, *clauses, arena_printf(out->arena, "%s=%s", name, value));
}

static void add_list(const Text *out, StringVec *clauses, const char *name, const char *items) {
    if (*items)
        VEC_PUSH(out->arena, *clauses, arena_printf(out->arena, "%s(%s)", name, items));
}

static const char *sizes_text(const Text *out, const Sizes *sizes) {
    StringVec axes = {0};
    for (int axis = 0; axis < sizes->count; axis++)
        VEC_PUSH(out->arena, axes, operand(out, sizes->axis[axis].expr));
    return arena_printf(out->arena, sizes->count > 1 ? "(%s)" : "%s",
                        string_join(out->arena, &axes, ", "));
}

static void add_shape_clauses(const Text *out, StringVec *clauses, const Directive *directive) {
    static const char *const schedules[] = {
        [SCHEDULE_UNSET] = "", [SCHEDULE_CYCLIC] = "cyclic", [SCHEDULE_BLOCKED] = "blocked"};
    const Mapping *mapping = &directive->mapping;
    add_clause(out, clauses, "block_size", sizes_text(out, &directive->block_size));
    add_clause(out, clauses, "grid_size", sizes_text(out, &directive->grid_size));
    add_clause(out, clauses, "iters_per_thread", operand(out, directive->iters_per_thread.expr));
    add_clause(out, clauses, "config", operand(out, directive->config.expr));
    add_clause(out, clauses, "schedule", schedules[directive->schedule]);
    if (directive->collapse.text || directive->depth > 1)
        add_clause(out, clauses, "collapse", arena_printf(out->arena, "%d", directive->depth));
    if (mapping->axes[0])
        add_clause(out, clauses, "mapping",
                   arena_printf(out->arena, "%s.%s.%s", level_name(mapping->level), mapping->axes,
                                fit_name(mapping->fit)));
}

static void print_directive(Text *out, const Directive *directive) {
    Arena *arena = out->arena;
    StringVec clauses = {0};
    add_shape_clauses(out, &clauses, directive);
    add_list(out, &clauses, "if", whole(out, directive->condition.expr));
    if (directive->independent)
        VEC_PUSH(arena, clauses, "independent");
    VEC_EACH (item, directive->reductions)
        add_list(out, &clauses, "reduce",
                 arena_printf(arena, "%s:%s%s%s", reduce_op_name(item->op),
                              section_text(out, &item->target), item->index.expr ? "," : "",
                              operand(out, item->index.expr)));
    VEC_EACH (section, directive->privates)
        add_list(out, &clauses, "private", section_text(out, section));
    VEC_EACH (item, directive->data)
        add_list(out, &clauses, data_motion_name(item->motion), section_text(out, &item->section));
    text_line(out, clauses.count ? "#pragma %s(%s)" : "#pragma %s%s",
              directive_name(directive->kind), string_join(arena, &clauses, ", "));
}

static const char *updated_value(const Text *out, const Stmt *atomic) {
    /* 'x' is the target, and 'e' the operand. */
    static const char *const forms[] = {
        [ATOMIC_ADD] = "x + e",           [ATOMIC_SUBTRACT] = "x - e",
        [ATOMIC_SUBTRACT_FROM] = "e - x", [ATOMIC_MULTIPLY] = "x * e",
        [ATOMIC_BIT_AND] = "x & e",       [ATOMIC_BIT_OR] = "x | e",
        [ATOMIC_BIT_XOR] = "x ^ e",       [ATOMIC_AND] = "x && e",
        [ATOMIC_OR] = "x || e",           [ATOMIC_MIN] = "e < x ? e : x",
        [ATOMIC_MAX] = "e > x ? e : x",   [ATOMIC_FMIN] = "(x, e)",
        [ATOMIC_FMAX] = "(x, e)"};
    const AtomicOp op = atomic->atomic.op;
    Text text = text_new(out->arena);
    text_append(&text, op == ATOMIC_FMIN ? "fmin" : op == ATOMIC_FMAX ? "fmax" : "");
    for (const char *at = forms[op]; *at; at++)
        if (*at == 'x' || *at == 'e')
            text_append(&text,
                        expr_print(out, *at == 'x' ? atomic->atomic.target : atomic->atomic.value,
                                   PRECEDENCE_PREFIX));
        else
            text_append_bytes(&text, at, 1);
    return text_string(&text);
}

static void print_atomic(Text *out, const Stmt *stmt) {
    const char *target = whole(out, stmt->atomic.target);
    const char *capture = whole(out, stmt->atomic.capture), *value = updated_value(out, stmt);
    text_line(out, "#pragma gpu_atomic");
    if (!*capture)
        text_line(out, "%s = %s;", target, value);
    else if (stmt->atomic.captures_new_value)
        text_line(out, "{ %s = %s; %s = %s; }", target, value, capture, target);
    else
        text_line(out, "{ %s = %s; %s = %s; }", capture, target, target, value);
}

static void print_candidate(Text *out, const Stmt *stmt) {
    const char *best = stmt->candidate.best->name;
    const char *value = expr_print(out, stmt->candidate.value, PRECEDENCE_SHIFT);
    text_open(out, "if (%s %s %s)", value, binary_op_spelling(stmt->candidate.test), best);
    if (stmt->candidate.index)
        text_line(out, "%s = %s;", stmt->candidate.best_index->name,
                  operand(out, stmt->candidate.index));
    text_line(out, "%s = %s;", best, value);
    text_close(out, "");
}

static void print_barrier(Text *out, const Stmt *stmt) {
    if (stmt->barrier.for_leader)
        print_braced(out, "/* one thread */", stmt->barrier.for_leader, "");
    VEC_EACH (symbol, stmt->barrier.broadcasts)
        text_line(out, "/* broadcast %s */", (*symbol)->name);
    if (stmt->barrier.broadcasts.count == 0)
        text_line(out, "/* barrier */");
}

static void print_headed(Text *out, const char *keyword, const Expr *test, const Stmt *body) {
    print_braced(out, arena_printf(out->arena, "%s (%s)", keyword, whole(out, test)), body, "");
}

void stmt_print(Text *out, const Stmt *stmt) {
    if (!stmt)
        return;
    switch (stmt->kind) {
    case STMT_EMPTY: break;
    case STMT_BLOCK:
        if (stmt->phase)
            text_line(out, "// phase %u", stmt->phase);
        print_braced(out, "", stmt, "");
        break;
    case STMT_DECLARE: text_line(out, "%s;", declaration(out, stmt)); break;
    case STMT_EXPRESSION: text_line(out, "%s;", whole(out, stmt->expression)); break;
    case STMT_IF:
        print_headed(out, "if", stmt->branch.condition, stmt->branch.then);
        if (stmt->branch.otherwise)
            print_braced(out, "else", stmt->branch.otherwise, "");
        break;
    case STMT_FOR:
        if (stmt->loop.is_stepped)
            text_line(out, "// the steps of a wavefront");
        print_for(out, stmt);
        break;
    case STMT_WHILE: print_headed(out, "while", stmt->loop.condition, stmt->loop.body); break;
    case STMT_SWITCH: print_headed(out, "switch", stmt->loop.condition, stmt->loop.body); break;
    case STMT_DO:
        print_braced(out, "do", stmt->loop.body,
                     arena_printf(out->arena, " while (%s);", whole(out, stmt->loop.condition)));
        break;
    case STMT_CASE: print_case(out, stmt); break;
    case STMT_LABEL:
        text_line(out, "%s:;", stmt->label.label->name);
        stmt_print(out, stmt->label.body);
        break;
    case STMT_GOTO: text_line(out, "goto %s;", stmt->label.label->name); break;
    case STMT_BREAK: text_line(out, "break;"); break;
    case STMT_CONTINUE: text_line(out, "continue;"); break;
    case STMT_RETURN:
        text_line(out, "return%s%s;", stmt->expression ? " " : "", whole(out, stmt->expression));
        break;
    case STMT_DIRECTIVE:
        print_directive(out, stmt->directive.directive);
        stmt_print(out, stmt->directive.body);
        break;
    case STMT_ATOMIC: print_atomic(out, stmt); break;
    case STMT_CANDIDATE: print_candidate(out, stmt); break;
    case STMT_BARRIER: print_barrier(out, stmt); break;
    case STMT_UNSUPPORTED: text_line(out, "/* %s */", stmt->unsupported.what); break;
    }
}

void function_print(Text *out, const Function *function) {
    Arena *arena = out->arena;
    StringVec parameters = {0};
    VEC_EACH (parameter, function->parameters)
        VEC_PUSH(arena, parameters, type_declare(arena, (*parameter)->type, (*parameter)->name));
    const char *list = parameters.count ? string_join(arena, &parameters, ", ") : "void";
    print_braced(
        out,
        type_declare(arena, function->result, arena_printf(arena, "%s(%s)", function->name, list)),
        function->body, "");
}
