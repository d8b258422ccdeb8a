/* Turns uses of memory into calls of <gpupp/device/watch.cuh>. */
#include "base/text.h"
#include "dependence/sites.h"
#include "ir/clone.h"
#include "ir/expr.h"
#include "ir/library.h"
#include "ir/stmt.h"
#include "slice/slicer.h"

ObjectVec objects_of(const Slicer *slicer, const Expr *expr, bool is_write) {
    const Destinations *all =
        map_get(&slicer->dependence->trace->destinations, expr_identity(expr));
    return !all ? (ObjectVec){0} : is_write ? all->written : all->read;
}

static bool any_is_marked(const Slicer *slicer, ObjectVec objects) {
    VEC_EACH (object, objects) {
        const Traffic *traffic = dependence_traffic(slicer->dependence, *object);
        if (traffic && !slicer->marks_only_scratch &&
            (traffic_is_in_doubt(traffic) ||
             (traffic->has_second_name && slicer->marks_second_names)))
            return true;
    }
    return false;
}

static bool any_is_relevant(Slicer *slicer, ObjectVec objects) {
    VEC_EACH (object, objects)
        if (is_relevant(slicer, object_key(*object)))
            return true;
    return false;
}

static void make_all_relevant(Slicer *slicer, ObjectVec objects) {
    VEC_EACH (object, objects)
        make_relevant(slicer, object_key(*object));
}

/* The runtime knows the bounds of such memory. */
static bool are_all_shared(const Slicer *slicer, ObjectVec objects) {
    VEC_EACH (object, objects) {
        const Traffic *traffic = dependence_traffic(slicer->dependence, *object);
        if (!traffic || traffic->is_own)
            return false;
    }
    return true;
}

static bool any_is_shared(const Slicer *slicer, ObjectVec objects) {
    VEC_EACH (object, objects) {
        const Traffic *traffic = dependence_traffic(slicer->dependence, *object);
        if (traffic ? !traffic->is_own : (*object)->kind != OBJECT_VARIABLE)
            return true;
    }
    return false;
}

static const char *method_for(Slicer *slicer, const Expr *expr, bool is_write) {
    const Site *site = dependence_site(slicer->dependence, expr);
    if (!site || site->sharing == SHARING_NONE)
        return is_write ? "writes" : "reads";
    return arena_printf(slicer->arena, "%s<%u>",
                        site->sharing == SHARING_LAST_WINS ? "stores" : "shares", site->group);
}

static const char *bounded_method_for(Slicer *slicer, const Expr *expr, bool is_write) {
    const Site *site = dependence_site(slicer->dependence, expr);
    if (!site || site->sharing == SHARING_NONE)
        return is_write ? "uses" : "loads";
    return arena_printf(slicer->arena, "uses<%u%s>", site->group,
                        site->sharing == SHARING_LAST_WINS ? ", true" : "");
}

static Expr *call_with(Arena *arena, const char *method, Expr *pointer) {
    Expr *call = watch_call(arena, method, pointer->type, pointer->place);
    VEC_PUSH(arena, call->call.arguments, pointer);
    return call;
}

void refine_grain(Slicer *slicer, int64_t alignment) {
    if (alignment < slicer->grain)
        slicer->grain = alignment < 1 ? 1 : alignment;
}

static void add_run(Arena *arena, Expr *call, ByteRun run) {
    VEC_PUSH(arena, call->call.arguments, expr_integer(arena, &type_int, run.size, call->place));
    VEC_PUSH(arena, call->call.arguments, expr_integer(arena, &type_int, run.offset, call->place));
}

static void add_bytes(Arena *arena, Expr *call, Expr *place) {
    const int64_t offset = offset_in_addressable(place);
    if (place == addressable_part(place) || offset < 0)
        return;
    add_run(arena, call, (ByteRun){offset, lvalue_bytes(place)});
}

/* Takes a sliced lvalue. Returns a pointer to its addressable part. */
static Expr *mark(Slicer *slicer, const char *method, Expr *place, bool is_write) {
    Arena *arena = slicer->arena;
    Expr *whole = addressable_part(place),
         *call = call_with(arena, method, expr_address_of(arena, whole));
    add_bytes(arena, call, place);
    if (is_write)
        refine_grain(slicer, place == whole ? place->type->align : 1);
    note_effect(slicer);
    return call;
}

