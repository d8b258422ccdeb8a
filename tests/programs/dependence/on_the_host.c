/* A call whose iterations depend on each other runs on the host, and its loop says so once. */
// env: GPUPP_OFFLOAD=auto
// again: GPUPP_VERIFY=1
// stderr: \A(?:(?:(?!: warning: ).|\n)*: warning: ){9}(?:(?!: warning: ).|\n)*\Z
// stderr: 'to' overlaps 'from', so iterations depend on each other; this loop ran on the host
// stderr: 'p->sum' overlaps 'q->sum'
// stderr: 'to' overlaps 'count\[1\]'
// stderr: 'factor' overlaps 'scaled'
// stderr: 'upper' overlaps 'work'
// stderr: iterations depend on each other through 'length'
// stderr: a gpu_loop's iterations depend on each other
// sanitize
#include "support/digest.h"

enum { N = 1000 };

struct total {
    unsigned sum, weight;
};

static unsigned scaled;

static void shift(unsigned *to, const unsigned *from) {
#pragma gpu_launch
    for (int i = 1; i < N; i++)
        to[i] = from[i - 1] * 3 + 1;
}

static void add_up(struct total *p, const struct total *q) {
#pragma gpu_launch(reduce(+ : p->sum))
    for (int i = 0; i < N; i++)
        p->sum += i * q->weight + q->sum;
}

static void add_all(unsigned *low, const unsigned *from) {
#pragma gpu_launch(reduce(+ : *low))
    for (int i = 0; i < N; i += 2)
        *low += from[i];
}

static void clear(unsigned *to, const unsigned *count) {
#pragma gpu_launch
    for (unsigned i = 0; i < count[1]; i++)
        to[i] = 0;
}

static void scale(unsigned *out, const unsigned *factor) {
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        scaled = 3 * i;
        out[i] = scaled + *factor;
    }
}

static void carve(unsigned *out) {
    unsigned work[8] = {0}, *upper = work + 4;
#pragma gpu_launch(private(work))
    for (int i = 0; i < N; i++) {
        work[4] = i;
        out[i] = *upper;
    }
}

/* The check meets lengths and divisors that the serial loop never does. */
static void chain(unsigned *length, unsigned *out) {
#pragma gpu_launch
    for (int i = 1; i < N; i++) {
        if (out[0] < 100)
            length[i] = length[i - 1] % 3 + 1;
        if (out[0] < 100)
            out[i] += out[i + N + 60 / length[i - 1] + length[i - 1]];
    }
}

static void permute_rows(unsigned *rows, const unsigned *partner) {
#pragma gpu_launch
    for (int r = 0; r < N / 50; r++) {
        unsigned row[50];
#pragma gpu_loop
        for (int c = 0; c < 50; c++)
            row[c] = rows[r * 50 + c];
#pragma gpu_loop
        for (int c = 0; c < 50; c++)
            row[partner[c]] = row[partner[c]] * 2 + c;
#pragma gpu_loop
        for (int c = 0; c < 50; c++)
            rows[r * 50 + c] = row[c];
    }
}

static void in_place_rows(unsigned *to, const unsigned *from) {
#pragma gpu_launch
    for (int r = 0; r < N / 50; r++)
#pragma gpu_loop
        for (int c = 1; c < 50; c++)
            to[r * 50 + c] = from[r * 50 + c - 1] + 1;
}

int main(void) {
    unsigned *a = filled(3 * N, 91), *b = filled(N, 50);
    for (int round = 0; round < 2; round++) {
        shift(a, a);
        shift(a, a + 1);
        shift(a + N, a);
    }
    struct total mine = {1, 2}, other = {3, 4};
    add_up(&mine, &other);
    add_up(&mine, &mine);
    add_all(a + 3, a);
    add_all(a + 4, a);
    a[1] = 40;
    clear(a + 2, a);
    clear(a, a);
    scale(a + N, &mine.sum);
    scale(a + N, &scaled);
    carve(a + 2 * N);
    show("second names", a, 3 * N);

    for (int i = 0; i < N; i++)
        b[i] = i == 0 ? 1 : i % 2 * 1000000000;
    chain(b, a);
    for (int c = 0; c < 50; c++)
        b[c] = c * 7 % 50;
    permute_rows(a, b);
    b[3] = b[4];
    permute_rows(a, b);
    in_place_rows(a, a + 1);
    in_place_rows(a, a);
    show("checked", a, 3 * N);
    printf("%u %u\n", mine.sum, scaled);
    free(a), free(b);
    return 0;
}
