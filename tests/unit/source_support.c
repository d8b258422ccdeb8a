#include "source_support.h"

#include "front/front.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const Unit *parse_source(Arena *arena, const char *source) {
    char *path = arena_strdup(arena, "source_XXXXXX");
    int descriptor = mkstemp(path);
    ck_assert_int_eq(write(descriptor, source, strlen(source)), strlen(source));
    close(descriptor);
    InputVec inputs = {0};
    VEC_PUSH(arena, inputs, (Input){.path = path, .is_translated = true});
    Diags *diags = diags_new(arena, stderr, false, false);
    UnitVec units = front_parse(arena, diags, &inputs);
    unlink(path);
    ck_assert_uint_eq(diags_error_count(diags), 0);
    return units.items[0];
}

const Function *function_named(const Unit *unit, const char *name) {
    VEC_EACH (function, unit->functions)
        if (strcmp((*function)->name, name) == 0)
            return *function;
    ck_abort_msg("there is no function '%s'", name);
}
