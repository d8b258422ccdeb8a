/* A team shares the loops that write an iteration's own array, wherever that was declared. */
// sanitize
// again: GPUPP_EMU_REGISTERS=255
// stderr: teams \S+:24
// stderr: teams \S+:32
// stderr: teams \S+:46
// stderr: teams \S+:54
// stderr: teams \S+:85
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST = 600, MOST = 160000 };
static float x[MOST], y[MOST];

/* Each thread reads what others have stored, up to the end of the iteration. */
static void mirror(int n, const float *from, float *room, float *to) {
    for (int j = 0; j < n; j++)
        room[j] = from[j] * from[j];
    for (int j = 0; j < n; j++)
        to[j] = room[n - 1 - j] - room[0];
}

static void declared(int m, int n) {
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        float room[n];
        mirror(n, x + i * n, room, y + i * n);
    }
}

static void by_columns(int m, int n) {
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        int picks[LONGEST] = {0};
        for (int j = 1; j < n; j++)
            picks[j] += x[j * m + i] > 0 ? j : 0;
        const int first = picks[n / 2];
        for (int j = 0; j < n; j++)
            y[j * m + i] = x[picks[j] * m + i] + x[first * m + i];
    }
}

/* The last iteration leaves its values in the caller's array. */
static void borrowed(int m, int n) {
    float *room = calloc(n, sizeof *room);
#pragma gpu_launch
    for (int i = 0; i < m; i++)
        mirror(n, x + i * n, room, y + i * n);
    y[0] += room[n - 1];
    free(room);
}

static void smoothed(int m, int n) {
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        float now[n], next[n];
        for (int j = 0; j < n; j++)
            now[j] = x[i * n + j];
        for (int step = 0; step < i % 3; step++) {
            for (int j = 1; j < n - 1; j++)
                next[j] = (now[j - 1] + now[j + 1]) / 2;
            if (now[n - 1] > 0.8f)
                break;
            for (int j = 1; j < n - 1; j++)
                now[j] = next[j];
            now[0] += now[n / 2];
        }
        for (int j = 1; j < n; j++)
            now[j] += now[j - 1];
        for (int j = 0; j < n; j++)
            y[i * n + j] = now[j];
    }
}

static float weighted(int length, const float *row) {
    float weights[length], reversed[LONGEST], sum = 0;
    for (int j = 0; j < length; j++)
        weights[j] = reversed[length - 1 - j] = row[j] + j;
    for (int j = 0; j < length; j++)
        sum += weights[j] * reversed[j];
    return sum + sizeof weights;
}

static void in_a_callee(int m, int n) {
#pragma gpu_launch
    for (int i = 0; i < m; i++)
        y[i] = weighted(n - i % n, x + i * n);
}

static void show(const char *name, void (*nest)(int, int)) {
    static const int sizes[][2] = {{0, 4}, {1, 1}, {2, LONGEST}, {37, 70}, {300, 520}};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        nest(sizes[s][0], sizes[s][1]);
        double sum = 0;
        for (int k = 0; k < MOST; k++)
            sum += y[k] * (double)(k % 101);
        printf("%s %zu: %a\n", name, s, sum);
    }
}

int main(void) {
    for (int k = 0; k < MOST; k++)
        x[k] = (float)(k * 7919 % 2003) / 1001 - 1;
    show("declared", declared);
    show("by_columns", by_columns);
    show("borrowed", borrowed);
    show("smoothed", smoothed);
    show("in_a_callee", in_a_callee);
    return 0;
}
