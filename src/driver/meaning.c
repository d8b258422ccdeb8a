#include "driver/meaning.h"

#include "driver/words.h"

static const char followed[] =
    "-std=* -fopenmp -fsigned-char -funsigned-char -fno-signed-char -fno-unsigned-char "
    "-fshort-enums -fshort-wchar -fms-extensions -mlong-double-* -fwrapv -fno-strict-overflow "
    "-funsigned-bitfields -fno-signed-bitfields -fcx-limited-range -fcx-fortran-rules -ffast-math "
    "-fno-math-errno";

static const struct {
    const char *names, *undone_by, *reason;
} refusals[] = {
    {"-m16 -m32 -mx32", "-m64", "kernels need 64-bit pointers"},
    {"-fpack-struct*", "-fno-pack-struct", "it would pack the runtime's structs too"},
    {"-mms-bitfields -fsso-struct=*", "-mno-ms-bitfields -fsso-struct=native",
     "kernels would store members differently"},
    {"-fsingle-precision-constant", "-fno-single-precision-constant",
     "kernels give constants their standard types"},
    {"-mfpmath=387* -mfpmath=both -mfpmath=sse+387 -mfpmath=sse,387 -ffp-eval-method=double "
     "-ffp-eval-method=extended",
     "-mfpmath=sse", "kernels have no excess precision"},
    {"-fcomplex-arithmetic=promoted", "", "kernels have no wider type to divide in"},
    {"-fexec-charset=* -fwide-exec-charset=*", "-fexec-charset=UTF-8 -fexec-charset=utf-8",
     "kernels keep characters as they are in the source"},
};

/* The last of `names`, unless one of `undone_by` follows it. */
static const CommandArgument *flag_in_force(const CommandArguments *arguments, const char *names,
                                            const char *undone_by) {
    const CommandArgument *flag = last_option(arguments, names);
    const CommandArgument *undoing = last_option(arguments, undone_by);
    return flag && (!undoing || undoing < flag) ? flag : NULL;
}

static bool changes_meaning(const char *flag) {
    bool is_listed = is_one_of(flag, followed);
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        is_listed |= is_one_of(flag, refusals[i].names);
    return is_listed;
}

void add_hidden_flags(const Invocation *run, const HostView *view, CommandArguments *arguments) {
    StringVec hidden = {0};
    VEC_EACH (word, view->compiler_words)
        if (changes_meaning(*word) && !last_option(arguments, *word))
            ADD_WORDS(run->arena, &hidden, *word);
    /* First, so that the user's own flags still undo them. */
    CommandArguments all = parse_arguments(run->arena, run->diags, PROGRAM_CC, &hidden);
    VEC_EACH (argument, *arguments)
        VEC_PUSH(run->arena, all, *argument);
    *arguments = all;
}

static ComplexRange complex_range_of(const CommandArguments *arguments) {
    if (flag_in_force(arguments, "-fcx-fortran-rules -fcomplex-arithmetic=improved",
                      "-fno-cx-fortran-rules -fcomplex-arithmetic=full"))
        return COMPLEX_FORTRAN;
    return flag_in_force(arguments, "-fcx-limited-range -fcomplex-arithmetic=basic",
                         "-fno-cx-limited-range -fcomplex-arithmetic=full")
               ? COMPLEX_LIMITED
               : COMPLEX_STANDARD;
}

Dialect dialect_of(const CommandArguments *arguments) {
    return (Dialect){
        .wraps = flag_in_force(arguments, "-fwrapv", "-fno-wrapv") ||
                 flag_in_force(arguments, "-fno-strict-overflow", "-fstrict-overflow"),
        .ignores_errno = flag_in_force(arguments, "-fno-math-errno -ffast-math -Ofast",
                                       "-fmath-errno -fno-fast-math"),
        .reassociates = flag_in_force(
            arguments, "-fassociative-math -funsafe-math-optimizations -ffast-math -Ofast",
            "-fno-associative-math -fno-unsafe-math-optimizations -fno-fast-math"),
        .has_no_nans = flag_in_force(arguments, "-ffinite-math-only -ffast-math -Ofast",
                                     "-fno-finite-math-only -fno-fast-math"),
        .has_unsigned_bit_fields =
            flag_in_force(arguments, "-funsigned-bitfields -fno-signed-bitfields",
                          "-fsigned-bitfields -fno-unsigned-bitfields"),
        .complex_range = complex_range_of(arguments),
    };
}

void refuse_flags(const Invocation *run, const Source *source) {
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const CommandArgument *flag =
            flag_in_force(&source->arguments, refusals[i].names, refusals[i].undone_by);
        if (flag)
            diag_error(run->diags, NO_PLACE,
                       "'%s' has directives, so it cannot be built with %s: %s; leave the flag out "
                       "for this file",
                       source->path, flag->name, refusals[i].reason);
    }
}
