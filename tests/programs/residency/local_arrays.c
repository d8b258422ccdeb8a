/* Arrays on the stack stay on the device if host code only subscripts them. The time loop's hold
 * 64 KiB; copying them at each launch would move 6 MiB. */
// flags: -Wall -Wextra -Wshadow -Werror -Wno-unknown-pragmas
// max-bytes: 400000
// sanitize
#include <setjmp.h>
#include <stdio.h>

enum { N = 4096, STEPS = 40, SMALL = 64 };

static jmp_buf escape;

static void time_loop(int n) {
    long now[N], next[n];
    const long weight[3] = {1, 2, 3};
    for (int i = 0; i < N; i++)
        now[i] = next[i] = i % 17;
    for (int step = 0; step < STEPS; step++) {
#pragma gpu_launch
        for (int i = 1; i < n - 1; i++)
            next[i] = (weight[0] * now[i - 1] + weight[1] * now[i] + weight[2] * now[i + 1]) % 1009;
        next[step] += now[N / 2];
#pragma gpu_launch
        for (int i = 0; i < n; i++)
            now[i] = next[i];
        printf("%ld ", now[step + 1]);
    }
    long total = 0;
    for (int i = 0; i < n; i++)
        total += next[now[i] % n] * i;
    printf("%ld\n", total);
}

/* Each array here takes the memory of one that has just ended. */
static int short_lived(int depth) {
    int result = 0;
    for (int round = 0; round < 3; round++) {
        int cells[SMALL] = {round, depth};
#pragma gpu_launch
        for (int i = 0; i < SMALL; i++)
            cells[i] = cells[i] * 3 + i;
        if (round == 1)
            continue;
        if (depth > 0)
            result += short_lived(depth - 1);
        if (round == 2)
            return result + cells[1];
        result += cells[0];
    }
    return result;
}

static int first_of(const int *cells) { return cells[0]; }

static void escapes_and_jumps(void) {
    int passed[SMALL] = {1}, rows[2][SMALL] = {{2}, {3}}, kept[SMALL] = {4};
    const int *row = rows[1];
#pragma gpu_launch
    for (int i = 0; i < SMALL; i++)
        passed[i] += 5, rows[1][i] += 6, kept[i] += 7;
    printf("%d %d %d\n", first_of(passed), row[0], kept[0]);
    longjmp(escape, 1);
}

int main(void) {
    time_loop(N);
    printf("%d\n", short_lived(2));
    if (!setjmp(escape))
        escapes_and_jumps();
    printf("%d\n", short_lived(1));
    return 0;
}
