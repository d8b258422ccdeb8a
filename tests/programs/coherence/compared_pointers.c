/* Pointers in data compare and subtract in a kernel as they do on the host. */
// sanitize
// again: GPUPP_RESIDENT=0
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 600 };
struct material {
    double density;
};
static struct material rock = {2.7}, water = {1.0};
static const struct material sand = {1.6}, metals[3] = {{7.8}, {8.9}, {2.7}};
static const char *const colours[] = {"red", "green", "blue"};
struct cell {
    const struct material *made_of;
    struct cell *parent;
    void *owner;
    const char *colour;
    union {
        int *number;
        double *real;
    } payload;
    uintptr_t address;
    int *row;
};
struct team {
    int id;
};

static int is_sand(const struct cell *cell) { return cell->made_of == &sand; }
static long distance(const struct cell *a, const struct cell *b) { return a - b; }

static void show(const char *what, const long *y) {
    unsigned long hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + (unsigned long)y[i];
    printf("%s %lu\n", what, hash);
}

int main(void) {
    struct cell *cells = calloc(N, sizeof *cells), *others = calloc(N, sizeof *others);
    struct team *me = malloc(sizeof *me), *you = malloc(sizeof *you);
    int *numbers = calloc(N, sizeof *numbers);
    long *y = malloc(N * sizeof *y);
    struct material local = {0.5};
    const struct material *all[] = {&rock, &water, &sand, &metals[1], &local, NULL, &metals[2]};
    me->id = 7;
    for (int i = 0; i < N; i++)
        others[i].made_of = all[i % 4];
    for (int i = 0; i < N; i++)
        cells[i] = (struct cell){all[i % 7],        i % 4 ? &cells[i - i % 10] : &others[i],
                                 i % 3 ? me : you,  colours[i % 3],
                                 {&numbers[i / 2]}, (uintptr_t)&numbers[i / 3 * 3],
                                 &numbers[i % 5]};

#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = (cells[i].made_of == &rock) + 2 * (cells[i].made_of != &water) +
               (long)(rock.density * 10);
    show("statics", y);
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = is_sand(&cells[i]) + 2 * (cells[i].made_of == &metals[i % 3]) +
               (long)(sand.density + metals[i % 3].density);
    show("constants", y);
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = cells[i].made_of == &local ? (long)(local.density * 8) : -1;
    show("local", y);
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = others[i].made_of == &rock ? 1 : (long)others[i].made_of->density;
    show("followed", y);
    const struct material *wanted = &water;
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = (wanted == &water) + (long)water.density + i;
    show("outer", y);
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = i % 4 ? (cells[i].parent == &cells[i]) + 2 * distance(cells[i].parent, cells) : 0;
    show("parents", y);
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        const struct cell *mine = i % 8 ? &cells[i] : &others[i];
        y[i] = (cells[i].parent == mine) + (long)mine->address % 1;
    }
    show("either", y);
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = cells[i].owner == me ? me->id : 0;
    show("owner", y);
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = cells[i].colour == colours[1];
    show("strings", y);
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = cells[i].payload.number - numbers + numbers[i] + (cells[i].row < &numbers[3]);
    show("union", y);
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        y[i] = (cells[i].address == (uintptr_t)&numbers[i]) + numbers[i];
    show("integers", y);
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < N / 2; i++) {
        const long at = cells[i].row - numbers;
        for (int j = 0; j < 2; j++)
            y[2 * i + j] = at + numbers[j];
    }
    show("collapsed", y);
    /* The comparison decides which elements are written, so the check must get it right too. */
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        if (cells[i].parent == &cells[i])
            y[i / 10] = y[i / 10] * 3 + i;
    show("steering", y);
    free(cells), free(others), free(me), free(you), free(numbers), free(y);
    return 0;
}
