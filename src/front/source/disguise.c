#include "front/source/disguise.h"

#include "base/text.h"
#include "front/source/host_view.h"

#include <string.h>

static const char *const identity_macros[] = {
    "__GNUC__",
    "__GNUC_MINOR__",
    "__GNUC_PATCHLEVEL__",
    "__VERSION__",
    "__clang__",
    "__clang_major__",
    "__clang_minor__",
    "__clang_patchlevel__",
    "__clang_version__",
    "__llvm__",
    "__INTEL_COMPILER",
    "__INTEL_LLVM_COMPILER",
    "__NVCOMPILER",
    "__PGI",
    "__STDC_VERSION__",
    "__SANITIZE_ADDRESS__",
    "__SANITIZE_THREAD__",
    "__OPTIMIZE__",
    "__FAST_MATH__",
    "__FP_FAST_FMA",
    "__FP_FAST_FMAF",
    "__GCC_IEC_559",
    "_OPENMP",
    "_OPENACC",
};

/* It replaces a name's first character, so that no offset moves. */
enum { MASK = 'H' };

const char *disguise_definitions(Reader *reader) {
    if (!host_view_is_usable(reader->input))
        return "";
    Text text = text_new(reader->arena);
    for (size_t i = 0; i < COUNT_OF(identity_macros); i++) {
        const char *name = identity_macros[i];
        const char *value = host_view_macro(reader->arena, reader->input, name);
        if (value)
            text_line(&text, "#define %c%s %s", MASK, name + 1, value);
    }
    if (!host_view_macro(reader->arena, reader->input, "__clang__"))
        text_line(&text, "#define __PRETTY_FUNCTION__ __func__");
    return text_string(&text);
}

void disguise_file(Reader *reader, File *file) {
    if (!host_view_is_usable(reader->input))
        return;
    VEC_EACH (token, file->tokens) {
        unsigned begin = token->token.begin;
        for (size_t i = 0; file->source.text[begin] == '_' && i < COUNT_OF(identity_macros); i++)
            if (file_token_is(file, token, identity_macros[i])) {
                VEC_PUSH(reader->arena, file->patches,
                         (Patch){EDIT_DISGUISE, begin, begin + 1, MASK});
                reader->has_disguises = true;
            }
    }
}

const char *disguise_removed(const char *name) {
    for (size_t i = 0; name[0] == MASK && i < COUNT_OF(identity_macros); i++)
        if (strcmp(name + 1, identity_macros[i] + 1) == 0)
            return identity_macros[i];
    return name;
}
