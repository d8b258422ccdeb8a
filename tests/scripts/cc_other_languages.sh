#!/bin/sh
# A directive in a language that gpupp does not translate is an error, at its line.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
cat >loop.h <<'C'
static inline void fill(int *a) {
#ifndef SERIAL
  #pragma gpu_launch
#endif
    for (int i = 0; i < 9; i++)
        a[i] = i;
}
C
for file in direct.cpp direct.cc direct.cu direct.txt; do
    cp loop.h $file
done
printf '#include <stdio.h>\n#include "loop.h"\n' >including.cxx
c++ -E including.cxx -o ready.ii

for input in direct.cpp direct.cc direct.cu '-x c++ direct.txt'; do
    # shellcheck disable=SC2086
    fails_with 1 '^direct\.[a-z]+:3:3: error: gpupp translates only C' gpupp-cc -c $input -o out.o
    not test -e out.o
done
fails_with 1 '^loop.h:3:3: error: ' gpupp-cc -c including.cxx
fails_with 1 '^loop.h:3:3: error: ' gpupp-cc -c ready.ii
gpupp-cc -DSERIAL -c direct.cpp including.cxx
gpupp-cc -DSERIAL -x c++ -c - -o piped.o <loop.h

cat >CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.21)
project(mixed C CXX)
find_package(gpupp REQUIRED)
add_library(mixed direct.cpp)
gpupp_enable(mixed)
CMAKE
cmake -S . -B build -G 'Unix Makefiles' -DCMAKE_PREFIX_PATH="$GPUPP_BUILD_DIR" \
    -DCMAKE_CXX_COMPILER_LAUNCHER=env
fails_with 2 'direct.cpp:3:3: error: ' cmake --build build
cmake build -DCMAKE_CXX_FLAGS=-DSERIAL
cmake --build build
