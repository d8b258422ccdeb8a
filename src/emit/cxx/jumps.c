/* Where control can enter and leave a statement. */
#include "emit/cxx/state.h"
#include "ir/walk.h"

enum { KNOWN = 1, HAS_LABEL = 2, HAS_CASE = 4 };

typedef struct {
    Printer *printer;
    uintptr_t found;
} Search;

static uintptr_t entries_of(Printer *printer, Stmt *stmt);

static bool add_entries(Stmt *child, void *context) {
    Search *search = context;
    search->found |= entries_of(search->printer, child);
    return false;
}

/* Nothing may jump into a statement expression. */
static bool skip(Expr *expr, void *context) {
    (void)expr;
    (void)context;
    return false;
}

static uintptr_t entries_of(Printer *printer, Stmt *stmt) {
    Search search = {printer, (uintptr_t)map_get(&printer->entries, stmt)};
    if (search.found)
        return search.found;
    search.found = KNOWN | (stmt->kind == STMT_LABEL ? HAS_LABEL : 0) |
                   (stmt->kind == STMT_CASE ? HAS_CASE : 0);
    walk_stmt_children(&(Walker){add_entries, skip, &search}, stmt);
    if (stmt->kind == STMT_SWITCH)
        search.found &= ~(uintptr_t)HAS_CASE;
    map_put(printer->arena, &printer->entries, stmt, (void *)search.found);
    return search.found;
}

bool stmt_has_entry(Printer *printer, Stmt *stmt) { return entries_of(printer, stmt) != KNOWN; }

bool stmt_may_complete(const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_RETURN:
    case STMT_GOTO: return false;
    case STMT_LABEL: return stmt_may_complete(stmt->label.body);
    case STMT_IF:
        return !stmt->branch.otherwise || stmt_may_complete(stmt->branch.then) ||
               stmt_may_complete(stmt->branch.otherwise);
    case STMT_BLOCK:
        for (size_t i = stmt->block.count; i > 0; i--)
            if (stmt->block.items[i - 1]->kind != STMT_EMPTY)
                return stmt_may_complete(stmt->block.items[i - 1]);
        return true;
    default: return true;
    }
}
