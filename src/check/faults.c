#include "check/faults.h"

#include "base/text.h"
#include "check/bit_fields.h"
#include "ir/expr.h"
#include "ir/format.h"
#include "ir/library.h"
#include "ir/walk.h"

#include <string.h>

typedef struct {
    Compiler *compiler;
    const Uses *launch; /* its variables; NULL in a callee */
    Walker walker;
    Faults faults;
    Map messages, seen;
    const Expr *discarded; /* the expression whose value the program ignores */
    const Expr *cut;       /* the one of which it keeps only the low bits */
} Inspector;

static Fault *add_fault(Inspector *inspector, Place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* NULL for a repeat. */
static Fault *add_fault(Inspector *inspector, Place place, const char *format, ...) {
    Arena *arena = inspector->compiler->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    if (map_get_string(&inspector->messages, message))
        return NULL;
    map_put_string(arena, &inspector->messages, message, inspector);
    VEC_PUSH(arena, inspector->faults, (Fault){.place = place, .message = message});
    return &inspector->faults.items[inspector->faults.count - 1];
}

static void add_hint(Fault *fault, Place place, const char *hint) {
    if (fault) {
        fault->hint_place = place;
        fault->hint = hint;
    }
}

static bool is_first_sight(Inspector *inspector, const void *item) {
    return map_add(inspector->compiler->arena, &inspector->seen, item);
}

static bool inspect_type(Inspector *inspector, const Type *type, Place place) {
    while (type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER)
        type = type->target;
    if (type->kind == TYPE_UNSUPPORTED) {
        bool is_long_double = strstr(type->spelling, "long double") != NULL;
        add_fault(inspector, place, "a kernel cannot use the type '%s'%s",
                  is_long_double ? "long double" : type->spelling,
                  is_long_double ? ", which GPUs lack; use 'double'" : "");
    } else if (type->is_atomic) {
        add_fault(inspector, place,
                  "a kernel cannot use an _Atomic type; use a plain one with '#pragma gpu_atomic'");
    } else if (type->kind == TYPE_RECORD && type->record->is_complete && type->record->size == 0) {
        add_fault(inspector, place, "a kernel cannot use the empty type '%s'; give it a member",
                  type_describe(inspector->compiler->arena,
                                type_with_const(inspector->compiler->arena, type, false)));
    } else {
        return true;
    }
    return false;
}

/* The host file hands a kernel its variables, so it must be able to name them. */
static void inspect_static(Inspector *inspector, const Symbol *symbol, Place place) {
    const char *where = NULL;
    if (symbol->owner && !inspector->launch)
        where = arena_printf(inspector->compiler->arena, "'%s'", symbol->owner->name);
    else if (symbol->owner && uses_has(inspector->launch, symbol, DECLARED))
        where = "the loop";
    else if (!unit_reaches(inspector->compiler->unit, symbol->unit))
        where = symbol->unit->path;
    if (!where)
        return;
    Fault *fault =
        add_fault(inspector, place, "a kernel cannot use '%s', which is static inside %s",
                  symbol->name, where);
    const char *remedy = symbol->owner ? "move it to file scope" : "remove 'static'";
    add_hint(fault, symbol->place,
             symbol->type->is_const
                 ? remedy
                 : arena_printf(inspector->compiler->arena,
                                "make it 'const' if it never changes, or %s", remedy));
}

static void inspect_symbol(Inspector *inspector, const Expr *expr) {
    const Symbol *symbol = expr->symbol;
    if (!symbol_is_static(symbol) || !is_first_sight(inspector, symbol))
        return;
    if (symbol_is_embedded(symbol))
        walk_expr(&inspector->walker, symbol->constant_initializer);
    else if (symbol->storage == STORAGE_STATIC)
        inspect_static(inspector, symbol, expr->place);
}

static const char *library_advice(const char *name) {
    static const struct {
        const char *names, *advice;
    } table[] = {
        {"fprintf fputs fputc putc fflush",
         "; it can write only to 'stdout' and 'stderr', by those names"},
        {"perror fwrite", "; use fprintf"},
        {"malloc calloc realloc free aligned_alloc alloca",
         "; scratch space from malloc or calloc needs a size whose limit is known before the loop, "
         "and a free in the same iteration of each loop around it"},
        {"rand random drand48 lrand48 mrand48 srand srand48",
         "; use rand_r or erand48, with a seed of the iteration's own"},
        {"omp_get_thread_num omp_get_num_threads",
         "; <gpupp.h> has gpupp_thread_id and gpupp_thread_count"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (is_one_of(name, table[i].names))
            return table[i].advice;
    return "";
}

static void inspect_print(Inspector *inspector, const Expr *call) {
    const char *problem = format_read(inspector->compiler->arena, call).problem;
    if (problem)
        add_fault(inspector, call->place, "%s", problem);
    else if (call != inspector->discarded)
        add_fault(inspector, call->place, "a kernel cannot use the result of '%s'",
                  is_one_of(call->call.function->name, "gpupp_*") ? "fprintf"
                                                                  : call->call.function->name);
}

/* Whether its arguments are worth a look too. */
static bool inspect_call(Inspector *inspector, const Expr *call) {
    Function *callee = call->call.function;
    const LibraryFunction *library = library_function(callee);
    if (library) {
        if (library->kind == LIBRARY_PRINT)
            inspect_print(inspector, call);
        return true;
    }
    if (!callee) {
        add_fault(inspector, call->place,
                  "'%s' leads to no visible function that a kernel can call; name the file that "
                  "defines those with '--with FILE.c', or link with gpupp-cc",
                  expr_describe(inspector->compiler->arena, call->call.pointer));
    } else if (!callee->body && callee->is_library) {
        add_fault(inspector, call->place, "a kernel cannot call '%s', whose body is not visible%s",
                  callee->name, library_advice(callee->name));
    } else if (!callee->body) {
        add_fault(inspector, call->place,
                  "a kernel cannot call '%s', whose body is not visible; name the file that "
                  "defines it with '--with FILE.c'",
                  callee->name);
    } else if (callee->is_variadic) {
        add_fault(inspector, call->place, "a kernel cannot call the variadic function '%s'",
                  callee->name);
    } else if (callee->parameters.count != call->call.arguments.count) {
        add_fault(inspector, call->place, "'%s' takes %zu arguments, but this call has %zu",
                  callee->name, callee->parameters.count, call->call.arguments.count);
    } else {

        return true;
    }
    return false;
}

static void inspect_discarded(Inspector *inspector, Expr *expr) {
    inspector->discarded = expr;
    walk_expr(&inspector->walker, expr);
}

/* Walks the operands itself, if the expression ignores the value of any. */
static bool passes_on_discarding(Inspector *inspector, Expr *expr) {
    bool is_discarded = expr == inspector->discarded;
    const Walker *walker = &inspector->walker;
    Expr *last = NULL;
    if (expr->kind == EXPR_CONVERT && (is_discarded || expr->type->kind == TYPE_VOID)) {
        is_discarded = true;
        last = expr->convert.operand;
    } else if (expr_is_comma(expr)) {
        inspect_discarded(inspector, expr->binary.left);
        last = expr->binary.right;
    } else if (is_discarded && expr->kind == EXPR_BINARY && binary_op_is_logical(expr->binary.op)) {
        walk_expr(walker, expr->binary.left);
        last = expr->binary.right;
    } else if (is_discarded && expr->kind == EXPR_CONDITIONAL) {
        walk_expr(walker, expr->conditional.condition);
        inspect_discarded(inspector, expr->conditional.then);
        last = expr->conditional.otherwise;
    }
    if (last)
        inspector->discarded = is_discarded ? last : NULL;
    walk_expr(walker, last);
    return last != NULL;
}

static void inspect_width(Inspector *inspector, const Expr *operation) {
    Arena *arena = inspector->compiler->arena;
    const Expr *field = operation == inspector->cut ? NULL : wrapping_bit_field(operation);
    if (field)
        add_fault(inspector, field->place,
                  "compilers disagree on whether arithmetic on '%s' wraps at %d bits; cast it to "
                  "'%s' first",
                  expr_describe(arena, field), field->member.field->bit_width,
                  type_describe(arena, field->member.field->type));
}

static void inspect_member(Inspector *inspector, const Expr *member) {
    if (member->member.field->has_doubtful_sign)
        add_fault(inspector, member->place,
                  "under -funsigned-bitfields, compilers disagree on the sign of the bit-field "
                  "'%s'; declare it 'unsigned' or 'signed'",
                  member->member.field->name);
}

/* C++ would bind a reference to it. */
static void inspect_update(Inspector *inspector, const Expr *expr) {
    const Expr *target = expr_is_plain_store(expr) ? NULL : expr_written_lvalue(expr);
    if (target && target->type->kind == TYPE_COMPLEX && expr_is_misaligned(target))
        add_fault(inspector, target->place,
                  "a kernel cannot update '%s' in place, since its struct is packed; write 'z = z "
                  "+ w' for 'z += w'",
                  expr_describe(inspector->compiler->arena, target));
}

static bool inspect_expr(Expr *expr, void *context) {
    Inspector *inspector = context;
    if (expr->kind == EXPR_UNSUPPORTED) {
        add_fault(inspector, expr->place, "a kernel cannot use %s", expr->unsupported.what);
        return false;
    }
    if (!inspect_type(inspector, expr->type, expr->place))
        return false;
    inspect_update(inspector, expr);
    switch (expr->kind) {
    case EXPR_SYMBOL: inspect_symbol(inspector, expr); break;
    case EXPR_FUNCTION:
        add_fault(inspector, expr->place,
                  "a kernel cannot take the address of '%s', which is static in another file; call "
                  "it by name, or link with gpupp-cc",
                  expr->function->name);
        break;
    case EXPR_MEMBER: inspect_member(inspector, expr); break;
    case EXPR_CALL: return inspect_call(inspector, expr);
    case EXPR_ASSIGN: inspector->cut = value_cut_to_bit_field(expr); break;
    case EXPR_UNARY:
    case EXPR_BINARY: inspect_width(inspector, expr); break;
    default: break;
    }
    return !passes_on_discarding(inspector, expr);
}

static void inspect_declaration(Inspector *inspector, const Symbol *symbol) {
    if (symbol_is_static(symbol))
        return;
    inspect_type(inspector, symbol->type, symbol->place);
    if (symbol->has_cleanup)
        add_fault(inspector, symbol->place, "a kernel cannot run the cleanup function of '%s'",
                  symbol->name);
    if (symbol->type->kind == TYPE_ARRAY && symbol->type->extent && !inspector->launch)
        add_fault(inspector, symbol->place,
                  "the variable-length array '%s' is in a function that cannot be written out in "
                  "the loop; call that in a statement of its own, with no return inside its loops, "
                  "or give the array a constant size",
                  symbol->name);
}

static bool inspect_directive(Inspector *inspector, const Directive *directive) {
    if (!directive_changes_host_code(directive->kind))
        return true;
    add_fault(inspector, directive->place,
              "a kernel cannot reach a %s directive; move it outside the launch",
              directive_name(directive->kind));
    return false;
}

static bool inspect_stmt(Stmt *stmt, void *context) {
    Inspector *inspector = context;
    switch (stmt->kind) {
    case STMT_DECLARE: inspect_declaration(inspector, stmt->declare.symbol); break;
    case STMT_EXPRESSION: inspector->discarded = stmt->expression; break;
    case STMT_DIRECTIVE: return inspect_directive(inspector, stmt->directive.directive);
    case STMT_FOR:
        VEC_EACH (init, stmt->loop.init)
            walk_stmt(&inspector->walker, *init);
        walk_expr(&inspector->walker, stmt->loop.condition);
        inspect_discarded(inspector, stmt->loop.step);
        walk_stmt(&inspector->walker, stmt->loop.body);
        return false;
    case STMT_UNSUPPORTED:
        add_fault(inspector, stmt->place, "a kernel cannot use %s", stmt->unsupported.what);
        return false;
    default: break;
    }
    return true;
}

Faults inspect_launch(Compiler *compiler, const Stmt *launch) {
    const Uses uses = uses_of(compiler->arena, NULL, (Stmt *)launch, NULL);
    Inspector inspector = {.compiler = compiler, .launch = &uses};
    inspector.walker = (Walker){inspect_stmt, inspect_expr, &inspector};
    walk_stmt_children(&inspector.walker, (Stmt *)launch);
    return inspector.faults;
}

Faults inspect_callee(Compiler *compiler, const Function *function) {
    Inspector inspector = {.compiler = compiler};
    inspector.walker = (Walker){inspect_stmt, inspect_expr, &inspector};
    if (function->differs_on_host)
        add_fault(&inspector, function->place,
                  "a kernel cannot call '%s', whose code depends on macros that differ between "
                  "the host compiler and gpupp",
                  function->name);
    inspect_type(&inspector, function->result, function->place);
    VEC_EACH (parameter, function->parameters)
        inspect_type(&inspector, (*parameter)->type, (*parameter)->place);
    walk_stmt(&inspector.walker, function->body);
    return inspector.faults;
}
