#include "driver/arguments.h"

#include "driver/words.h"

#include <string.h>

typedef enum {
    VALUE_NONE,
    VALUE_NEXT,   /* -Xlinker x */
    VALUE_JOINED, /* -Ix or -I x */
    VALUE_EQUALS, /* --with=x or --with x */
} ValueForm;

typedef struct {
    const char *names;
    ArgumentRole role;
    ValueForm form;
} OptionGroup;

/* The first match counts. Names without a value are matched by is_one_of. */
static const OptionGroup groups[] = {
    {"--backend --dump --with --gpu-arch --host-cc --host-flag --members", ARG_OWN, VALUE_EQUALS},
    {"--check --report --keep --line-markers --suggest --openmp-loops --plain --separate --for-cc "
     "--may-await-link --help --version",
     ARG_OWN, VALUE_NONE},
    {"-c -S -E -M -MM -fsyntax-only -###", ARG_STAGE, VALUE_NONE},
    {"-MD -MMD -MP -MG -Wp,-M*", ARG_DEPENDENCY, VALUE_NONE},
    {"-MF -MT -MQ -MJ", ARG_DEPENDENCY, VALUE_JOINED},
    {"-nostdinc -undef -Wp,-D* -Wp,-U* -Wp,-I*", ARG_SEARCH, VALUE_NONE},
    {"-include-pch -Xpreprocessor -Xassembler -Xclang -mllvm -target -aux-info -dumpbase "
     "-dumpbase-ext -dumpdir -wrapper -imultilib -imultiarch -arch -resource-dir -Xanalyzer "
     "-Xopenmp-target -ivfsoverlay -working-directory -serialize-diagnostics "
     "-fdebug-compilation-dir",
     ARG_COMPILE, VALUE_NEXT},
    {"-I -D -U -isystem -iquote -idirafter -include -imacros -isysroot -iprefix "
     "-iwithprefixbefore -iwithprefix",
     ARG_SEARCH, VALUE_JOINED},
    {"--sysroot", ARG_SEARCH, VALUE_EQUALS},
    {"--param --target --config -specs", ARG_COMPILE, VALUE_EQUALS},
    {"-B -A", ARG_COMPILE, VALUE_JOINED},
    {"-std=* -ansi -trigraphs -O* -pthread -fopenmp -fno-openmp -fopenmp=* -fsigned-char "
     "-funsigned-char -fno-signed-char -fno-unsigned-char -fshort-enums -fno-short-enums "
     "-fshort-wchar -fms-extensions -fgnu89-inline -ffreestanding -ffast-math -fno-fast-math "
     "-ffinite-math-only -fno-finite-math-only -fPIC -fpic -march=* -msse -msse2 -msse3 -mssse3 "
     "-msse4 -msse4.1 -msse4.2 -mavx -mavx2 -mavx512f -mavx512vl -mavx512bw -mavx512dq -mfma "
     "-mlong-double-* -mf16c -mbmi -mbmi2 -mpopcnt -maes",
     ARG_DIALECT, VALUE_NONE},
    {"-P -C -CC -H -v -dM -dD -dN -dI -dU -fdirectives-only -fdebug-cpp -fpch-preprocess "
     "-save-temps*",
     ARG_LISTING, VALUE_NONE},
    {"-Wl,* -shared* -static* -pie -no-pie -rdynamic -r -s -nostdlib -nostartfiles "
     "-nodefaultlibs -fuse-ld=*",
     ARG_LINK, VALUE_NONE},
    {"-Xlinker -e -rpath -Tbss -Tdata -Ttext", ARG_LINK, VALUE_NEXT},
    {"-l -L -T -u -z", ARG_LINK, VALUE_JOINED},
    {"-o", ARG_OUTPUT, VALUE_JOINED},
    {"--output", ARG_OUTPUT, VALUE_EQUALS},
    {"-x", ARG_INPUT_LANGUAGE, VALUE_JOINED},
    {"-W* -w -pedantic* -f* -m* -g* -pg -pipe --coverage", ARG_COMPILE, VALUE_NONE},
};

