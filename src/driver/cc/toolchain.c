#include "driver/cc/toolchain.h"

#include "driver/cc/targets.h"
#include "driver/files.h"
#include "driver/words.h"

#include <stdlib.h>
#include <string.h>

static bool has_fast_math(const CommandArguments *arguments) {
    const CommandArgument *fast_math = last_option(arguments, "-ffast-math -fno-fast-math");
    if (fast_math)
        return !starts_with(fast_math->name, "-fno-");
    const CommandArgument *level = last_option(arguments, "-O*");
    return level && strcmp(level->name, "-Ofast") == 0;
}

bool wants_debug_info(const CommandArguments *arguments) {
    const CommandArgument *level =
        last_option(arguments, "-g -g0 -g1 -g2 -g3 -ggdb* -gdwarf* -gline*");
    return level && !ends_with(level->name, "0");
}

bool allows_fusing(const CommandArguments *arguments) {
    const CommandArgument *contraction = last_option(arguments, "-ffp-contract=*");
    return contraction ? ends_with(contraction->name, "=fast") : has_fast_math(arguments);
}

static bool has_unsigned_char(const CommandArguments *arguments) {
    const CommandArgument *sign =
        last_option(arguments, "-fsigned-char -funsigned-char -fno-signed-char -fno-unsigned-char");
    return sign && is_one_of(sign->name, "-funsigned-char -fno-signed-char");
}

/* What gcc and clang need for the C meaning, and so that a C compiler can link the result. */
static void add_cxx_flags(const Invocation *run, DeviceCode kind, StringVec *words) {
    ADD_WORDS(run->arena, words, "-fno-strict-aliasing",
              allows_fusing(&run->arguments) ? "-ffp-contract=fast" : "-ffp-contract=off");
    add_by_name(run->arena, words, &run->arguments,
                "-fsigned-char -funsigned-char -fno-signed-char -fno-unsigned-char "
                "-fwrapv -fno-strict-overflow -ffile-prefix-map=* -fdebug-prefix-map=*");
    if (kind == DEVICE_CODE_GENERATED)
        ADD_WORDS(run->arena, words, "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics");
}

static bool add_cuda_flags(const Invocation *run, DeviceCode kind, StringVec *words) {
    Arena *arena = run->arena;
    if (!add_cuda_targets(run, words->items[0], words))
        return false;
    /* The level is for host code alone. Stubs gain nothing from a higher one, and have no use for
     * libstdc++'s Bessel functions and their kin, which nvcc would read three times. */
    if (kind == DEVICE_CODE_GENERATED)
        ADD_WORDS(arena, words, "-O1", "-D_GLIBCXX_BITS_SPECFUN_H");
    else
        ADD_WORDS(arena, words, "-O2");
    ADD_WORDS(arena, words, "-Wno-deprecated-gpu-targets",
              allows_fusing(&run->arguments) ? "-fmad=true" : "-fmad=false");
    if (allows_fusing(&run->arguments))
        ADD_WORDS(arena, words, "-DGPUPP_MAY_FUSE");
    if (has_fast_math(&run->arguments))
        ADD_WORDS(arena, words, "-prec-div=false", "-prec-sqrt=false", "-ftz=true");
    if (wants_debug_info(&run->arguments))
        ADD_WORDS(arena, words, "-g", "-lineinfo");
    if (has_unsigned_char(&run->arguments))
        ADD_WORDS(arena, words, "-Xcicc", "--unsigned_chars");

    StringVec host_flags = {0};
    ADD_WORDS(arena, &host_flags, "-fPIC");
    add_cxx_flags(run, kind, &host_flags);
    VEC_EACH (flag, host_flags)
        if (!strchr(*flag, '/')) /* nvcc would hand a path to a shell, unquoted */
            ADD_WORDS(arena, words, "-Xcompiler", *flag);
    return true;
}

static bool add_emu_flags(const Invocation *run, DeviceCode kind, StringVec *words) {
    Arena *arena = run->arena;
    ADD_WORDS(arena, words, "-x", "c++", "-isystem",
              path_join(arena, run->include_folder, "gpupp/emu"));
    if (!wants_debug_info(&run->arguments))
        ADD_WORDS(arena, words, "-O1"); /* unless the user's own -O follows */
    add_by_name(arena, words, &run->arguments,
                "-O* -g -g0 -g1 -g2 -g3 -ggdb* -gdwarf* -gline* -fsanitize* -fno-sanitize* "
                "-fno-omit-frame-pointer -fPIC -fpic -fPIE -fpie --sysroot --target -target -B");
    if (last_option(&run->arguments, "-shared"))
        ADD_WORDS(arena, words, "-fPIC");
    VEC_EACH (argument, run->arguments)
        if (strcmp(argument->name, "-D") == 0 && starts_with(argument->value, "GPUPP_EMU_"))
            add_words_of(arena, words, &argument->words);
    add_cxx_flags(run, kind, words);
    return true;
}

