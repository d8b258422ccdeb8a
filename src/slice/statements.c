#include "ir/expr.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "slice/slicer.h"

static void add(Slicer *slicer, StmtVec *reversed, Stmt *stmt) {
    VEC_PUSH(slicer->arena, *reversed, stmt);
    slicer->follows = (Follows){true, true};
}

static Stmt *watch_stmt(Arena *arena, const char *method, Place place) {
    return stmt_of_expr(arena, watch_call(arena, method, &type_void, place));
}

Stmt *block_of_reversed(Arena *arena, const StmtVec *reversed, Place place) {
    Stmt *block = stmt_new(arena, STMT_BLOCK, place);
    for (size_t i = reversed->count; i-- > 0;)
        VEC_PUSH(arena, block->block, reversed->items[i]);
    return block;
}

/* Braces stay only where they end a variable's scope. */
static void add_all(Slicer *slicer, const StmtVec *inner, Place place, StmtVec *reversed) {
    VEC_EACH (stmt, *inner)
        if ((*stmt)->kind == STMT_DECLARE) {
            add(slicer, reversed, block_of_reversed(slicer->arena, inner, place));
            return;
        }
    VEC_EACH (stmt, *inner)
        add(slicer, reversed, *stmt);
}

static void add_choice(Slicer *slicer, Expr *condition, Stmt *then, Stmt *otherwise,
                       StmtVec *reversed) {
    if (!then)
        condition = expr_unary(slicer->arena, UNARY_NOT, &type_int, condition);
    add(slicer, reversed,
        stmt_if(slicer->arena, condition, then ? then : otherwise, then ? otherwise : NULL));
}

static Stmt *block_of_effects(Slicer *slicer, Expr *effects) {
    StmtVec reversed = {0};
    add_effects(slicer, effects, &reversed);
    return reversed.count ? block_of_reversed(slicer->arena, &reversed, effects->place) : NULL;
}

void add_effects(Slicer *slicer, Expr *effects, StmtVec *reversed) {
    if (!effects || effects->kind == EXPR_INTEGER)
        return;
    if (expr_is_comma(effects)) {
        add_effects(slicer, effects->binary.right, reversed);
        add_effects(slicer, effects->binary.left, reversed);
    } else if (effects->kind == EXPR_CONVERT) {
        add_effects(slicer, effects->convert.operand, reversed);
    } else if (effects->kind == EXPR_CONDITIONAL) {
        add_choice(slicer, effects->conditional.condition,
                   block_of_effects(slicer, effects->conditional.then),
                   block_of_effects(slicer, effects->conditional.otherwise), reversed);
    } else if (effects->kind == EXPR_STATEMENTS) {
        StmtVec inner = {0};
        for (size_t i = effects->statements->block.count; i-- > 0;)
            VEC_PUSH(slicer->arena, inner, effects->statements->block.items[i]);
        add_all(slicer, &inner, effects->place, reversed);
    } else {
        add(slicer, reversed, stmt_of_expr(slicer->arena, effects));
    }
}

static StmtVec slice_contents(Slicer *slicer, const Stmt *stmt) {
    StmtVec reversed = {0};
    if (stmt && stmt->kind != STMT_BLOCK)
        slice_stmt(slicer, stmt, &reversed);
    for (size_t i = stmt && stmt->kind == STMT_BLOCK ? stmt->block.count : 0; i-- > 0;)
        slice_stmt(slicer, stmt->block.items[i], &reversed);
    return reversed;
}

Stmt *slice_block(Slicer *slicer, const Stmt *stmt) {
    const StmtVec reversed = slice_contents(slicer, stmt);
    return reversed.count ? block_of_reversed(slicer->arena, &reversed, stmt->place) : NULL;
}

static void slice_declaration(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    Symbol *symbol = stmt->declare.symbol;
    const Expr *initializer = stmt->declare.initializer;
    if (is_relevant(slicer, name_key(symbol))) {
        slice_value(slicer, symbol->type->extent);
        add(slicer, reversed,
            stmt_declaring(slicer->arena, symbol, slice_value(slicer, initializer)));
    } else {
        add_effects(slicer, slice_effects(slicer, initializer), reversed);
    }
}

/* Between an atomic and the statement that it stands for, which use the same memory. */
static bool chooses_repair(const Expr *condition) {
    return condition->kind == EXPR_CALL && condition->call.function &&
           condition->call.function->helper == HELPER_WATCH;
}

