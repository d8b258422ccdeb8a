/* Code outside the gpu_loops acts once, and all threads follow it through any control flow. */
// sanitize
// again: GPUPP_BLOCK_SIZE=7
// again: GPUPP_BLOCK_SIZE=200
#include <stdio.h>

enum { ROWS = 19, COLS = 77 };

static int cell[ROWS][COLS], counter[ROWS], first[ROWS], scale;

static void show(const char *label) {
    unsigned hash = 0;
    for (int r = 0; r < ROWS; r++) {
        hash = hash * 31 + (unsigned)counter[r] + 7 * (unsigned)first[r];
        for (int c = 0; c < COLS; c++)
            hash = hash * 31 + (unsigned)cell[r][c];
    }
    printf("%s %08x\n", label, hash);
}

static int next_ticket(int *tickets) { return ++*tickets; }
static void set_scale(int r) { scale = r % 5 + 1; }

static void conditions_with_effects(void) {
#pragma gpu_launch
    for (int r = 0; r < ROWS; r++) {
        if (r % 7 == 3)
            continue;
        int ticket = next_ticket(&counter[r]);
        while (counter[r]++ < 4 + r % 3) {
#pragma gpu_loop
            for (int c = 0; c < COLS; c++)
                cell[r][c] += ticket * c + counter[r];
            if (cell[r][COLS - 1] % 11 == 0)
                break;
            ticket += next_ticket(&first[r]);
        }
        /* The loop changes what its own condition and start have read. */
        if (cell[r][5] % 2 == 0)
#pragma gpu_loop
            for (int c = cell[r][5] % 4; c < COLS; c++)
                cell[r][c] += 1;
    }
    show("conditions");
}

static void jumps(void) {
#pragma gpu_launch(grid_size = 5)
    for (int r = 0; r < ROWS; r++) {
        int rounds = 0;
    again:
        switch ((r + rounds) % 3) {
        case 0:
            counter[r] += 10;
            /* fall through */
        case 1:
#pragma gpu_loop
            for (int c = COLS - 1; c >= 0; c -= 2) {
                if (c % 3 == 0)
                    continue;
                cell[r][c] ^= rounds + counter[r];
            }
            break;
        default: first[r]--;
        }
        if (++rounds < 3)
            goto again;
    }
    show("jumps");
}

static void shared_variables(void) {
#pragma gpu_launch
    for (int r = 0; r < ROWS; r++) {
        int buckets[4] = {1, 2, r}, odd = 0, *chosen = &buckets[r % 4];
        struct {
            int low, high;
        } limits = {r, 2 * r};
        set_scale(r);
#pragma gpu_loop
        for (int c = 0; c < COLS; c++) {
#pragma gpu_atomic
            buckets[c % 4] += cell[r][c] % 9 * scale;
#pragma gpu_atomic
            odd += cell[r][c] & 1;
        }
        limits.high += *chosen;
#pragma gpu_loop
        for (int c = 0; c < COLS; c++)
            cell[r][c] = buckets[c % 4] + odd * limits.low + limits.high;
    }
    show("shared");
}

static void old_style_temporaries(void) {
    int r, c, k, square, seed = 3, pad[3] = {5, 6, 7};
#pragma gpu_launch
    for (r = 0; r < ROWS; r++) {
        square = -1;
#pragma gpu_loop(private(seed, pad))
        for (c = 0; c < r; c++) {
            square = c * c;
            seed = c;
            pad[0] = seed;
            for (k = 0; k < 3; k++)
                cell[r][c] += pad[k];
        }
        first[r] = 100 * square + c;
    }
    printf("r %d c %d square %d\n", r, c, square);
    show("temporaries");
}

static void large_and_ragged(void) {
#pragma gpu_launch(block_size = (8, 5))
    for (int r = 0; r < ROWS; r++) {
        int table[120][120];
#pragma gpu_loop(collapse = 2, mapping = thread.yx)
        for (int i = 0; i < 100 + r; i++)
            for (int j = 0; j <= i; j++)
                table[i][j] = i * j + r;
#pragma gpu_loop(mapping = thread.y)
        for (int c = 0; c < COLS; c++)
            cell[r][c] += table[c + r][c];
    }
    show("large");
}

/* `kept` can be a variable of each thread; `swapped` and `remapped` cannot. */
static void own_elements(void) {
#pragma gpu_launch(block_size = (8, 4))
    for (int r = 0; r < ROWS; r++) {
        int kept[4][7], swapped[4][4], remapped[4][4];
#pragma gpu_loop(collapse = 2, mapping = thread.xy)
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 7; j++)
                kept[i][j] = r * i + j;
#pragma gpu_loop(collapse = 2, mapping = thread.xy)
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++)
                swapped[i][j] = remapped[i][j] = 10 * i + j;
#pragma gpu_loop(collapse = 2, mapping = thread.xy)
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 7; j++)
                cell[r][i * 7 + j] += kept[i][j] + swapped[j % 4][i];
#pragma gpu_loop(collapse = 2, mapping = thread.yx)
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++)
                cell[r][i * 4 + j] += remapped[i][j];
    }
    show("own elements");
}

int main(void) {
    own_elements();
    conditions_with_effects();
    jumps();
    shared_variables();
    old_style_temporaries();
    large_and_ragged();
    return 0;
}
