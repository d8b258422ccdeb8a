/* A mesh is checked once, and again whenever the host or a kernel has changed it. */
// env: GPUPP_OFFLOAD=auto
// stderr: \A(?:(?:(?!: check ).|\n)*: check ){5}(?:(?!: check ).|\n)*\Z
// stderr: warning: \S*:11: iterations depend on each other through 'u'; this loop ran on the host
#include "support/digest.h"

enum { N = 4096, STEPS = 5 };

static void relax(unsigned *u, const unsigned *v, const unsigned *node, unsigned time) {
    /* `v` and `time` change at every step, and steer only what cannot collide. */
#pragma gpu_launch
    for (int e = 0; e < N; e++)
        u[node[e]] = u[node[e]] * 3 + (time % 2 ? v[e] : v[v[e] % N]);
}

static void run_steps(unsigned *u, unsigned *v, const unsigned *node) {
    for (unsigned time = 0; time < STEPS; time++) {
        relax(u, v, node, time);
        relax(v, u, node, time);
    }
}

int main(void) {
    unsigned *u = filled(N, 100), *v = filled(N, 50), *node = filled(N, 1);
    for (int e = 0; e < N; e++)
        node[e] = e * 5 % N;
    run_steps(u, v, node);
#pragma gpu_launch
    for (int e = 0; e < N; e++)
        node[e] ^= 1;
    run_steps(u, v, node);
    node[9] = node[3];
    relax(u, v, node, 0);
    relax(u, v, node, 1);
    show("u", u, N);
    show("v", v, N);
    return 0;
}
