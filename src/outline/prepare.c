/* Rewrites the calls and directives that no kernel can hold into ones that it can. Each edit either
 * says whether it has something to do, or does it, so that only the callees that change are copied.
 */
#include "base/text.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "ir/walk.h"
#include "outline/callees.h"
#include "outline/dispatch.h"
#include "outline/heap.h"
#include "outline/inline.h"
#include "outline/outline.h"
#include "outline/random.h"

#include <string.h>

typedef struct {
    Compiler *compiler;
    bool edits, is_callee, has_work;
    Map changing; /* the callees that have work, or lead to one that has */
} Preparer;

static bool should_edit(Preparer *preparer) {
    preparer->has_work = true;
    return preparer->edits;
}

static bool find_call(Expr *expr, void *is_found) {
    *(bool *)is_found |= expr->kind == EXPR_CALL || expr->kind == EXPR_UNSUPPORTED;
    return true;
}

/* Other code that never runs stays, for the kernel to read as the loop does. */
static bool is_worth_dropping(Stmt *dead) {
    bool has_call = false;
    walk_stmt(&(Walker){.expr = find_call, .context = &has_call}, dead);
    return has_call && !stmt_holds_kind(dead, STMT_LABEL) && !stmt_holds_kind(dead, STMT_CASE);
}

static void drop_dead_branch(Preparer *preparer, Stmt *stmt) {
    Arena *arena = preparer->compiler->arena;
    bool holds;
    if (stmt->kind != STMT_IF || !is_constant_test(arena, stmt->branch.condition, &holds) ||
        !is_worth_dropping(holds ? stmt->branch.otherwise : stmt->branch.then) ||
        !should_edit(preparer))
        return;
    Stmt *live = holds ? stmt->branch.then : stmt->branch.otherwise;
    stmt_replace(arena, stmt,
                 live ? stmt_block(arena, live, NULL) : stmt_new(arena, STMT_BLOCK, stmt->place));
}

static void drop_dead_operand(Preparer *preparer, Expr *expr) {
    Arena *arena = preparer->compiler->arena;
    const bool is_choice = expr->kind == EXPR_CONDITIONAL && expr->conditional.then;
    bool holds;
    if (!(is_choice || (expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op))) ||
        !is_constant_test(arena, is_choice ? expr->conditional.condition : expr->binary.left,
                          &holds) ||
        (!is_choice && holds != (expr->binary.op == BINARY_OR)))
        return;
    const Expr *dead = !is_choice ? expr->binary.right
                       : holds    ? expr->conditional.otherwise
                                  : expr->conditional.then;
    if (expr_find_kind(dead, EXPR_CALL) && should_edit(preparer))
        *expr = *expr_convert(arena, expr->type,
                              !is_choice ? expr_integer(arena, &type_int, holds, expr->place)
                              : holds    ? expr->conditional.then
                                         : expr->conditional.otherwise);
}

static const char *stream_name(const Expr *stream) {
    stream = expr_without_conversions(stream);
    return stream->kind == EXPR_SYMBOL && stream->symbol->storage == STORAGE_EXTERNAL &&
                   is_one_of(stream->symbol->name, "stdout stderr")
               ? stream->symbol->name
               : NULL;
}

/* The runtime flushes what a kernel has printed before it obeys a stop. */
static void print_by_format(Preparer *preparer, Expr *call) {
    static const struct {
        const char *names, *format;
        size_t stream;
    } writers[] = {
        {"fprintf", NULL, 0}, {"fflush", NULL, 0}, {"fputs", "%s", 1}, {"fputc putc", "%c", 1}};
    Arena *arena = preparer->compiler->arena;
    const ExprVec arguments = call->call.arguments;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        const size_t stream = writers[i].stream;
        if (!is_one_of(call->call.function->name, writers[i].names) || arguments.count <= stream ||
            !stream_name(arguments.items[stream]) || !should_edit(preparer))
            continue;
        const bool is_error = strcmp(stream_name(arguments.items[stream]), "stderr") == 0;
        Expr *print =
            library_call(arena, is_error ? "gpupp_print_error" : "printf", call->type, call->place);
        if (writers[i].format)
            VEC_PUSH(arena, print->call.arguments,
                     expr_string(arena, writers[i].format, call->place));
        for (size_t k = 0; k < arguments.count; k++)
            if (k != stream)
                VEC_PUSH(arena, print->call.arguments, arguments.items[k]);
        *call =
            print->call.arguments.count ? *print : *expr_integer(arena, call->type, 0, call->place);
        return;
    }
}

