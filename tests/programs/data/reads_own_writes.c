// An array that each iteration sets before it reads it does not go up; any other that is read does.
// With residency off, `sums` only comes down, and the five others go both ways: 11 * 8,000 bytes.
// env: GPUPP_RESIDENT=0
// max-bytes: 88000
#include <stdio.h>

enum { N = 1000 };

static double sums[N], sometimes[N], in_a_branch[N], after_a_loop[N], after_a_jump[N], updated[N];

static void print(const char *name, const double *values) {
    double total = 0;
    for (int i = 0; i < N; i++)
        total += values[i] * (i % 7 + 1);
    printf("%s: %.1f\n", name, total);
}

int main(void) {
    for (int i = 0; i < N; i++)
        sums[i] = sometimes[i] = in_a_branch[i] = after_a_loop[i] = after_a_jump[i] = updated[i] =
            i;

#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        sums[i] = 0;
        for (int k = 0; k < i % 5; k++)
            sums[i] += k;
        sums[i] /= 2;

        if (i % 3 == 0)
            sometimes[i] = 1;
        sometimes[i] += 2;

        double seen;
        if (sums[i] > 1) {
            seen = in_a_branch[i];
            in_a_branch[i] = 3;
        } else {
            in_a_branch[i] = 4;
            seen = in_a_branch[i];
        }
        sums[i] += seen;

        for (int k = 0; k < i % 2; k++)
            after_a_loop[i] = 5;
        after_a_loop[i] *= 2;

        if (seen > 4)
            goto add;
        after_a_jump[i] = 6;
    add:
        after_a_jump[i] += 7;

        updated[i] = updated[i] + 8;
    }

    print("sums", sums);
    print("sometimes", sometimes);
    print("in a branch", in_a_branch);
    print("after a loop", after_a_loop);
    print("after a jump", after_a_jump);
    print("updated", updated);
    return 0;
}
