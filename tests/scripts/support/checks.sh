# shellcheck shell=sh
# Helpers for test scripts, which read this file first. A failing command ends the test.
set -eux

# The tests of the tools all build this: main.c calls scale.c, which has a loop and a header.
copy_project() {
    cp -R "$GPUPP_SOURCE_DIR/tests/scripts/support/project/." "${1:-.}"
}

# `set -e` overlooks a command that starts with '!'.
not() {
    if "$@"; then return 1; fi
}

# fails_with STATUS PATTERN COMMAND...
fails_with() {
    wanted=$1 pattern=$2
    shift 2
    status=0
    "$@" 2>errors.log || status=$?
    cat errors.log
    [ "$status" -eq "$wanted" ]
    grep -Eq -- "$pattern" errors.log
}

# The program must launch the project's loop and print its result.
check_program() {
    GPUPP_OFFLOAD=require GPUPP_TRACE=1 "$@" >output.log 2>trace.log
    grep -q '^gpupp: launch ' trace.log
    grep -qx 'sum 1498500' output.log
}

skip_without() {
    for program in "$@"; do
        command -v "$program" >/dev/null || {
            echo "skipped: no $program"
            exit 77
        }
    done
}

has_cuda() {
    command -v nvcc >/dev/null && [ -f "$GPUPP_BUILD_DIR/lib/gpupp/libgpupp-cuda.a" ]
}

# Builds and runs a user's CMake project. The arguments tell CMake where gpupp is.
check_cmake_consumer() {
    cp -R "$GPUPP_SOURCE_DIR/tests/scripts/support/consumer" .
    copy_project consumer
    cp "$GPUPP_SOURCE_DIR/samples/saxpy/saxpy.c" consumer
    cmake -S consumer -B consumer/build "$@"
    cmake --build consumer/build --parallel 2
    check_program consumer/build/with_STATIC
    check_program consumer/build/with_SHARED
    GPUPP_TRACE=1 consumer/build/saxpy 2>trace.log
    grep -q '^gpupp: launch ' trace.log
}

# skip_without_backend NAME COMPILER
skip_without_backend() {
    skip_without "$2"
    [ -f "$GPUPP_BUILD_DIR/lib/gpupp/libgpupp-$1.a" ] || {
        echo "skipped: the $1 back end was not built"
        exit 77
    }
}
