/* One run of gpupp-cc: its inputs, sorted by what has to be done with them. */
#pragma once

#include "base/map.h"
#include "driver/cc/needs.h"
#include "driver/host.h"

typedef enum {
    STAGE_PREPROCESS, /* or anything else that the host compiler does alone */
    STAGE_CHECK,
    STAGE_ASSEMBLY,
    STAGE_OBJECT,
    STAGE_LINK
} Stage;

typedef enum {
    ITEM_FOREIGN,   /* not C: an object, a library, assembly ... */
    ITEM_PLAIN,     /* C with no directive, which only lends its functions */
    ITEM_GUARDED,   /* it has a host file, but no kernels */
    ITEM_ANNOTATED, /* C to translate */
    ITEM_DEVICE,    /* a .cu file */
} ItemKind;

/* What gpupp has made of a source. */
typedef struct {
    size_t launched, left; /* OpenMP's loops */
    bool awaits_link;
} Tally;

typedef struct {
    ItemKind kind;
    const CommandArgument *argument;
    const char *path;           /* the argument, or a copy of what can be read only once */
    CommandArguments arguments; /* the run's, and those that the host compiler adds for it */
    /* The host file is normally compiled elsewhere, with the source's folder as -iquote. That will
     * not do if a file there could then be taken for one that a header includes. */
    bool must_lie_in_place;
    const char *host_source, *kernel_source;
    const char *host_object, *kernel_object;

    uint64_t source_hash; /* of the source and its own headers; 0 if it cannot be compiled again */
    uint64_t host_hash, kernel_hash; /* of what was generated, or 0 */
    Tally tally;

} Item;

typedef struct {
    const Invocation *run;
    const char *scratch;
    Stage stage;
    VEC(Item) items;           /* one per input, in order */
    Needs needs;               /* of the sources */
    const char *outer_scratch; /* that holds `scratch`, and is removed; or NULL */
    const char *folder;        /* to run commands in, or NULL */
    Map objects_before; /* from an argument that names an archive to what stands in for its members
                         */
    Map lent_files;     /* by a lender's path */
} Job;

/* Finds the stage, and the kind of each input. False after an error. */
bool plan_job(const Invocation *run, const char *scratch, Job *job);

/* Whether gpupp-cc compiles it, rather than leaving it on the host compiler's command line. */
static inline bool item_is_ours(const Item *item) { return item->kind >= ITEM_GUARDED; }

static inline bool item_is_c(const Item *item) {
    return item->kind != ITEM_FOREIGN && item->kind != ITEM_DEVICE;
}

/* These write or read files that are named after the object, so it must stay where it is. */
bool has_side_files(const CommandArguments *arguments);

/* For an item that is ours: false after reporting that -o cannot be followed. */
bool check_output(const Job *job, const Item *item);

/* The file that the user gets from this item: its .o or .s, or the linked program. */
const char *item_output(const Job *job, const Item *item);

/* A path in the scratch folder that belongs to this item, with nothing odd in its name. */
const char *item_scratch(const Job *job, const Item *item, const char *suffix);
