/* What a gpu_loop reduces or makes private may also be reached through a second pointer. */
// env: GPUPP_OFFLOAD=auto
// stderr: 'totals' overlaps 'seen'
// stderr: 'scratch' overlaps 'seen'
#include <stdio.h>

enum { ROWS = 4, COLUMNS = 100 };
struct total {
    long sum;
};

static void add_rows(struct total *totals, const struct total *seen) {
#pragma gpu_launch
    for (int r = 0; r < ROWS; r++) {
#pragma gpu_loop(reduce(+ : totals[r].sum))
        for (int c = 0; c < COLUMNS; c++)
            totals[r].sum += seen[r].sum % 7 + c;
    }
}

static void use_scratch(long *scratch, const long *seen, long *out) {
#pragma gpu_launch
    for (int r = 0; r < 1; r++) {
#pragma gpu_loop(private(scratch[0 : 2]))
        for (int c = 0; c < COLUMNS; c++) {
            scratch[0] = c;
            out[c] = seen[0] + scratch[0];
        }
    }
}

int main(void) {
    struct total totals[ROWS] = {{1}, {2}, {3}, {4}}, others[ROWS] = {{5}, {6}, {7}, {8}};
    long scratch[2] = {0}, fixed[2] = {9}, out[COLUMNS];
    add_rows(totals, others);
    add_rows(totals, totals);
    use_scratch(scratch, fixed, out);
    printf("%ld %ld %ld\n", totals[0].sum, totals[3].sum, out[50]);
    use_scratch(scratch, scratch, out);
    printf("%ld\n", out[50]);
    return 0;
}
