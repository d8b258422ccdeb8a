#!/bin/sh
# The memory layer's own code, built with each sanitizer, passes its unit tests.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
root=$GPUPP_SOURCE_DIR
units=$root/tests/unit/runtime

compile() {
    cc -g -D_GNU_SOURCE -D__GPUPP__ -I"$root/runtime" -I"$root/include" "$@"
}

# Arguments: the sanitizers, then the suites. Each is run as ./SUITE, with $runner in front.
run_suites() {
    sanitize="-fsanitize=$1"
    shift
    compile "$sanitize" -fno-sanitize-recover=all -c "$root"/runtime/base/*.c \
        "$root"/runtime/profile/*.c "$root"/runtime/memory/*/*.c "$root"/runtime/track/a*.c \
        "$units/memory_support.c" "$root/tests/harness/check_main.c"
    for suite; do
        # shellcheck disable=SC2046
        compile "$sanitize" "$units/${suite}_test.c" ./*.o emulator/*.o \
            "$GPUPP_BUILD_DIR/lib/gpupp/libgpupp-tracker.a" $(pkg-config --libs check) -o "$suite"
        $runner "./$suite"
    done
}

mkdir emulator
(cd emulator && compile -c "$root"/runtime/backend/emu/*.c)

# The tests leave their arrays to the end of the process.
runner="env ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=1"
run_suites address,undefined coherence_property launch_data

# Older releases of ThreadSanitizer cannot cope with the address randomisation of newer kernels.
runner="env TSAN_OPTIONS=halt_on_error=1"
if setarch -R true; then runner="setarch -R $runner"; fi
run_suites thread memory_threads
