#!/bin/sh
# Flags that change what C means hold in kernels too, with gcc and with clang.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"
cat >meaning.c <<'C'
#include <stdio.h>
enum colour { RED, GREEN };
struct pixel { enum colour colour; char level; };
int main(void) {
    static struct pixel pixels[2] = {{RED, 1}, {GREEN, (char)200}};
    static int levels[2];
    static double x[2] = {0, 1 + 0x1p-30}, errors[2];
#pragma gpu_launch
    for (int i = 0; i < 2; i++) {
        levels[i] = pixels[i].level + (int)sizeof pixels[i] + FROM_VARIABLE;
        errors[i] = x[i] * x[i] - (1 + 0x1p-29);
    }
    volatile double y = x[1];
    printf("%d %a %a\n", levels[1], errors[1], y * y - (1 + 0x1p-29));
    return 0;
}
C

for compiler in gcc $(command -v clang-19 || command -v clang || true); do
    flags='-O2 -Wall -Werror -march=native -funsigned-char -fshort-enums'
    # shellcheck disable=SC2086
    GPUPP_CC="$compiler -DFROM_VARIABLE=1000" gpupp-cc $flags -c meaning.c
    GPUPP_CC=$compiler gpupp-cc -Werror meaning.o -o meaning
    [ "$(GPUPP_OFFLOAD=require ./meaning)" = '1202 0x0p+0 0x0p+0' ]
    [ "$(GPUPP_OFFLOAD=off ./meaning)" = '1202 0x0p+0 0x0p+0' ]
done

# With no header, since those for -m32 may not be installed.
printf 'void f(int *a) {\n#pragma gpu_launch\nfor (int i = 0; i < 2; i++) a[i] = i;\n}\n' >bare.c
for flag in -fwrapv -m32 -fpack-struct -fsingle-precision-constant; do
    fails_with 1 "cannot be built with $flag" gpupp-cc $flag -c bare.c
done
