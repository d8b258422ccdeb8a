/* Each iteration's search ends only because of the store before it. The check reads the old values,
 * so its threads must stop once another has found the dependence. */
// env: GPUPP_OFFLOAD=auto
// stderr: through 'next'; this loop ran on the host
// backends: cuda emu
#include <stdio.h>

enum { N = 2000 };

static int next[N], start[N], found_by[N];

int main(void) {
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        next[i] = i ? i : -1;
        start[i] = i ? i - 1 : 0;
    }
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        int k = start[i];
        while (next[k] >= 0)
            k = next[k];
        next[i] = -1;
        found_by[k] = i;
    }
    for (int i = 0; i < N; i++)
        printf("%d\n", found_by[i]);
}
