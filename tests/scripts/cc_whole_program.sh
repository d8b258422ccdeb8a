#!/bin/sh
# Files that are compiled one by one see each other at the link, static libraries included.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"

cat >flux.c <<'END'
static const double weights[] = {1, 2};
double flux(double x) { return x * weights[1]; }
END
cat >layers.h <<'END'
double flux(double x);
typedef void Layer(int n, double *a);
#define DEFINE_SHIFT(name, by) \
    static void name(int n, double *a) { \
        _Pragma("gpu_launch") for (int i = 0; i < n; i++) a[i] += by; \
    }
static inline void apply(int n, double *a) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        a[i] = flux(a[i]);
}
extern Layer *const layers[2];
END
cat >layers.c <<'END'
#include "layers.h"
DEFINE_SHIFT(shift, 1)
Layer *const layers[2] = {shift, apply};
END
cat >say.c <<'END'
#include <stdarg.h>
#include <stdio.h>
void say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
}
END
cat >main.c <<'END'
#include "layers.h"
#include <stdlib.h>
void say(const char *format, ...);
int main(void) {
    double *a = calloc(10000, sizeof *a);
    for (int step = 0; step < 10; step++) {
        layers[step % 2](10000, a);
        say("%s %d\n", "step", step);
    }
    say("%.0f\n", a[9999]);
    free(a);
}
END
cat >Makefile <<'END'
program: main.o libmodel.a
	$(CC) $^ -o $@
libmodel.a: layers.o flux.o say.o
	$(AR) rcs $@ $^
END
make CC=gpupp-cc
[ "$(GPUPP_OFFLOAD=require GPUPP_TRACE=1 ./program 2>trace.log | tail -n 1)" = 62 ]
[ "$(grep -c '^gpupp: launch layers.h:8 ' trace.log)" = 5 ]
[ "$(grep -Ec '^gpupp: (up|down)load.* bytes=80000' trace.log)" = 1 ]

sed -i 's/{1, 2}/{1, 3}/' flux.c
make -W flux.c CC=gpupp-cc
[ "$(GPUPP_OFFLOAD=require ./program | tail -n 1)" = 363 ]

fails_with 1 'link_with_gpupp' cc main.o libmodel.a -o other
fails_with 1 "layers.h:10:.*flux" gpupp-cc --separate -c layers.c
sed -i 's/return x/return getenv("X") ? 0 : x/; 1i #include <stdlib.h>' flux.c
fails_with 2 "flux.c:3:.*the call leads here" make -W flux.c CC=gpupp-cc

# A call that the linker redirects must not be taken for one of the function in the sources.
cat >shown.c <<'END'
#include <stdlib.h>
void show(const long *a);
int main(void) {
    long *a = calloc(1000, sizeof *a);
#pragma gpu_launch
    for (int i = 0; i < 1000; i++)
        a[i] = i;
    show(a);
}
END
echo 'void show(const long *a) { (void)a; }' >show.c
printf '#include <stdio.h>\nvoid __wrap_show(const long *a) { printf("%%ld", a[9]); }\n' >wrap.c
make CC=gpupp-cc shown.o show.o wrap.o
gpupp-cc shown.o show.o wrap.o -Wl,--wrap=show -o wrapped
[ "$(./wrapped)" = 9 ]
fails_with 1 "under '--wrap=flux'" gpupp-cc main.o libmodel.a -Wl,--wrap=flux

gpupp-cc shown.c show.c wrap.c -Wl,--wrap=show -o wrapped
[ "$(GPUPP_OFFLOAD=require ./wrapped)" = 9 ]
gpupp-cc -c shown.c --with show.c
gpupp-cc shown.o show.o wrap.o -Wl,--wrap=show -o wrapped
[ "$(./wrapped 2>warning.log)" = 9 ]
grep -q "a wrapper replaces the 'show'" warning.log

# Nor may a library's kernel run its own function where the program has put another.
cat >library.c <<'END'
int weight(int i) { return i; }
long total(void) {
    long sum = 0;
#pragma gpu_launch
    for (int i = 0; i < 1000; i++)
        sum += weight(i);
    return sum;
}
END
cat >user.c <<'END'
#include <stdio.h>
long total(void);
#ifdef REPLACES
int weight(int i) { return 2 + 0 * i; }
#else
int weight(int i), (*volatile address)(int);
#endif
int main(void) {
#ifndef REPLACES
    address = weight;
#endif
    printf("%ld", total());
}
END
gpupp-cc -fPIC -shared library.c -o libtotal.so
cc -DREPLACES user.c ./libtotal.so -o user
[ "$(./user 2>warning.log)" = 2000 ]
grep -q "replaces the 'weight'" warning.log
cc -fno-pie -no-pie user.c ./libtotal.so -o user
[ "$(GPUPP_OFFLOAD=require ./user)" = 499500 ]
