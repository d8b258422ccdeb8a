/* All that a time loop may do without sending its arrays back. They hold 1.5 MiB, and go up and come
 * down once; a single flush in the loop would move that twenty times. */
// flags: -Wall -Wextra -Wshadow -Werror -Wno-unknown-pragmas
// max-bytes: 4000000
// sanitize
#include "parts/helpers.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <gpupp.h>
#include <math.h>
#include <string.h>
#include <time.h>

enum { WIDTH = 256, N = WIDTH * WIDTH, STEPS = 20 };

typedef struct {
    int width;
    long *now, *next;
} Grid;

static struct {
    long history[STEPS];
    unsigned flags : 3;
} record;
static long *scratch;
static int steps_done;

static long advance(Grid *grid) {
    long total = 0;
#pragma gpu_launch(reduce(+ : total), block_size = grid->width / 2)
    for (int i = grid->width; i < N - grid->width; i++) {
        scratch[i] += grid->now[i - grid->width] % 7;
        grid->next[i] = (grid->now[i - 1] + grid->now[i + grid->width] + scratch[i]) % 1009;
        total += grid->next[i];
    }
    SWAP(grid->now, grid->next);
    steps_done++;
    return total;
}

static long peak(const long *cells) {
    long most = 0;
#pragma gpu_launch(reduce(max : most))
    for (int i = WIDTH; i < N - WIDTH; i++)
        most = cells[i] > most ? cells[i] : most;
    return most;
}

static int cell(const Grid *grid, int row, int column) { return row * grid->width + column; }

static void set_row(Grid *grid, int row, long value) {
    for (int column = 0; column < grid->width; column++)
        grid->now[cell(grid, row, column)] = value + column;
}

static void show_all_at_last(const Grid *grid, const char *label) {
    if (steps_done < STEPS)
        return;
    unsigned long hash = 0;
    for (const long *p = grid->now; p < grid->now + N; p++)
        hash = hash * 31 + (unsigned long)*p;
    printf("%s %lx\n", label, hash);
}

static const char *parity_of(int step) {
    static const char *const names[] = {"even", "odd"};
    return names[step % 2];
}

static int ascending(const void *a, const void *b) {
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

int main(void) {
    Grid grid = {WIDTH, calloc(N, sizeof(long)), calloc(N, sizeof(long))};
    scratch = calloc(N, sizeof *scratch);
    char *label = strdup("step");
    FILE *log = tmpfile();
    REQUIRE(log && grid.now && grid.next);
    for (int step = 0; step < STEPS; step++) {
        set_row(&grid, 0, step);
        EACH(i, N - WIDTH, N) { grid.now[i] = i % (step + 2); }
        if (step % 4 == 0)
            memset(scratch + WIDTH, 0, (N - 2 * WIDTH) * sizeof *scratch);
        record.history[step] = advance(&grid);
        record.flags++;

        long *probe = step % 2 ? grid.now + 3 * WIDTH : grid.next + 5 * WIDTH;
        put(probe, step, LARGER(probe[1], probe[2]));
        SWAP(probe[7], probe[9]);
        assert(grid.now[N / 2] >= 0);
        REQUIRE(grid.now[N / 3] < 2000);
        assert(peak(grid.now) < 2000);
        REQUIRE(peak(grid.now) >= 0);
        printf("%ld\n", LARGER(peak(grid.now), 2000));
        qsort(probe, 10, sizeof *probe, ascending);
        fwrite(probe, sizeof *probe, 8, log);
        fprintf(log, "%ld\n", grid.now[rand() % N] + (long)clock());
        errno = 0;
        long *copy = malloc(4 * sizeof *copy);
        memcpy(copy, grid.now + N / 2, 4 * sizeof *copy);
        printf("%s %d: %ld %ld %.3f %c\n", label, step, sum_of(probe, 12), copy[3],
               sqrt((double)gpupp_sum(grid.now + WIDTH, N - 2 * WIDTH)),
               isalpha(label[0]) ? toupper(label[1]) : errno);
        DISCARD(copy);
        printf(step ? "%s %ld\n" : "first %s %ld\n", parity_of(step),
               lroundl(grid.now[N / 5] / 3.0L));
        for (int column = 0; column < WIDTH; column++)
            grid.now[column] = grid.now[N - 2 * WIDTH + column] + grid.now[WIDTH + column];
        for (int k = 0; k < 3; k++)
            printf("%ld ", grid.next[record.history[step] % 1000 * k * 20]);
        show_all_at_last(&grid, label);
    }
    printf("%ld %d\n", sum_of(record.history, STEPS), record.flags);
    fclose(log);
    free(label);
    DISCARD(scratch);
    free(grid.now);
    free(grid.next);
    return 0;
}
