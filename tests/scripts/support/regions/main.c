/* Runs the scenario that its argument names. */
#include "unseen.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECKED(call)                                                                              \
    do {                                                                                           \
        call;                                                                                      \
        note_progress(0);                                                                          \
    } while (0)

static void handed(unsigned *u) {
    struct field field = {u, CELLS};
    void *context = &field;
    void (*hook)(unsigned *, int) = bump;
#pragma gpu_data(inout(u[0 : CELLS]))
    for (int round = 0; round < 3; round++) {
        step(u);
        printf("%u\n", hash_of(u, CELLS));
        bump(u + 5, 9);
        step(u);
        bump_field(&field);
        step(u);
        bump_context(context);
        step(u);
        hook(field.cells, CELLS);
        step_and_bump(u);
        step(u);
        CHECKED(bump(&u[1], 2));
        CHECKED((step(u), u[3]++));
        u[4] = hash_of(u, CELLS);
    }
}

/* Nothing but the region's own copies, and one element in each round. */
static void kept(unsigned *u) {
    void (*hook)(unsigned *) = step;
    unsigned other[4] = {0};
#pragma gpu_data(inout(u[0 : CELLS]))
    for (int round = 0; round < 10; round++) {
        step(u);
        hook(u);
        CHECKED(step(u));
        bump(other, 4);
        printf("%u\n", u[9]);
    }
}

/* Nothing but those copies, and the updates: 2 rows and 2 columns in each round. */
static void halo(unsigned *u) {
    unsigned sent[SIDE], received[SIDE];
#pragma gpu_data(inout(u[0 : CELLS]))
    for (int round = 0; round < 10; round++) {
        step(u);
#pragma gpu_update(host(u[SIDE : SIDE]))
        CHECKED(swap_values(&u[SIDE], u + CELLS - SIDE, SIDE));
#pragma gpu_update(device(u[CELLS - SIDE : SIDE]))
        step(u);
        for (int row = 0; row < SIDE; row++) {
#pragma gpu_update(host(u[row * SIDE + 1 : 1]))
        }
        for (int row = 0; row < SIDE; row++)
            sent[row] = u[row * SIDE + 1];
        swap_values(sent, received, SIDE);
        for (int row = 0; row < SIDE; row++)
            u[row * SIDE] = received[row] + u[row * SIDE + 1];
        for (int row = 0; row < SIDE; row++) {
#pragma gpu_update(device(u[row * SIDE : 1]))
        }
    }
}

/* Guards must not fetch over what the unseen call wrote. */
static void received(unsigned *u, int forgets) {
    const unsigned fresh[4] = {1, 2, 3, 4};
#pragma gpu_data(inout(u[0 : CELLS]))
    {
        step(u);
        swap_values(fresh, u, 4);
        u[1] += u[forgets ? 9 : 2];
#pragma gpu_update(device(u[0 : 4]))
        printf("%u\n", u[100]);
        step(u);
    }
}

int main(int argc, char **argv) {
    unsigned *u = calloc(CELLS, sizeof *u);
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "handed") == 0)
        handed(u);
    else if (strcmp(name, "kept") == 0)
        kept(u);
    else if (strcmp(name, "halo") == 0)
        halo(u);
    else
        received(u, strcmp(name, "forgotten") == 0);
    printf("%u\n", hash_of(u, CELLS));
    free(u);
    return 0;
}
