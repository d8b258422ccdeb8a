/* `independent` turns the checks off, and GPUPP_VERIFY turns them on again. */
// env: GPUPP_VERIFY=1
// status: 1
// stderr: :12: GPUPP_VERIFY: iterations depend on each other through 'load'; remove 'independent'
#include "support/digest.h"

enum { N = 4096 };

int main(void) {
    unsigned *node = filled(N, 16), *load = filled(16, 1);
    /* The emulator loses no update, so only the check can tell. */
#pragma gpu_launch(independent)
    for (int e = 0; e < N; e++)
        load[node[e]] += e % 5;
    show("load", load, 16);
    return 0;
}
