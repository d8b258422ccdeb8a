/* From a probe back to its directive: typing the operands, and checking where it stands. */
#include "directive/openmp.h"
#include "front/lower/lower.h"
#include "front/source/input.h"
#include "front/source/probe.h"
#include "ir/expr.h"

#include <string.h>

static void note_hidden(Lowering *lower, Place place) {
    VEC_PUSH(lower->arena, lower->unit->hidden, place);
}

static bool is_hidden_openmp_loop(const Lowering *lower, const Pragma *pragma) {
    const File *file = pragma->file;
    return lower->unit->launches_openmp_loops && !file->is_system &&
           openmp_read(pragma->line) & OPENMP_SHARES_LOOP &&
           (!file->is_main ||
            (pragma->is_operator &&
             !file->tokens.items[file_token_index(file, pragma->span.begin)].is_silent));
}

static void explain_hiding(Diags *diags, Place place) {
    diag_note(diags, place,
              "gpupp writes headers and macros out, but not system headers, macros that name "
              "themselves, or in a file that has #line, __COUNTER__ or an #if that the host "
              "compiler reads differently; move this code into the text of a .c file");
}

void report_included_directives(Lowering *lower) {
    VEC_EACH (file, lower->reader->files)
        VEC_EACH (each, (*file)->pragmas) {
            const Directive *directive = (*each)->directive;
            if (!pragma_is_active(*each))
                continue;
            if (is_hidden_openmp_loop(lower, *each))
                note_hidden(lower, (*each)->text.place);
            if ((*file)->is_main || !directive || !directive_changes_host_code(directive->kind))
                continue;
            note_hidden(lower, directive->place);
            diag_error(lower->reader->diags, directive->place,
                       "%s cannot stand in this included file", directive_name(directive->kind));
            explain_hiding(lower->reader->diags, directive->place);
        }
}

static bool is_config(const Type *type) {
    return type->kind == TYPE_RECORD && type->record->tag &&
           strcmp(type->record->tag, "gpupp_config") == 0;
}

/* What the operand must be, if it is not; else NULL. */
static const char *unmet_need(OperandRole role, const Type *type) {
    switch (role) {
    case OPERAND_SIZE:
    case OPERAND_DEPTH:
    case OPERAND_BOUND: return type_is_integer(type) ? NULL : "an integer";
    case OPERAND_CONFIG: return is_config(type) ? NULL : "a gpupp_config";
    case OPERAND_CONDITION:
        return type_is_scalar(type) || type->kind == TYPE_ARRAY ? NULL : "a condition";
    case OPERAND_ARRAY:
        return type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER ? NULL
                                                                      : "a pointer or an array";
    case OPERAND_VARIABLE: break;
    }
    return NULL;
}

static bool check_operand(Lowering *lower, const OperandUse *use) {
    Diags *diags = lower->reader->diags;
    const Operand *operand = use->operand;
    const Expr *expr = operand->expr;
    const char *need = unmet_need(use->role, expr->type);
    if (has_side_effect(operand->expr)) {
        diag_error(diags, operand->place, "'%s' in the '%s' clause has a side effect",
                   operand->text, use->clause);
        diag_note(diags, operand->place, "the serial program never evaluates a clause");
    } else if (expr_is_comma(expr)) {
        diag_error(diags, operand->place, "'%s' in the '%s' clause must be a single value",
                   operand->text, use->clause);
        diag_note(diags, operand->place,
                  "write the commas of a list in the pragma, not in a macro");
    } else if (need) {
        diag_error(diags, operand->place, "'%s' in the '%s' clause must be %s, but has type '%s'",
                   operand->text, use->clause, need, type_describe(lower->arena, expr->type));
        if (use->role == OPERAND_ARRAY && (expr->kind == EXPR_INDEX))
            diag_note(diags, operand->place, "a section is written a[start:length]");
        else if (use->role == OPERAND_ARRAY)
            diag_note(diags, operand->place, "a scalar or a struct needs no data clause");
    } else {
        return true;
    }
    return false;
}

