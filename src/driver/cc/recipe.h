/* An object ends with the recipe by which gpupp-cc can compile it again, once a link shows the rest
 * of the program. Linkers do not read past an object's sections, ar keeps those bytes, and any tool
 * that changes the object drops them. */
#pragma once

#include "driver/cc/job.h"

typedef struct {
    const char *folder;
    StringVec arguments; /* for gpupp-cc, with the source */
    uint64_t source_hash, host_hash, kernel_hash;
    Tally tally;
    const char *kernels; /* the bytes of their own object */
    size_t kernels_size;
} Recipe;

/* False if the item cannot be compiled again. This leaves out `kernels`. */
bool recipe_of(const Job *job, const Item *item, Recipe *recipe);

/* To the bytes of the item's object. False after an error. */
bool append_recipe(const Job *job, const Item *item, Text *object);
/* The same for the objects that the host compiler has made by itself. */
bool append_plain_recipes(const Job *job);

bool may_hold_recipes(const Text *archive);
/* False if the object has none. */
bool read_recipe(Arena *arena, const Text *object, Recipe *recipe);