/* gcc's long options. Those that end in '=' take a value, which then may also be the next word. */
static const struct {
    const char *long_form, *short_form;
} aliases[] = {
    {"--ansi", "-ansi"},
    {"--assemble", "-S"},
    {"--assert=", "-A"},
    {"--compile", "-c"},
    {"--debug", "-g"},
    {"--define-macro=", "-D"},
    {"--dependencies", "-M"},
    {"--entry=", "-Wl,--entry="},
    {"--for-assembler=", "-Wa,"},
    {"--for-linker=", "-Wl,"},
    {"--force-link=", "-u"},
    {"--imacros=", "-imacros"},
    {"--include=", "-include"},
    {"--include-directory=", "-I"},
    {"--include-directory-after=", "-idirafter"},
    {"--include-prefix=", "-iprefix"},
    {"--include-with-prefix=", "-iwithprefix"},
    {"--language=", "-x"},
    {"--library-directory=", "-L"},
    {"--machine=", "-m"},
    {"--no-line-commands", "-P"},
    {"--no-standard-includes", "-nostdinc"},
    {"--no-warnings", "-w"},
    {"--optimize", "-O"},
    {"--prefix=", "-B"},
    {"--preprocess", "-E"},
    {"--save-temps", "-save-temps"},
    {"--shared", "-shared"},
    {"--specs=", "-specs="},
    {"--static", "-static"},
    {"--static-pie", "-static-pie"},
    {"--std=", "-std="},
    {"--syntax-only", "-fsyntax-only"},
    {"--trigraphs", "-trigraphs"},
    {"--undefine-macro=", "-U"},
    {"--user-dependencies", "-MM"},
    {"--verbose", "-v"},
    {"--write-dependencies", "-MD"},
    {"--write-user-dependencies", "-MMD"},
};

/* The word at `*at` in its short form. That may take in the next word. */
static const char *unaliased(Arena *arena, const StringVec *words, size_t *at) {
    const char *word = words->items[*at];
    const size_t length = strcspn(word, "=");
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        const char *name = aliases[i].long_form;
        if (strcspn(name, "=") != length || strncmp(name, word, length) != 0)
            continue;
        const char *value = word[length] ? word + length + 1 : "";
        if (name[length] && !word[length]) {
            if (*at + 1 == words->count)
                return word;
            value = words->items[++*at];
        }
        return arena_printf(arena, "%s%s", aliases[i].short_form, value);
    }
    return word;
}

/* To a C compiler -p means profiling. */
static const OptionGroup database_option = {"-p", ARG_OWN, VALUE_EQUALS};

/* Fills in the argument if the word starts one of the group's options. */
static bool match(Arena *arena, const OptionGroup *group, const char *word,
                  CommandArgument *argument) {
    if (group->form == VALUE_NONE)
        return is_one_of(word, group->names);
    for (const char *name = group->names; *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        const char *rest = strncmp(word, name, length) == 0 ? word + length : NULL;
        if (rest && (!*rest || group->form == VALUE_JOINED ||
                     (group->form == VALUE_EQUALS && *rest == '='))) {
            argument->name = arena_strndup(arena, name, length);
            argument->value = *rest ? rest + (group->form == VALUE_EQUALS) : NULL;
            return true;
        }
        name += length;
    }
    return false;
}

static const OptionGroup *find_group(Arena *arena, Program program, const char *word,
                                     CommandArgument *argument) {
    if (program == PROGRAM_GPUPP && match(arena, &database_option, word, argument))
        return &database_option;
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (match(arena, &groups[i], word, argument))
            return &groups[i];
    return NULL;
}

CommandArguments parse_arguments(Arena *arena, Diags *diags, Program program,
                                 const StringVec *words) {
    CommandArguments arguments = {0};
    const char *language = NULL;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = unaliased(arena, words, &i);
        CommandArgument argument = {.role = ARG_UNKNOWN, .name = word};
        ADD_WORDS(arena, &argument.words, word);
        const OptionGroup *group = NULL;
        if (word[0] != '-' || word[1] == '\0') {
            argument.role = ARG_INPUT;
            argument.value = word;
            argument.language = language;
        } else if ((group = find_group(arena, program, word, &argument))) {
            argument.role = group->role;
        }
        if (group && group->form != VALUE_NONE && !argument.value) {
            if (++i == words->count) {
                diag_error(diags, NO_PLACE, "'%s' needs a value after it", word);
                break;
            }
            argument.value = words->items[i];
            ADD_WORDS(arena, &argument.words, argument.value);
        }
        if (argument.role == ARG_INPUT_LANGUAGE && argument.value)
            language = strcmp(argument.value, "none") == 0 ? NULL : argument.value;
        VEC_PUSH(arena, arguments, argument);
    }
    return arguments;
}

static bool is_named(const CommandArgument *argument, const char *names) {
    return argument->role != ARG_INPUT && is_one_of(argument->name, names);
}

const CommandArgument *last_option(const CommandArguments *arguments, const char *names) {
    for (size_t i = arguments->count; i-- > 0;)
        if (is_named(&arguments->items[i], names))
            return &arguments->items[i];
    return NULL;
}

const char *last_value(const CommandArguments *arguments, const char *names) {
    const CommandArgument *option = last_option(arguments, names);
    return option ? option->value : NULL;
}

void add_by_role(Arena *arena, StringVec *words, const CommandArguments *arguments, int roles) {
    VEC_EACH (argument, *arguments)
        if (argument->role & roles)
            add_words_of(arena, words, &argument->words);
}

void add_by_name(Arena *arena, StringVec *words, const CommandArguments *arguments,
                 const char *names) {
    VEC_EACH (argument, *arguments)
        if (is_named(argument, names))
            add_words_of(arena, words, &argument->words);
}
