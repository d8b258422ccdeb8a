#include "facts/exits.h"

#include "base/map.h"
#include "ir/walk.h"

typedef struct {
    Arena *arena;
    const Stmt *loop;
    Map labels;
    StmtVec jumps;
} Search;

static bool note_jump(Stmt *stmt, void *context) {
    Search *search = context;
    if (stmt->kind == STMT_LABEL)
        map_add(search->arena, &search->labels, stmt->label.label);
    if (stmt->kind == STMT_GOTO || stmt->kind == STMT_RETURN ||
        (stmt->kind == STMT_BREAK && stmt->target == search->loop))
        VEC_PUSH(search->arena, search->jumps, stmt);
    return true;
}

StmtVec exits_of(Arena *arena, Stmt *loop) {
    Search search = {arena, .loop = loop};
    walk_stmt(&(Walker){.stmt = note_jump, .context = &search}, loop);
    StmtVec exits = {0};
    VEC_EACH (jump, search.jumps)
        if ((*jump)->kind != STMT_GOTO || !map_get(&search.labels, (*jump)->label.label))
            VEC_PUSH(arena, exits, *jump);
    return exits;
}
