/* A use of `*p` whose range is checked is still the leader's to make, and the team waits for it. */
// stderr: teams \S+:11
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 8, LENGTH = 600 };
static int field[LENGTH], places[STEPS];

static void advance(int *levels) {
    /* Each step needs the one before. */
#pragma gpu_launch
    for (int step = 0; step < STEPS; step++) {
        int *level = &levels[places[step]];
        *level = *level * 2 + field[step] % 5 + 1;
        for (int j = 0; j < LENGTH; j++)
            field[j] = field[j] * 3 + *level;
    }
}

int main(void) {
    int *levels = calloc(STEPS, sizeof *levels);
    for (int step = 0; step < STEPS; step++)
        places[step] = step * step % 5;
    advance(levels);
    unsigned hash = 0;
    for (int j = 0; j < LENGTH; j++)
        hash = hash * 31 + field[j] + levels[j % STEPS];
    printf("%u\n", hash);
    free(levels);
}
