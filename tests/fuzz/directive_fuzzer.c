/* A libFuzzer target for the pragma parser; `tests/fuzz/run` builds and runs it. */
#include "directive/operands.h"
#include "directive/parse.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds) {
    if (!holds)
        abort();
}

static PragmaText pragma_of(const SourceFile *file) {
    return (PragmaText){file->text, file->size, {file, 0, 1, 1}, .is_in_place = true};
}

/* Operands are pasted into generated code, so each must be one line that lies in the pragma. The
 * directive's own one-line text must read back as the same directive. */
static void check_directive(Arena *arena, const SourceFile *file, Directive *directive) {
    OperandUseVec uses = directive_operands(arena, directive);
    VEC_EACH (use, uses) {
        require(*use->operand->text && !strpbrk(use->operand->text, "\r\n"));
        require(use->operand->place.offset < file->size);
    }
    SourceFile line = {"line", directive->text, strlen(directive->text)};
    DirectiveFault fault;
    Directive *again = directive_parse(arena, pragma_of(&line), &fault);
    require(again && again->kind == directive->kind);
    OperandUseVec repeated = directive_operands(arena, again);
    require(repeated.count == uses.count);
    for (size_t i = 0; i < uses.count; i++)
        require(strcmp(repeated.items[i].operand->text, uses.items[i].operand->text) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    SourceFile file = {"fuzz", (const char *)data, size};
    bool is_directive = pragma_is_directive(arena, pragma_of(&file));
    DirectiveFault fault;
    Directive *directive = directive_parse(arena, pragma_of(&file), &fault);
    if (directive) {
        require(is_directive);
        check_directive(arena, &file, directive);
    } else {
        require(fault.message && *fault.message && fault.place.offset <= size);
    }
    arena_free(arena);
    return 0;
}
