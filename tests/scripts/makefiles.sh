#!/bin/sh
# Both kinds of Makefile build in parallel, rebuild after a header changes, and then rest.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"

check_makefile() {
    make -j4
    check_program ./program
    make -q
    touch -d '1 minute ago' ./*
    sed -i 's/FACTOR 3/FACTOR 4/' scale.h
    make -j4
    [ "$(./program)" = 'sum 1998000' ]
    make -q
}

mkdir implicit explicit
cd implicit || exit
copy_project
cat >Makefile <<'MAKE'
CFLAGS = -O2 -MMD -MP
program: main.o scale.o ; $(CC) $^ -o $@
-include main.d scale.d
MAKE
export CC=gpupp-cc
check_makefile
unset CC

cd ../explicit || exit
copy_project
export PKG_CONFIG_PATH="$GPUPP_BUILD_DIR/lib/pkgconfig"
cat >Makefile <<'MAKE'
CFLAGS = -O2 -Wall -Werror
GPUPP_SOURCES = scale.c
include $(shell pkg-config --variable=makefile gpupp)
program: main.o $(GPUPP_OBJECTS) ; $(CC) $^ $(GPUPP_LIBS) -o $@
MAKE
check_makefile
test -f scale.kernels.cu
