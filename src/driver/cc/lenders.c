#include "driver/cc/lenders.h"

#include "base/map.h"
#include "driver/files.h"
#include "driver/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Then a file's hash, the object's name, and the file's path from the object's folder. So a record
 * does not depend on where the tree is, and lapses when the object is installed elsewhere. */
static const char mark[] = "gpupp-lender ";

SourceVec lenders_of(const Job *job, const Item *item) {
    const Invocation *run = job->run;
    StringVec paths = {0};
    VEC_EACH (other, job->items)
        if (other != item && item_is_c(other))
            ADD_WORDS(run->arena, &paths, other->path);
    VEC_EACH (argument, run->arguments)
        if (argument->role == ARG_OWN && strcmp(argument->name, "--with") == 0)
            ADD_WORDS(run->arena, &paths, argument->value);
    SourceVec sources = {0};
    VEC_EACH (path, paths)
        if (!starts_with(*path, job->scratch) && !same_file(*path, item->path))
            VEC_PUSH(run->arena, sources, (Source){.path = *path, .arguments = run->arguments});
    return sources;
}

/* NULL if it cannot be read. */
static const char *hash_of_file(Arena *arena, const char *path) {
    Text text = text_new(arena);
    if (!read_file(path, &text))
        return NULL;
    return arena_printf(arena, "%016" PRIx64, hash_bytes(0, text_string(&text), text.size));
}

static const char *real_path(Arena *arena, const char *path) {
    char *real = realpath(*path ? path : ".", NULL);
    const char *copy = arena_strdup(arena, real ? real : path);
    free(real);
    return copy;
}

static const char *path_from(Arena *arena, const char *folder, const char *path) {
    folder = arena_printf(arena, "%s/", real_path(arena, folder));
    path = real_path(arena, path);
    size_t shared = 0;
    for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
        shared = folder[i] == '/' ? i + 1 : shared;
    Text relative = text_new(arena);
    for (const char *at = folder + shared; *at; at++)
        text_append(&relative, *at == '/' && at[-1] != '/' ? "../" : "");
    text_append(&relative, path + shared);
    return text_string(&relative);
}

/* Safe in a C string and an assembler's, and one word. */
static const char *escaped(Arena *arena, const char *name) {
    Text text = text_new(arena);
    for (; *name; name++)
        text_printf(&text, isalnum((unsigned char)*name) || strchr("./_-", *name) ? "%c" : "=%02x",
                    (unsigned char)*name);
    return text_string(&text);
}

static const char *unescaped(Arena *arena, const char *word) {
    Text text = text_new(arena);
    for (; *word; word++) {
        char byte = *word;
        if (byte == '=' && word[1] && word[2]) {
            byte = (char)strtol((const char[]){word[1], word[2], 0}, NULL, 16);
            word += 2;
        }
        text_append_bytes(&text, &byte, 1);
    }
    return text_string(&text);
}

/* The lender, and its headers but the system's. */
static const StringVec *files_of(Job *job, const Source *lender) {
    Arena *arena = job->run->arena;
    StringVec *files = map_get_string(&job->lent_files, lender->path);
    if (files)
        return files;
    files = ARENA_NEW(arena, StringVec);
    map_put_string(arena, &job->lent_files, lender->path, files);
    const char *rest = host_view(job->run, lender, false).text;
    Map seen = {0};
    for (LineMarker marker; rest && next_line_marker(arena, &rest, &marker);)
        if (!marker.is_system && !map_get_string(&seen, marker.path)) {
            map_put_string(arena, &seen, marker.path, files);
            ADD_WORDS(arena, files, marker.path);
        }
    return files;
}

void add_lender_records(Job *job, const Item *item, Text *host_source) {
    Arena *arena = job->run->arena;
    const char *object = item_output(job, item);
    const SourceVec lenders = lenders_of(job, item);
    Map seen = {0};
    VEC_EACH (lender, lenders) {
        const StringVec *files = files_of(job, lender);
        VEC_EACH (file, *files) {
            const char *hash = map_get_string(&seen, *file) ? NULL : hash_of_file(arena, *file);
            map_put_string(arena, &seen, *file, &seen);
            if (hash)
                text_printf(host_source, "__asm__(\".ident \\\"%s%s %s %s\\\"\");\n", mark, hash,
                            escaped(arena, path_name(object)),
                            escaped(arena, path_from(arena, path_folder(arena, object), *file)));
        }
    }
}

void check_lender_records(const Invocation *run, const char *path, const char *bytes, size_t size) {
    Arena *arena = run->arena;
    const char *folder = path_folder(arena, path), *end = bytes + size;
    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), mark, strlen(mark))); at++) {
        const StringVec words =
            split_words(arena, arena_strndup(arena, at, strnlen(at, (size_t)(end - at))));
        if (words.count != 4)
            continue;
        const char *object = path_join(arena, folder, unescaped(arena, words.items[2]));
        const char *file = path_join(arena, folder, unescaped(arena, words.items[3]));
        const char *hash = file_exists(object) ? hash_of_file(arena, file) : NULL;
        if (hash && strcmp(hash, words.items[1]) != 0)
            diag_error(run->diags, NO_PLACE,
                       "'%s' was compiled with the functions of '%s', which has changed since; "
                       "compile it again, and add '%s: %s' or -MMD to the Makefile",
                       object, file, object, file);
    }
}