static bool read_depth(Lowering *lower, Directive *directive, const Node *node) {
    int64_t depth = 0;
    Place place = directive->collapse.place;
    if (!node_constant(node, &depth))
        diag_error(lower->reader->diags, place, "collapse needs a constant, and '%s' is not one",
                   directive->collapse.text);
    else if (depth < 1 || depth > DEEPEST_NESTING)
        diag_error(lower->reader->diags, place, "collapse must be between 1 and %d, not %lld",
                   DEEPEST_NESTING, (long long)depth);
    else
        directive->depth = (int)depth;
    return directive->depth == depth;
}

/* The probe's arguments are its number, and then each operand in parentheses. */
static bool lower_operands(Lowering *lower, Directive *directive, const Node *call) {
    OperandUseVec uses = directive_operands(lower->arena, directive);
    if (call->children.count != uses.count + 2) {
        diag_error(lower->reader->diags, directive->place,
                   "a macro in this directive has unbalanced parentheses");
        return false;
    }
    bool is_valid = true;
    Node *base = NULL;
    for (size_t i = 0; i < uses.count; i++) {
        const OperandUse *use = &uses.items[i];
        Node *node = node_stripped(call->children.items[i + 2]);
        use->operand->expr = lower_expr(lower, node);
        if (!check_operand(lower, use))
            is_valid = false;
        else if (use->role == OPERAND_DEPTH)
            is_valid &= read_depth(lower, directive, node);
        else if (use->role == OPERAND_ARRAY)
            base = node;
        else if (use->role == OPERAND_BOUND && is_valid && base)
            use->operand->expr = scaled_by_row(lower, base, use->operand->expr);
    }
    return is_valid;
}

static bool shares_loop_among_threads(const char *line) {
    return pragma_starts_with(line, "omp for") || pragma_starts_with(line, "omp loop") ||
           pragma_starts_with(line, "omp distribute");
}

static bool check_openmp(Lowering *lower, const Node *probe, const Node *loop) {
    Diags *diags = lower->reader->diags;
    PragmaVec pragmas = pragmas_before(lower, loop);
    for (size_t i = 0; lower->unit->uses_openmp && i < pragmas.count; i++) {
        const Pragma *pragma = pragmas.items[i];
        Place place = pragma->text.place;
        if (shares_loop_among_threads(pragma->line) && !lower->unit->launches_openmp_loops) {
            diag_error(diags, place,
                       "this OpenMP pragma cannot share a loop with gpu_launch: every host thread "
                       "would launch the whole loop");
            diag_note(diags, place,
                      "build with --openmp-loops, or remove it and launch from outside the "
                      "parallel region");
            return false;
        }
        if (pragma_starts_with(pragma->line, "omp") && pragma->kind != PRAGMA_LOOP_HINT &&
            !pragma->is_embedded && pragma->span.begin > probe->begin) {
            diag_error(diags, place,
                       "this OpenMP pragma must come before gpu_launch, not after it");
            return false;
        }
    }
    return true;
}

static bool is_wholly_in_macro(const Node *node) {
    return node->first_macro && node->first_macro == node->last_macro;
}

