/* A tile must not take steps that would fault for pairs outside the loop's triangle. */
#include <stdio.h>

enum { POINTS = 260, DEPTH = 24 };
static int x[POINTS][DEPTH], force[POINTS][POINTS];

int main(void) {
    for (int i = 0; i < POINTS; i++)
        for (int k = 0; k < DEPTH; k++)
            x[i][k] = 3 * i + k;
#pragma gpu_launch
    for (int i = 0; i < POINTS; i++)
        for (int j = i + 1; j < POINTS; j++) {
            int sum = 0;
            for (int k = 0; k < DEPTH; k++)
                sum += 1000 / (x[i][k] - x[j][k]);
            force[i][j] = sum;
        }
    printf("%d %d %d\n", force[0][1], force[7][200], force[9][9]);
    return 0;
}
