/* What the stub loads through a pointer may be a variable that the loop changes by name. */
// env: GPUPP_OFFLOAD=auto
// stderr: 'level' overlaps '\*width'
// stderr: 'flags' overlaps 'shape->kind'
#include <stdio.h>

enum { ROWS = 30, COLUMNS = 40 };
static float cells[ROWS][COLUMNS];
int level;

struct shape {
    int kind, width;
} current;

static void by_counter(int is_triangle) {
    int i = 0, full = COLUMNS;
    const int *width = is_triangle ? &i : &full;
#pragma gpu_launch
    for (i = 0; i < ROWS; i++)
        for (int j = 0; j < *width; j++)
            cells[i][j] += 7;
}

static void by_temporary(const int *width) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        level = i + 1;
        for (int j = 0; j < *width; j++)
            cells[i][j] += 1;
    }
}

static void by_running_value(const int *width) {
    level = 0;
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        level += i & 1;
        for (int j = 0; j < *width; j++)
            cells[i][j] += level;
    }
}

static void by_sum(const unsigned *width) {
    level = 0;
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        level += i & 1;
        for (unsigned j = 0; j < *width; j++)
            cells[i][j] += 2;
    }
}

static void by_member(const struct shape *shape) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        current = (struct shape){1, i};
        cells[i][0] += shape->width + current.kind;
    }
}

static void by_subscript(int *flags, const struct shape *shape, const long *widths) {
#pragma gpu_launch
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < widths[shape->kind]; j++)
            cells[i][j] += 3;
        flags[i] = 1;
    }
}

static void print(void) {
    unsigned hash = level;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            hash = hash * 31 + (int)cells[i][j];
    printf("%u\n", hash);
}

int main(void) {
    static union {
        int flags[ROWS];
        struct shape shapes[ROWS / 2];
    } both;
    static const struct shape fixed = {1, COLUMNS};
    const long widths[] = {10, 30};
    for (int is_same = 0; is_same < 2; is_same++) {
        const int *width = is_same ? &level : &fixed.width;
        by_counter(is_same), print();
        by_temporary(width), print();
        by_running_value(width), print();
        by_sum((const unsigned *)width), print();
        by_member(is_same ? &current : &fixed), print();
        both.shapes[1].kind = 0;
        by_subscript(both.flags, is_same ? &both.shapes[1] : &fixed, widths), print();
    }
}
