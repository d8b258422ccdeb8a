#include "check/lowered.h"

#include "check/checks.h"

static bool check_atomic(Stmt *stmt, void *context) {
    const Compiler *compiler = context;
    if (stmt->kind != STMT_ATOMIC)
        return true;
    const Type *type = stmt->atomic.target->type;
    const bool is_sum = stmt->atomic.op == ATOMIC_ADD || stmt->atomic.op == ATOMIC_SUBTRACT;
    const bool is_possible =
        type->kind == TYPE_COMPLEX ? is_sum && !stmt->atomic.capture : type->size <= type_long.size;
    if (!is_possible)
        diag_error(
            compiler->diags, stmt->place,
            "a GPU cannot make this update of a '%s' atomically; reduce into a scalar instead",
            type_describe(compiler->arena, type));
    return true;
}

static void check_code(Compiler *compiler, Stmt *code) {
    walk_stmt(&(Walker){.stmt = check_atomic, .context = compiler}, code);
    check_openmp_pragmas(compiler, code);
    check_operand_order(compiler, code);
}

static bool is_unchecked(const Function *function, void *context) {
    Compiler *compiler = context;
    return map_add(compiler->arena, &compiler->checked, function);
}

void check_lowered_code(Compiler *compiler, Launch *launch) {
    const Effects effects = stmt_effects(compiler->calls, launch->nest->stmt);
    const ReachedVec callees =
        functions_reached(compiler->calls, &effects.calls, is_unchecked, compiler);
    check_code(compiler, launch->nest->body);
    VEC_EACH (callee, callees)
        check_code(compiler, (*callee)->function->body);
}
