/* compile_commands.json. */
#include "base/text.h"
#include "front/front.h"
#include "front/source/reader.h"

#include <clang-c/CXCompilationDatabase.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *path_of(Arena *arena, CXCompileCommand command) {
    const char *path = take_string(arena, clang_CompileCommand_getFilename(command));
    if (path[0] != '/')
        path = arena_printf(arena, "%s/%s",
                            take_string(arena, clang_CompileCommand_getDirectory(command)), path);
    return resolved_path(arena, path);
}

/* libclang's own look-up would make up a command for a file that has none. */
static bool read_command(Arena *arena, CXCompilationDatabase database, const char *source,
                         DatabaseEntry *entry) {
    const char *resolved = resolved_path(arena, source);
    CXCompileCommands commands = clang_CompilationDatabase_getAllCompileCommands(database);
    bool is_found = false;
    for (unsigned i = 0; !is_found && i < clang_CompileCommands_getSize(commands); i++) {
        CXCompileCommand command = clang_CompileCommands_getCommand(commands, i);
        is_found = strcmp(path_of(arena, command), resolved) == 0;
        if (!is_found)
            continue;
        entry->directory = take_string(arena, clang_CompileCommand_getDirectory(command));
        for (unsigned k = 1; k < clang_CompileCommand_getNumArgs(command); k++)
            VEC_PUSH(arena, entry->arguments,
                     take_string(arena, clang_CompileCommand_getArg(command, k)));
    }
    clang_CompileCommands_dispose(commands);
    return is_found;
}

static CXCompilationDatabase open_database(Arena *arena, Diags *diags, const char *folder) {
    const char *path = arena_printf(arena, "%s/compile_commands.json", folder);
    CXCompilationDatabase_Error error = CXCompilationDatabase_CanNotLoadDatabase;
    CXCompilationDatabase database =
        access(path, R_OK) == 0 ? clang_CompilationDatabase_fromDirectory(folder, &error) : NULL;
    if (error == CXCompilationDatabase_NoError)
        return database;
    diag_error(diags, NO_PLACE, "cannot read '%s'", path);
    diag_note(diags, NO_PLACE, "CMake writes it when given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    return NULL;
}

bool front_read_database(Arena *arena, Diags *diags, const char *folder, const char *source,
                         DatabaseEntry *entry) {
    CXCompilationDatabase database = open_database(arena, diags, folder);
    if (!database)
        return false;
    bool is_found = read_command(arena, database, source, entry);
    clang_CompilationDatabase_dispose(database);
    if (!is_found)
        diag_error(diags, NO_PLACE, "'%s/compile_commands.json' has no command for '%s'", folder,
                   source);
    return is_found;
}

StringVec front_list_database(Arena *arena, Diags *diags, const char *folder) {
    StringVec paths = {0};
    CXCompilationDatabase database = open_database(arena, diags, folder);
    if (!database)
        return paths;
    const char *here = arena_printf(arena, "%s/", resolved_path(arena, "."));
    CXCompileCommands commands = clang_CompilationDatabase_getAllCompileCommands(database);
    for (unsigned i = 0; i < clang_CompileCommands_getSize(commands); i++) {
        const char *path = path_of(arena, clang_CompileCommands_getCommand(commands, i));
        if (ends_with(path, ".c"))
            VEC_PUSH(arena, paths, starts_with(path, here) ? path + strlen(here) : path);
    }
    clang_CompileCommands_dispose(commands);
    clang_CompilationDatabase_dispose(database);
    return paths;
}
