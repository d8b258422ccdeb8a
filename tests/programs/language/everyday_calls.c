/* The C that real loops hold: error paths, seeded generators, scratch space and function pointers. */
// sanitize
// backends: emu cuda hip
// stderr: odd one: 77\n
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { N = 300, TIMING = 0 };
static const int verbose = 0;
static long results[N];

static void show(const char *what) {
    unsigned long digest = 0;
    for (int i = 0; i < N; i++)
        digest = digest * 1000003 + (unsigned long)results[i];
    printf("%s %lu\n", what, digest);
}

static void check(long value) {
    if (verbose)
        perror("check");
    if (value < 0) {
        fputs("negative\n", stderr);
        fflush(stderr);
        abort();
    }
}

static void error_paths(void) {
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        results[i] = i + (TIMING ? clock() : 1) + (TIMING && time(NULL));
        check(results[i]);
        if (i == 77) {
            fprintf(stderr, "odd one: %d", i), fputc('\n', stderr);
            fprintf(stdout, "%d", i), putc('!', stdout), fputs("\n", stdout);
        }
    }
    show("errors");
}

static void generators(void) {
    static unsigned seeds[N];
    static unsigned short states[N][3];
    for (int i = 0; i < N; i++)
        seeds[i] = states[i][1] = (unsigned short)(i * 31);
    for (int round = 0; round < 2; round++) {
#pragma gpu_launch
        for (int i = 0; i < N; i++) {
            unsigned seed = (unsigned)i;
            unsigned short state[3] = {1, 2, (unsigned short)i};
            results[i] += rand_r(&seed) + (long)rand_r(&seeds[i]);
            results[i] += (long)(erand48(state) * 1e15);
            results[i] += nrand48(state) + jrand48(states[i]);
        }
    }
    show("generators");
}

static long smoothed(long start, int levels) {
    long flux[levels], total = 0;
    for (int k = 0; k < levels; k++)
        flux[k] = start * k % 17;
    for (int k = 1; k < levels; k++)
        total += flux[k - 1] * flux[levels - k];
    return total;
}

static int *numbers(int count) {
    int *block = calloc(count, sizeof *block);
    if (!block) {
        perror("numbers");
        exit(1);
    }
    return block;
}

static void scratch(int levels) {
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        int *counts = numbers(levels);
        const int length = i % 7 + 1;
        double *weights = (double *)malloc(length * sizeof(double));
        for (int k = 0; k < length; k++)
            weights[k] = k * 0.5, counts[(i + k * k) % levels]++;
        results[i] = smoothed(i, levels) + (long)weights[length / 2] + counts[i % levels];
        for (int k = 0; k < 3; k++) {
            long *pair = malloc(2 * sizeof *pair);
            pair[0] = k, pair[1] = i;
            results[i] += pair[k % 2];
            free(pair);
        }
        free(weights);
        free(counts);
    }
    show("scratch");
}

static long twice(long v) { return 2 * v; }
static long checked(long v) { return check(v), v / 3; }
static long stamped(long v) { return v + (time(NULL) < 0); }
static long apply(long (*f)(long), long v) { return (*f)(v); }
static long (*const table[])(long) = {twice, checked, labs};
struct step {
    long (*run)(long);
    long bias;
};

static void map(long (*f)(long), double (*g)(double), const struct step *steps) {
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        results[i] = f(results[i]) + table[i % 3](i) + apply(twice, i) + (long)g(i * i) +
                     steps[i % 2].run(i) + steps[i % 2].bias;
    show("pointers");
}

static void fill_row(long *row, int length, long value) {
#pragma gpu_launch
    for (int k = 0; k < length; k++)
        row[k] += value + k;
}

static void nested(void) {
    fill_row(results, N, 1);
#pragma gpu_launch
    for (int r = 0; r < N / 10; r++) {
        fill_row(results + r * 10, 10, r);
#pragma gpu_launch
        for (int k = 0; k < 10; k++)
            results[r * 10 + k] *= 3;
    }
    show("nested");
}

int main(void) {
    const struct step steps[] = {{twice, 1}, {checked, 2}};
    long (*volatile on_host)(long) = stamped;
    error_paths();
    generators();
    scratch((int)on_host(24));
    map(twice, sqrt, steps), map(checked, fabs, steps);
    nested();
    return 0;
}
