#!/bin/sh
# A CMake project can fetch gpupp from git and build it as part of itself.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
skip_without git

mkdir origin
for part in CMakeLists.txt cmake include runtime src; do
    cp -R "$GPUPP_SOURCE_DIR/$part" origin
done
git -C origin init -q -b main
git -C origin add .
git -C origin -c user.name=test -c user.email=test@example.com commit -q -m Test

check_cmake_consumer -DGPUPP_URL="file://$PWD/origin" -DGPUPP_BACKENDS=emu -DCMAKE_BUILD_TYPE=Debug

fails_with 1 'libclang-19-dev' cmake -S origin -B without -DCMAKE_DISABLE_FIND_PACKAGE_Libclang=ON
