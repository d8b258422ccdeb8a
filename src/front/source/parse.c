#include "front/source/parse.h"

#include "front/source/arguments.h"
#include "front/source/built_in.h"
#include "front/source/disguise.h"
#include "front/source/input.h"
#include "front/source/macros.h"
#include "front/source/probe.h"

#include <string.h>

enum { MOST_ERRORS_SHOWN = 50, MOST_NOTES_SHOWN = 4 };

typedef VEC(CXDiagnostic) DiagnosticVec;

static UnsavedVec edited_files(Reader *reader, uint64_t *hash) {
    Arena *arena = reader->arena;
    unsigned edits = reader->has_operators ? reader->edits : reader->edits & ~EDIT_DISCOVERY;
    UnsavedVec files = {0};
    VEC_EACH (header, reader->built_in_headers)
        VEC_PUSH(arena, files, *header);
    *hash = 0;
    VEC_EACH (each, reader->files) {
        size_t size = 0;
        const char *text = file_edit(arena, *each, edits, &size);
        if (!text && (*each)->is_main)
            text = (*each)->source.text;
        if (text) {
            VEC_PUSH(arena, files, (struct CXUnsavedFile){(*each)->source.path, text, size});
            *hash = hash_bytes(*hash, text, size);
        }
    }
    return files;
}

/* A warning that the user's own pragmas have made an error still has its option. */
static bool is_error(Reader *reader, CXDiagnostic diagnostic) {
    return clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
           !*take_string(reader->arena, clang_getDiagnosticOption(diagnostic, NULL));
}

/* They belong to the parse. */
static DiagnosticVec errors_of(Reader *reader) {
    DiagnosticVec errors = {0};
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(reader->unit);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++)
        if (is_error(reader, clang_getDiagnosticInSet(all, i)))
            VEC_PUSH(reader->arena, errors, clang_getDiagnosticInSet(all, i));
    return errors;
}

static Position position_of(Reader *reader, CXDiagnostic diagnostic) {
    return reader_written_at(reader, clang_getDiagnosticLocation(diagnostic));
}

static const char *message_of(Reader *reader, CXDiagnostic diagnostic) {
    return take_string(reader->arena, clang_getDiagnosticSpelling(diagnostic));
}

static bool drop_rejected_flags(Reader *reader) {
    if (!reader->unit)
        return arguments_drop(reader->arena, &reader->arguments, NULL);
    bool has_dropped = false;
    DiagnosticVec errors = errors_of(reader);
    VEC_EACH (error, errors)
        if (!position_of(reader, *error).file)
            has_dropped |=
                arguments_drop(reader->arena, &reader->arguments, message_of(reader, *error));
    return has_dropped;
}

static void run_clang(Reader *reader, const UnsavedVec *files) {
    const char *path = reader->main->source.path;
    if (path[0] == '-')
        path = arena_printf(reader->arena, "./%s", path);
    do {
        reader_close(reader);
        clang_parseTranslationUnit2(reader->index, path, reader->arguments.items,
                                    (int)reader->arguments.count, files->items,
                                    (unsigned)files->count,
                                    CXTranslationUnit_DetailedPreprocessingRecord, &reader->unit);
    } while (drop_rejected_flags(reader));
}

static void scan(Reader *reader, File *file) {
    pragmas_scan(reader, file);
    if (!file->is_system)
        disguise_file(reader, file);
}

static void note_inclusion(CXFile handle, CXSourceLocation *stack, unsigned depth,
                           CXClientData data) {
    (void)stack;
    (void)depth;
    reader_file(data, handle)->inclusions++;
}

static void scan_included_files(Reader *reader) {
    VEC_EACH (file, reader->files)
        (*file)->inclusions = 0;
    clang_getInclusions(reader->unit, note_inclusion, reader);
    VEC_EACH (each, reader->files) {
        File *file = *each;
        file->is_system |= is_built_in_path(file->source.path);
        if (!file->is_scanned && (!file->is_system || strstr(file->source.text, "gpu_")))
            scan(reader, file);
    }
}

/* Parses with these edits, and again for as long as included files turn out to need some. */
static bool settle(Reader *reader, unsigned edits) {
    reader->edits = edits;
    bool has_parsed = false;
    for (;;) {
        uint64_t hash = 0;
        UnsavedVec files = edited_files(reader, &hash);
        if (reader->unit && hash == reader->parsed_hash)
            break;
        run_clang(reader, &files);
        if (!reader->unit)
            return false;
        reader->parsed_hash = hash;
        has_parsed = true;
        scan_included_files(reader);
    }
    if (has_parsed)
        macros_index(reader);
    return true;
}

static void report_clang_error(Reader *reader, CXDiagnostic error) {
    diag_error(reader->diags, reader_place(reader, position_of(reader, error)), "%s",
               message_of(reader, error));
    CXDiagnosticSet notes = clang_getChildDiagnostics(error);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes) && i < MOST_NOTES_SHOWN; i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        Position position = position_of(reader, note);
        if (position.file)
            diag_note(reader->diags, reader_place(reader, position), "%s",
                      message_of(reader, note));
    }
}

static void report_clang_errors(Reader *reader) {
    if (!reader->unit) {
        diag_error(reader->diags, NO_PLACE, "libclang could not parse '%s' with these flags",
                   reader->input->path);
        return;
    }
    DiagnosticVec errors = errors_of(reader);
    for (size_t i = 0; i < errors.count && i < MOST_ERRORS_SHOWN; i++)
        report_clang_error(reader, errors.items[i]);
    if (errors.count > MOST_ERRORS_SHOWN)
        diag_note(reader->diags, NO_PLACE, "%zu more errors are not shown",
                  errors.count - MOST_ERRORS_SHOWN);
}

