/* NaNs, infinities and signed zeros give what the loop's own comparison gives. */
// sanitize
// again: GPUPP_BLOCK_SIZE=33
// again: GPUPP_ITERS_PER_THREAD=50
#include <math.h>
#include <stdio.h>

enum { N = 3000 };

static double x[N];

static void extremes(const char *label, double start) {
    double strict = start, loose = start, library = start, best = start, sum = -0.0;
    long place = -1;
#pragma gpu_launch(reduce(min : strict, loose, library), reduce(maxloc : best, place), reduce(+ : sum))
    for (int i = 0; i < N; i++) {
        if (x[i] < strict)
            strict = x[i];
        loose = x[i] <= loose ? x[i] : loose;
        library = fmin(library, x[i]);
        if (x[i] >= best) {
            best = x[i];
            place = i;
        }
        if (x[i] == 0 && signbit(x[i]))
            sum += x[i];
    }
    printf("%s: %g %g %g, %g at %ld, %g\n", label, strict, loose, fabs(library), best, place, sum);
}

static void untouched_truth_values(int from) {
    int all = 5, any = 6;
#pragma gpu_launch(reduce(&& : all), reduce(|| : any))
    for (int i = 0; i < N; i++)
        if (i > from) {
            all = all && i;
            any = any || i < 0;
        }
    printf("%d %d\n", all, any);
}

int main(void) {
    for (int i = 0; i < N; i++)
        x[i] = i % 7 == 0 ? NAN : i % 3 ? -0.0 : 0.0;
    extremes("zeros", 1);
    extremes("zero first", 0.0);
    extremes("NaN first", NAN);
    x[1] = x[N - 1] = 0.0;
    extremes("other zeros", -0.0);
    for (int i = 0; i < N; i++)
        x[i] = i % 2 ? INFINITY : NAN;
    extremes("infinities", INFINITY);
    untouched_truth_values(N);
    untouched_truth_values(N - 2);
    return 0;
}
