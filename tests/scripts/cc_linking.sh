#!/bin/sh
# Archives, shared libraries and link-time optimisation, with one runtime per process.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
copy_project

gpupp-cc -O2 -flto -fPIC -c scale.c main.c
ar rcs libscale.a scale.o
ar rcsT libthin.a scale.o

# The objects say which back end they need.
unset GPUPP_BACKEND
echo '--library-path . -l scale' >libraries
echo scale.o >objects
for inputs in -Wl,@libraries '-Xlinker @objects'; do
    # shellcheck disable=SC2086
    gpupp-cc -flto main.o $inputs -o program
    check_program ./program
done
for inputs in libscale.a '-L. -lscale' libthin.a -Wl,--whole-archive,libscale.a,--no-whole-archive; do
    # shellcheck disable=SC2086
    gpupp-cc -flto main.o $inputs -o program
    check_program ./program
done
not sh -c 'readelf -d program | grep -q libgpupp'
fails_with 1 "'scale.o' was compiled for the emu back end" gpupp-cc --backend=cuda main.o scale.o
gpupp-cc -static main.c scale.o -o static
check_program ./static
export GPUPP_BACKEND=emu

# A default that one part of the program sets must reach the others.
cat >set.c <<'C'
#include <gpupp.h>
void set_block(void) { gpupp_set_defaults(&(gpupp_config){.block = gpupp_block(96)}); }
C
gpupp-cc -shared -fPIC set.c -o libset.so
gpupp-cc -shared scale.o -o libscale.so
sed 's/^    scale(N/    void set_block(void);\n    set_block();\n&/' main.c >setting.c
check_shared() {
    check_program env LD_LIBRARY_PATH=. "$@"
    grep -q 'block=96,' trace.log
}
cc setting.c -L. -lset -lscale -o two-libraries
check_shared ./two-libraries
gpupp-cc setting.c scale.o -L. -lset -o program-and-library
check_shared ./program-and-library

cat >load.c <<'C'
#include <dlfcn.h>
void scale(int n, long *values) {
    ((void (*)(int, long *))dlsym(dlopen("./libscale.so", RTLD_NOW), "scale"))(n, values);
}
C
gpupp-cc setting.c set.c load.c -ldl -o loading
check_shared ./loading
