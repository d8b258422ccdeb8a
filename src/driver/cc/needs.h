/* What the inputs of a link need from gpupp. Symbol names are sought as plain bytes, which works
 * for objects, archives and both compilers' link-time optimisation formats. */
#pragma once

#include "driver/invocation.h"

typedef struct {
    bool runtime;                       /* something seems to call it */
    bool vendor_library;                /* there is CUDA or the like, if only hand-written */
    const char *kernels[BACKEND_COUNT]; /* an input that was compiled for that back end, or NULL */
    bool tracker;                       /* something refers to the allocation tracker */
    StringVec archives;
    bool takes_whole_archives;
    bool hides_archives, has_version_script; /* what the linker is told about exports */
} Needs;

/* Whether a name that starts with gpupp_ occurs, other than in a path. */
bool mentions_runtime(const char *bytes, size_t size);

/* Looks into the objects and libraries that the arguments name, and reports stale ones. */
void add_link_needs(const Invocation *run, Needs *needs);
void add_object_needs(const Invocation *run, const char *path, Needs *needs);

/* The arguments that the linker gets, with those of -Wl taken apart. */
StringVec linker_words(const Invocation *run);

/* The first of them that is one of these, or NULL. */
const char *linker_option(const Invocation *run, const char *choices);
/* One under which a call may reach another definition than the one in the sources, or NULL. */
const char *redirecting_option(const Invocation *run);
