/* What guards cost host code that touches no device data, while other data is resident. This file
 * is built with and without gpupp, and prints a time for each kind of code. */
#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { COUNT = 4000, WIDTH = 64, PASSES = 50, ROUNDS = 31 };

typedef struct Node {
    struct Node *next, *left, *right;
    double value;
} Node;

typedef struct {
    double *resident[2];
    Node *nodes;
    double *cells, **rows;
    int *order;
    int width;
} Data;

static double smooth(const Data *data) {
    double *cells = data->cells;
    for (int i = 1; i < COUNT - 1; i++)
        cells[i] = 0.5 * cells[i] + 0.25 * cells[COUNT + i];
    return cells[1];
}

static double gather(const Data *data) {
    double total = 0;
    for (int i = 0; i < COUNT; i++)
        total += data->cells[data->order[i]];
    return total;
}

static double sum_rows(double **rows, int count, int width) {
    double total = 0;
    for (int r = 0; r < count; r++)
        for (int c = 0; c < width; c++)
            total += rows[r][c];
    return total;
}

static double sum_list(const Node *node) {
    double total = 0;
    for (; node; node = node->next)
        total += node->value;
    return total;
}

static double sum_tree(const Node *node) {
    return node ? node->value + sum_tree(node->left) + sum_tree(node->right) : 0;
}

static const char *const titles[] = {
    "a loop over arrays",        "indirect subscripts", "rows of 64 through a table",
    "rows of 4 through a table", "a linked list",       "a recursive sum of a tree"};

static double run_kind(const Data *data, int kind) {
    switch (kind) {
    case 0: return smooth(data);
    case 1: return gather(data);
    case 2: return sum_rows(data->rows, COUNT / 16, data->width);
    case 3: return sum_rows(data->rows, COUNT, data->width / 16);
    case 4: return sum_list(data->nodes);
    default: return sum_tree(data->nodes);
    }
}

/* Not seconds_now, whose file gpupp cannot see: calling that would send the resident data back. */
static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void time_kind(const Data *data, int kind) {
    double best = 1e9, total = 0, *below = data->resident[0], *above = data->resident[1];
    for (int round = 0; round < ROUNDS; round++) {
#pragma gpu_launch
        for (int i = 0; i < WIDTH; i++)
            below[i] += 1, above[i] += 1;
        double began = thread_seconds();
        for (int pass = 0; pass < PASSES; pass++) {
            data->nodes[0].value = data->rows[0][0] = data->cells[COUNT] = pass;
            total += run_kind(data, kind);
        }
        double seconds = thread_seconds() - began;
        best = seconds < best ? seconds : best;
    }
    printf("%s|%g|%.17g\n", titles[kind], best, total);
}

int main(int argc, char **argv) {
    (void)argv;
    Data data = {.resident = {new_array(WIDTH * sizeof(double))}, .width = WIDTH - 1 + argc};
    data.nodes = new_array(COUNT * sizeof *data.nodes);
    data.cells = new_array(sizeof *data.cells * 2 * COUNT);
    data.order = new_array(COUNT * sizeof *data.order);
    data.rows = (double **)new_array(COUNT * sizeof *data.rows);
    for (int i = 0; i < COUNT; i++) {
        Node *nodes = data.nodes;
        nodes[i] = (Node){i + 1 < COUNT ? &nodes[i + 1] : NULL,
                          2 * i + 1 < COUNT ? &nodes[2 * i + 1] : NULL,
                          2 * i + 2 < COUNT ? &nodes[2 * i + 2] : NULL, i};
        data.cells[i] = data.cells[COUNT + i] = i;
        data.order[i] = i * 7 % COUNT;
        data.rows[i] = new_array(WIDTH * sizeof(double));
    }
    data.resident[1] = new_array(WIDTH * sizeof(double));
    for (int kind = 0; kind < (int)(sizeof titles / sizeof *titles); kind++)
        time_kind(&data, kind);
    return 0;
}
