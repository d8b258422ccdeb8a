#include "dependence/sites.h"

#include "dependence/copies.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "outline/unfold.h"

Site *dependence_site(const Dependence *dependence, const Expr *expr) {
    return map_get(&dependence->sites, expr_identity(expr));
}

const Traffic *dependence_traffic(const Dependence *dependence, const Object *object) {
    return map_get(&dependence->traffic, object);
}

unsigned update_group(const Update *update) {
    return update->op == ATOMIC_SUBTRACT ? ATOMIC_ADD : update->op;
}

bool are_one_kind_of_update(const Site *a, const Site *b) {
    return a->update && b->update && update_group(a->update) == update_group(b->update) &&
           type_same(a->update->target->type, b->update->target->type) &&
           a->update->op != ATOMIC_SUBTRACT_FROM;
}

bool repairs_round_by_order(const Dependence *dependence, Sharing sharing) {
    VEC_EACH (object, dependence->objects)
        VEC_EACH (access, dependence_traffic(dependence, *object)->accesses) {
            const Site *site = dependence_site(dependence, (*access)->expr);
            if (site->sharing == sharing && !site->is_atomic_as_written &&
                !type_is_integer(site->update->target->type) &&
                update_reduce_op(site->update) <= REDUCE_MULTIPLY)
                return true;
        }
    return false;
}

static const char *test_of_change(const Update *update) {
    const bool is_integer = type_is_integer(update->target->type);
    switch (update->op) {
    case ATOMIC_MIN:
    case ATOMIC_FMIN: return "may_lower";
    case ATOMIC_MAX:
    case ATOMIC_FMAX: return "may_raise";
    case ATOMIC_BIT_OR: return is_integer ? "may_set_bits" : NULL;
    case ATOMIC_BIT_AND: return is_integer ? "may_clear_bits" : NULL;
    case ATOMIC_OR: return is_integer ? "may_set" : NULL;
    case ATOMIC_AND: return is_integer ? "may_clear" : NULL;
    default: return NULL;
    }
}

bool update_may_be_silent(const Update *update) { return test_of_change(update) != NULL; }

Expr *update_may_change(Arena *arena, const Update *update, Expr *target, Expr *value) {
    Expr *call = watch_call(arena, test_of_change(update), &type_int, target->place);
    VEC_PUSH(arena, call->call.arguments,
             atomic_op_selects(update->op) ? expr_convert(arena, value->type, target) : target);
    VEC_PUSH(arena, call->call.arguments, value);
    return call;
}

static bool has_atomic_type(const Update *update) {
    const Type *type = update->target->type;
    if (type->kind == TYPE_COMPLEX)
        return update_group(update) == ATOMIC_ADD;
    return type->size <= type_long.size;
}

/* `{ T b = e; x = x < b ? x : b; }`, as a helper or a macro unfolds, with `e` in place of `b`. */
static Stmt *without_temporaries(Compiler *compiler, Stmt *unfolded) {
    const StmtVec *stmts = &unfolded->block;
    if (unfolded->kind != STMT_BLOCK || stmts->count < 2)
        return sole_statement(unfolded);
    Stmt *last = stmts->items[stmts->count - 1];
    for (size_t i = stmts->count - 1; i-- > 0;) {
        const Stmt *stmt = stmts->items[i];
        if (stmt->kind != STMT_DECLARE || !stmt->declare.initializer)
            return unfolded;
        Symbol *name = stmt->declare.symbol;
        if (!type_is_arithmetic(name->type) || name->is_address_taken || symbol_is_static(name) ||
            !expr_is_pure(compiler->calls, stmt->declare.initializer))
            return unfolded;
        replace_all(compiler->arena, last, NULL, expr_symbol(compiler->arena, name, stmt->place),
                    stmt->declare.initializer);
    }
    return last;
}

static Update *reorderable_update(Compiler *compiler, Stmt *stmt) {
    Arena *arena = compiler->arena;
    Update *update = ARENA_NEW(arena, Update);
    const Expr *store = stmt->kind == STMT_EXPRESSION ? stmt->expression : NULL;
    bool is_update = update_read(arena, compiler->calls, stmt, update);
    if (!is_update && store && expr_is_plain_store(store) &&
        expr_contains(store->assign.value, store->assign.target)) {
        Stmt *copy = stmt_clone(arena, stmt);
        is_update =
            unfold_statement(arena, compiler->calls, copy) &&
            update_read(arena, compiler->calls, without_temporaries(compiler, copy), update);
    }
    return is_update && !update->fault && !update->obstacle && !update_atomic_obstacle(update) &&
                   has_atomic_type(update)
               ? update
               : NULL;
}

