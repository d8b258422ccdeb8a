/* The serial loop would never end. */
// status: 1
// stderr: ^gpupp: error: \S*counter_would_wrap.c:9: .*'level' would wrap
#include <stdio.h>

int main(int argc, char **argv) {
    long sum = 0;
    (void)argv;
#pragma gpu_launch(reduce(+ : sum))
    for (unsigned char level = 0; level <= 254 + argc; level++)
        sum += level;
    printf("%ld\n", sum);
    return 0;
}
