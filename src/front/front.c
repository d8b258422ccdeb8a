#include "front/front.h"

#include "base/folder.h"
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

static bool is_static_in_header(Lowering *lower, CXCursor definition) {
    return clang_getCursorLinkage(definition) == CXLinkage_Internal &&
           strcmp(reader_cursor_place(lower->reader, definition).file->path,
                  lower->unit->file->path) != 0;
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
        } else if (file->is_main && is_static_in_header(lower, *cursor)) {
            VEC_PUSH(lower->arena, lower->spare_functions, declared);
        } else if (file->is_main) {
            VEC_PUSH(lower->arena, lower->unit->functions, function_defined(lower, declared));
        }
    }
}

static void describe_unit(Lowering *lower) {
    const Input *input = lower->reader->input;
    lower->unit->fingerprint = fingerprint(input, lower->unit->file);
    lower->unit->uses_openmp = input_uses_openmp(input);
    lower->unit->launches_openmp_loops = input->launches_openmp_loops;
    lower->unit->is_optional = input->is_optional;
    lower->unit->reads_alike = !lower->differences;
    lower->unit->dialect = input->dialect;
    /* A callee may come from a file with other flags, and wrapping is never wrong. */
    VEC_EACH (other, *lower->program->inputs)
        lower->unit->dialect.wraps |= other->dialect.wraps;
    report_included_directives(lower);
    list_definitions(lower);
}

static int compare_paths(const void *left, const void *right) {
    const Input *a = left, *b = right;
    const int order = strcmp(a->path, b->path);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* The first file to declare something gives it its names, so the user's order must not decide. */
static const InputVec *sorted_by_path(Arena *arena, const InputVec *inputs) {
    InputVec *sorted = ARENA_NEW(arena, InputVec);
    VEC_EACH (input, *inputs) {
        VEC_PUSH(arena, *sorted, *input);
        sorted->items[sorted->count - 1].number = sorted->count - 1;
    }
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
    Program program = {arena, diags, clang_createIndex(0, 0), .inputs = sorted,
                       .surroundings = ARENA_NEW(arena, Surroundings)};
    VEC(Lowering *) translated = {0};
    VEC_EACH (input, *sorted)
        if (input->is_translated)
            VEC_PUSH(
                arena, translated,
                program_open(&program, input,
                             input->is_optional ? diags_new(arena, NULL, false, false) : diags));

    VEC_EACH (lower, translated)
        if (*lower)
            describe_unit(*lower);
    program_finish(&program);

    UnitVec units = {0};
    VEC_EACH (input, *inputs)
        VEC_PUSH(arena, units, NULL);
    VEC_EACH (item, translated) {
        const Lowering *lower = *item;
        const Input *input = lower ? lower->reader->input : NULL;
        if (!input || (size_t)input->number >= units.count || lower->has_failed ||
            (input->is_optional && diags_error_count(lower->reader->diags) > 0))
            continue;
        units.items[input->number] = lower->unit;
        if (input->is_linked)
            map_put(arena, &program.surroundings->linked, lower->unit->file, lower->unit);
    }
    program_close(&program);
    if (!was_set)
        unsetenv(NO_THREADS);
    return units;
}

bool front_write_out(Arena *arena, Input *input, Flattening *so_far, const Unit *unit,
                     const PlaceVec *hidden) {
    const int before = enter_folder(input->folder);
    const SourceFile *flattened =
        unit->reads_alike && flattening_add(arena, so_far, unit->file, hidden)
            ? flatten(arena, input, so_far)
            : NULL;
    leave_folder(before);
    if (!flattened || (input->flattened && strcmp(flattened->text, input->flattened->text) == 0))
        return false;
    input->flattened = flattened;
    return true;
}

const char *front_version(Arena *arena) { return take_string(arena, clang_getClangVersion()); }
