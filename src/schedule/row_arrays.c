/* Parts that run in turn cannot pass values in a thread's own array. So `h` becomes `h + row *
 * length`, where `row` numbers the launch's iterations. */
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "schedule/contractor.h"

typedef struct {
    Expr *number, *count; /* of the iterations */
} Rows;

static Expr *as_long(Arena *arena, const Expr *expr) {
    return expr_convert(arena, &type_long, expr_clone(arena, expr));
}

static bool number_rows(const Arranger *arranger, Rows *rows) {
    Arena *arena = arranger->arena;
    const Place place = arranger->nest->stmt->place;
    *rows = (Rows){expr_integer(arena, &type_long, 0, place),
                   expr_integer(arena, &type_long, 1, place)};
    VEC_EACH (loop, arranger->nest->loops) {
        if (!counts_by_one(loop) || !has_fixed_header(arranger, loop) ||
            !loop->bound->type->is_signed)
            return false;
        Expr *end =
                 expr_long(arena, BINARY_ADD, as_long(arena, loop->bound),
                           expr_integer(arena, &type_int, loop->test == BINARY_LESS_EQUAL, place)),
             *trips = expr_long(arena, BINARY_SUBTRACT, end, as_long(arena, loop->start)),
             *own = expr_long(arena, BINARY_SUBTRACT, expr_symbol(arena, loop->counter, place),
                              as_long(arena, loop->start));
        if (loop > arranger->nest->loops.items)
            own = expr_long(
                arena, BINARY_ADD,
                expr_long(arena, BINARY_MULTIPLY, rows->number, expr_clone(arena, trips)), own);
        *rows = (Rows){own, expr_long(arena, BINARY_MULTIPLY, rows->count, trips)};
    }
    return true;
}

typedef struct {
    const Symbol *array;
    bool is_found;
} Search;

/* One in an inner loop is not shared by that loop's iterations. */
static bool drop_declaration(Stmt *stmt, void *context) {
    Search *search = context;
    if (stmt->kind == STMT_DECLARE && stmt->declare.symbol == search->array &&
        !stmt->declare.initializer) {
        stmt->kind = STMT_EMPTY;
        search->is_found = true;
    }
    return stmt->kind == STMT_BLOCK;
}

static bool expand(const Arranger *arranger, Stmt *body, Symbol *array, Tiling *tiling) {
    Arena *arena = arranger->arena;
    const Type *type = array->type, *pointer = type_decayed(arena, type);
    const Expr *length =
        type->extent ? type->extent : expr_integer(arena, &type_long, type->length, array->place);
    Search declaration = {array, nest_variable(arranger->nest, array) != NULL};
    walk_stmt(&(Walker){.stmt = drop_declaration, .context = &declaration}, body);
    Rows rows;
    if (!declaration.is_found || type->target->size <= 0 || type_holds_pointer(type) ||
        !is_known_early(arranger, length) || !number_rows(arranger, &rows))
        return false;
    Symbol *all =
        symbol_new(arena, arena_printf(arena, "%s_rows", array->name), pointer, array->place);
    all->original = symbol_identity(array);
    Expr *offset = expr_long(arena, BINARY_MULTIPLY, rows.number, as_long(arena, length));
    replace_all(arena, body, NULL,
                expr_convert(arena, pointer, expr_symbol(arena, array, array->place)),
                expr_arithmetic(arena, BINARY_ADD, expr_symbol(arena, all, array->place), offset));
    VEC_PUSH(
        arena, tiling->arrays,
        (RowArray){all, expr_long(arena, BINARY_MULTIPLY, rows.count, as_long(arena, length))});
    return !stmt_mentions(body, array);
}

bool expand_own_arrays(const Arranger *arranger, Stmt *body, Tiling *tiling) {
    const Uses uses = uses_of(arranger->arena, NULL, body, NULL);
    VEC_EACH (symbol, uses.symbols) {
        const Variable *variable = nest_variable(arranger->nest, *symbol);
        if ((*symbol)->type->kind == TYPE_ARRAY &&
            (variable ? variable->role == ROLE_TEMPORARY : uses_has(&uses, *symbol, DECLARED)) &&
            !expand(arranger, body, *symbol, tiling))
            return false;
    }
    return true;
}
