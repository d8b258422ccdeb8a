/* The many ways in which programs write the update of a reduction. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define N 1500
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define SAFE_MAX(a, b)                                                                             \
    ({                                                                                             \
        __typeof__(a) a_ = (a);                                                                    \
        __typeof__(b) b_ = (b);                                                                    \
        a_ > b_ ? a_ : b_;                                                                         \
    })

struct summary {
    long total;
    int bins[8], best, at;
    double *peaks;
};

static int v[N], grid[30][50];
static unsigned char bytes[N];

static int smaller(int a, int b) {
    if (a < b)
        return a;
    return b;
}

static void sums(void) {
    long chain = 1, guarded = 2, stepped = 3, either = 4;
    unsigned char wraps = 5;
    float mixed = 0.5f;
#pragma gpu_launch(reduce(+ : chain, guarded, stepped, either, wraps, mixed))
    for (int i = 0; i < N; i++) {
        chain = v[i] + chain - i + 3;
        guarded = v[i] % 2 ? guarded - v[i] : guarded;
        for (int k = 0; k < i % 4; k++, stepped++)
            k > 1 && (either += k);
        i % 3 ? either++ : either--;
        mixed = fmaf(0.5f, (float)(i % 3), mixed);
        wraps = (unsigned char)(wraps + v[i]), mixed += 0.25 * (i % 4);
    }
    printf("%ld %ld %ld %ld %d %g\n", chain, guarded, stepped, either, wraps, mixed);
}

static void extremes(void) {
    int a = -1, b = 1 << 20, c = 0, d = 1 << 20, truncated = 0;
    unsigned char gap = 0;
    double e = -1, f = 1e9, big = 0, size;
    float rounded = 0, through_fmax = 0;
#pragma gpu_launch(reduce(max : a, c, truncated, gap, e, big, rounded, through_fmax), reduce(min : b, d, f))
    for (int i = 1; i < N; i++) {
        a = MAX(MAX(a, v[i]), i / 2);
        b = smaller(smaller(v[i] + 1, b), v[i - 1] + 2);
        c = SAFE_MAX(c, v[i] * 2);
        if (i % 2 && !(v[i] >= d))
            d = v[i];
        if (v[i] / 3.0 > truncated)
            truncated = v[i] / 3.0;
        if (abs(bytes[i] - bytes[i - 1]) > gap)
            gap = abs(bytes[i] - bytes[i - 1]);
        e = MAX(e, fabs(v[i] - 500.5));
        f = MIN(v[i] * 0.5, f);
        if ((size = fabs(v[i] - 700.25)) > big)
            big = size;
        if (v[i] / 7.0 > rounded)
            rounded = v[i] / 7.0;
        through_fmax = fmax(fmax(through_fmax, v[i] / 9.0), 1);
    }
    printf("%d %d %d %d %d %d %g %g %a %a\n", a, b, c, d, truncated, gap, e, f, rounded,
           through_fmax);
    printf("%g\n", big);
}

static void flags(void) {
    int found = 0, fine = 1, never = 0;
    bool any = false, all = true;
#pragma gpu_launch(reduce(|| : found, never, any), reduce(&& : fine, all))
    for (int i = 0; i < N; i++) {
        if (v[i] == 17)
            found = 1;
        if (v[i] < 0)
            never = 1;
        if (i == 1000)
            fine = 0;
        any |= v[i] > 990;
        all &= v[i] >= 0;
    }
    printf("%d %d %d %d %d\n", found, never, fine, any, all);
}

static void places(struct summary *s) {
    int low = 1 << 20, low_at = -1, high = 0, high_at = -1;
#pragma gpu_launch(reduce(minloc : low, low_at), reduce(maxloc : high, high_at), reduce(maxloc : s->best, s->at))
    for (int i = 0; i < N; i++) {
        low_at = v[i] % 100 < low ? i : low_at;
        low = MIN(low, v[i] % 100);
        if (i % 2 && !(v[i] % 50 < high)) {
            high_at = i;
            high = v[i] % 50;
        }
        if (s->best < v[i] / 10)
            s->best = v[i] / 10, s->at = 2 * i;
    }
    printf("%d %d %d %d %d %d\n", low, low_at, high, high_at, s->best, s->at);
}

static void sections(struct summary *s) {
    int pairs[4][5] = {{1}};
#pragma gpu_launch(reduce(+ : s->bins, pairs), reduce(max : s->peaks[0:3]))
    for (int i = 0; i < N; i++) {
        s->bins[v[i] % 8] = s->bins[v[i] % 8] - 1 + i % 3;
        (*(pairs[i % 4] + v[i] % 5))++;
        s->peaks[i % 3] = MAX(s->peaks[i % 3], v[i] / 4.0);
    }
    printf("%d %d %d %d %g %g\n", s->bins[0], s->bins[7], pairs[0][0], pairs[3][4], s->peaks[0],
           s->peaks[2]);
}

static void blocks(struct summary *s) {
    static struct summary rows[30];
    int c, sum;
#pragma gpu_launch(block_size = 32, reduce(+ : s->total))
    for (int r = 0; r < 30; r++) {
        sum = r;
#pragma gpu_loop(reduce(+ : sum, rows[r].total, s->total), reduce(maxloc : rows[r].best, rows[r].at))
        for (c = 0; c < 50; c++) {
            sum += grid[r][c];
            rows[r].total += c * grid[r][c];
            s->total += grid[r][c];
            if (grid[r][c] > rows[r].best)
                rows[r].best = grid[r][c], rows[r].at = c;
        }
        rows[r].total += sum;
    }
    printf("%ld %ld %d %d %d %d\n", s->total, rows[29].total, rows[7].best, rows[7].at, sum, c);
}

int main(void) {
    double peaks[3] = {0, 1e9, -1};
    struct summary s = {.total = 9, .bins = {1, 2}, .at = -1, .peaks = peaks};
    for (int i = 0; i < N; i++) {
        grid[i / 50][i % 50] = v[i] = (i * 7919 + 13) % 1000;
        bytes[i] = (unsigned char)(v[i] * 31);
    }
    sums();
    extremes();
    flags();
    places(&s);
    sections(&s);
    blocks(&s);
    return 0;
}