static bool add_hip_flags(const Invocation *run, DeviceCode kind, StringVec *words) {
    add_hip_targets(run, words);
    /* For GPUs before gfx9, clang's default is to flush subnormal floats to zero. */
    ADD_WORDS(run->arena, words, "-x", "hip", "-O2", "-fPIC", "-fno-gpu-flush-denormals-to-zero");
    add_cxx_flags(run, kind, words);
    return true;
}

static bool add_sycl_flags(const Invocation *run, DeviceCode kind, StringVec *words) {
    (void)kind;
    ADD_WORDS(run->arena, words, "-x", "c++", "-fsycl", "-O2", "-fPIC", "-fp-model=precise",
              "-Wno-overriding-option", "-foffload-fp32-prec-div", "-foffload-fp32-prec-sqrt",
              "-fno-sycl-id-queries-fit-in-int", "-fsycl-device-code-split=per_kernel",
              "-no-intel-lib", "-nostdlib");
    add_cxx_flags(run, DEVICE_CODE_HAND_WRITTEN, words); /* SYCL's headers throw exceptions */
    return true;
}

static const struct {
    const char *compiler; /* NULL for the host's own */
    const char *variable; /* names another */
    const char *package;
    const char *make_object; /* DPC++ finishes device code only when it links */
    bool (*add_flags)(const Invocation *run, DeviceCode kind, StringVec *words);
} toolchains[BACKEND_COUNT] = {
    [BACKEND_CUDA] = {"nvcc", "GPUPP_NVCC", "the CUDA toolkit", "-c", add_cuda_flags},
    [BACKEND_EMU] = {NULL, "GPUPP_CXX", "g++", "-c", add_emu_flags},
    [BACKEND_HIP] = {"hipcc", "GPUPP_HIPCC", "ROCm's hipcc", "-c", add_hip_flags},
    [BACKEND_SYCL] = {"icpx", "GPUPP_SYCLCXX", "DPC++", "-r", add_sycl_flags},
};

static const char *compiler_name(Backend backend) {
    const char *chosen = getenv(toolchains[backend].variable);
    return chosen && *chosen ? chosen : toolchains[backend].compiler;
}

const char *find_device_compiler(const Invocation *run, Backend backend) {
    const char *name = compiler_name(backend);
    return find_program(run->arena, name ? name : run->host_compiler.items[0]);
}

static bool add_compiler(const Invocation *run, StringVec *words) {
    const char *name = compiler_name(run->backend);
    if (!name) {
        add_words_of(run->arena, words, &run->host_compiler);
        return true;
    }
    if (find_device_compiler(run, run->backend)) {
        ADD_WORDS(run->arena, words, name);
        return true;
    }
    diag_error(run->diags, NO_PLACE,
               "cannot find '%s', which the %s back end needs; install %s and add it to PATH, or "
               "set %s%s",
               name, backend_name(run->backend), toolchains[run->backend].package,
               toolchains[run->backend].variable,
               run->backend == BACKEND_EMU
                   ? ""
                   : "; or run kernels on the CPU with --backend=emu (GPUPP_BACKEND=emu)");
    return false;
}

bool device_command(const Invocation *run, DeviceCode kind, const char *source, const char *object,
                    Command *command) {
    Arena *arena = run->arena;
    StringVec *words = &command->words;
    if (!add_compiler(run, words) || !toolchains[run->backend].add_flags(run, kind, words))
        return false;
    ADD_WORDS(arena, words, "-std=c++17");
    add_gpupp_flags(run, words);
    if (kind == DEVICE_CODE_GENERATED)
        ADD_WORDS(arena, words, "-w"); /* the host compiler warns about the same code */
    else
        add_by_name(arena, words, &run->arguments, "-I -D -U -isystem -include -w");
    const char *extra = getenv("GPUPP_DEVICE_FLAGS");
    StringVec extra_words = split_words(arena, extra ? extra : "");
    add_words_of(arena, words, &extra_words);
    if (object)
        ADD_WORDS(arena, words, toolchains[run->backend].make_object, source, "-o", object);
    else
        ADD_WORDS(arena, words, "-E", source);
    return true;
}
