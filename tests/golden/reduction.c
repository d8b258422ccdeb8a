/* Two reductions, one of them into a member, over an array of structs. */
#define HALF 0.5

typedef struct {
    double mass, speed;
} body;

struct totals {
    double energy;
    long steps;
};

/* Kinetic energy, in joules. */
static double energy_of(const body *b) { return HALF * b->mass * b->speed * b->speed; }

long survey(const body *bodies, long n, struct totals *totals) {
    double top_speed = 0;
    long fastest = -1;
#pragma gpu_launch(reduce(+:totals->energy), reduce(maxloc:top_speed, fastest))
    for (long i = 0; i < n; i++) {
        totals->energy += energy_of(&bodies[i]);
        // The first among equals wins.
        if (bodies[i].speed > top_speed) {
            top_speed = bodies[i].speed;
            fastest = i;
        }
    }
    return fastest;
}
