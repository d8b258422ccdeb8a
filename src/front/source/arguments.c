#include "front/source/arguments.h"

#include "base/text.h"
#include "front/source/built_in.h"

#include <string.h>

static const char *const first_arguments[] = {
    "-xc",
    /* This also accepts what gcc only warns about, such as implicit declarations. */
    "-Wno-everything",
    "-Wunknown-pragmas",
    "-Wsystem-headers",
    "-ferror-limit=0",
    "-fmacro-backtrace-limit=0",
    "-fno-spell-checking",
    "-fbracket-depth=1000",
    "-include",
    PRELUDE_PATH,
    "-isystem",
    BUILT_IN_FOLDER,
};

/* glibc then leaves its functions as plain calls. */
static const char *const last_arguments[] = {"-U_FORTIFY_SOURCE", "-D__NO_CTYPE",
                                             "-D__NO_INLINE__"};

static const char flags_with_value[] = "-I -D -U -isystem -iquote -idirafter -include -imacros "
                                       "--sysroot -isysroot -resource-dir";

bool input_uses_openmp(const Input *input) {
    bool uses_openmp = false;
    VEC_EACH (flag, input->flags)
        uses_openmp = is_one_of(*flag, "-fopenmp -fopenmp=*") ||
                      (uses_openmp && strcmp(*flag, "-fno-openmp") != 0);
    return uses_openmp;
}

/* clang's word for one of gcc's flags, or NULL to leave it out. */
static const char *translated(const char *flag) {
    static const struct {
        const char *gcc, *clang;
    } spellings[] = {
        {"-std=c23", "-std=c2x"},
        {"-std=gnu23", "-std=gnu2x"},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcmp(flag, spellings[i].gcc) == 0)
            return spellings[i].clang;
    /* With OpenMP on, libclang hides the statements of its constructs. */
    return is_one_of(flag, "-fopenmp* -fopenacc* -W* -M* -pedantic* -w") ? NULL : flag;
}

StringVec arguments_for_clang(Arena *arena, const Input *input) {
    StringVec arguments = {0};
    for (size_t i = 0; i < COUNT_OF(first_arguments); i++)
        VEC_PUSH(arena, arguments, first_arguments[i]);
    if (input_uses_openmp(input))
        VEC_PUSH(arena, arguments, "-D_OPENMP=201511");
    for (size_t i = 0; i < input->flags.count; i++) {
        const char *flag = input->flags.items[i];
        if (translated(flag))
            VEC_PUSH(arena, arguments, translated(flag));
        if (is_one_of(flag, flags_with_value) && i + 1 < input->flags.count)
            VEC_PUSH(arena, arguments, input->flags.items[++i]);
    }
    for (size_t i = 0; i < COUNT_OF(last_arguments); i++)
        VEC_PUSH(arena, arguments, last_arguments[i]);
    return arguments;
}

/* clang quotes either the whole flag or its value. */
static bool is_quoted(Arena *arena, const char *flag, const char *message) {
    const char *value = strchr(flag, '=');
    return strstr(message, arena_printf(arena, "'%s'", flag)) ||
           (value && strstr(message, arena_printf(arena, "'%s'", value + 1)));
}

bool arguments_drop(Arena *arena, StringVec *arguments, const char *message) {
    size_t kept = COUNT_OF(first_arguments);
    for (size_t i = kept; i < arguments->count; i++) {
        const char *flag = arguments->items[i];
        bool is_suspect = message ? is_quoted(arena, flag, message) : !starts_with(flag, "-f");
        if (!is_one_of(flag, "-m* -f* -O* -std=*") || !is_suspect)
            arguments->items[kept++] = flag;
    }
    bool has_dropped = kept < arguments->count;
    arguments->count = kept;
    return has_dropped;
}
