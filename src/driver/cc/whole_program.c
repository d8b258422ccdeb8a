#include "driver/cc/whole_program.h"

#include "base/folder.h"
#include "driver/cc/compile.h"
#include "driver/cc/generate.h"
#include "driver/cc/members.h"
#include "driver/cc/needs.h"
#include "driver/files.h"
#include "driver/words.h"

#include <string.h>

/* A member's source, as if gpupp-cc had been started for it alone. */
typedef struct {
    Member *member;
    Invocation run;
    Job job;
    bool is_changed, has_new_kernels;
} Part;
typedef VEC(Part *) PartVec;

static bool is_translated(const Recipe *recipe) {
    return recipe->host_hash || recipe->tally.left > 0;
}

static const Member *first_to_await_link(const MemberVec *members) {
    VEC_EACH (member, *members)
        if (member->recipe.tally.awaits_link)
            return member;
    return NULL;
}

static bool exports_replaceable_functions(const Invocation *run) {
    return last_option(&run->arguments, "-shared") && !linker_option(run, "-Bsymbolic*");
}

static bool is_worth_rebuilding(const MemberVec *members) {
    VEC_EACH (member, *members)
        if (members->count > 1 && is_translated(&member->recipe))
            return true;
    return false;
}

/* NULL if its source is no longer what the object was made from. */
static Part *open_part(const Job *job, Member *member, size_t number) {
    Arena *arena = job->run->arena;
    Part *part = ARENA_NEW(arena, Part);
    part->member = member;
    StringVec words = {0};
    add_words_of(arena, &words, &member->recipe.arguments);
    ADD_WORDS(arena, &words, "-w"); /* it has had its warnings */
    const char *scratch = arena_printf(arena, "%s/member-%zu", job->scratch, number);
    const int before = enter_folder(member->recipe.folder);
    const bool is_same = make_folder(arena, job->run->diags, scratch) &&
                         read_stored_invocation(job->run, PROGRAM_CC, &words, &part->run) &&
                         plan_job(&part->run, scratch, &part->job) && part->job.items.count == 1 &&
                         part->job.items.items->source_hash == member->recipe.source_hash;
    leave_folder(before);
    part->run.diags = job->run->diags;
    part->job.folder = member->recipe.folder;
    part->job.outer_scratch = job->scratch;
    if (!is_same && member->recipe.tally.awaits_link)
        diag_error(job->run->diags, NO_PLACE,
                   "'%s' has kernels that call into other files, but its source '%s' in '%s' has "
                   "changed or "
                   "moved since; compile it again",
                   member->name, words.items[words.count - 2], member->recipe.folder);
    return is_same ? part : NULL;
}

static void describe_part(const Part *part, Text *list) {
    Arena *arena = part->run.arena;
    Command command = gpupp_command(&part->job, batch_folder(&part->job, 0));
    command.words.items[0] = part->job.folder;
    ADD_WORDS(arena, &command.words, part->job.items.items->path);
    const char *line = quote_words(arena, command.words.items, command.words.count);
    text_append_bytes(list, line, strlen(line) + 1);
}

/* Where no launch waits for this, it only adds speed, so a failure leaves the objects as they are.
 */
static bool translate_parts(const Job *job, const PartVec *parts) {
    const Invocation *run = job->run;
    Arena *arena = run->arena;
    Text list = text_new(arena);
    bool is_needed = false, has_objects = false;
    const Invocation *model = &parts->items[0]->run;
    VEC_EACH (item, *parts) {
        const Part *part = *item;
        describe_part(part, &list);
        is_needed |= part->member->recipe.tally.awaits_link;
        has_objects |= !part->member->item || part->member->item->kind == ITEM_FOREIGN;
        model = is_translated(&part->member->recipe) ? &part->run : model;
    }
    Command command = {0};
    const char *path = path_join(arena, job->scratch, "members");
    ADD_WORDS(arena, &command.words, path_join(arena, run->program_folder, "gpupp"), "--for-cc",
              "--members", path, "--backend", backend_name(model->backend));
    VEC_EACH (word, model->host_compiler)
        ADD_WORDS(arena, &command.words, "--host-cc", *word);
    const Command own = gpupp_command(&(Job){.run = model}, ".");
    VEC_EACH (word, own.words)
        if (is_one_of(*word, "--line-markers --plain"))
            ADD_WORDS(arena, &command.words, *word);
    add_by_name(arena, &command.words, &run->arguments, has_objects || is_needed ? "--report" : "");
    if (!is_needed)
        ADD_WORDS(arena, &command.words, "-w");
    if (!write_file(arena, run->diags, (NewFile){path, list.bytes, list.size}))
        return false;
    const bool is_done = run_gpupp(run, &command) == 0;
    if (!is_done && is_needed)
        diag_error(run->diags, NO_PLACE, "cannot make the kernels that were left to the link");
    else if (!is_done)
        diag_note(run->diags, NO_PLACE, "so the objects are linked as they were compiled");
    return is_done;
}

