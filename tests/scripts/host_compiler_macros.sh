#!/bin/sh
# A kernel means what the host compiler makes of the loop, or it is refused.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"

cat >identity.c <<'END'
#include <stdio.h>
#if defined(__clang__)
typedef float real;
#elif __GNUC__ >= 5
typedef double real;
#else
typedef int real;
#endif
int main(void) {
    real a[4];
#pragma gpu_launch(out(a))
    for (int i = 0; i < 4; i++) {
        a[i] = (real)__GNUC__ / 7 + i;
#ifndef __clang__
        a[i] += 100;
#endif
    }
    printf("%.12f\n", (double)a[3]);
}
END
cc identity.c -o serial
gpupp-cc identity.c -o program
[ "$(GPUPP_OFFLOAD=require ./program)" = "$(./serial)" ]

# This host compiler has a macro of its own, which gpupp cannot guess.
cat >odd-cc <<'END'
#!/bin/sh
exec cc -DODD "$@"
END
chmod +x odd-cc
export GPUPP_CC="$PWD/odd-cc"

# write BEFORE INSIDE: a loop, with text before the function and in the body.
write() {
    printf '%b\nvoid f(int n, int *a) {\n#pragma gpu_launch\nfor (int i = 0; i < n; i++) {\n%b\n}\n}\n' \
        "$1" "$2" >loop.c
}

write '#ifdef ODD\n#define K 1\n#else\n#define K 2\n#endif\n#define TWICE (2 * K)' 'a[i] = TWICE;'
fails_with 1 '^loop.c:10:8: error: the host compiler reads this differently' gpupp --check loop.c
grep -Eq '^loop.c:[13]:1: note: ' errors.log

write '' 'a[i] = 1;\n#ifdef ODD\na[i]++;\n#endif'
fails_with 1 '^loop.c:7:1: error: the host compiler reads this differently' gpupp --check loop.c

write '#ifdef ODD\ntypedef char T;\n#else\ntypedef int T;\n#endif\nT table[9];' 'a[i] = table[i];'
fails_with 1 'reads this differently' gpupp --check loop.c

write 'int g(int x) {\n#ifndef ODD\nx++;\n#endif\nreturn x; }' 'a[i] = g(i);'
fails_with 1 "cannot call 'g'" gpupp --check loop.c

write '' '#ifdef ODD\n#pragma gpu_atomic\n#endif\na[i % 2]++;'
fails_with 1 '^loop.c:6:9: error: the host compiler sees this directive' gpupp --check loop.c

# A difference that the loop has no part in does no harm.
write '#ifdef ODD\n#define K 1\n#else\n#define K 2\n#endif\nint g(void) { return K; }' 'a[i] = 1;'
gpupp --check loop.c
write '#ifdef ODD\n#define SPARE __attribute__((unused))\n#else\n#define SPARE\n#endif' 'SPARE int k;'
gpupp --check loop.c
