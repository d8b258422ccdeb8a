/* Inner loops whose bounds lie in an array, or behind a pointer, are spread like any others. */
// sanitize
// stderr: launch \S+:17 iterations=1200
// stderr: launch \S+:25 iterations=1200
// stderr: launch \S+:34 iterations=1200
#include <stdio.h>

enum { ROWS = 30, COLUMNS = 40 };
int points[2] = {ROWS, COLUMNS};
static int cells[ROWS * COLUMNS + 1];

struct level {
    int extent[2];
};

static void global(void) {
#pragma gpu_launch
    for (int i = 0; i < points[0]; i++)
        for (int j = 0; j < points[1]; j++)
            cells[i * points[1] + j] += i - j;
}

/* `to` could be `*columns` under another name. */
static void by_reference(int *to, const int *rows, const int *columns) {
#pragma gpu_launch
    for (int i = 0; i < *rows; i++)
        for (int j = 0; j < *columns; j++)
            to[i * *columns + j] += 3 * j;
}

static void in_a_table(const struct level *levels, int nth) {
    int offsets[2] = {5, 7};
    offsets[nth] = 2;
#pragma gpu_launch
    for (int i = 0; i < levels[nth].extent[0]; i++)
        for (int j = 0; j < levels[nth].extent[1]; j++)
            cells[i * COLUMNS + j] ^= offsets[0] * i + offsets[1];
}

static void shrink(int *length) { *length -= 3; }

/* A bound that the launch changes is read anew each time. */
static void changing(void) {
#pragma gpu_launch
    for (int t = 0; t < 5; t++) {
        for (int j = 0; j < points[1]; j++)
            cells[j] += t;
        shrink(&points[1]);
    }
}

/* Nothing may follow a pointer that the loop would not. */
static void absent(int rows, const int *columns) {
#pragma gpu_launch
    for (int i = 0; i < rows; i++) {
        cells[i * COLUMNS]++;
        if (columns)
            for (int j = 0; j < *columns; j++)
                cells[i * COLUMNS + j]--;
    }
}

int main(void) {
    const struct level levels[2] = {{{1, 1}}, {{ROWS, COLUMNS}}};
    global();
    by_reference(cells, &points[0], &points[1]);
    in_a_table(levels, 1);
    changing();
    absent(ROWS, NULL);
    absent(ROWS, &points[1]);
    unsigned hash = points[1];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        hash = hash * 31 + cells[i];
    printf("%u\n", hash);
}