static const ByteRuns *used_bytes(const Slicer *slicer, const Expr *lvalue) {
    const Site *site = dependence_site(slicer->dependence, lvalue);
    return site && site->sharing == SHARING_NONE && !expr_is_misaligned(lvalue) ? site->used_bytes
                                                                                : NULL;
}

/* For a struct of which only some members are used. */
static Expr *mark_runs(Slicer *slicer, const char *method, const Expr *lvalue) {
    Expr *marks = NULL;
    VEC_EACH (run, *used_bytes(slicer, lvalue)) {
        Expr *call = mark(slicer, method, slice_place(slicer, lvalue), false);
        add_run(slicer->arena, call, *run);
        marks = sequence(slicer->arena, marks, call);
    }
    return marks;
}

bool is_stored(Slicer *slicer, const Expr *lvalue) {
    const Symbol *variable = expr_variable(lvalue);
    return (variable && is_relevant(slicer, value_key(variable))) ||
           any_is_relevant(slicer, objects_of(slicer, lvalue, true));
}

Expr *slice_use(Slicer *slicer, const Expr *lvalue, bool is_write) {
    Arena *arena = slicer->arena;
    const Symbol *variable = expr_variable(lvalue);
    const ObjectVec objects = objects_of(slicer, lvalue, is_write);
    if (variable)
        make_relevant(slicer, value_key(variable));
    make_all_relevant(slicer, objects);
    if (is_write && (!variable || symbol_is_static(variable)))
        note_effect(slicer);
    Expr *place = slice_place(slicer, lvalue);
    const bool is_marked = any_is_marked(slicer, objects);
    const bool is_scratch = may_be_scratch(slicer, lvalue, is_write);
    const bool has_bounds = are_all_shared(slicer, objects) && offset_in_addressable(place) >= 0;
    slicer->stores_unwatched |= is_write && any_is_shared(slicer, objects) &&
                                (!is_marked || !has_bounds || used_bytes(slicer, lvalue));
    if (!is_marked && !is_scratch)
        return place;

    Expr *whole = addressable_part(place), *pointer = NULL;
    const char *method = (has_bounds ? bounded_method_for : method_for)(slicer, lvalue, is_write);
    const ByteRuns *runs = used_bytes(slicer, lvalue);
    if (!is_marked) {
        pointer = expr_address_of(arena, place);
    } else if (runs && runs->count) {
        pointer = mark_runs(slicer, method, lvalue);
        pointer = sequence(arena, pointer,
                           has_bounds ? call_with(arena, "bounded", expr_address_of(arena, place))
                                      : expr_address_of(arena, place));
    } else {
        pointer = mark(slicer, method, place, is_write);
    }
    if (is_scratch)
        pointer = mark_scratch(slicer, lvalue, pointer);
    *whole = *expr_unary(arena, UNARY_DEREFERENCE, whole->type, pointer);
    return place;
}

Expr *slice_mark(Slicer *slicer, const Expr *lvalue, bool is_write) {
    const bool is_marked = any_is_marked(slicer, objects_of(slicer, lvalue, is_write));
    const bool is_scratch = may_be_scratch(slicer, lvalue, is_write);
    if (!is_marked && !is_scratch)
        return slice_place_effects(slicer, lvalue);
    if (!is_scratch && used_bytes(slicer, lvalue))
        return mark_runs(slicer, "reads", lvalue);
    Expr *place = slice_place(slicer, lvalue);
    Expr *pointer = is_marked ? mark(slicer, method_for(slicer, lvalue, is_write), place, is_write)
                              : expr_address_of(slicer->arena, place);
    return is_scratch ? mark_scratch(slicer, lvalue, pointer) : pointer;
}

Expr *slice_changes(Slicer *slicer, const Update *update) {
    Arena *arena = slicer->arena;
    const ObjectVec objects = objects_of(slicer, update->target, true);
    if (addressable_part(update->target) != update->target || !any_is_marked(slicer, objects) ||
        !are_all_shared(slicer, objects))
        return NULL;
    make_all_relevant(slicer, objects);
    Expr *pointer = mark(slicer, "loads", slice_place(slicer, update->target), false);
    return update_may_change(arena, update,
                             expr_unary(arena, UNARY_DEREFERENCE, update->target->type, pointer),
                             slice_value(slicer, update->value));
}

