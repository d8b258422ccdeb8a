#include "emit/host/statics.h"

#include "ir/expr.h"
#include "ir/stmt.h"
#include "ir/type.h"
#include "ir/walk.h"

static bool may_be_pointed_into(const Symbol *symbol) {
    const Type *type = symbol->type;
    return (type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD) && type->size > 0 &&
           !symbol->is_thread_local && symbol->is_address_taken;
}

/* Constants are left out: an inline function may have those, but not the flag of GPUPP_STATIC. */
static bool declares_static(const Stmt *stmt) {
    const Symbol *symbol = stmt->kind == STMT_DECLARE ? stmt->declare.symbol : NULL;
    return symbol && symbol_is_static(symbol) && may_be_pointed_into(symbol) &&
           !type_innermost(symbol->type)->is_const;
}

/* A declaration may be one of several, so this goes before the next statement that has room. */
static bool declare_in_block(Stmt *stmt, void *context) {
    Edits *edits = context;
    if (stmt_is_directive(stmt, DIRECTIVE_LAUNCH))
        return false;
    const Stmt *next = NULL;
    for (size_t i = stmt->kind == STMT_BLOCK ? stmt->block.count : 0; i-- > 0;) {
        const Stmt *item = stmt->block.items[i];
        if (next && declares_static(item))
            edits_precede(
                edits, next->span, item->place,
                arena_printf(edits->arena, "GPUPP_STATIC(%s);", item->declare.symbol->name));
        /* A directive's span starts after any other compiler's pragma that goes with it. */
        if (!span_is_empty(item->span) && !(item->kind == STMT_DIRECTIVE && item->foreign_pragma))
            next = item;
    }
    return true;
}

void declare_statics(Edits *edits, Text *tail, const Unit *unit) {
    VEC_EACH (function, unit->functions)
        if ((*function)->unit == unit->file && !(*function)->differs_on_host)
            walk_stmt(&(Walker){.stmt = declare_in_block, .context = edits}, (*function)->body);

    bool is_open = false;
    VEC_EACH (global, unit->globals) {
        if (!may_be_pointed_into(*global))
            continue;
        if (!is_open)
            text_open(tail, "GPUPP_AT_START(gpupp_declare_arrays)");
        is_open = true;
        text_line(tail, "gpupp_declare_array(GPUPP_POINTER(&%s), %lld);", (*global)->name,
                  (long long)(*global)->type->size);
    }
    if (is_open)
        text_close(tail, "");
}
