/* After the object come that of its kernels, the recipe as quoted words, and a last line of fixed
 * length with the sizes of all three. */
#include "driver/cc/recipe.h"

#include "driver/files.h"
#include "driver/words.h"

#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Its last word changes with the format. An object with another is linked as it is. */
static const char mark[] = "\ngpupp-recipe 1";
enum { DIGITS = 16, LAST_LINE = sizeof mark - 1 + 3 * (size_t)(DIGITS + 1), NUMBERS = 6 };

bool recipe_of(const Job *job, const Item *item, Recipe *recipe) {
    const Invocation *run = job->run;
    Arena *arena = run->arena;
    char *folder = item->source_hash && !last_option(&run->arguments, "--separate")
                       ? realpath(".", NULL)
                       : NULL;
    if (!folder)
        return false;
    *recipe = (Recipe){arena_strdup(arena, folder), {0},
                       item->source_hash,           item->host_hash,
                       item->kernel_hash,           .tally = item->tally};
    free(folder);
    VEC_EACH (word, run->host_compiler)
        ADD_WORDS(arena, &recipe->arguments, "--host-cc", *word);
    ADD_WORDS(arena, &recipe->arguments, "--backend", backend_name(run->backend));
    add_by_name(arena, &recipe->arguments, &run->arguments,
                "--with --gpu-arch --line-markers --openmp-loops --plain");
    add_by_role(arena, &recipe->arguments, &run->arguments, ARGS_PREPROCESS);
    ADD_WORDS(arena, &recipe->arguments, "-x", "c", item->path);
    return true;
}

bool append_recipe(const Job *job, const Item *item, Text *object) {
    Arena *arena = job->run->arena;
    Recipe recipe;
    if (object->size < SELFMAG || memcmp(object->bytes, ELFMAG, SELFMAG) != 0 ||
        !recipe_of(job, item, &recipe))
        return true;
    const size_t own = object->size;
    if (item->kernel_object && !load_file(job->run->diags, item->kernel_object, object))
        return false;
    const size_t kernels = object->size - own;
    text_printf(object, "%" PRIx64 " %" PRIx64 " %" PRIx64 " %zx %zx %x %s %s", recipe.source_hash,
                recipe.host_hash, recipe.kernel_hash, recipe.tally.launched, recipe.tally.left,
                recipe.tally.awaits_link, quote_words(arena, &recipe.folder, 1),
                quote_words(arena, recipe.arguments.items, recipe.arguments.count));
    text_printf(object, "%s %0*zx %0*zx %0*zx", mark, DIGITS, own, DIGITS, kernels, DIGITS,
                object->size - own - kernels);
    return true;
}

bool append_plain_recipes(const Job *job) {
    const Invocation *run = job->run;
    VEC_EACH (item, job->items) {
        const char *path = item_output(job, item);
        Text object = text_new(run->arena);
        struct stat status;
        if (job->stage != STAGE_OBJECT || item->kind != ITEM_PLAIN || lstat(path, &status) != 0 ||
            !S_ISREG(status.st_mode) || !read_file(path, &object))
            continue;
        const size_t own = object.size;
        if (append_recipe(job, item, &object) && object.size > own &&
            !write_file(run->arena, run->diags, (NewFile){path, object.bytes, object.size}))
            return false;
    }
    return true;
}

bool may_hold_recipes(const Text *archive) {
    return starts_with(text_string(archive), "!<thin>") ||
           memmem(text_string(archive), archive->size, mark, strlen(mark));
}

static void read_numbers(const StringVec *words, size_t count, uint64_t *numbers) {
    for (size_t i = 0; i < count; i++)
        numbers[i] = i < words->count ? strtoull(words->items[i], NULL, 16) : 0;
}

bool read_recipe(Arena *arena, const Text *object, Recipe *recipe) {
    const char *last_line =
        object->size > LAST_LINE ? object->bytes + object->size - LAST_LINE : "";
    if (!starts_with(last_line, mark))
        return false;
    uint64_t sizes[3], numbers[NUMBERS];
    StringVec words = split_words(arena, last_line + strlen(mark));
    read_numbers(&words, COUNT_OF(sizes), sizes);
    if (sizes[0] > object->size || sizes[1] > object->size || sizes[2] > object->size ||
        sizes[0] + sizes[1] + sizes[2] + LAST_LINE != object->size)
        return false;
    words = split_words(arena, arena_strndup(arena, last_line - sizes[2], sizes[2]));
    if (words.count <= NUMBERS)
        return false;
    read_numbers(&words, NUMBERS, numbers);
    *recipe = (Recipe){words.items[NUMBERS],
                       {words.items + NUMBERS + 1, words.count - NUMBERS - 1, 0},
                       numbers[0],
                       numbers[1],
                       numbers[2],
                       {numbers[3], numbers[4], numbers[5]},
                       object->bytes + sizes[0],
                       sizes[1]};
    return true;
}
