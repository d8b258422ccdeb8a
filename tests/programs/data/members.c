/* Pointers and sizes in structs, followed in the body and in callees. The data is on the stack, so
 * its size comes from the subscripts or from a clause. */
// sanitize
// again: GPUPP_VERIFY=1
#include <stdio.h>

enum { ROWS = 9, COLS = 14, SIZE = ROWS * COLS };

typedef struct {
    int rows, cols;
    double *cells;
    const double *mask; /* may be null */
    void *unused;
} Grid;

typedef struct {
    Grid *grid;
    const double *dt;
    int steps[40];
    double *planes[2];
    struct {
        int first;
        unsigned is_open : 1, level : 3;
    } gates[ROWS];
} Model;

static double *cell(const Grid *grid, int r, int c) { return &grid->cells[r * grid->cols + c]; }
static double masked(Grid grid, int k) { return grid.mask ? grid.mask[k] : 1; }

static void through_callees(Grid *to, const Grid *from) {
#pragma gpu_launch(collapse = 2)
    for (int r = 0; r < to->rows; r++)
        for (int c = 0; c < to->cols; c++)
            *cell(to, r, c) += *cell(from, r, c) * masked(*from, c);
}

static void by_value(Grid to, Grid from) {
#pragma gpu_launch
    for (int r = 0; r < to.rows; r++) {
        Grid local = from;
        to.cells[r] = masked(local, r) + *cell(&local, r, 0);
    }
}

static void nested(Model *model, const Model *other, int now) {
#pragma gpu_launch
    for (int r = 0; r < model->grid->rows; r++) {
        model->planes[1 - now][r] = model->planes[now][r] * *model->dt + model->steps[3 * r];
        model->gates[r].level = (unsigned)r & 7U;
        if (other)
            model->gates[r].is_open = other->grid->cells[r] > 20;
    }
}

static double gather(const Grid *grid, const int *index, int n) {
    double sum = 0;
#pragma gpu_launch(reduce(+ : sum), in(grid->cells[0:SIZE]))
    for (int i = 0; i < n; i++)
        sum += grid->cells[index[i]] + *cell(grid, 0, index[n - 1 - i]);
    return sum;
}

static void show(const char *label, const double *a) {
    double moment = 0;
    for (int k = 0; k < SIZE; k++)
        moment += a[k] * (k + 1);
    printf("%s: %.2f\n", label, moment);
}

int main(void) {
    double a[SIZE], b[SIZE], mask[COLS], dt = 0.5;
    for (int k = 0; k < SIZE; k++) {
        a[k] = k % 17;
        b[k] = k % 5 + 1;
        mask[k % COLS] = k % 3;
    }
    Grid to = {ROWS, COLS, a, NULL, &to}, from = {ROWS, COLS, b, mask, &dt};
    through_callees(&to, &from);
    through_callees(&from, &to);
    by_value(to, from);
    show("a", a);
    show("b", b);

    Model model = {&to, &dt, {[3] = 4, [24] = 9}, {a, b}, {{0}}};
    nested(&model, NULL, 0);
    Grid copy = from;
    nested(&model, &(Model){.grid = &copy}, 1);
    show("a", a);
    show("b", b);
    for (int r = 0; r < ROWS; r++)
        printf("%d%d ", model.gates[r].is_open, model.gates[r].level);
    printf("%.2f %d\n", gather(&to, (const int[]){125, 3, 77, 0}, 4), to.cells == a);
    return 0;
}
