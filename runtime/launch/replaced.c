#include "launch/replaced.h"

#include "base/error.h"

#include <dlfcn.h>
#include <gpupp/abi/host.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

static char message[MESSAGE_CAPACITY];
static atomic_bool is_claimed, is_written;

const char *gpupp_replacement(void) { return is_written ? message : NULL; }

static void note(const char *name, const char *by, const char *remedy) {
    if (atomic_exchange(&is_claimed, true))
        return;
    snprintf(message, sizeof message, "%s replaces the '%s' that gpupp has read; %s", by, name,
             remedy);
    is_written = true;
}

void gpupp_note_wrapped(const char *name) {
    note(name, "a wrapper", "declare it weak, or compile its callers without its source");
}

static const void *object_of(const void *address, const char **path) {
    Dl_info object;
    if (!address || !dladdr(address, &object))
        return NULL;
    *path = object.dli_fname;
    return object.dli_fbase;
}

/* A program that takes a library function's address gives it a symbol, but no definition. */
static bool is_definition(const void *address) {
    Dl_info object;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(address, &object, (void **)&symbol, RTLD_DL_SYMENT) &&
           !(symbol && symbol->st_shndx == SHN_UNDEF);
}

void gpupp_note_interposed(const char *const *names) {
    void *(*open_object)(const char *, int); /* a static link would warn of its name */
    *(void **)&open_object = dlsym(RTLD_DEFAULT, "dlopen");
    const char *path = NULL;
    const void *own_object = object_of((const void *)names, &path);
    void *library = own_object && open_object ? open_object(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *process = library ? open_object(NULL, RTLD_LAZY) : NULL;
    for (; process && *names; names++) {
        const void *own = dlsym(library, *names), *first = dlsym(process, *names);
        if (first && first != own && object_of(own, &path) == own_object &&
            object_of(first, &path) && is_definition(first))
            note(*names, path, "declare it weak, or else static or hidden");
    }
    if (process)
        dlclose(process);
    if (library)
        dlclose(library);
    dlerror(); /* the program may look there for a failure of its own */
}
