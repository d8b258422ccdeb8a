#!/bin/sh
# An installation works after it is moved, from make, pkg-config and CMake.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
cmake --install "$GPUPP_BUILD_DIR" --prefix "$PWD/first" >/dev/null
mv first moved
PATH=$PWD/moved/bin:$PATH
test -f moved/share/man/man1/gpupp-cc.1 -a -f moved/include/gpupp.h
not grep -rIl -e "$GPUPP_BUILD_DIR" -e "$GPUPP_SOURCE_DIR/include" -e "$PWD/first" moved

make -C moved/share/doc/gpupp/samples/dot run

copy_project
export PKG_CONFIG_PATH="$PWD/moved/lib/pkgconfig"
gpupp scale.c
# shellcheck disable=SC2046
{
    c++ $(pkg-config --cflags gpupp-emu) -std=c++17 -x c++ -c scale.kernels.cu
    cc $(pkg-config --cflags gpupp-emu) main.c scale.host.c scale.kernels.o \
        $(pkg-config --libs gpupp-emu) -o program
}
check_program ./program

check_cmake_consumer -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
gpupp --check -p consumer/build consumer/scale.c
sed -i 's/FACTOR 3/FACTOR 4/' consumer/scale.h
cmake --build consumer/build --target with_STATIC
[ "$(consumer/build/with_STATIC)" = 'sum 1998000' ]

rm moved/lib/gpupp/libgpupp-emu.*
fails_with 1 'no runtime for the emu back end' gpupp-cc main.c scale.c
fails_with 1 'no runtime for the back end' cmake consumer/build