static void prepare_library_call(Preparer *preparer, Expr *call) {
    Compiler *compiler = preparer->compiler;
    const char *name = call->call.function->name;
    if (compiler->unit->launches_openmp_loops &&
        is_one_of(name, "omp_get_thread_num omp_get_num_threads")) {
        if (should_edit(preparer)) /* as in a team of one */
            *call =
                *expr_integer(compiler->arena, call->type, ends_with(name, "threads"), call->place);
    } else if (is_rand48_call(call)) {
        if (should_edit(preparer))
            call->call.function = rand48_function(compiler, call);
    } else {
        print_by_format(preparer, call);
    }
}

static bool prepare_expr(Expr *expr, void *context) {
    Preparer *preparer = context;
    drop_dead_operand(preparer, expr);
    if (expr->kind == EXPR_FUNCTION && can_be_addressed(preparer->compiler, expr->function) &&
        should_edit(preparer))
        *expr = *host_address_of_function(preparer->compiler, expr->function, expr->place);
    if (expr->kind != EXPR_CALL)
        return true;
    if (!expr->call.function && can_dispatch(preparer->compiler, expr) && should_edit(preparer))
        dispatch_by_name(preparer->compiler, expr);
    else if (expr->call.function && expr->call.function->is_library)
        prepare_library_call(preparer, expr);
    return true;
}

/* Inside a kernel, a launch is the serial loop that it stands for. */
static bool prepare_stmt(Stmt *stmt, void *context) {
    Preparer *preparer = context;
    Arena *arena = preparer->compiler->arena;
    drop_dead_branch(preparer, stmt);
    const bool is_launch = stmt_is_directive(stmt, DIRECTIVE_LAUNCH);
    if ((is_launch || (preparer->is_callee && stmt->kind == STMT_DIRECTIVE &&
                       directive_changes_host_code(stmt->directive.directive->kind))) &&
        should_edit(preparer)) {
        Stmt *body = stmt->directive.body;
        if (is_launch)
            drop_directives(arena, body, DIRECTIVE_LOOP);
        *stmt = body ? *stmt_block(arena, body, NULL) : *stmt_new(arena, STMT_EMPTY, stmt->place);
    }
    return true;
}

static bool prepare(Compiler *compiler, Stmt *code, bool is_callee, bool edits) {
    Preparer preparer = {compiler, edits, .is_callee = is_callee};
    walk_stmt_children(&(Walker){prepare_stmt, prepare_expr, &preparer}, code);
    return preparer.has_work;
}

static bool has_work(const Function *function, void *compiler) {
    return prepare(compiler, function->body, true, false);
}

static bool is_changing(const Function *function, void *preparer) {
    return map_get(&((Preparer *)preparer)->changing, function);
}

static void prepare_callee(Function *copy, void *preparer) {
    prepare(((Preparer *)preparer)->compiler, copy->body, true, true);
}

static bool find_room(Stmt *stmt, void *is_found) {
    *(bool *)is_found |= stmt->kind == STMT_DECLARE && is_large_array(stmt->declare.symbol);
    return true;
}

static bool needs_room(const Function *function, void *unused) {
    (void)unused;
    bool has_array = false;
    walk_stmt(&(Walker){.stmt = find_room, .context = &has_array}, function->body);
    return has_array || uses_heap(function->body);
}

const Nest *prepare_calls(Compiler *compiler, const Nest *given) {
    Stmt *launch = stmt_clone(compiler->arena, given->stmt);
    prepare(compiler, launch, false, true);
    /* A dispatcher brings in more callees, so this may take several rounds. */
    for (Preparer preparer = {.compiler = compiler};
         (preparer.changing = functions_leading_to(compiler, launch, has_work, compiler)).count >
         0;)
        rewrite_callees(
            compiler, launch,
            &(CalleeRewrite){is_changing, prepare_callee, &preparer, &compiler->prepared});

    const Map wanted = functions_leading_to(compiler, launch, needs_room, NULL);
    Stmt **body = wanted.count > 0 || uses_heap(launch)
                      ? inline_in_launch(compiler, given->function, launch, &wanted, true)
                      : NULL;
    if (body)
        replace_heap_blocks(compiler, given->function, launch, body);
    Nest *nest = nest_with_tree(compiler->arena, given, launch);
    nest->prepared = launch;
    return nest;
}