static bool reuse_kernels(const Part *part, Item *item) {
    const Member *member = part->member;
    item->kernel_source = NULL;
    item->kernel_object = member->recipe.kernels_size ? item_scratch(&part->job, item, ".kernels.o")
                                                      : member->item->kernel_object;
    return !member->recipe.kernels_size ||
           write_file(
               part->run.arena, part->run.diags,
               (NewFile){item->kernel_object, member->recipe.kernels, member->recipe.kernels_size});
}

static bool prepare_part(Part *part, CommandVec *commands) {
    Arena *arena = part->run.arena;
    Recipe *recipe = &part->member->recipe;
    Item *item = part->job.items.items;
    const char *stem = path_join(arena, batch_folder(&part->job, 0), path_stem(arena, item->path));
    const int before = enter_folder(part->job.folder);
    bool is_sound = take_outputs(&part->job, item, stem, &(Map){0});
    part->is_changed = item->host_source && (item->host_hash != recipe->host_hash ||
                                             item->kernel_hash != recipe->kernel_hash);
    part->has_new_kernels = item->kernel_source && item->kernel_hash != recipe->kernel_hash;
    if (is_sound && part->is_changed)
        is_sound = (!item->kernel_source || part->has_new_kernels || reuse_kernels(part, item)) &&
                   add_compilations(&part->job, item, commands);
    leave_folder(before);
    if (item->host_source)
        recipe->tally = item->tally;
    return is_sound;
}

static void put_in_link(Job *job, const Part *part) {
    Arena *arena = job->run->arena;
    const Item *made = part->job.items.items;
    Item *item = part->member->item;
    job->needs.runtime = true;
    if (item) {
        item->kind = made->kind;
        item->host_object = made->host_object;
        item->kernel_object = made->kernel_object;
        return;
    }
    /* These define what the member does, so the linker no longer takes that. */
    StringVec *objects =
        map_entry(arena, &job->objects_before, part->member->archive, sizeof *objects);
    ADD_WORDS(arena, objects, made->host_object, made->kernel_object);
}

static bool rebuild(Job *job, const MemberVec *members) {
    const Invocation *run = job->run;
    PartVec parts = {0};
    VEC_EACH (member, *members) {
        Part *part = open_part(job, member, parts.count);
        if (part)
            VEC_PUSH(run->arena, parts, part);
    }
    if (diags_error_count(run->diags) || parts.count == 0 || !translate_parts(job, &parts))
        return !diags_error_count(run->diags);
    CommandVec commands = {0};
    VEC_EACH (part, parts)
        if (!prepare_part(*part, &commands))
            return false;
    if (run_commands(run->arena, run->diags, &commands) != 0)
        return false;
    VEC_EACH (item, parts) {
        const Part *part = *item;
        const Item *made = part->job.items.items;
        if (!part->is_changed)
            continue;
        if (part->has_new_kernels && !register_kernels_early(&part->run, made))
            return false;
        add_object_needs(run, made->host_object, &job->needs);
        if (made->kernel_object)
            job->needs.kernels[part->run.backend] = part->member->name;
        put_in_link(job, part);
    }
    return true;
}

static void report_openmp_loops(const Job *job, const MemberVec *members) {
    Tally total = {0};
    VEC_EACH (member, *members) {
        total.launched += member->recipe.tally.launched;
        total.left += member->recipe.tally.left;
    }
    if (total.launched + total.left > 0 || last_option(&job->run->arguments, "--openmp-loops"))
        fprintf(stderr, "gpupp: OpenMP loops: %zu launched, %zu not%s\n", total.launched,
                total.left,
                total.left && !last_option(&job->run->arguments, "--report") ? "; --report says why"
                                                                             : "");
}

bool rebuild_for_link(Job *job, const Command *link) {
    if (last_option(&job->run->arguments, "-r"))
        return true;
    const MemberVec members = find_members(job, link);
    const char *redirection = redirecting_option(job->run);
    const Member *waiting = first_to_await_link(&members);
    if (redirection && waiting) {
        diag_error(job->run->diags, NO_PLACE,
                   "'%s' has kernels that call into other files, but under '%s' gpupp cannot tell "
                   "which function a call reaches; compile it with '--with FILE.c'",
                   waiting->name, redirection);
        return false;
    }
    const bool is_wanted = waiting || (!redirection && !exports_replaceable_functions(job->run) &&
                                       is_worth_rebuilding(&members));
    if (!last_option(&job->run->arguments, "--separate") && is_wanted && !rebuild(job, &members))
        return false;
    report_openmp_loops(job, &members);
    return true;
}
