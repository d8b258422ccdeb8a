/* Prints "NAME MICROSECONDS HOST_MICROSECONDS" for each row, and "bits" after those that gave the
 * serial ones. Arguments select rows by the start of their names. */
#include "../measure.h"
#include "loops.h"
#include "trial.h"

#include <stdio.h>
#include <string.h>

static void row_matvec(void) {
    enum { n = 8192 };
    void *a = trial_array(FLOATS, n * n);
    void *x = trial_array(FLOATS, n);
    void *y = trial_array(FLOATS, n);
    while (trial_goes_on())
        CALL(matvec)(n, n, AT(a), AT(x), AT(y));
}

static void row_matvec_t(void) {
    enum { n = 8192 };
    void *a = trial_array(FLOATS, n * n);
    void *x = trial_array(FLOATS, n);
    void *y = trial_array(FLOATS, n);
    while (trial_goes_on())
        CALL(matvec_t)(n, n, AT(a), AT(x), AT(y));
}

static void row_colsum(void) {
    enum { m = 65536, n = 1024 };
    void *a = trial_array(FLOATS, m * n);
    void *sums = trial_array(FLOATS, n);
    while (trial_goes_on())
        CALL(colsum)(m, n, AT(a), AT(sums));
}

static void row_softmax(void) {
    enum { m = 16384, n = 2048 };
    void *x = trial_array(FLOATS, m * n);
    void *y = trial_array(FLOATS, m * n);
    while (trial_goes_on())
        CALL(softmax)(m, n, AT(x), AT(y));
}

static void row_layernorm(void) {
    enum { m = 32768, n = 768 };
    void *x = trial_array(FLOATS, m * n);
    void *gain = trial_array(FLOATS, n);
    void *bias = trial_array(FLOATS, n);
    void *y = trial_array(FLOATS, m * n);
    while (trial_goes_on())
        CALL(layernorm)(m, n, AT(x), AT(gain), AT(bias), AT(y));
}

static void row_transpose(void) {
    enum { n = 8192 };
    void *a = trial_array(FLOATS, n * n);
    void *b = trial_array(FLOATS, n * n);
    while (trial_goes_on())
        CALL(transpose)(n, AT(a), AT(b));
}

static void row_stencil2d(void) {
    enum { n = 8192 };
    void *a = trial_array(DOUBLES, n * n);
    void *b = trial_array(DOUBLES, n * n);
    while (trial_goes_on())
        CALL(stencil2d)(n, AT(a), AT(b));
}

static void row_stencil3d(void) {
    enum { n = 384 };
    void *a = trial_array(DOUBLES, n * n * n);
    void *b = trial_array(DOUBLES, n * n * n);
    while (trial_goes_on())
        CALL(stencil3d)(n, AT(a), AT(b));
}

static void row_nbody(void) {
    enum { n = 65536 };
    void *bodies = trial_array(FLOATS, 4 * n);
    void *pull = trial_array(FLOATS, 3 * n);
    while (trial_goes_on())
        CALL(nbody)(n, AT(bodies), AT(pull));
}

static void row_timeloop(void) {
    enum { steps = 1000, n = 10000 };
    void *u = trial_array(FLOATS, n);
    void *flux = trial_array(FLOATS, n);
    void *v = trial_array(FLOATS, n);
    while (trial_goes_on())
        CALL(timeloop)(steps, n, AT(u), AT(flux), AT(v));
}

static void row_conv5x5(void) {
    enum { n = 8192 };
    void *in = trial_array(FLOATS, n * n);
    void *w = trial_array(FLOATS, 25);
    void *out = trial_array(FLOATS, n * n);
    while (trial_goes_on())
        CALL(conv5x5)(n, AT(in), AT(w), AT(out));
}

static void row_kmeans(void) {
    enum { n = 1 << 20, k = 64, dims = 32 };
    void *points = trial_array(SIXTY_FOURTHS, n * dims);
    void *centres = trial_array(SIXTY_FOURTHS, k * dims);
    void *label = trial_array(INTS, n);
    while (trial_goes_on())
        CALL(kmeans)(n, k, dims, AT(points), AT(centres), AT(label));
}

