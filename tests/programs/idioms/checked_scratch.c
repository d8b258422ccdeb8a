/* Work arrays whose subscripts are beyond the proof, and which a check finds to be scratch. */
// stderr: \A(?:(?:(?!: check ).|\n)*: check ){7}(?:(?!: check ).|\n)*\Z
// stderr: launch \S*:33 iterations=1200\b
// stderr: launch \S*:116 iterations=600\b
#include "../dependence/support/digest.h"
#include <assert.h>

enum { ROWS = 600, WIDTH = 32, LANES = 4, COLUMNS = 8 };

typedef struct {
    unsigned sum, difference;
} Pair;

int lanes;

static void butterflies(int level, int levels, Pair from[][LANES], Pair to[][LANES]) {
    assert(level < levels);
    const int run = 1 << level, runs = 1 << (levels - level - 1);
    for (int r = 0; r < runs; r++)
        for (int k = 0; k < run; k++)
            for (int lane = 0; lane < lanes; lane++) {
                const Pair a = from[r * run + k][lane], b = from[(r + runs) * run + k][lane];
                to[2 * r * run + k][lane] = (Pair){a.sum + b.sum, a.difference + 3 * b.sum};
                to[(2 * r + 1) * run + k][lane] =
                    (Pair){a.sum - b.sum, a.difference ^ b.difference};
            }
}

/* The sizes are on the stack, so they go up for every launch; one check still serves all. */
static void transform(unsigned (*in)[WIDTH][COLUMNS], unsigned (*out)[WIDTH][COLUMNS],
                      const int *sizes) {
    Pair even[WIDTH][LANES], odd[WIDTH][LANES];
#pragma gpu_launch
    for (int row = 0; row < ROWS; row++)
        for (int first = 0; first <= sizes[0] - lanes; first += lanes) {
            for (int i = 0; i < 1 << sizes[1]; i++)
                for (int lane = 0; lane < lanes; lane++)
                    even[i][lane] = (Pair){in[row][i][first + lane], i};
            for (int level = 0; level < sizes[1]; level += 2) {
                butterflies(level, sizes[1], even, odd);
                butterflies(level + 1, sizes[1], odd, even);
            }
            for (int i = 0; i < 1 << sizes[1]; i++)
                for (int lane = 0; lane < lanes; lane++)
                    out[row][i][first + lane] = even[i][lane].sum + even[i][lane].difference;
        }
}

static void middle_of_odd(const unsigned *in, unsigned *out) {
    unsigned kept[WIDTH];
#pragma gpu_launch
    for (int row = 0; row < ROWS; row++) {
        int count = 0;
        for (int i = 0; i < WIDTH; i++)
            if (in[row * WIDTH + i] % 2)
                kept[count++] = in[row * WIDTH + i];
        out[row] = count ? kept[count / 2] : 0;
    }
}

/* What it holds decides where it is used next. */
static void nesting(const unsigned *in, unsigned *out) {
    unsigned char stack[WIDTH];
#pragma gpu_launch
    for (int row = 0; row < ROWS; row++) {
        int depth = 0;
        unsigned hash = 0;
        for (int i = 0; i < WIDTH; i++) {
            stack[depth++] = in[row * WIDTH + i] % 3;
            while (depth > 1 && stack[depth - 1] == stack[depth - 2]) {
                depth--;
                stack[depth - 1] = stack[depth - 1] + 1;
                hash = hash * 7 + depth;
            }
        }
        out[row] = hash + stack[0];
    }
}

static void sort_by_merging(unsigned *rows) {
    unsigned one[WIDTH], other[WIDTH];
#pragma gpu_launch
    for (int row = 0; row < ROWS; row++) {
        unsigned *from = one, *to = other;
        for (int i = 0; i < WIDTH; i++)
            from[i] = rows[row * WIDTH + i];
        for (int run = 1; run < WIDTH; run *= 2) {
            for (int start = 0; start < WIDTH; start += 2 * run)
                for (int i = 0, a = 0, b = run; i < 2 * run; i++) {
                    const unsigned *both = from + start;
                    to[start + i] =
                        both[b == 2 * run || (a < run && both[a] < both[b]) ? a++ : b++];
                }
            unsigned *const merged = to;
            to = from;
            from = merged;
        }
        for (int i = 0; i < WIDTH; i++)
            rows[row * WIDTH + i] = from[i];
    }
}

int main(void) {
    unsigned *data = filled(ROWS * WIDTH * COLUMNS, 1000), *out = filled(ROWS * COLUMNS, 1);
    lanes = LANES;
    for (int step = 0; step < 4; step++)
        transform((void *)data, (void *)data, (int[]){COLUMNS, 4});
    middle_of_odd(data, out);
    show("middle", out, ROWS);
    nesting(data, out);
    show("nesting", out, ROWS);

    /* The inner iterations share it, so only the outer loop is spread. */
    unsigned table[WIDTH];
    const unsigned char slot[COLUMNS] = {9, 4, 30, 2, 17, 0, 11, 25};
#pragma gpu_launch
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            table[slot[column]] = data[row * COLUMNS + column];
            out[row * COLUMNS + column] = table[slot[column / 2]];
        }
    show("shared", out, ROWS * COLUMNS);

    transform((void *)data, (void *)data, (int[]){COLUMNS, 2});
    sort_by_merging(data);
    show("transform", data, ROWS * WIDTH * COLUMNS);
    return 0;
}
