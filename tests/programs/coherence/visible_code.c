/* Inside a region, host code in plain sight needs no gpu_update. */
// again: GPUPP_RESIDENT=0
// again: GPUPP_VERIFY=1
// sanitize
#include "../dependence/support/digest.h"

#include <gpupp.h>
#include <string.h>

enum { N = 3000 };

#define SHOW_ENDS(v) printf("%u %u\n", (v)[0], (v)[N - 1])
#define STIR_AND_SHOW(v)                                                                           \
    do {                                                                                           \
        stir(v);                                                                                   \
        SHOW_ENDS(v);                                                                              \
        (v)[1]++;                                                                                  \
        stir(v);                                                                                   \
    } while (0)

static unsigned *shared;

static void stir(unsigned *v) {
#pragma gpu_launch
    for (int i = 0; i < N; i++)
        v[i] = v[i] * 3 + i;
}

static void show_shared(void) { show("by pointer", shared, N); }

static void on_the_heap(void) {
    unsigned *u = filled(N, 100), *v = filled(N, 7);
    void (*volatile hook)(void) = show_shared;
    shared = u;
#pragma gpu_data(inout(u[0 : N]), in(v[0 : N]))
    for (int step = 0; step < 4; step++) {
        stir(u);
        u[0] = u[N - 2];
        u[N - 1] += step;
        stir(u);
        SHOW_ENDS(u);
        memset(v, step, N * sizeof *v);
        stir(v);
        memcpy(u + 10, v, N / 2 * sizeof *v);
        for (int i = 0; i < N; i += 50)
            u[v[i] % N] ^= 5;
        STIR_AND_SHOW(u);
        hook();
        stir(u);
        show("callee", u, N);
    }
    show("in, but written", v, N);
    free(u);
    free(v);
}

static void on_the_stack(void) {
    unsigned row[N] = {1}, other[N] = {2}, *alias = other, count = 0, *counter = &count;
    struct {
        unsigned cells[N], factor;
    } grid = {{3}, 1};
    char text[64] = "abc";
#pragma gpu_data(inout(row, alias[0 : N], grid.cells, text, counter[0 : 1]))
    for (int step = 0; step < 3; step++) {
        stir(row);
        stir(alias);
        grid.factor += step;
#pragma gpu_launch
        for (int i = 0; i < N; i++) {
            grid.cells[i] += grid.factor * row[i];
            if (i < 3)
                text[i]++;
            if (i == 7)
                *counter += 2;
        }
        row[step] += other[9] + grid.cells[8] + count++;
        printf("%s %u\n", text, row[step]);
    }
}

static void by_function(void) {
    unsigned *u = filled(N, 100);
    gpupp_data_begin(u, N * sizeof *u, GPUPP_IN);
    for (int step = 0; step < 3; step++) {
        u[step] = 9;
        stir(u);
        SHOW_ENDS(u);
    }
    stir(u);
    gpupp_data_end(u);
    show("after the end", u, N);
    free(u);
}

/* An update changes nothing in the serial program, so it may not bring back old values. */
static void needless_update(void) {
    unsigned *u = filled(N, 100);
#pragma gpu_data(inout(u[0 : N]))
    {
        stir(u);
        u[0] = 1;
#pragma gpu_update(device(u[0 : N]))
        stir(u);
    }
    show("needless update", u, N);
    free(u);
}

int main(void) {
    on_the_heap();
    on_the_stack();
    by_function();
    needless_update();
    return 0;
}
