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
for flag in -m32 -fpack-struct -fsingle-precision-constant; do
    fails_with 1 "cannot be built with $flag" gpupp-cc $flag -c bare.c
done

# However a flag is spelt, and wherever it comes from.
printf '*cc1_options:\n+ -funsigned-char\n\n*cpp:\n+ -funsigned-char\n' >unsigned.specs
printf '#!/bin/sh\nexec gcc -funsigned-char "$@"\n' >wrapper
chmod +x wrapper
echo '#define FROM_VARIABLE 1000' >variable.h
for flags in --unsigned-char '-specs unsigned.specs' '--specs unsigned.specs' --host-cc=./wrapper; do
    # shellcheck disable=SC2086
    gpupp-cc $flags --short-enums --std c99 --include variable.h meaning.c -o meaning
    [ "$(GPUPP_OFFLOAD=require ./meaning)" = '1202 0x0p+0 0x0p+0' ]
done
gpupp --host-cc=./wrapper -fshort-enums --include variable.h meaning.c
gpupp-cc --host-cc=./wrapper -fshort-enums -ffp-contract=off --include variable.h meaning.host.c \
    meaning.kernels.cu -o meaning
[ "$(GPUPP_OFFLOAD=require ./meaning)" = '1202 0x0p+0 0x0p+0' ]
fails_with 1 'cannot be built with -fpack-struct' gpupp-cc --pack-struct -c bare.c

if [ "$(uname -m)" = x86_64 ]; then
    sed 's/enum colour colour;/long double unused;/' meaning.c >narrow.c
    gpupp-cc -mlong-double-64 -DFROM_VARIABLE=1000 narrow.c -o narrow
    [ "$(GPUPP_OFFLOAD=require ./narrow)" = '960 0x0p+0 0x0p+0' ]
fi

# nvcc has no -fwrapv, so the kernels' own text must do without it.
wrapping=$GPUPP_SOURCE_DIR/tests/programs/platform/wrapping.c
cc -fno-strict-overflow "$wrapping" -o serial
GPUPP_DEVICE_FLAGS='-fno-wrapv -fsanitize=signed-integer-overflow -fsanitize-undefined-trap-on-error' \
    gpupp-cc -fno-strict-overflow "$wrapping" -o wrapping
[ "$(GPUPP_OFFLOAD=require ./wrapping)" = "$(./serial)" ]

# The user's mixed declarations are reported, and gpupp adds none.
cat >c89.c <<'C'
#define TWICE(statement) statement; statement
double ends(double *x, int n) {
    static int table[4];
    double local[8];
    int i, *entry = table;
    static int late[4];
    TWICE(n += entry == late);
#pragma gpu_launch
    for (i = 0; i < 8; i++)
        x[i] = local[i] = i;
    {
        double first = x[0] + local[1];
#pragma gpu_update(host(x[0 : n]))
        double last = x[n - 1];
#ifdef MIXED
        last++;
        double more = 1;
#endif
        return first + last;
    }
}
C
for compiler in gcc $(command -v clang-19 || command -v clang || true); do
    export GPUPP_CC="$compiler -Werror=declaration-after-statement"
    gpupp-cc -c c89.c
    fails_with 1 'c89.c:17:.*declaration-after-statement' gpupp-cc -DMIXED -c c89.c
done
