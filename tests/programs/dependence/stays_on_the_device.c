/* Loops that no subscript shows to be independent, but that are. */
// again: GPUPP_VERIFY=1
// sanitize
#include "support/digest.h"

enum { N = 512, WIDTH = 32 };

struct body {
    unsigned place, speed, mass;
};

static unsigned pull(struct body other, unsigned place) {
    return other.mass * (other.place ^ place);
}

static void accelerate(struct body *bodies) {
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        const struct body own = bodies[i];
        unsigned sum = 0;
        for (int k = 0; k < N; k += 7) {
            const struct body other = bodies[k];
            sum += pull(bodies[k], own.place) + other.place;
        }
        bodies[i].speed = own.speed * 2 + sum;
    }
}

static void gather(unsigned *to, const unsigned *from, const unsigned *at) {
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        to[i] = from[at[i]] + 1;
}

static void sweep(unsigned *u, int colour) {
#pragma gpu_launch(collapse = 2)
    for (int y = 1; y < N / WIDTH - 1; y++)
        for (int x = 1; x < WIDTH - 1; x++)
            if ((x + y) % 2 == colour)
                u[y * WIDTH + x] = u[y * WIDTH + x - 1] * 3 + u[(y + 1) * WIDTH + x];
}

static void butterflies(unsigned *rows) {
#pragma gpu_launch
    for (int r = 0; r < N / WIDTH; r++) {
        unsigned row[WIDTH];
#pragma gpu_loop
        for (int c = 0; c < WIDTH; c++)
            row[c] = rows[r * WIDTH + c];
        for (int span = 1; span < WIDTH; span *= 2)
#pragma gpu_loop
            for (int c = 0; c < WIDTH; c++)
                if ((c ^ span) > c) {
                    const unsigned low = row[c], high = row[c ^ span];
                    row[c] = low + high;
                    row[c ^ span] = low - high;
                }
#pragma gpu_loop
        for (int c = 0; c < WIDTH; c++)
            rows[r * WIDTH + c] = row[c];
    }
}

int main(void) {
    /* All three arrays of the gather are carved from one allocation. */
    unsigned *arena = filled(3 * N, N), *table[N / WIDTH];
    accelerate((struct body *)arena);
    show("bodies", arena, 3 * N);
    for (int i = 0; i < N; i++)
        arena[i] %= N;
    gather(arena + N, arena + 2 * N, arena);
    gather(arena, arena + N, arena);
    sweep(arena, 0);
    sweep(arena, 1);
    butterflies(arena);
    for (int r = 0; r < N / WIDTH; r++)
        table[r] = arena + r * WIDTH;
#pragma gpu_launch
    for (int r = 0; r < N / WIDTH; r++)
        for (int c = 1; c < WIDTH; c++)
            table[r][c] = table[r][c - 1] * 5 + c;
    show("arena", arena, 3 * N);
    free(arena);
    return 0;
}