static void report_faulty_directives(Reader *reader) {
    VEC_EACH (file, reader->files)
        VEC_EACH (each, (*file)->pragmas) {
            const DirectiveFault *fault = &(*each)->fault;
            if (!fault->message || !pragma_is_active(*each))
                continue;
            diag_error(reader->diags, fault->place, "%s", fault->message);
            if (fault->note)
                diag_note(reader->diags, fault->place, "%s", fault->note);
        }
}

/* The last probe that clang read before this position, or NULL. */
static Pragma *probe_before(Position position) {
    const File *file = position.file;
    unsigned offset = file_origin(file, position.edited_offset).offset;
    for (size_t i = pragma_index(file, offset + 1); i > 0; i--) {
        Pragma *pragma = file->pragmas.items[i - 1];
        if (pragma->probe && pragma->probe->text && pragma_is_active(pragma))
            return pragma;
    }
    return NULL;
}

/* An error in a probe's own words, or at the token after it, shows a probe out of place. */
static bool reject_plainly_misplaced(Reader *reader, const DiagnosticVec *errors) {
    bool has_withdrawn = false;
    const Pragma *last = NULL;
    VEC_EACH (error, *errors) {
        Position position = position_of(reader, *error);
        if (!position.file)
            continue;
        Origin origin = file_origin(position.file, position.edited_offset);
        Pragma *pragma = origin.insertion ? origin.insertion->pragma : probe_before(position);
        if (!pragma || pragma == last)
            continue;
        last = pragma;
        const FileToken *next = file_code_from(pragma->file, pragma->span.end);
        if (origin.insertion ? !probe_has_operand_at(pragma, origin.within)
                             : !next || origin.offset <= next->token.begin) {
            probe_reject(reader, pragma);
            has_withdrawn = true;
        }
    }
    return has_withdrawn;
}

static bool withdraw_ill_typed(Reader *reader, const DiagnosticVec *errors) {
    VEC(Pragma *) culprits = {0};
    VEC_EACH (error, *errors) {
        Position position = position_of(reader, *error);
        if (!position.file)
            continue;
        const Insertion *probe = file_origin(position.file, position.edited_offset).insertion;
        Pragma *pragma = probe ? probe->pragma : probe_before(position);
        bool is_known = culprits.count > 0 && culprits.items[culprits.count - 1] == pragma;
        /* What goes wrong outside a probe may be the cause of any later error. */
        if (!probe && !is_known && !(pragma && pragma->is_embedded))
            break;
        if (probe || !is_known)
            report_clang_error(reader, *error);
        VEC_PUSH(reader->arena, culprits, pragma);
    }
    VEC_EACH (culprit, culprits)
        (*culprit)->probe->text = NULL;
    return culprits.count > 0;
}

/* The input parses without its probes, so they are to blame. Returns false if none can be found. */
static bool withdraw_culprits(Reader *reader, const DiagnosticVec *errors) {
    if (reject_plainly_misplaced(reader, errors) || withdraw_ill_typed(reader, errors))
        return true;
    Position position = position_of(reader, errors->items[0]);
    Pragma *pragma = position.file ? probe_before(position) : NULL;
    if (pragma)
        probe_reject(reader, pragma);
    return pragma != NULL;
}

static bool settles_cleanly(Reader *reader, unsigned edits) {
    return settle(reader, edits) && errors_of(reader).count == 0;
}

static bool withdraw_faulty_probes(Reader *reader, unsigned edits) {
    while (settle(reader, edits | EDIT_PROBES)) {
        DiagnosticVec errors = errors_of(reader);
        if (errors.count == 0)
            return true;
        if (!withdraw_culprits(reader, &errors))
            break;
    }
    return false;
}

/* Whether the input is valid C under these edits, with its probes or else without. */
static bool read_as(Reader *reader, const File *main, unsigned edits) {
    reader->main = ARENA_NEW(reader->arena, File);
    *reader->main = *main;
    reader->arguments = arguments_for_clang(reader->arena, reader->input);
    reader->built_in_headers = built_in_headers(reader);
    reader_add_file(reader, reader->main);
    scan(reader, reader->main);
    if (!settle(reader, edits | EDIT_PROBES | EDIT_DISCOVERY))
        return false;
    pragmas_find_operators(reader);
    return settles_cleanly(reader, edits | EDIT_PROBES) || settles_cleanly(reader, edits);
}

Reader *reader_open(Arena *arena, Diags *diags, CXIndex index, const Input *input) {
    File *main = input_load(arena, diags, input->path);
    if (main && input->flattened)
        main->source = *input->flattened;
    if (!main || !input_check_limits(arena, diags, main))
        return NULL;
    const Reader fresh = {.arena = arena, .diags = diags, .input = input, .index = index};
    Reader *reader = ARENA_NEW(arena, Reader);
    *reader = fresh;
    bool is_valid = read_as(reader, main, EDIT_ALWAYS | EDIT_DISGUISE);
    /* What the user keeps for the host compiler alone may be beyond clang. */
    if (!is_valid && reader->has_disguises) {
        reader_close(reader);
        *reader = fresh;
        is_valid = read_as(reader, main, EDIT_ALWAYS);
    }
    if (reader->unit)
        report_faulty_directives(reader);
    if (is_valid && withdraw_faulty_probes(reader, reader->edits))
        return reader;
    report_clang_errors(reader);
    reader_close(reader);
    return NULL;
}

void reader_close(Reader *reader) {
    if (reader->unit)
        clang_disposeTranslationUnit(reader->unit);
    reader->unit = NULL;
    reader->files_by_handle = (Map){0};
}