/* A call of the library that uses memory. */
typedef struct {
    Slicer *slicer;
    const Expr *call;
    const LibraryFunction *function;
    Stmt *block;
    Expr **values; /* of the arguments that have been needed */
} Library;

static void add_stmt(const Library *library, Stmt *stmt) {
    VEC_PUSH(library->slicer->arena, library->block->block, stmt);
}

/* It can be used any number of times. */
static Expr *argument(const Library *library, size_t number) {
    Arena *arena = library->slicer->arena;
    Expr *written = library->call->call.arguments.items[number], **value = &library->values[number];
    if (!*value) {
        *value = slice_value(library->slicer, written);
        if (!expr_is_pure(library->slicer->calls, written)) {
            Symbol *kept = symbol_new(arena, "argument", written->type, written->place);
            add_stmt(library, stmt_declaring(arena, kept, *value));
            *value = expr_symbol(arena, kept, written->place);
        }
    }
    return expr_clone(arena, *value);
}

static void mark_argument(const Library *library, size_t number, bool is_made) {
    Slicer *slicer = library->slicer;
    const LibraryFunction *function = library->function;
    const ExprVec *arguments = &library->call->call.arguments;
    const Expr *pointer = arguments->items[number], *last = arguments->items[arguments->count - 1];
    const bool is_write = library_marks(function->writes, number);
    const bool is_string = function->kind == LIBRARY_STRING || function->kind == LIBRARY_PRINT;
    if (pointer->type->kind != TYPE_POINTER || (is_string && pointer->type->target->size != 1))
        return;
    const Expr *site = function->writes ? library->call : pointer;
    const ObjectVec objects = objects_of(slicer, site, is_write);
    const bool is_marked = any_is_marked(slicer, objects);
    if (is_made || (is_string && is_marked))
        make_all_relevant(slicer, objects);
    slicer->stores_unwatched |= is_made && is_write && any_is_shared(slicer, objects);
    if (is_marked || (is_made && is_write))
        note_effect(slicer);
    if (!is_marked)
        return;
    Expr *call = call_with(slicer->arena,
                           is_string  ? "loads_string"
                           : is_write ? method_for(slicer, site, true)
                                      : "reads",
                           argument(library, number));
    if (function->kind == LIBRARY_MEMORY ||
        (function->kind == LIBRARY_STRING && type_is_integer(last->type)))
        VEC_PUSH(slicer->arena, call->call.arguments, argument(library, arguments->count - 1));
    const Type *uncast = expr_without_conversions(pointer)->type;
    if (is_write)
        refine_grain(slicer, uncast->target ? uncast->target->align : 1);
    add_stmt(library, stmt_of_expr(slicer->arena, call));
}

Expr *slice_library_call(Slicer *slicer, const Expr *call, bool needs_value) {
    Arena *arena = slicer->arena;
    const ExprVec *arguments = &call->call.arguments;
    const Library library = {slicer, call, library_function(call->call.function),
                             stmt_new(arena, STMT_BLOCK, call->place),
                             (Expr **)arena_alloc(arena, (arguments->count + 1) * sizeof(Expr *))};
    const bool prints = library.function->kind == LIBRARY_PRINT;
    const bool is_made =
        !prints && (needs_value || any_is_relevant(slicer, objects_of(slicer, call, true)));
    for (size_t i = 0; i < arguments->count; i++)
        mark_argument(&library, i, is_made);
    Expr *made = expr_new(arena, EXPR_CALL, call->type, call->place);
    made->call.function = call->call.function;
    for (size_t i = 0; i < arguments->count; i++) {
        Expr *effects =
            is_made || library.values[i] ? NULL : slice_effects(slicer, arguments->items[i]);
        if (effects)
            add_stmt(&library, stmt_of_expr(arena, effects));
        if (is_made)
            VEC_PUSH(arena, made->call.arguments, argument(&library, i));
    }
    Expr *result = is_made       ? made
                   : needs_value ? expr_integer(arena, call->type, 0, call->place)
                                 : NULL;
    if (library.block->block.count == 0)
        return result;
    if (result)
        add_stmt(&library, stmt_of_expr(arena, result));
    Expr *all =
        expr_new(arena, EXPR_STATEMENTS, needs_value ? call->type : &type_void, call->place);
    all->statements = library.block;
    return all;
}
