/* Checks around the shared loops leave a launch its teams, and one that fails ends them all. */
// status: 3
// stdout: 1049 1046
// stdout: 59 56
// stdout: row 4 sums to 1000058
// stderr: teams \S+:24 .* in a warp
// stderr: teams \S+:24 .* of a block
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static int x[40000], y[40000];

static int sum_of(const int *row, int n) {
    assert(n > 0);
    int sum = 0;
    for (int j = 0; j < n; j++)
        sum += row[j];
    return sum;
}

static void centre(int m, int n) {
    int largest = 0;
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        const int sum = sum_of(x + i * n, n);
        if (sum > 100000) {
            printf("row %d sums to %d\n", i, sum);
            exit(3);
        }
        for (int j = 0; j < n; j++)
            y[i * n + j] = sum - x[i * n + j];
        largest = sum > largest ? sum : largest;
    }
    printf("%d %d\n", largest, y[1]);
}

int main(void) {
    for (int k = 0; k < 40000; k++)
        x[k] = k % 3;
    centre(6, 1048);
    centre(600, 58);
    x[4 * 58] += 1000000;
    centre(600, 58);
    return 0;
}
