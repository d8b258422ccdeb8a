#!/bin/sh
# Code with no directive builds as it always did, and needs nothing of gpupp's.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
copy_project
export GPUPP_BACKEND=cuda GPUPP_NVCC=no-such-nvcc

# Only gcc can parse a nested function, and the pragma is not reached.
cat >nested.c <<'C'
#if 0
#pragma gpu_launch
#endif
int main(void) {
    int zero(void) { return 0; }
    return zero();
}
C
export GPUPP_CC=gcc
gcc -O2 -g -c nested.c -o expected.o
gpupp-cc -O2 -g -c nested.c
cmp -n "$(wc -c <expected.o)" nested.o expected.o
gpupp-cc --separate -O2 -g -c nested.c -o alone.o
cmp alone.o expected.o
gcc nested.o -o expected -lm
gpupp-cc nested.o -o program -lm
cmp program expected
gcc -shared -fPIC nested.c -o expected.so
gpupp-cc -shared -fPIC nested.c -o library.so
cmp library.so expected.so

# What configure and CMake ask.
[ "$(gpupp-cc -dumpmachine)" = "$(gcc -dumpmachine)" ]
[ "$(gpupp-cc --version | head -n 1)" = "$(gcc --version | head -n 1)" ]
[ "$(gpupp-cc -print-prog-name=ld)" = "$(gcc -print-prog-name=ld)" ]
gpupp-cc -v 2>&1 | grep -q '^gcc version'
fails_with 1 'qversion' gpupp-cc -qversion
gpupp-cc -E -dM - </dev/null | grep -q __GPUPP__
echo 'int main(void) { return 0; }' | gpupp-cc -x c - -o from-stdin
./from-stdin
echo '#include <absent.h>' >broken.c
fails_with 1 'absent.h' gpupp-cc -c broken.c
[ "$(grep -c 'error' errors.log)" -eq 1 ]

mkdir cmake-project
cat >cmake-project/CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.21)
project(plain C)
include(CheckSymbolExists)
check_symbol_exists(printf stdio.h present)
check_symbol_exists(no_such_function stdio.h absent)
if(NOT present OR absent OR NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
    message(FATAL_ERROR "wrong answers")
endif()
CMAKE
cmake -S cmake-project -B cmake-build -DCMAKE_C_COMPILER=gpupp-cc

# The emulator is offered, never chosen.
fails_with 1 "no-such-nvcc.*--backend=emu" gpupp-cc -c scale.c
not test -e scale.o
fails_with 1 'ran itself' env GPUPP_CC=gpupp-cc gpupp-cc -c main.c
