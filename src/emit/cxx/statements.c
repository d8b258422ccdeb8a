/* Statements. Every body gets braces, since one statement of C may become several. */
#include "base/text.h"
#include "emit/cxx/layout.h"
#include "emit/cxx/state.h"
#include "ir/expr.h"
#include "ir/walk.h"

#include <assert.h>
#include <string.h>

typedef enum {
    AS_PLAIN,
    AS_BODY,     /* the braces of a block are there already */
    AS_BYPASSED, /* a jump may pass over it, which C++ forbids of an initialiser */
    AS_RESULT,   /* the value of a statement expression */
} StmtRole;

static void print_in_role(Printer *printer, Text *out, Stmt *stmt, StmtRole role);

static Text text_at(const Text *like, int depth) {
    Text text = text_new(like->arena);
    text.depth = depth;
    return text;
}

static const char *condition_text(Printer *printer, const Expr *condition) {
    Text text = text_new(printer->arena);
    condition = as_condition(condition);
    write_operand(printer, &text, condition,
                  condition->kind == EXPR_ASSIGN ? PRECEDENCE_CONDITIONAL : PRECEDENCE_COMMA);
    return text_string(&text);
}

static const char *discarded_text(Printer *printer, const Expr *expr) {
    Text text = text_new(printer->arena);
    write_discarded(printer, &text, expr);
    return text_string(&text);
}

/* The hook declares the counters of a directive's loops, and their names last only as long. */
static void declare_counters(Printer *printer, Stmt *stmt, int depth) {
    if (!stmt || depth == 0)
        return;
    if (stmt->kind == STMT_BLOCK) {
        VEC_EACH (item, stmt->block)
            declare_counters(printer, *item, depth);
    } else if (stmt->kind == STMT_FOR) {
        VEC_EACH (item, stmt->loop.init)
            if ((*item)->kind == STMT_DECLARE)
                name_declared(printer, (*item)->declare.symbol);
        declare_counters(printer, stmt->loop.body, depth - 1);
    }
}

static bool ask_hook(Printer *printer, Text *out, Stmt *stmt) {
    const Stmt *outer = printer->scope.hooked;
    if (!printer->hook || outer == stmt)
        return false;
    printer->scope.hooked = stmt;
    size_t mark = names_open_block(printer);
    bool is_directive = stmt->kind == STMT_DIRECTIVE;
    if (is_directive)
        declare_counters(printer, stmt->directive.body, stmt->directive.directive->depth);
    bool is_printed = printer->hook(printer->hook_context, out, stmt);
    if (is_directive)
        names_close_block(printer, mark);
    printer->scope.hooked = outer;
    return is_printed;
}

static void print_list(Printer *printer, Text *out, Stmt *block, bool gives_value) {
    survey_jumps(printer, block);
    const bool *is_bypassed = find_bypassed(printer, &block->block);
    size_t mark = names_open_block(printer);
    for (size_t i = 0; i < block->block.count; i++) {
        StmtRole role = is_bypassed[i] ? AS_BYPASSED : AS_PLAIN;
        bool is_result = gives_value && i + 1 == block->block.count;
        print_in_role(printer, out, block->block.items[i], is_result ? AS_RESULT : role);
    }
    names_close_block(printer, mark);
}

void print_statements(Printer *printer, Text *out, Stmt *block) {
    print_list(printer, out, block, false);
}

Precedence write_statement_expression(Printer *printer, Text *out, const Expr *expr) {
    Text body = text_at(out, 1);
    print_list(printer, &body, expr->statements, expr->type->kind != TYPE_VOID);
    text_printf(out, "({\n%s})", text_string(&body));
    return PRECEDENCE_POSTFIX;
}

static void print_declaration_stmt(Printer *printer, Text *out, const Stmt *stmt, StmtRole role) {
    Symbol *symbol = stmt->declare.symbol;
    const Expr *value = stmt->declare.initializer;
    if (symbol_is_static(symbol))
        return; /* it is embedded, or arrives from outside */
    const char *name = name_declared(printer, symbol);
    bool is_joined = value && role != AS_BYPASSED;
    const Type *type = type_with_const(printer->arena, symbol->type,
                                       is_joined && type_innermost(symbol->type)->is_const);
    const char *declaration = print_declaration(printer, type, name);
    Text text = text_new(printer->arena);
    if (is_joined) {
        write_initializer(printer, &text, value, type);
        code_line(out, "%s = %s;", declaration, text_string(&text));
        return;
    }
    code_line(out, "%s;", declaration);
    if (value) {
        write_late_initializer(printer, &text, name, value, type);
        code_line(out, "%s;", text_string(&text));
    }
}