static bool check_editable(Lowering *lower, const Directive *directive, const Node *node) {
    const Node *body = directive->kind == DIRECTIVE_UPDATE ? NULL : node_last_child(node);
    bool is_hidden = node->pragma->is_embedded || span_is_empty(node_span(node));
    if (directive->kind == DIRECTIVE_LAUNCH)
        is_hidden |= is_wholly_in_macro(body);
    if (!body && !is_hidden)
        is_hidden = node->pragma->is_operator &&
                    !node->file->tokens.items[file_token_index(node->file, node->begin)].is_silent;
    if (!is_hidden)
        return true;
    Diags *diags = lower->reader->diags;
    const char *name = directive_name(directive->kind);
    const bool is_included =
        body && (body->file != node->file || (body->end == 0 && !body->last_macro));
    note_hidden(lower, is_included ? NO_PLACE : node->place);
    if (body && !is_included)
        note_hidden(lower,
                    file_place(lower->arena, body->file, body->end ? body->end - 1 : body->begin));
    if (is_included)
        diag_error(diags, directive->place, "the statement of %s cannot be in this included file",
                   name);
    else if (directive->kind == DIRECTIVE_LAUNCH)
        diag_error(diags, directive->place, "the loop of %s cannot lie inside this macro", name);
    else
        diag_error(diags, directive->place, "%s cannot share this macro with other code", name);
    explain_hiding(diags, directive->place);
    return false;
}

/* The code of a gpu_update would take the place of the statement that such a pragma is for. */
static bool follows_statement_pragma(Lowering *lower, const Node *node) {
    PragmaVec pragmas = pragmas_before(lower, node);
    VEC_EACH (pragma, pragmas)
        if ((*pragma)->kind != PRAGMA_STANDALONE)
            return true;
    return false;
}

static bool check_position(Lowering *lower, const Directive *directive, const Node *node,
                           const Stmt *body, bool is_in_braces) {
    DirectiveKind kind = directive->kind;
    bool needs_loop = kind == DIRECTIVE_LAUNCH || kind == DIRECTIVE_LOOP;
    bool is_placed = kind == DIRECTIVE_UPDATE
                         ? is_in_braces && !follows_statement_pragma(lower, node)
                         : body && (!needs_loop || body->kind == STMT_FOR);
    if (!is_placed) {
        probe_report_misplaced(lower->reader->diags, kind, directive->place);
        return false;
    }
    if (!directive_changes_host_code(kind) || !lower->reader->input->is_translated)
        return true;
    /* One in an included file has been reported already. */
    return node->pragma->file->is_main && check_editable(lower, directive, node) &&
           (kind != DIRECTIVE_LAUNCH || check_openmp(lower, node, node_last_child(node)));
}

/* A probe is met more than once if it is in a macro, or in a file that is included twice. */
static Directive *directive_for(Lowering *lower, const Node *node) {
    const Pragma *pragma = node->pragma;
    PragmaText text = pragma->text;
    if (pragma->is_embedded)
        text.place = node->place;
    DirectiveFault fault;
    Directive *directive = directive_parse(lower->arena, text, &fault);
    Place hash = file_place(lower->arena, pragma->file, pragma->span.begin);
    if (!pragma->is_operator && hash.line != directive->place.line)
        directive->place = hash;
    return directive;
}

void lower_directive(Lowering *lower, Node *node, StmtVec *out, bool is_in_braces) {
    Directive *directive = directive_for(lower, node);
    Stmt *stmt = stmt_new(lower->arena, STMT_DIRECTIVE, directive->place);
    take_leading_trivia(lower, node, stmt);
    bool is_valid = lower_operands(lower, directive, node->children.items[0]);
    StmtVec covered = {0};
    if (!node->pragma->stands_alone)
        VEC_PUSH(lower->arena, covered, lower_stmt(lower, node_last_child(node)));
    else if (node->children.count > 1)
        lower_statements(lower, node_last_child(node), &covered, true);
    Stmt *body = covered.count == 1 ? covered.items[0] : NULL;
    is_valid &= check_position(lower, directive, node, body, is_in_braces);
    if (!is_valid) {
        VEC_EACH (each, covered)
            VEC_PUSH(lower->arena, *out, *each);
        return;
    }
    stmt->directive.directive = directive;
    stmt->directive.body = body;
    stmt->span = node_span(node);
    if (body && !span_is_empty(stmt->span))
        stmt->span.begin = start_before_pragmas(node, stmt->span.begin);
    VEC_PUSH(lower->arena, *out, stmt);
}
