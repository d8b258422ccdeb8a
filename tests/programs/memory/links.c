/* Pointers inside data are followed, keep their aliasing, and are the host's own afterwards. */
// sanitize
// again: GPUPP_RESIDENT=0
// again: GPUPP_VERIFY=1
#include <stdio.h>
#include <stdlib.h>

#define ROWS 60

typedef struct {
    int length;
    double *values;
    const char *label; /* no loop uses it */
} Row;

typedef struct {
    Row *rows;
    int *order;
} Table;

static void separate_rows(void) {
    int **rows = malloc(ROWS * sizeof *rows);
    for (int r = 0; r < ROWS; r++)
        rows[r] = r % 7 == 3 ? NULL : calloc((size_t)r + 1, sizeof **rows);
    for (int round = 0; round < 3; round++) {
#pragma gpu_launch
        for (int r = 0; r < ROWS; r++)
            for (int c = 0; rows[r] && c <= r; c++)
                rows[r][c] += r * c + 1;
        /* The host replaces a row between launches. */
        free(rows[round]);
        rows[round] = calloc(ROWS, sizeof **rows);
        rows[round][0] = 100 + rows[ROWS - 2][round];
    }
    long check = 0;
    for (int r = 0; r < ROWS; r++) {
        for (int c = 0; rows[r] && c <= r; c++)
            check += (long)rows[r][c] * (1 + (r + c) % 5);
        free(rows[r]);
    }
    free(rows);
    printf("separate rows: %ld\n", check);
}

/* The rows point into one block, which the loop also reaches directly. */
static void rows_of_one_block(void) {
    int *block = calloc(ROWS * 8, sizeof *block);
    int *rows[ROWS];
    for (int r = 0; r < ROWS; r++)
        rows[r] = block + 8 * (ROWS - 1 - r);
#pragma gpu_launch
    for (int r = 0; r < ROWS; r++) {
        rows[r][2] = r;
        block[8 * (ROWS - 1 - r) + 3] = block[8 * (ROWS - 1 - r) + 2] * 2;
    }
    printf("one block: %d %d %d\n", rows[5][3], block[3], rows[0] == block + 8 * (ROWS - 1));
    free(block);
}

static double scale(Table *table, double factor) {
    double total = 0;
#pragma gpu_launch(reduce(+:total))
    for (int i = 0; i < ROWS; i++) {
        Row *row = &table->rows[table->order[i]];
        for (int k = 0; k < row->length; k++)
            row->values[k] *= factor;
        total += row->values[0];
        row->length -= row->length > 1;
    }
    return total;
}

static void structs_in_structs(void) {
    Table table = {malloc(ROWS * sizeof(Row)), malloc(ROWS * sizeof(int))};
    for (int r = 0; r < ROWS; r++) {
        table.order[r] = r * 7 % ROWS;
        table.rows[r] = (Row){1 + r % 4, malloc(4 * sizeof(double)), "row"};
        for (int k = 0; k < 4; k++)
            table.rows[r].values[k] = r + k;
    }
    double first = scale(&table, 2);
    double second = scale(&table, 0.25);
    const Row *last = &table.rows[ROWS - 1];
    printf("structs: %.2f %.2f, %s of %d: %.2f %.2f\n", first, second, last->label, last->length,
           last->values[2], last->values[3]);
    for (int r = 0; r < ROWS; r++)
        free(table.rows[r].values);
    free(table.rows);
    free(table.order);
}

int main(void) {
    separate_rows();
    rows_of_one_block();
    structs_in_structs();
    return 0;
}
