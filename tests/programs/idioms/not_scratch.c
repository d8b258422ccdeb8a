/* Work arrays that look like scratch space, but pass a value from one iteration to a later one. */
// env: GPUPP_OFFLOAD=auto
// stderr: (?:iterations read scratch space that they have not written(?:.|\n)*){6}
#include "../dependence/support/digest.h"

enum { N = 300, SLOTS = 16 };

/* With equal sizes it is scratch space, and that verdict must not serve for other sizes. */
static void by_sizes(unsigned *out, const int *sizes) {
    unsigned work[SLOTS];
#pragma gpu_launch
    for (unsigned i = 0; i < N; i++) {
        for (int k = 0; k < sizes[0]; k++)
            work[1 << k] = i * k;
        for (int k = 0; k < sizes[1]; k++) {
            out[i] += work[1 << k] * (i > 0);
            work[1 << k] = i + 7;
        }
    }
}

static void in_one_late_iteration(unsigned *out, const unsigned *slot) {
    unsigned work[SLOTS];
#pragma gpu_launch
    for (unsigned i = 0; i < N; i++) {
        work[slot[i]] = i * 3;
        out[i] = work[slot[i - (i == N - 2)]];
    }
}

static void by_update(unsigned *out, const unsigned *slot) {
    unsigned work[SLOTS];
#pragma gpu_launch
    for (unsigned i = 0; i < N; i++) {
        work[slot[i]] = i;
        if (i > 0)
            out[i] = work[slot[i - 1]] += 5;
    }
}

static void by_store_that_steers(unsigned *out, const unsigned *slot) {
    unsigned work[SLOTS];
#pragma gpu_launch
    for (unsigned i = 0; i < N; i++) {
        work[slot[i]] = i;
        if (i == 0)
            continue;
        work[slot[i - 1]] = work[slot[i - 1]] + 1;
        if (work[slot[i - 1]] % 3)
            out[i] = work[slot[i]];
    }
}

static void in_part_of_an_element(unsigned *out, const unsigned *slot) {
    union {
        unsigned whole;
        unsigned char bytes[4];
    } work[SLOTS];
#pragma gpu_launch
    for (unsigned i = 0; i < N; i++) {
        work[slot[i]].bytes[slot[i / SLOTS] % 4] = i;
        out[i] = i < 4 * SLOTS ? 0 : work[slot[i]].whole;
    }
}

static void through_a_pointer(unsigned *out, const unsigned *slot) {
    unsigned first[SLOTS], second[SLOTS];
#pragma gpu_launch
    for (unsigned i = 0; i < N; i++) {
        unsigned *written = i / SLOTS % 2 ? first : second, *read = i / SLOTS % 2 ? second : first;
        written[slot[i]] = i;
        out[i] = i < SLOTS ? 0 : read[slot[i]];
    }
}

/* It is proved to be scratch space for the first sizes only. */
static void with_shrinking_size(unsigned *out, const unsigned *slot) {
    unsigned *work = malloc(SLOTS * sizeof *work);
    const int read = slot[2];
    for (int written = read; written > read - 2; written--) {
#pragma gpu_launch
        for (int i = 0; i < N; i++) {
            for (int k = 0; k < written; k++)
                work[k] = i + k + 1000;
            for (int k = 0; k < read; k++)
                out[i] = out[i] * 3 + work[k];
        }
    }
    free(work);
}

/* These two have a value before the loop, or a reader after it. */
static void used_outside(unsigned *out, const unsigned *slot) {
    unsigned before[SLOTS] = {1, 2, 3}, after[SLOTS];
#pragma gpu_launch
    for (unsigned i = 0; i < N; i++) {
        before[slot[i]] = i;
        out[i] = before[slot[i / 2]];
    }
#pragma gpu_launch
    for (unsigned i = 0; i < N; i++) {
        after[slot[i]] = i;
        out[i] += after[slot[i] & (SLOTS - 1)];
    }
    show("after", after, SLOTS);
}

/* The first launch would pass a check, but the second reads what that one has left. */
static void between_launches(unsigned *out, const unsigned *slot) {
    unsigned work[2 * SLOTS];
    for (unsigned pass = 0; pass < 2; pass++) {
#pragma gpu_launch
        for (unsigned i = 0; i < N; i++) {
            work[slot[i] + pass * SLOTS] = i + pass;
            out[i] = work[slot[i] & (SLOTS - 1)];
        }
    }
}

int main(void) {
    unsigned *out = filled(N, 1), *slot = filled(N, 1);
    for (int i = 0; i < N; i++)
        slot[i] = i * 5 % SLOTS;
    for (int read = 2; read < 4; read++) {
        by_sizes(out, (int[]){2, read});
        show("sizes", out, N);
    }
    void (*const loops[])(unsigned *, const unsigned *) = {
        in_one_late_iteration, by_update,    by_store_that_steers, in_part_of_an_element,
        through_a_pointer,     used_outside, between_launches,     with_shrinking_size};
    for (unsigned i = 0; i < sizeof loops / sizeof *loops; i++) {
        loops[i](out, slot);
        show("out", out, N);
    }
    return 0;
}
