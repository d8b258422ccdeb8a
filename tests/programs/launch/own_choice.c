/* With no clause, a long light loop gets several iterations per thread, a byte-wise one a pack of
 * them, a short reduction two, and a loop with a heavy body one iteration per thread. */
// stderr: ^gpupp: launch \S+ iterations=1100001 grid=1075,1,1 block=256,1,1\b
// stderr: ^gpupp: launch \S+ iterations=1100002 grid=269,1,1 block=256,1,1\b
// stderr: ^gpupp: launch \S+ iterations=20003 grid=40,1,1 block=256,1,1\b
// stderr: ^gpupp: launch \S+ iterations=2004 grid=63,1,1 block=32,1,1\b
// backends: emu
#include <stdio.h>

static int words[1100002];
static _Alignas(16) unsigned char bytes[1100002];

int main(void) {
#pragma gpu_launch
    for (int i = 0; i < 1100001; i++)
        words[i] = i % 1000;
#pragma gpu_launch
    for (int i = 0; i < 1100002; i++)
        bytes[i] = (unsigned char)(3 * i);
    long sum = 0;
#pragma gpu_launch(reduce(+:sum))
    for (int i = 0; i < 20003; i++)
        sum += words[i];
#pragma gpu_launch
    for (int i = 0; i < 2004; i++)
        while (words[i] > 10)
            words[i] /= 3;

    for (int i = 0; i < 1100002; i++)
        sum += (long)(words[i] + bytes[i]) * (1 + i % 7);
    printf("%ld\n", sum);
    return 0;
}
