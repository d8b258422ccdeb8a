#include "emit/device/storage.h"

#include "ir/expr.h"

static const char *in_scratch(Generator *generator, const Symbol *symbol, const char *item) {
    return arena_printf(generator->arena, "gpupp::in_scratch<%s>(%s, %s)", item,
                        own_name(generator, "work"), companion(generator, symbol, "slot"));
}

static void emit_placed(Generator *generator, Text *out, const Placed *placed) {
    Arena *arena = generator->arena;
    Printer *printer = generator->printer;
    const Symbol *symbol = placed->symbol;
    const char *name = print_name(printer, symbol);
    const Type *whole = type_with_const(arena, symbol->type, false);
    bool is_array = whole->kind == TYPE_ARRAY;
    if (placed->home == HOME_STATIC_SHARED) {
        if (generator->style.helpers)
            text_line(out, "__shared__ %s;", print_declaration(printer, whole, name));
        else
            text_line(out, "GPUPP_SHARED(%s, %s);", print_type(printer, whole), name);
        return;
    }
    const char *item = print_type(printer, is_array ? whole->target : whole);
    const char *where = placed->home == HOME_SCRATCH
                            ? in_scratch(generator, symbol, item)
                            : arena_printf(arena, "gpupp::in_shared<%s>(%s)", item,
                                           companion(generator, symbol, "offset"));
    text_line(out, is_array ? "auto *const %s = %s;" : "auto &%s = *%s;", name, where);
}

const char *emit_fixed_section(Generator *generator, Text *out, const Variable *variable) {
    const Symbol *symbol = variable->symbol;
    const char *copy = companion(generator, symbol, "copy");
    FixedSection fixed;
    private_section_is_fixed(variable, &fixed);
    text_line(out, "gpupp::private_array<%s, %lld, %lld> %s(%s);",
              print_type(generator->printer, symbol->type->target), (long long)fixed.start,
              (long long)fixed.length, copy, print_name(generator->printer, symbol));
    return arena_printf(generator->arena, "%s.origin()", copy);
}

static void emit_private_section(Generator *generator, Text *out, const Variable *variable) {
    const Symbol *symbol = variable->symbol;
    const char *name = print_name(generator->printer, symbol);
    if (!private_section_needs_scratch(generator->launch, variable)) {
        text_line(out, "%s = %s;", name, emit_fixed_section(generator, out, variable));
        return;
    }
    text_line(out, "%s = gpupp::%s(%s, %s, %s, %s);", name,
              generator->launch->inner.count ? "block_copy" : "private_copy",
              own_name(generator, "work"), companion(generator, symbol, "slot"), name,
              companion(generator, symbol, "bytes"));
}

void emit_storage(Generator *generator, Text *out) {
    const LaunchPlan *launch = generator->launch;
    VEC_EACH (placed, launch->placed)
        if (!generator->part && !launch_placed(launch, placed->symbol, HOME_TEAM))
            emit_placed(generator, out, placed);
    VEC_EACH (argument, launch->arguments) {
        const Symbol *symbol = argument->symbol;
        const Variable *variable = symbol ? nest_variable(launch->outer.nest, symbol) : NULL;
        if (argument->kind == ARGUMENT_START_VALUE) {
            text_line(out, "if (gpupp::is_leader())");
            text_line(out, "    gpupp::copy_object(%s, &%s);",
                      print_name(generator->printer, symbol),
                      companion(generator, symbol, "before"));
            text_line(out, "gpupp::barrier();");
        } else if (argument->kind == ARGUMENT_ADDRESS) {
            text_line(out, "auto &%s = *%s;", print_name(generator->printer, symbol),
                      companion(generator, symbol, "address"));
        } else if (argument->kind == ARGUMENT_VALUE && variable &&
                   variable->role == ROLE_PRIVATE_SECTION) {
            emit_private_section(generator, out, variable);
        }
    }
}

/* Through a local copy, or element by element where that would be too large. */
static void emit_first_value(Generator *generator, Text *out, const Symbol *symbol,
                             const char *target, const Type *type, Expr *value) {
    enum { LARGEST_COPY = 1024 };
    Arena *arena = generator->arena;
    if (type->kind == TYPE_ARRAY && type->size > LARGEST_COPY && value->kind == EXPR_INITIALIZER) {
        text_line(out, "gpupp::memset((void *)%s, 0, %lld);", target, (long long)type->size);
        VEC_EACH (item, value->initializer)
            emit_first_value(generator, out, symbol,
                             arena_printf(arena, "%s[%lld]", target, (long long)item->position),
                             type->target, item->value);
        return;
    }
    Stmt *local = ARENA_NEW(arena, Stmt);
    *local = (Stmt){.kind = STMT_DECLARE, .place = symbol->place};
    local->declare.initializer = value;
    local->declare.symbol =
        symbol_new(arena, arena_printf(arena, "%s_start", symbol->name), type, symbol->place);
    text_open(out, "%s", "");
    print_stmt(generator->printer, out, local);
    text_line(out, "gpupp::initialize(%s%s, %s);", type->kind == TYPE_ARRAY ? "" : "&", target,
              print_name(generator->printer, local->declare.symbol));
    text_close(out, "");
}

static void emit_team_array(Generator *generator, Text *out, const Symbol *symbol) {
    Printer *printer = generator->printer;
    const char *alone = companion(generator, symbol, "if_alone");
    if (launch_placed(generator->launch, symbol, HOME_SCRATCH))
        text_line(out, "auto *const %s = %s;", alone,
                  in_scratch(generator, symbol, print_type(printer, symbol->type->target)));
    else
        text_line(out, "%s;", print_declaration(printer, symbol->type, alone));
    text_line(out, "auto *const %s = gpupp_team.array(%s, %s, %s);", print_name(printer, symbol),
              own_name(generator, "work"), companion(generator, symbol, "offset"), alone);
}

void emit_placed_declaration(Generator *generator, Text *out, const Stmt *declaration) {
    const Symbol *symbol = declaration->declare.symbol;
    if (launch_placed(generator->launch, symbol, HOME_TEAM))
        emit_team_array(generator, out, symbol);
    else if (declaration->declare.initializer)
        emit_first_value(generator, out, symbol, print_name(generator->printer, symbol),
                         symbol->type, declaration->declare.initializer);
}
