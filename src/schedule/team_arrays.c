/* A large array that an iteration declares belongs to its whole team. It is then memory like any
 * other: shared loops may write it, and else only the leader does. */
#include "ir/expr.h"
#include "ir/stmt.h"
#include "schedule/arranger.h"

bool find_team_arrays(const Nest *nest, const Uses *uses, SymbolVec *found) {
    VEC_EACH (symbol, uses->symbols) {
        const Type *type = (*symbol)->type;
        const Stmt *declaration = uses_declaration(uses, *symbol);
        if (!declaration || symbol_is_static(*symbol) ||
            (!type->extent && type->size <= LARGEST_THREAD_VARIABLE))
            continue;
        /* A pointer in it could lead to one thread's variable. */
        if (type->kind != TYPE_ARRAY || declaration->declare.initializer ||
            type_holds_pointer(type))
            return false;
        VEC_PUSH(uses->arena, *found, *symbol);
    }
    return found->count == 0 ||
           !(stmt_holds_kind(nest->body, STMT_CASE) || stmt_holds_kind(nest->body, STMT_LABEL));
}

bool is_team_array(const Arrangement *arrangement, const Symbol *symbol) {
    VEC_EACH (array, arrangement->team_arrays)
        if (*array == symbol)
            return true;
    return false;
}

bool suits_team_arrays(const Arranger *arranger, Stmt *loop, const Verdict *verdict) {
    VEC_EACH (object, verdict->own_memory)
        if (!is_team_array(arranger->arrangement, (*object)->symbol))
            return false;
    const Uses uses = uses_of(arranger->arena, NULL, loop, NULL);
    VEC_EACH (array, arranger->arrangement->team_arrays)
        if (uses_has(&uses, *array, DECLARED))
            return false;
    return true;
}