static void slice_if(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    if (chooses_repair(stmt->branch.condition)) {
        slice_stmt(slicer, stmt->branch.then, reversed);
        return;
    }
    const Follows after = slicer->follows;
    Stmt *otherwise = slice_block(slicer, stmt->branch.otherwise);
    slicer->follows = after;
    Stmt *then = slice_block(slicer, stmt->branch.then);
    slicer->follows = after;
    if (then || otherwise)
        add_choice(slicer, slice_value(slicer, stmt->branch.condition), then, otherwise, reversed);
    else
        add_effects(slicer, slice_effects(slicer, stmt->branch.condition), reversed);
}

/* What cannot stand in the header comes before the loop. */
static void add_loop(Slicer *slicer, const Stmt *stmt, Stmt *loop, StmtVec *reversed) {
    StmtVec starts = {0}, all = {0};
    for (size_t i = stmt->loop.init.count; i-- > 0;)
        slice_stmt(slicer, stmt->loop.init.items[i], &starts);
    if (loop)
        add(slicer, &all, loop);
    if (loop && starts.count == 1 &&
        (starts.items[0]->kind == STMT_DECLARE || starts.items[0]->kind == STMT_EXPRESSION))
        loop->loop.init = starts;
    else
        VEC_EACH (start, starts)
            add(slicer, &all, *start);
    add_all(slicer, &all, stmt->place, reversed);
}

static void slice_loop(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    Arena *arena = slicer->arena;
    const bool is_kept = is_relevant(slicer, stmt), is_switch = stmt->kind == STMT_SWITCH;
    const bool kept_cases = slicer->keeps_cases;
    const Follows after = slicer->follows;
    Stmt *loop = stmt_new(arena, stmt->kind, stmt->place);
    map_put(arena, &slicer->copies, stmt, loop);
    loop->loop.condition = (is_kept ? slice_value : slice_effects)(slicer, stmt->loop.condition);
    loop->loop.step = slice_effects(slicer, stmt->loop.step);
    slicer->follows = is_switch ? after : (Follows){after.in_function || is_kept, false};
    slicer->keeps_cases = is_switch ? is_kept : kept_cases;
    StmtVec body = slice_contents(slicer, stmt->loop.body);
    slicer->follows = after;
    slicer->keeps_cases = kept_cases;
    if (body.count || loop->loop.step || loop->loop.condition)
        make_relevant(slicer, stmt);
    if (!is_switch)
        VEC_PUSH(arena, body,
                 watch_stmt(arena, map_get(&slicer->clocked, stmt) ? "next" : "poll", stmt->place));
    loop->loop.body = block_of_reversed(arena, &body, stmt->place);
    add_loop(slicer, stmt, is_kept ? loop : NULL, reversed);
}

static void slice_gpu_loop(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    const StmtVec loop = slice_contents(slicer, stmt->directive.body);
    if (loop.count > 0 && !stmt->directive.directive->independent)
        add(slicer, reversed, watch_stmt(slicer->arena, "leave", stmt->place));
    add_all(slicer, &loop, stmt->place, reversed);
}

static Stmt *copy_of(const Slicer *slicer, const Stmt *stmt) {
    Stmt *copy = ARENA_NEW(slicer->arena, Stmt);
    *copy = *stmt;
    copy->comments = (StringVec){0};
    copy->trailing_comment = NULL;
    copy->follows_blank_line = false;
    return copy;
}

static void slice_labelled(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    const bool is_case = stmt->kind == STMT_CASE;
    slice_stmt(slicer, is_case ? stmt->case_label.body : stmt->label.body, reversed);
    if (!(is_case ? slicer->keeps_cases : is_relevant(slicer, slicer->part)))
        return;
    Stmt *copy = copy_of(slicer, stmt);
    *(is_case ? &copy->case_label.body : &copy->label.body) =
        stmt_new(slicer->arena, STMT_EMPTY, stmt->place);
    add(slicer, reversed, copy);
}

static void slice_jump(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    if (!(stmt->kind == STMT_GOTO    ? is_relevant(slicer, slicer->part)
          : stmt->kind == STMT_BREAK ? is_relevant(slicer, stmt->target)
                                     : slicer->follows.in_loop))
        return;
    Stmt *copy = copy_of(slicer, stmt);
    add(slicer, reversed, copy);
    if (stmt->kind == STMT_GOTO)
        add(slicer, reversed, watch_stmt(slicer->arena, "poll", stmt->place));
    else if (map_get(&slicer->copies, stmt->target))
        copy->target = map_get(&slicer->copies, stmt->target);
}