static void row_batched(void) {
    enum { count = 64, n = 256 };
    void *a = trial_array(FLOATS, count * n * n);
    void *b = trial_array(FLOATS, count * n * n);
    void *c = trial_array(FLOATS, count * n * n);
    while (trial_goes_on())
        CALL(batched)(count, n, AT(a), AT(b), AT(c));
}

static void row_conv_channels(void) {
    enum { n = 224, channels = 128 };
    void *in = trial_array(FLOATS, channels * n * n);
    void *w = trial_array(FLOATS, channels * channels * 9);
    void *out = trial_array(FLOATS, channels * n * n);
    while (trial_goes_on())
        CALL(conv_channels)(n, channels, AT(in), AT(w), AT(out));
}

/* 1 to 63 entries a row, within 2048 of the diagonal. */
static void row_csr(void) {
    enum { m = 1 << 20, band = 4096 };
    int *start = trial_array(INTS, m + 1);
    start[0] = 0;
    for (int i = 0; i < m; i++)
        start[i + 1] = start[i] + 1 + (int)(scrambled(i) % 63);
    int *column = trial_array(INTS, start[m]);
    for (int i = 0; i < m; i++)
        for (int p = start[i], gap = band / (start[i + 1] - p); p < start[i + 1]; p++)
            column[p] = (i + m - band / 2 + (p - start[i]) * gap + (int)(scrambled(p) % gap)) % m;
    void *value = trial_array(DOUBLES, start[m]);
    void *x = trial_array(DOUBLES, m);
    void *y = trial_array(DOUBLES, m);
    while (trial_goes_on())
        CALL(csr)(m, AT(start), AT(column), AT(value), AT(x), AT(y));
}

/* Either order of the loops gives the same bits, and the host is quicker in this one. */
static void float_product(void (*product)(int, const float *, const float *, float *), int n) {
    void *a = trial_array(FLOATS, (size_t)n * n);
    void *b = trial_array(FLOATS, (size_t)n * n);
    void *c = trial_array(FLOATS, (size_t)n * n);
    while (trial_goes_on())
        (trial_is_on_host() ? serial_matmul_ikj : product)(n, AT(a), AT(b), AT(c));
}

static void double_product(int n) {
    void *a = trial_array(DOUBLES, (size_t)n * n);
    void *b = trial_array(DOUBLES, (size_t)n * n);
    void *c = trial_array(DOUBLES, (size_t)n * n);
    while (trial_goes_on())
        CALL(matmul_f64)(n, AT(a), AT(b), AT(c));
}

static void layer(int rows, int ins, int outs) {
    void *x = trial_array(FLOATS, (size_t)rows * ins);
    void *w = trial_array(FLOATS, (size_t)outs * ins);
    void *bias = trial_array(FLOATS, outs);
    void *y = trial_array(FLOATS, (size_t)rows * outs);
    while (trial_goes_on())
        CALL(linear)(rows, ins, outs, AT(x), AT(w), AT(bias), AT(y));
}

static void row_matmul_f32(void) { float_product(matmul_f32, 2048); }
static void row_matmul_f32_odd(void) { float_product(matmul_f32, 2001); }
static void row_matmul_f64(void) { double_product(2048); }
static void row_matmul_f64_odd(void) { double_product(2001); }
static void row_matmul_ikj(void) { float_product(matmul_ikj, 2048); }
static void row_linear(void) { layer(4096, 768, 3072); }
static void row_matmul_512(void) { float_product(matmul_f32, 512); }
static void row_linear_thin(void) { layer(262144, 256, 16); }

static void row_matmul_blocked(void) { float_product(matmul_blocked, 2048); }
static void row_matmul_unrolled(void) { float_product(matmul_unrolled, 2048); }

static void row_backward(void) {
    enum { rows = 2048, ins = 1024, outs = 1024 };
    void *x = trial_array(FLOATS, rows * ins), *dx = trial_array(FLOATS, rows * ins);
    void *w = trial_array(FLOATS, outs * ins), *dw = trial_array(FLOATS, outs * ins);
    void *dy = trial_array(FLOATS, rows * outs);
    while (trial_goes_on())
        CALL(backward)(rows, ins, outs, AT(x), AT(w), AT(dy), AT(dx), AT(dw));
}

