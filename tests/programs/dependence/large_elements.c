/* Hundreds of accesses to the components of one element take no more proof than a few. */
// env: GPUPP_OFFLOAD=auto
// stderr: \A(?:(?!: check ).|\n)*\Z
// stderr: launch \S*:32\b
// stderr: warning: \S*:43: iterations depend on each other through 'flat'
#include "support/digest.h"

enum { SIDE = 17, CELL = 2 * 4 * 4, FLAT = 40 * CELL };

static unsigned cells[SIDE][SIDE][SIDE][2][4][4], flat[FLAT];
static int sizes[3];

#define ONE(r, c) m[r][c] = m[r][c] * 3 + other[c][r] - m[(r + 1) % 4][c];
#define ROW(r) ONE(r, 0) ONE(r, 1) ONE(r, 2) ONE(r, 3)
#define ALL ROW(0) ROW(1) ROW(2) ROW(3)

static void mix(unsigned m[4][4], unsigned other[4][4]) {
    ALL ALL ALL ALL;
    for (int c = 0; c < 4; c++)
        m[0][c] ^= other[1][c] + other[2][c];
}

int main(void) {
    const unsigned *numbers = filled(sizeof cells / sizeof(unsigned), 1000);
    for (unsigned i = 0; i < sizeof cells / sizeof(unsigned); i++)
        ((unsigned *)cells)[i] = flat[i % FLAT] = numbers[i];
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = SIDE - numbers[axis] % 2;

    /* Each plane rests on the one before. */
    for (int i = 1; i < sizes[0]; i++) {
#pragma gpu_launch
        for (int j = 0; j < sizes[1]; j++)
            for (int k = 0; k < sizes[2]; k++) {
                mix(cells[i][j][k][0], cells[i - 1][j][k][1]);
                mix(cells[i][j][k][1], cells[i][j][k][0]);
            }
    }
    show("cells", (unsigned *)cells, sizeof cells / sizeof(unsigned));

    /* With the second stride, each element's last component is the next one's first. */
    for (int stride = CELL; stride > CELL - 2; stride--) {
#pragma gpu_launch
        for (int j = 0; j < 40; j++) {
            unsigned(*const both)[4][4] = (void *)&flat[j * stride];
            mix(both[0], both[1]);
            mix(both[1], both[0]);
        }
        show("flat", flat, FLAT);
    }
    return 0;
}