static void slice_return(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    const bool gives_value = is_relevant(slicer, result_key(slicer->part->function));
    if (gives_value || slicer->follows.in_function) {
        Stmt *copy = copy_of(slicer, stmt);
        copy->expression = gives_value ? slice_value(slicer, stmt->expression) : NULL;
        add(slicer, reversed, copy);
    }
    if (!gives_value)
        add_effects(slicer, slice_effects(slicer, stmt->expression), reversed);
}

static void slice_atomic(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    const Expr *target = stmt->atomic.target, *capture = stmt->atomic.capture;
    const bool captures = capture && is_stored(slicer, capture);
    if (capture && !captures)
        add_effects(slicer, slice_mark(slicer, capture, true), reversed);
    if (!captures && !is_stored(slicer, target)) {
        add_effects(slicer, slice_mark(slicer, target, true), reversed);
        add_effects(slicer, slice_effects(slicer, stmt->atomic.value), reversed);
        return;
    }
    Stmt *copy = stmt_new(slicer->arena, STMT_ATOMIC, stmt->place);
    copy->atomic.op = stmt->atomic.op;
    copy->atomic.target = slice_use(slicer, target, true);
    copy->atomic.value = slice_value(slicer, stmt->atomic.value);
    copy->atomic.capture = captures ? slice_use(slicer, capture, true) : NULL;
    copy->atomic.captures_new_value = stmt->atomic.captures_new_value;
    add(slicer, reversed, copy);
}

/* The slice runs a gpu_loop in order, so its reductions are as the user wrote them. */
static void slice_candidate(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    Arena *arena = slicer->arena;
    Symbol *best = stmt->candidate.best, *index = stmt->candidate.best_index;
    Expr *value = stmt->candidate.value;
    if (!is_relevant(slicer, value_key(best)) &&
        !(index && is_relevant(slicer, value_key(index)))) {
        add_effects(slicer, slice_effects(slicer, stmt->candidate.index), reversed);
        add_effects(slicer, slice_effects(slicer, value), reversed);
        return;
    }
    Expr *so_far = expr_symbol(arena, best, stmt->place);
    Stmt *taken = stmt_assigning(arena, so_far, expr_convert(arena, best->type, value));
    if (index)
        taken = stmt_block(
            arena, taken,
            stmt_assigning(arena, expr_symbol(arena, index, stmt->place), stmt->candidate.index));
    Expr *wins = expr_binary(arena, stmt->candidate.test, &type_int, value,
                             expr_convert(arena, value->type, so_far));
    slice_if(slicer, stmt_if(arena, wins, taken, NULL), reversed);
}

static void slice_by_kind(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    switch (stmt->kind) {
    case STMT_BLOCK: {
        const StmtVec inner = slice_contents(slicer, stmt);
        add_all(slicer, &inner, stmt->place, reversed);
        break;
    }
    case STMT_DECLARE: slice_declaration(slicer, stmt, reversed); break;
    case STMT_EXPRESSION:
        add_effects(slicer, slice_effects(slicer, stmt->expression), reversed);
        break;
    case STMT_IF: slice_if(slicer, stmt, reversed); break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO:
    case STMT_SWITCH: slice_loop(slicer, stmt, reversed); break;
    case STMT_CASE:
    case STMT_LABEL: slice_labelled(slicer, stmt, reversed); break;
    case STMT_GOTO:
    case STMT_BREAK:
    case STMT_CONTINUE: slice_jump(slicer, stmt, reversed); break;
    case STMT_RETURN: slice_return(slicer, stmt, reversed); break;
    case STMT_DIRECTIVE: slice_gpu_loop(slicer, stmt, reversed); break;
    case STMT_ATOMIC: slice_atomic(slicer, stmt, reversed); break;
    case STMT_CANDIDATE: slice_candidate(slicer, stmt, reversed); break;
    case STMT_EMPTY:
    case STMT_BARRIER:
    case STMT_UNSUPPORTED: break;
    }
}

void slice_stmt(Slicer *slicer, const Stmt *stmt, StmtVec *reversed) {
    const Update *update = map_get(&slicer->silent, stmt);
    Expr *changes = update ? slice_changes(slicer, update) : NULL;
    if (!changes) {
        slice_by_kind(slicer, stmt, reversed);
        return;
    }
    StmtVec made = {0};
    slice_by_kind(slicer, stmt, &made);
    add_choice(slicer, changes, block_of_reversed(slicer->arena, &made, stmt->place), NULL,
               reversed);
}
