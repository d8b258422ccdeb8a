/* What a kernel keeps of its source: names, typedefs, constants, literals and comments. */
#include <math.h>

#define GRAVITY 9.81f
#define STEPS (1 << 3)

typedef float real;
typedef struct {
    real height, speed;
    unsigned bounces;
} ball;

enum surface { GRASS, STONE };

static const real restitution[] = {0.45f, 0.8f};

/* Reverses a ball that has gone below the ground.
 * It loses some of its speed. */
static void bounce(ball *b, enum surface surface) {
    b->speed = fabs(b->speed) * restitution[surface];
    b->height = 0;
    b->bounces++;
}

void fall(ball *balls, int n, real dt) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        ball *b = &balls[i];
        if (b->bounces >= 0xFF)
            continue; // it has come to rest

        // Semi-implicit Euler
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            b->speed -= GRAVITY * dt;
            b->height += b->speed * dt;
            if (b->height < 0 && i % 2 == 0)
                bounce(b, STONE);
            else if (b->height < 0)
                bounce(b, GRASS);
        }
    }
}
