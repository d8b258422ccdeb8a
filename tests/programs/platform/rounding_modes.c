/* Under another rounding mode, only a loop that rounds goes to the host, and only for that long. */
// flags: -frounding-math
// env: GPUPP_OFFLOAD=auto
// stderr: (?s)launch rounding_modes.c:14 .*warning: rounding_modes.c:14: a GPU rounds only to nearest.*launch rounding_modes.c:17 .*launch rounding_modes.c:14
#include <fenv.h>
#include <stdio.h>

enum { N = 40 };
static double thirds[N], copies[N];

__attribute__((noinline)) static void divide(int mode) {
    fesetround(mode);

#pragma gpu_launch
    for (int i = 0; i < N; i++)
        thirds[i] = (i + 1) / 3.0;
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        copies[i] = thirds[N - 1 - i];
    printf("%a %a\n", copies[0], copies[N - 1]);
}

int main(void) {
    divide(FE_TONEAREST);
    divide(FE_UPWARD);
    divide(FE_TOWARDZERO);
    divide(FE_TONEAREST);
}
