/* longjmp and exit leave a region with its newest values on the host. */
// sanitize
#include "../dependence/support/digest.h"

#include <setjmp.h>

enum { N = 3000 };

#define THROW_IF(condition)                                                                        \
    if (condition)                                                                                 \
    longjmp(escape, 1)
#define QUIT_IF(condition)                                                                         \
    if (condition)                                                                                 \
    exit(0)

static jmp_buf escape;
static unsigned *state;

static void stir(unsigned *v, int count) {
#pragma gpu_launch
    for (int i = 0; i < count; i++)
        v[i] = v[i] * 3 + i;
}

static void save(void) { show("at exit", state, N); }

static void jump_out(int count, int by_macro) {
    unsigned local[N] = {0};
#pragma gpu_data(inout(state[0 : count], local))
    for (int step = 0;; step++) {
        stir(state, count);
        stir(local, N);
        THROW_IF(by_macro && step == 2);
        if (step == 3)
            longjmp(escape, 1);
    }
}

static void jump_within(void) {
    static unsigned scratch[N];
#pragma gpu_data(inout(state[0 : N]), create(scratch))
    {
#pragma gpu_launch
        for (int i = 0; i < N; i++)
            scratch[i] = state[i] + 1;
        if (!setjmp(escape))
            longjmp(escape, 1);
#pragma gpu_launch
        for (int i = 0; i < N; i++)
            state[i] += scratch[i];
    }
    show("within", state, N);
}

int main(void) {
    state = filled(N, 100);
    atexit(save);
    /* Each section is longer than the last, which must therefore have ended. */
    for (volatile int round = 1; round <= 3; round++) {
        if (!setjmp(escape))
            jump_out(round * N / 4, round == 2);
        show("after the jump", state, N);
    }
    jump_within();
#pragma gpu_data(inout(state[0 : N]))
    for (int step = 0;; step++) {
        stir(state, N);
        QUIT_IF(step == 2);
    }
}