static bool is_void_constant(const Expr *expr) {
    return expr->kind == EXPR_CONVERT && expr->type->kind == TYPE_VOID &&
           expr->convert.operand->kind == EXPR_INTEGER;
}

/* Takes apart the expression that a macro such as assert wraps its statements in. */
static void print_expression_stmt(Printer *printer, Text *out, const Expr *expr) {
    if (expr_is_comma(expr) && is_void_constant(expr->binary.left))
        expr = expr->binary.right;
    if (expr->kind != EXPR_STATEMENTS) {
        code_line(out, "%s;", discarded_text(printer, expr));
        return;
    }
    const StmtVec *block = &expr->statements->block;
    bool is_lone_if = block->count == 1 && block->items[0]->kind == STMT_IF;
    print_stmt(printer, out, is_lone_if ? block->items[0] : expr->statements);
}

static bool is_bare(const Stmt *stmt) { return !stmt->comments.count && !stmt->trailing_comment; }

static void print_if(Printer *printer, Text *out, const Stmt *stmt) {
    Stmt *otherwise = stmt->branch.otherwise;
    if (otherwise && stmt->branch.then->kind == STMT_EMPTY && is_bare(stmt->branch.then)) {
        Expr *negation = expr_unary(printer->arena, UNARY_NOT, &type_int, stmt->branch.condition);
        code_open(out, "if (%s)", condition_text(printer, negation));
        print_body(printer, out, otherwise);
        text_close(out, "");
        return;
    }
    code_open(out, "if (%s)", condition_text(printer, stmt->branch.condition));
    print_body(printer, out, stmt->branch.then);
    while (otherwise) {
        Text hooked = text_at(out, out->depth);
        bool continues_chain = otherwise->kind == STMT_IF && !otherwise->comments.count;
        bool is_hooked = continues_chain && ask_hook(printer, &hooked, otherwise);
        out->depth--;
        if (continues_chain && !is_hooked) {
            text_append(out, text_string(&hooked)); /* it may have marked the line */
            code_open(out, "} else if (%s)", condition_text(printer, otherwise->branch.condition));
            print_body(printer, out, otherwise->branch.then);
            otherwise = otherwise->branch.otherwise;
            continue;
        }
        text_open(out, "} else");
        if (is_hooked)
            text_append(out, text_string(&hooked));
        else
            print_body(printer, out, otherwise);
        break;
    }
    text_close(out, "");
}

/* A count that names a macro is left to the compiler, since the macro is not defined here. */
static void print_unroll_pragma(Text *out, const char *pragma) {
    if (!pragma)
        return;
    if (starts_with(pragma, "GCC "))
        pragma += strlen("GCC ");
    if (strcmp(pragma, "nounroll") == 0)
        pragma = "unroll 1";
    if (!starts_with(pragma, "unroll"))
        return;
    const char *count = pragma + strlen("unroll");
    count += strspn(count, " (");
    int digits = (int)strspn(count, "0123456789");
    if (!*count)
        text_line(out, "#pragma unroll");
    else if (digits && *count != '0' && strchr(" )", count[digits]))
        text_line(out, "#pragma unroll %.*s", digits, count);
}

/* The first clause of a for loop from its statements, or NULL if they do not fit there. */
static const char *first_clause(Printer *printer, const StmtVec *init, const char *lines) {
    const Stmt *first = init->count ? init->items[0] : NULL;
    const char *type = "";
    if (first && first->kind == STMT_DECLARE)
        type =
            arena_printf(printer->arena, "%s ", print_type(printer, first->declare.symbol->type));
    Text clause = text_new(printer->arena);
    for (size_t i = 0; *lines; i++) {
        size_t length = strcspn(lines, "\n");
        size_t skipped = i ? strlen(type) : 0;
        if (i >= init->count || length <= skipped || lines[length - 1] != ';' ||
            !is_bare(init->items[i]) || strncmp(lines, type, skipped) != 0)
            return NULL;
        text_printf(&clause, "%s%.*s", i ? ", " : "", (int)(length - skipped - 1), lines + skipped);
        lines += length + 1;
    }
    return text_string(&clause);
}

