#include "dependence/sites.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "repair/repair.h"
#include "repair/sites.h"

static bool is_repaired(const Site *site) {
    return !site->is_atomic_as_written &&
           (site->sharing == SHARING_ATOMIC || site->sharing == SHARING_ATOMIC_IF_NEEDED);
}

static bool is_repaired_target(const Repair *repair, const Expr *expr) {
    const Site *site = dependence_site(repair->launch->dependence, expr);
    return site && is_repaired(site);
}

static void make_atomic(Stmt *stmt, const Update *update, void *context) {
    const Repair *repair = context;
    Arena *arena = repair->compiler->arena;
    const Site *site = dependence_site(repair->launch->dependence, update->target);
    if (!site || !is_repaired(site))
        return;
    Stmt *made = update_as_atomic(arena, update, NULL);
    /* The atomic may round in another order, so iterations that are apart run what was written. */
    if (site->sharing == SHARING_ATOMIC_IF_NEEDED)
        made = stmt_if(arena, watch_call(arena, "updates_meet", &type_int, stmt->place), made,
                       stmt_clone(arena, stmt));
    stmt_replace(arena, stmt, made);
}

static void make_all_atomic(Repair *repair, Stmt *code) {
    visit_updates(repair->compiler, code, make_atomic, repair);
}

/* The atomic updates in the launch's own body that lead to one array and nowhere else. */
typedef struct {
    Arena *arena;
    const Dependence *dependence;
    Map by_object; /* StmtVec */
    Map updates;   /* a set */
} Gathering;

static void gather(Stmt *stmt, const Update *update, void *context) {
    Gathering *gathering = context;
    const Site *site = dependence_site(gathering->dependence, update->target);
    if (stmt->kind != STMT_ATOMIC || !site || !is_repaired(site) ||
        site->sharing == SHARING_ATOMIC_IF_NEEDED || stmt->atomic.rejects_nan)
        return;
    const Destinations *all =
        map_get(&gathering->dependence->trace->destinations, expr_identity(update->target));
    const Object *object = all->written.items[0];
    if (all->written.count > 1 || !type_same(object->element, update->target->type))
        return;
    StmtVec *stmts = map_entry(gathering->arena, &gathering->by_object, object, sizeof *stmts);
    VEC_PUSH(gathering->arena, *stmts, stmt);
    map_add(gathering->arena, &gathering->updates, site->update);
}

static bool is_only_updated(const Gathering *gathering, const Object *object) {
    const Traffic *traffic = dependence_traffic(gathering->dependence, object);
    const Site *first = dependence_site(gathering->dependence, traffic->accesses.items[0]->expr);
    VEC_EACH (access, traffic->accesses) {
        const Site *site = dependence_site(gathering->dependence, (*access)->expr);
        if (!site->update || !map_get(&gathering->updates, site->update) ||
            site->group != first->group)
            return false;
    }
    return true;
}

static bool keeps_its_address(const Nest *launch, const Object *object) {
    if (object->kind != OBJECT_ROOT || object->parent || !object->symbol ||
        !object->symbol->type->target || object->symbol->type->kind == TYPE_COMPLEX)
        return false;
    const Variable *variable = nest_variable(launch, object->symbol);
    return !variable ||
           variable->role == (object->symbol->type->kind == TYPE_ARRAY ? ROLE_MEMORY : ROLE_VALUE);
}

static void add_section(Arena *arena, Nest *launch, const Object *object, const StmtVec *stmts) {
    const AtomicOp op = stmts->items[0]->atomic.op;
    ReduceItem *clause = ARENA_NEW(arena, ReduceItem);
    clause->op = update_reduce_op(&(Update){.op = op});
    clause->target.base = (Operand){object->name, launch->directive->place, NULL};
    VEC_PUSH(arena, launch->reductions,
             (Reduction){clause, object->symbol, .is_section = true, .is_inferred = true,
                         .uses_fmin = op == ATOMIC_FMIN || op == ATOMIC_FMAX});
    VEC_EACH (stmt, *stmts)
        (*stmt)->atomic.section = object->symbol;
}

const Nest *repair_updates(Compiler *compiler, const Launch *launch) {
    if (!launch->dependence->has_repairs)
        return launch->nest;
    Nest *nest = edit_sites(compiler, launch, is_repaired_target, make_all_atomic);
    Gathering gathering = {compiler->arena, .dependence = launch->dependence};
    if (nest->inner.count == 0)
        visit_updates(compiler, nest->body, gather, &gathering);
    VEC_EACH (object, launch->dependence->objects) {
        const StmtVec *stmts = map_get(&gathering.by_object, *object);
        if (stmts && keeps_its_address(nest, *object) && is_only_updated(&gathering, *object))
            add_section(compiler->arena, nest, *object, stmts);
    }
    return nest;
}
