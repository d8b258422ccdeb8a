#include "front/lower/program.h"

#include "base/folder.h"
#include "front/source/input.h"
#include "front/source/parse.h"
#include "ir/stmt.h"
#include "ir/walk.h"

#include <string.h>

static const char *real_path_of(const Program *program, const Input *input) {
    return resolved_path(program->arena,
                         input->folder && input->path[0] != '/'
                             ? arena_printf(program->arena, "%s/%s", input->folder, input->path)
                             : input->path);
}

Lowering *program_open(Program *program, const Input *input, Diags *diags) {
    const int before = enter_folder(input->folder);
    Reader *reader = reader_open(program->arena, diags, program->index, input);
    if (!reader) {
        leave_folder(before);
        return NULL;
    }
    reader->diags = input->is_optional ? diags : program->diags;
    Lowering *lower = ARENA_NEW(program->arena, Lowering);
    *lower = (Lowering){program->arena, program, reader, .unit = ARENA_NEW(program->arena, Unit)};
    lower->unit->file = &reader->main->source;
    lower->unit->surroundings = program->surroundings;
    lower->differences = differences_find(reader);
    lower->real_path = real_path_of(program, input);
    leave_folder(before);
    index_declarations(lower);
    VEC_PUSH(program->arena, program->opened, lower);
    return lower;
}

static bool is_open(const Program *program, const Input *input) {
    const char *path = real_path_of(program, input);
    VEC_EACH (lower, program->opened)
        if (strcmp((*lower)->real_path, path) == 0)
            return true;
    return false;
}

/* A lender that does not parse matters only if a launch misses it. A faulty directive always
 * matters, since a callee would run without it. */
static void open_lender(Program *program, const Input *input) {
    Diags *quiet = diags_new(program->arena, NULL, false, false);
    Lowering *lower = program_open(program, input, quiet);
    if (!lower) {
        VEC_PUSH(program->arena, program->invalid_lenders, input);
    } else if (diags_error_count(quiet) > 0) {
        reader_close(lower->reader);
        program->opened.count--;
        program_open(program, input, program->diags);
    }
}

Lowering *program_find_definition(Program *program, const char *name, enum CXCursorKind kind) {
    if (!program->has_opened_lenders)
        VEC_EACH (input, *program->inputs)
            if (!input->is_translated && !is_open(program, input))
                open_lender(program, input);
    program->has_opened_lenders = true;

    Lowering *home = NULL, *inline_home = NULL;
    VEC_EACH (lower, program->opened) {
        const Declared *declared = map_get_string(&(*lower)->declared, name);
        if (!declared || !declared->is_defined || declared->is_weak ||
            declared->definition.kind != kind ||
            clang_getCursorLinkage(declared->definition) != CXLinkage_External)
            continue;
        if (clang_Cursor_isFunctionInlined(declared->definition))
            inline_home = *lower;
        else if (home)
            return NULL;
        else
            home = *lower;
    }
    return home ? home : inline_home;
}

static void lower_postponed_bodies(Program *program) {
    for (size_t i = 0; i < program->bodies.count; i++) {
        Postponed body = program->bodies.items[i];
        lower_function_body(body.lower, body.function, body.definition);
    }
    program->bodies.count = 0;
}

/* The search for what launches reach. */
typedef struct {
    Program *program;
    Map seen;
    StmtVec bodies;
    ExprVec initializers;
    bool takes_any_loop;
} Reach;

static bool find_launch(Stmt *stmt, void *context) {
    Reach *reach = context;
    if (!stmt_is_directive(stmt, DIRECTIVE_LAUNCH) &&
        !(reach->takes_any_loop && stmt->kind == STMT_FOR))
        return true;
    VEC_PUSH(reach->program->arena, reach->bodies, stmt);
    return false;
}

static void report_invalid_lenders(Program *program, const Function *missing) {
    VEC_EACH (input, program->invalid_lenders) {
        const File *file =
            *input ? input_load(program->arena, program->diags, real_path_of(program, *input))
                   : NULL;
        if (file && !strstr(file->source.text, missing->name))
            continue;
        if (file)
            program_open(program, *input, program->diags);
        *input = NULL;
    }
}

static void reach_through_pointer(Reach *reach) {
    Program *program = reach->program;
    VEC_EACH (target, program->surroundings->addressed)
        if ((*target)->body && map_add(program->arena, &reach->seen, *target))
            VEC_PUSH(program->arena, reach->bodies, (*target)->body);
}

static bool reach_from(Expr *expr, void *context) {
    Reach *reach = context;
    Program *program = reach->program;
    if (expr->kind == EXPR_CALL && !expr->call.function)
        reach_through_pointer(reach);
    Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    Symbol *symbol = expr->kind == EXPR_SYMBOL ? expr->symbol : NULL;
    const void *key = callee ? (const void *)callee : symbol;
    if (!key || !map_add(program->arena, &reach->seen, key))
        return true;

    const Postponed *table = map_get(&program->tables, key);
    if (table)
        lower_constant_initializer(table->lower, symbol, table->definition);
    if (symbol && symbol->constant_initializer)
        VEC_PUSH(program->arena, reach->initializers, symbol->constant_initializer);
    if (callee && callee->body)
        VEC_PUSH(program->arena, reach->bodies, callee->body);
    else if (callee && !callee->is_library)
        report_invalid_lenders(program, callee);
    return true;
}

void program_finish(Program *program) {
    lower_postponed_bodies(program);
    VEC_EACH (lower, program->opened)
        VEC_EACH (spare, (*lower)->spare_functions)
            if ((*spare)->function)
                VEC_PUSH(program->arena, (*lower)->unit->functions, (*spare)->function);
    Reach reach = {.program = program};
    VEC_EACH (lower, program->opened) {
        reach.takes_any_loop =
            (*lower)->reader->input->launches_openmp_loops || (*lower)->reader->input->is_searched;
        VEC_EACH (function, (*lower)->unit->functions)
            walk_stmt(&(Walker){.stmt = find_launch, .context = &reach}, (*function)->body);
    }
    const Walker walker = {.expr = reach_from, .context = &reach};
    while (reach.bodies.count > 0 || reach.initializers.count > 0) {
        if (reach.bodies.count > 0)
            walk_stmt(&walker, reach.bodies.items[--reach.bodies.count]);
        else
            walk_expr(&walker, reach.initializers.items[--reach.initializers.count]);
        lower_postponed_bodies(program);
    }
}

void program_close(Program *program) {
    VEC_EACH (lower, program->opened)
        reader_close((*lower)->reader);
    clang_disposeIndex(program->index);
}
