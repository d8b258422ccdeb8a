/* Gathers from heap blocks of many sizes, whose extent only the tracker knows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long gather(int *values, const int *places, int n) {
    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < n; i++)
        sum += values[places[i]];
    return sum;
}

/* The host reads through a pointer that is just past one block, and may be the next one's start. */
static int last_of(int *values, const int *end, const int *back, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        values[i] = 7 * i;
    int sum = 0;
    for (int k = 0; k < 2; k++)
        sum += end[back[k]];
    return sum;
}

int gather_all(void) {
    enum { MOST = 3000 };
    static int places[MOST];
    int wrong = 0;
    for (int n = 1; n < MOST; n += 1 + n / 2) {
        int *blocks[4];
        for (int b = 0; b < 4; b++) {
            blocks[b] = b < 3 ? malloc(n * sizeof(int)) : reallocarray(malloc(1), n, sizeof(int));
            for (int i = 0; i < n; i++)
                blocks[b][i] = b + 1, places[i] = n - 1 - i;
        }
        for (int b = 0; b < 4; b++)
            wrong += gather(blocks[b], places, n) != (long)n * (b + 1);
        for (int b = 0; b < 4; b++)
            free(blocks[b]);
    }

    int *packed[4];
    for (int b = 0; b < 4; b++)
        packed[b] = calloc(512, sizeof(int));
    for (int b = 0; b < 4; b++)
        wrong += last_of(packed[b], packed[b] + 512, (const int[]){-1, -2}, 512) != 7 * 1021;

    /* The C library allocates this one. */
    char *text = NULL;
    wrong += asprintf(&text, "%*s", 399, "") < 0;
    memset(text, 0, 400);
    wrong += gather((int *)text, (const int[]){99, 0}, 2) != 0;
    wrong += gather((int *)strdup("\1\1\1\1"), (const int[]){0}, 1) != 0x01010101;
    return printf("%d wrong\n", wrong) < 0;
}
