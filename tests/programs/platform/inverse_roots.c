/* 1 / sqrtf(x) has code of its own on a GPU, which must give the bits of the two steps for every float. */
// backends: cuda
// stdout: 0
#include <math.h>
#include <stdio.h>

int main(void) {
    long differences = 0;
#pragma gpu_launch
    for (long bits = 0; bits < 1L << 32; bits++) {
        const union {
            unsigned bits;
            float value;
        } x = {(unsigned)bits};
        const float root = sqrtf(x.value), in_two_steps = 1 / root, at_once = 1 / sqrtf(x.value);
        differences += isnan(at_once) ? !isnan(in_two_steps) : at_once != in_two_steps;
    }
    printf("%ld\n", differences);
}