static void print_for(Printer *printer, Text *out, const Stmt *stmt) {
    size_t mark = names_open_block(printer);
    StmtRole role = is_entered_from_outside(printer, stmt->loop.body) ? AS_BYPASSED : AS_PLAIN;
    Text init = text_at(out, 0);
    VEC_EACH (item, stmt->loop.init)
        print_in_role(printer, &init, *item, role);
    const char *clause = first_clause(printer, &stmt->loop.init, text_string(&init));
    if (!clause) {
        text_open(out, "%s", "");
        code_line(out, "%.*s", (int)init.size - 1, text_string(&init));
    }
    const Expr *condition = stmt->loop.condition;
    const char *test = condition ? condition_text(printer, condition) : "";
    const char *step = stmt->loop.step ? discarded_text(printer, stmt->loop.step) : "";
    print_unroll_pragma(out, stmt->foreign_pragma);
    code_open(out, "for (%s;%s%s;%s%s)", clause ? clause : "", *test ? " " : "", test,
              *step ? " " : "", step);
    print_body(printer, out, stmt->loop.body);
    text_close(out, "");
    if (!clause)
        text_close(out, "");
    names_close_block(printer, mark);
}

static void print_while(Printer *printer, Text *out, const Stmt *stmt) {
    print_unroll_pragma(out, stmt->foreign_pragma);
    if (stmt->kind == STMT_WHILE) {
        code_open(out, "while (%s)", condition_text(printer, stmt->loop.condition));
        print_body(printer, out, stmt->loop.body);
        text_close(out, "");
        return;
    }
    text_open(out, "do");
    print_body(printer, out, stmt->loop.body);
    out->depth--;
    code_line(out, "} while (%s);", condition_text(printer, stmt->loop.condition));
}

typedef struct {
    Printer *printer;
    const char *operand;
} CaseRanges;

/* nvcc accepts `case 1 ... 5` in a kernel but matches only 1, so the operand is folded onto that.
 */
static bool fold_case_range(Stmt *stmt, void *context) {
    CaseRanges *ranges = context;
    Printer *printer = ranges->printer;
    if (stmt->kind == STMT_CASE && stmt->case_label.high) {
        const Type *type = printer->scope.switch_type;
        Text text = text_new(printer->arena);
        text_printf(&text, "gpupp::case_range<%s>(%s, ", print_type(printer, type),
                    ranges->operand);
        write_unnarrowed(printer, &text, stmt->case_label.low, type);
        text_append(&text, ", ");
        write_unnarrowed(printer, &text, stmt->case_label.high, type);
        text_append(&text, ")");
        ranges->operand = text_string(&text);
    }
    return stmt->kind != STMT_SWITCH;
}

static void print_switch(Printer *printer, Text *out, const Stmt *stmt) {
    const Expr *operand = stmt->loop.condition;
    const Type *outer = printer->scope.switch_type;
    const Expr *bare = without_promotion(operand);
    CaseRanges ranges = {printer,
                         print_expr(printer, bare->type->kind == TYPE_BOOL ? operand : bare)};
    printer->scope.switch_type = type_promoted(operand->type);
    walk_stmt(&(Walker){.stmt = fold_case_range, .context = &ranges}, stmt->loop.body);
    code_open(out, "switch (%s)", ranges.operand);
    print_body(printer, out, stmt->loop.body);
    printer->scope.switch_type = outer;
    text_close(out, "");
}

static const char *case_text(Printer *printer, const Stmt *stmt) {
    if (!stmt->case_label.low)
        return "default";
    Text text = text_new(printer->arena);
    text_append(&text, "case ");
    write_unnarrowed(printer, &text, stmt->case_label.low, printer->scope.switch_type);
    return text_string(&text);
}

static void print_labelled(Printer *printer, Text *out, const char *label, Stmt *body,
                           StmtRole role) {
    out->depth--;
    bool needs_statement = body->kind == STMT_EMPTY ||
                           (body->kind == STMT_DECLARE && symbol_is_static(body->declare.symbol));
    text_line(out, "%s:%s", label, needs_statement ? ";" : "");
    out->depth++;
    print_in_role(printer, out, body, role == AS_BODY ? AS_PLAIN : role);
}

