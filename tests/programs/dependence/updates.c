/* Updates with one operator are atomic wherever iterations meet in them, and only there. */
// stderr: launch \S*:21 iterations=2000 [^(]*launch \S*:21 iterations=2000 .*\(updates meet\)
// sanitize
#include "support/digest.h"

#include <complex.h>

enum { N = 40000, BINS = 16, CELLS = 50 };

struct cell {
    unsigned count;
    double complex phase;
};

struct particle {
    struct cell *home;
    unsigned mass;
};

static void add_strided(unsigned *to, const unsigned *from, int stride, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        to[i * stride] += from[i];
}

static void count_if(unsigned *count, const unsigned *key, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        if (count)
            *count += key[i] > 5;
}

int main(void) {
    unsigned *key = filled(N, BINS), *bins = filled(BINS, 3), *wide = filled(N, 9), count = 1;
    add_strided(wide, key, 3, 2000);
    add_strided(wide, key, 0, 2000);
    show("strided", wide, N);

#pragma gpu_launch
    for (int i = 0; i < N; i++)
        bins[key[i]]++;
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        if (wide[i] * i > bins[key[i]])
            bins[key[i]] = wide[i] * i;
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        wide[key[i] * 7] += i;
        wide[i / 2] -= key[i];
    }
    show("bins", bins, BINS);
    show("wide", wide, N);
    count_if(NULL, key, N);
    count_if(&count, key, N);

    struct cell *cells = calloc(CELLS, sizeof *cells);
    struct particle *particles = malloc(N * sizeof *particles);
    for (int i = 0; i < N; i++)
        particles[i] = (struct particle){&cells[i * 7 % CELLS], key[i]};
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        particles[i].home->count += particles[i].mass;
        particles[i].home->phase += particles[i].mass * I + 1;
    }
    printf("%u %u %g %g\n", count, cells[7].count, creal(cells[7].phase), cimag(cells[7].phase));
    free(key), free(bins), free(wide), free(cells), free(particles);
    return 0;
}