enum { LONG = 1 << 26 };

static void from_one_to_another(Contents contents, void (*on_gpu)(int, const int *, int *),
                                void (*on_host)(int, const int *, int *)) {
    void *x = trial_array(contents, LONG);
    void *y = trial_array(INTS, LONG);
    while (trial_goes_on())
        (trial_is_on_host() ? on_host : on_gpu)(LONG, AT(x), AT(y));
}

static void row_prefix_sum(void) { from_one_to_another(INTS, prefix_sum, serial_prefix_sum); }
static void row_sort(void) { from_one_to_another(WIDE_INTS, sort, serial_sort); }

static void row_compact(void) {
    void *x = trial_array(SIXTY_FOURTHS, LONG);
    void *y = trial_array(FLOATS, LONG);
    while (trial_goes_on())
        trial_returned(CALL(compact)(LONG, AT(x), 0.5F, AT(y)));
}

static void row_find_first(void) {
    int *x = trial_array(INTS, LONG);
    x[LONG / 4] = x[LONG / 4 + 999] = x[LONG - 1] = 99;
    while (trial_goes_on())
        trial_returned(CALL(find_first)(LONG, AT(x), 99));
}

static void row_histogram(void) {
    void *x = trial_array(WIDE_INTS, LONG);
    void *bins = trial_array(INTS, 256);
    while (trial_goes_on())
        CALL(histogram)(4 * LONG, AT(x), AT(bins));
}

static void row_sum_inferred(void) {
    void *x = trial_array(INTS, LONG);
    while (trial_goes_on())
        trial_returned(CALL(sum_inferred)(LONG, AT(x)));
}

static void row_sum_named(void) {
    void *x = trial_array(INTS, LONG);
    while (trial_goes_on())
        trial_returned(CALL(sum_named)(LONG, AT(x)));
}

static void row_edit_distance(void) {
    enum { n = 8192 };
    void *s = trial_array(INTS, n);
    void *t = trial_array(INTS, n);
    void *d = trial_array(INTS, (n + 1) * (n + 1));
    while (trial_goes_on())
        CALL(edit_distance)(n, AT(s), AT(t), AT(d));
}

#define ROW(name) {#name, row_##name}
static const struct {
    const char *name;
    void (*run)(void);
} rows[] = {ROW(matvec),          ROW(matvec_t),    ROW(colsum),
            ROW(softmax),         ROW(layernorm),   ROW(csr),
            ROW(transpose),       ROW(stencil2d),   ROW(stencil3d),
            ROW(nbody),           ROW(timeloop),    ROW(matmul_f32),
            ROW(matmul_f32_odd),  ROW(matmul_f64),  ROW(matmul_f64_odd),
            ROW(matmul_ikj),      ROW(linear),      ROW(conv5x5),
            ROW(kmeans),          ROW(batched),     ROW(conv_channels),
            ROW(matmul_512),      ROW(linear_thin), ROW(matmul_blocked),
            ROW(matmul_unrolled), ROW(backward),    ROW(prefix_sum),
            ROW(compact),         ROW(find_first),  ROW(histogram),
            ROW(sum_inferred),    ROW(sum_named),   ROW(sort),
            ROW(edit_distance)};

int main(int argc, char **argv) {
    bool has_failed = false;
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        bool is_wanted = argc == 1;
        for (int i = 1; i < argc; i++)
            is_wanted |= strncmp(rows[row].name, argv[i], strlen(argv[i])) == 0;
        if (!is_wanted)
            continue;
        rows[row].run();
        has_failed |= trial_seconds() < 0;
        if (trial_seconds() < 0)
            printf("%s wrong\n", rows[row].name);
        else
            printf("%s %.1f %.0f%s\n", rows[row].name, 1e6 * trial_seconds(),
                   1e6 * trial_host_seconds(), trial_had_serial_bits() ? " bits" : "");
        fflush(stdout);
    }
    return has_failed;
}