static void print_return(Printer *printer, Text *out, const Expr *value) {
    const Definition *current = printer->scope.current;
    const Type *type = current ? current->function->result : &type_void;
    if (type->kind == TYPE_VOID) {
        if (value)
            print_expression_stmt(printer, out, value);
        text_line(out, "return;");
        return;
    }
    Text text = text_new(printer->arena);
    if (value)
        write_assigned(printer, &text, value, type);
    code_line(out, "return %s;", value ? text_string(&text) : "{}");
}

static void print_block(Printer *printer, Text *out, Stmt *stmt, bool has_braces) {
    if (has_braces)
        text_open(out, "%s", "");
    print_statements(printer, out, stmt);
    if (has_braces)
        text_close(out, "");
}

static void print_by_kind(Printer *printer, Text *out, Stmt *stmt, StmtRole role) {
    switch (stmt->kind) {
    case STMT_EMPTY: return;
    case STMT_BLOCK: print_block(printer, out, stmt, role != AS_BODY); return;
    case STMT_DECLARE: print_declaration_stmt(printer, out, stmt, role); return;
    case STMT_EXPRESSION:
        if (role == AS_RESULT)
            code_line(out, "%s;", print_expr(printer, stmt->expression));
        else
            print_expression_stmt(printer, out, stmt->expression);
        return;
    case STMT_IF: print_if(printer, out, stmt); return;
    case STMT_FOR: print_for(printer, out, stmt); return;
    case STMT_WHILE:
    case STMT_DO: print_while(printer, out, stmt); return;
    case STMT_SWITCH: print_switch(printer, out, stmt); return;
    case STMT_CASE:
        print_labelled(printer, out, case_text(printer, stmt), stmt->case_label.body, role);
        return;
    case STMT_LABEL:
        print_labelled(printer, out, name_label(printer, stmt->label.label), stmt->label.body,
                       role);
        return;
    case STMT_GOTO: text_line(out, "goto %s;", name_label(printer, stmt->label.label)); return;
    case STMT_BREAK: text_line(out, "break;"); return;
    case STMT_CONTINUE:
        text_line(out, "%s;",
                  map_get(&printer->parallel_loops, stmt->target) ? "return" : "continue");
        return;
    case STMT_RETURN: print_return(printer, out, stmt->expression); return;
    case STMT_DIRECTIVE:
    case STMT_ATOMIC:
    case STMT_CANDIDATE:
    case STMT_BARRIER:
    case STMT_UNSUPPORTED: break;
    }
    assert(!"the hook prints this, or the analysis refuses it");
    text_line(out, "gpupp::unsupported_statement;");
}

static void print_in_role(Printer *printer, Text *out, Stmt *stmt, StmtRole role) {
    bool has_comments = printer->scope.hooked != stmt; /* else they have been printed */
    if (has_comments) {
        if (stmt->follows_blank_line)
            text_gap(out);
        VEC_EACH (comment, stmt->comments)
            comment_lines(out, *comment);
    }
    survey_jumps(printer, stmt);
    size_t start = out->size;
    StringVec hoisted = {0};
    StringVec *outer = printer->scope.hoisted;
    printer->scope.hoisted = &hoisted;
    if (!ask_hook(printer, out, stmt))
        print_by_kind(printer, out, stmt, role);
    printer->scope.hoisted = outer;

    Text declarations = text_at(out, out->depth);
    VEC_EACH (declaration, hoisted)
        code_line(&declarations, "%s;", *declaration);
    text_insert(out, start, text_string(&declarations));
    if (has_comments && stmt->trailing_comment) {
        if (out->size > start)
            comment_after_last_line(out, stmt->trailing_comment);
        else
            comment_lines(out, stmt->trailing_comment);
    }
}

void print_stmt(Printer *printer, Text *out, Stmt *stmt) {
    print_in_role(printer, out, stmt, AS_PLAIN);
}

void print_body(Printer *printer, Text *out, Stmt *stmt) {
    print_in_role(printer, out, stmt, AS_BODY);
}