typedef struct {
    Compiler *compiler;
    UpdateVisitor *visit;
    void *context;
    Walker walker;
} Visit;

static bool visit_stmt(Stmt *stmt, void *context) {
    const Visit *visit = context;
    Update *update = NULL;
    if (stmt->kind == STMT_FOR) {
        walk_stmt(&visit->walker, stmt->loop.body);
        return false;
    }
    if (stmt->kind == STMT_ATOMIC) {
        update = ARENA_NEW(visit->compiler->arena, Update);
        *update = (Update){.op = stmt->atomic.op, .target = stmt->atomic.target};
    } else if (stmt->kind == STMT_EXPRESSION || stmt->kind == STMT_IF) {
        update = reorderable_update(visit->compiler, stmt);
    }
    if (update)
        visit->visit(stmt, update, visit->context);
    return !update;
}

/* The value of a statement expression's last statement is used, so that is no bare update. */
static bool skip_value(Expr *expr, void *context) {
    const Visit *visit = context;
    if (expr->kind != EXPR_STATEMENTS || expr->type->kind == TYPE_VOID)
        return true;
    for (size_t i = 0; i + 1 < expr->statements->block.count; i++)
        walk_stmt(&visit->walker, expr->statements->block.items[i]);
    return false;
}

void visit_updates(Compiler *compiler, Stmt *code, UpdateVisitor *visit, void *context) {
    Visit state = {compiler, visit, context, {visit_stmt, skip_value, &state}};
    walk_stmt(&state.walker, code);
}

typedef struct {
    Dependence *dependence;
    const Update *update;
    bool is_atomic;
} Target;

static bool note_target(Expr *expr, void *context) {
    const Target *target = context;
    Site *site = dependence_site(target->dependence, expr);
    if (!site || !expr_equal(expr, target->update->target))
        return true;
    site->update = target->update;
    site->is_atomic_as_written = target->is_atomic;
    return false;
}

static void note_update(Stmt *stmt, const Update *update, void *dependence) {
    Target target = {dependence, update, stmt->kind == STMT_ATOMIC};
    walk_stmt(&(Walker){.expr = note_target, .context = &target}, stmt);
}

static bool has_role(const Nest *launch, const Object *object, Role role) {
    const bool is_named = object->kind == OBJECT_ROOT && object->symbol;
    const Variable *variable = is_named ? nest_variable(launch, object->symbol) : NULL;
    return variable && variable->role == role;
}

static void add_parts(Algebra *algebra, Traffic *traffic, Site *site, const Access *whole,
                      const ByteRuns *runs) {
    for (size_t i = 0; i < (runs ? runs->count : 1); i++) {
        Access *part = ARENA_NEW(algebra->arena, Access);
        *part = *whole;
        if (runs) {
            part->offset = poly_plus(algebra, whole->offset, runs->items[i].offset);
            part->size = poly_constant(algebra, runs->items[i].size);
        }
        VEC_PUSH(algebra->arena, traffic->accesses, part);
        VEC_PUSH(algebra->arena, site->accesses, part);
    }
}

void find_sites(Compiler *compiler, const Nest *launch, Dependence *dependence) {
    Arena *arena = compiler->arena;
    const Map narrowed = narrow_copies(compiler, launch);
    VEC_EACH (item, dependence->trace->accesses) {
        const Access *access = *item;
        const Object *object = access->object;
        if (access->is_merger || access->is_of_clause || !access->expr ||
            has_role(launch, object, ROLE_REDUCED))
            continue;
        Traffic *traffic = map_entry(arena, &dependence->traffic, object, sizeof *traffic);
        Site *site =
            map_entry(arena, &dependence->sites, expr_identity(access->expr), sizeof *site);
        if (traffic->accesses.count == 0)
            VEC_PUSH(arena, dependence->objects, access->object);
        traffic->is_own =
            object->kind == OBJECT_VARIABLE || has_role(launch, object, ROLE_PRIVATE_SECTION);
        const ByteRuns *used = map_get(&narrowed, access->expr);
        /* Copies of one expression in several places are one site. */
        site->used_bytes = site->accesses.count == 0 || site->used_bytes == used ? used : NULL;
        add_parts(dependence->trace->algebra, traffic, site, access,
                  used && used->count ? used : NULL);
    }
    const ReachedVec callees =
        functions_reached(compiler->calls, &launch->effects.calls, NULL, NULL);
    visit_updates(compiler, launch->body, note_update, dependence);
    VEC_EACH (callee, callees)
        visit_updates(compiler, (*callee)->function->body, note_update, dependence);
}
