/* An iteration past the one that leaves is not the last to store. */
// env: GPUPP_OFFLOAD=auto
// stderr: launch \S+:12
#include <stdio.h>

enum { COUNT = 300, END = 200 };
static int keys[COUNT], latest[COUNT], stops[COUNT];

static void note_until_stop(int count) {
    /* On the GPU, unless keys repeat. */
    int i;
#pragma gpu_launch
    for (i = 0; i < count; i++) {
        if (stops[i])
            break;
        latest[keys[i]] = i;
    }
    unsigned hash = i;
    for (i = 0; i < COUNT; i++)
        hash = hash * 31 + latest[i];
    printf("%u\n", hash);
}

int main(void) {
    stops[END] = 1;
    for (int kinds = COUNT; kinds > 0; kinds /= 7) {
        for (int i = 0; i < COUNT; i++)
            keys[i] = i * 7 % kinds;
        note_until_stop(COUNT);
    }
}
