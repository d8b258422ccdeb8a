#include "driver/cc/members.h"

#include "driver/files.h"
#include "driver/words.h"

#include <string.h>
#include <sys/stat.h>

static bool read_ordinary_file(const char *path, Text *text) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && read_file(path, text);
}

static const CommandArgument *argument_for(const Invocation *run, const char *archive) {
    VEC_EACH (argument, run->arguments) {
        const bool is_library = strcmp(argument->name, "-l") == 0;
        if (is_library ? strcmp(path_name(archive),
                                *argument->value == ':'
                                    ? argument->value + 1
                                    : arena_printf(run->arena, "lib%s.a", argument->value)) == 0
                       : argument->role == ARG_INPUT && same_file(argument->value, archive))
            return argument;
    }
    return NULL;
}

/* GNU ld prints (libx.a)y.o, and the others libx.a(y.o). */
static bool read_traced(Arena *arena, const char *line, const char **archive, const char **member) {
    const char *end = strstr(line, *line == '(' ? ".a)" : ".a(");
    if (!end)
        return false;
    const char *start = line + (*line == '('), *rest = end + strlen(".a(");
    *archive = arena_strndup(arena, start, (size_t)(end - start) + strlen(".a"));
    *member = arena_strndup(arena, rest, strlen(rest) - (*line != '(' && *rest));
    return true;
}

/* Two members of one name come out as one, which then has no recipe of the right size. */
static void add_archived(const Invocation *run, const char *line, const Map *with_recipes,
                         MemberVec *members) {
    Arena *arena = run->arena;
    const char *archive, *name;
    if (!read_traced(arena, line, &archive, &name) ||
        !map_get_string(with_recipes, path_name(archive)))
        return;
    Command extract = {0};
    ADD_WORDS(arena, &extract.words, "ar", "p", "--", archive, name);
    Text object = text_new(arena), ignored = text_new(arena);
    Member member = {arena_printf(arena, "%s(%s)", archive, name),
                     .archive = argument_for(run, archive)};
    if (member.archive &&
        capture_command(arena, diags_new(arena, NULL, false, false), &extract, &object, &ignored) ==
            0 &&
        read_recipe(arena, &object, &member.recipe))
        VEC_PUSH(arena, *members, member);
}

/* Only the linker knows which it takes. Another file may well define the same functions. */
static void add_archive_members(const Job *job, const Command *link, MemberVec *members) {
    const Invocation *run = job->run;
    Arena *arena = run->arena;
    Map with_recipes = {0};
    VEC_EACH (path, job->needs.archives) {
        Text bytes = text_new(arena);
        if (read_file(*path, &bytes) && may_hold_recipes(&bytes))
            map_put_string(arena, &with_recipes, path_name(*path), &with_recipes);
    }
    if (with_recipes.count == 0 || job->needs.takes_whole_archives)
        return;
    Command trial = {.input = link->input};
    add_words_of(arena, &trial.words, &link->words);
    ADD_WORDS(arena, &trial.words, "-Wl,-t,-t", "-o", path_join(arena, job->scratch, "trial"));
    Text traced = text_new(arena), ignored = text_new(arena);
    capture_command(arena, diags_new(arena, NULL, false, false), &trial, &traced, &ignored);
    Map seen = {0};
    for (char *rest = arena_strdup(arena, text_string(&traced)); rest;) {
        const char *line = strsep(&rest, "\n");
        if (!map_get_string(&seen, line))
            add_archived(run, line, &with_recipes, members);
        map_put_string(arena, &seen, line, &seen);
    }
}

MemberVec find_members(Job *job, const Command *link) {
    Arena *arena = job->run->arena;
    MemberVec members = {0};
    VEC_EACH (item, job->items) {
        Member member = {item->argument->value, .item = item};
        Text bytes = text_new(arena);
        const bool has_recipe = item->kind != ITEM_FOREIGN
                                    ? recipe_of(job, item, &member.recipe)
                                    : !strstr(path_name(item->path), ".so") &&
                                          !ends_with(item->path, ".a") &&
                                          read_ordinary_file(item->path, &bytes) &&
                                          read_recipe(arena, &bytes, &member.recipe);
        if (has_recipe)
            VEC_PUSH(arena, members, member);
    }
    add_archive_members(job, link, &members);
    return members;
}
