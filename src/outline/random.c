#include "outline/random.h"

#include "base/text.h"
#include "ir/build.h"
#include "ir/stmt.h"

/* POSIX fixes these. */
static const int64_t multiplier = 0x5DEECE66D, increment = 0xB, modulus = (int64_t)1 << 48;
enum { PARTS = 3, PART_BITS = 16 };

typedef struct {
    Arena *arena;
    Place place;
    Symbol *state, *next;
} Writer;

bool is_rand48_call(const Expr *call) {
    return is_one_of(call->call.function->name, "erand48 nrand48 jrand48") &&
           call->call.arguments.count == 1 &&
           call->call.arguments.items[0]->type->kind == TYPE_POINTER;
}

static Expr *with(const Writer *writer, Expr *left, BinaryOp op, int64_t right) {
    return expr_arithmetic(writer->arena, op, left,
                           expr_integer(writer->arena, right > INT32_MAX ? &type_long : &type_int,
                                        right, writer->place));
}

static Expr *part(const Writer *writer, int64_t number) {
    Expr *element = expr_new(writer->arena, EXPR_INDEX, writer->state->type->target, writer->place);
    element->index.pointer = expr_symbol(writer->arena, writer->state, writer->place);
    element->index.offset = expr_integer(writer->arena, &type_int, number, writer->place);
    return element;
}

static Expr *next_from(const Writer *writer, int64_t bit) {
    Expr *next = expr_symbol(writer->arena, writer->next, writer->place);
    return bit ? with(writer, next, BINARY_SHIFT_RIGHT, bit) : next;
}

static Expr *next_value(const Writer *writer) {
    Expr *old = expr_cast(writer->arena, &type_unsigned_long, part(writer, PARTS - 1));
    for (int i = PARTS - 2; i >= 0; i--)
        old = expr_arithmetic(writer->arena, BINARY_BIT_OR,
                              with(writer, old, BINARY_SHIFT_LEFT, PART_BITS), part(writer, i));
    return with(writer,
                with(writer, with(writer, old, BINARY_MULTIPLY, multiplier), BINARY_ADD, increment),
                BINARY_BIT_AND, modulus - 1);
}

static Expr *result_of(const Writer *writer, char kind) {
    if (kind == 'e')
        return with(writer, expr_cast(writer->arena, &type_double, next_from(writer, 0)),
                    BINARY_DIVIDE, modulus);
    return expr_cast(writer->arena, &type_int,
                     next_from(writer, kind == 'n' ? PART_BITS + 1 : PART_BITS));
}

Function *rand48_function(Compiler *compiler, const Expr *call) {
    Arena *arena = compiler->arena;
    const Place place = call->place;
    const Function *known = call->call.function;
    Function *function = map_entry(arena, &compiler->prepared, known, sizeof *function);
    if (function->body)
        return function;
    *function = (Function){arena_printf(arena, "%s_on_device", known->name), place,
                           compiler->unit->file, call->type, .is_static = true};
    const Writer writer = {arena, place,
                           symbol_new(arena, "state", call->call.arguments.items[0]->type, place),
                           symbol_new(arena, "next", &type_unsigned_long, place)};
    writer.state->storage = STORAGE_PARAMETER;
    writer.state->owner = writer.next->owner = function;
    VEC_PUSH(arena, function->parameters, writer.state);

    Stmt *body = stmt_block(arena, stmt_declaring(arena, writer.next, next_value(&writer)), NULL);
    for (int64_t i = 0; i < PARTS; i++)
        VEC_PUSH(arena, body->block,
                 stmt_assigning(arena, part(&writer, i), next_from(&writer, i * PART_BITS)));
    Stmt *end = stmt_new(arena, STMT_RETURN, place);
    end->expression = expr_convert(arena, call->type, result_of(&writer, known->name[0]));
    VEC_PUSH(arena, body->block, end);
    function->body = body;
    return function;
}
