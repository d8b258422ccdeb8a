/* A negation that reaches a right shift, however it gets there, still rounds down. */
#include <stdint.h>
#include <stdio.h>

enum { N = 50 };

static int halve(int x) { return x >> 1; }

int main(void) {
    static long out[N][4];
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        const int negated = -i;
        int shifted = 0 - i;
        shifted >>= 2;
        out[i][0] = (i - 9 < sizeof(int)) + 1 + (negated >> 1) + (uint8_t)negated;
        out[i][1] = (i - 7 < sizeof(int)) + 1 + shifted + (uint8_t)negated;
        out[i][2] = (i - 5 < sizeof(int)) + 1 + halve(i * -1) + (negated & 63);
        out[i][3] = (i - 3 < sizeof(int)) + 1 + (int)((long)negated >> 3) + (negated & 31);
    }
    for (int i = 0; i < N; i++)
        printf("%ld %ld %ld %ld\n", out[i][0], out[i][1], out[i][2], out[i][3]);
}
