#include "front/front.h"

#include "front/lower/program.h"
#include "front/source/arguments.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_string(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}

static uint64_t fingerprint(const Input *input, const SourceFile *file) {
    uint64_t hash = hash_string(hash_string(0, file->path), file->text);
    bool is_value = false;
    VEC_EACH (flag, input->flags) {
        bool is_macro = strncmp(*flag, "-D", 2) == 0 || strncmp(*flag, "-U", 2) == 0;
        if (is_macro || is_value)
            hash = hash_string(hash, *flag);
        is_value = is_macro && (*flag)[2] == 0;
    }
    return hash;
}

static void list_definitions(Lowering *lower) {
    Reader *reader = lower->reader;
    VEC_EACH (cursor, reader->declarations) {
        const File *file = reader_expanded_at(reader, clang_getCursorLocation(*cursor)).file;
        if (!file || file->is_system ||
            (cursor->kind != CXCursor_VarDecl && cursor->kind != CXCursor_FunctionDecl))
            continue;
        const char *name = take_string(lower->arena, clang_getCursorSpelling(*cursor));
        Declared *declared = map_get_string(&lower->declared, name);
        if (!declared->is_defined || !clang_equalCursors(*cursor, declared->definition))
            continue;
        if (cursor->kind == CXCursor_VarDecl) {
            symbol_of(lower, *cursor);
            note_addresses_in(lower, *cursor);
        } else if (file->is_main) {
            VEC_PUSH(lower->arena, lower->unit->functions, function_defined(lower, declared));
        }
    }
}

static void describe_unit(Lowering *lower) {
    const Input *input = lower->reader->input;
    lower->unit->fingerprint = fingerprint(input, lower->unit->file);
    lower->unit->uses_openmp = input_uses_openmp(input);
    lower->unit->dialect = input->dialect;
    /* A callee may come from a file with other flags, and wrapping is never wrong. */
    VEC_EACH (other, *lower->program->inputs)
        lower->unit->dialect.wraps |= other->dialect.wraps;
    report_included_directives(lower);
    list_definitions(lower);
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(((const Input *)left)->path, ((const Input *)right)->path);
}

/* The first file to declare something gives it its names, so the user's order must not decide. */
static const InputVec *sorted_by_path(Arena *arena, const InputVec *inputs) {
    InputVec *sorted = ARENA_NEW(arena, InputVec);
    VEC_EACH (input, *inputs)
        VEC_PUSH(arena, *sorted, *input);
    if (sorted->count > 0)
        qsort(sorted->items, sorted->count, sizeof(Input), compare_paths);
    return sorted;
}

/* Otherwise libclang parses on a thread of its own, whose stack deep code overflows. It reads the
 * variable at each parse; the compilers that we start must not inherit it. */
#define NO_THREADS "LIBCLANG_NOTHREADS"

UnitVec front_parse(Arena *arena, Diags *diags, const InputVec *inputs) {
    bool was_set = getenv(NO_THREADS) != NULL;
    setenv(NO_THREADS, "1", 0);
    const InputVec *sorted = sorted_by_path(arena, inputs);
    Program program = {arena, diags, clang_createIndex(0, 0), .inputs = sorted};
    VEC(Lowering *) translated = {0};
    VEC_EACH (input, *sorted)
        if (input->is_translated)
            VEC_PUSH(arena, translated, program_open(&program, input, diags));

    VEC_EACH (lower, translated)
        if (*lower)
            describe_unit(*lower);
    program_finish(&program);

    UnitVec units = {0};
    Map by_path = {0};
    VEC_EACH (lower, translated)
        if (*lower && !(*lower)->has_failed)
            map_put_string(arena, &by_path, (*lower)->reader->input->path, (*lower)->unit);
    VEC_EACH (input, *inputs)
        if (input->is_translated)
            VEC_PUSH(arena, units, map_get_string(&by_path, input->path));
    program_close(&program);
    if (!was_set)
        unsetenv(NO_THREADS);
    return units;
}

const char *front_version(Arena *arena) { return take_string(arena, clang_getClangVersion()); }
