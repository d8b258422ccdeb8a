/* Code that gpupp cannot see or edit meets the newest data, and the next launch its writes. */
// flags: -fopenmp
// again: GPUPP_RESIDENT=0
#define _GNU_SOURCE
#include "parts/helpers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

enum { N = 2000 };

static long a[N];
static char text[N];
static long hits;
static jmp_buf way_out;

static long step(void) {
    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < N; i++) {
        sum += a[i] * (i % 13) + text[i];
        a[i] = (a[i] * 3 + i) % 1009;
        text[i] = i % 20 == 19 ? 0 : (char)('a' + a[i] % 26);
        if (a[i] % 5 == 0)
#pragma gpu_atomic
            hits++;
    }
    return sum;
}

#define TWICE(statement)                                                                           \
    do {                                                                                           \
        statement;                                                                                 \
        printf("between %ld\n", a[77]++);                                                          \
        statement;                                                                                 \
    } while (0)
#define LEAVE(status) exit(status)

static void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

static void show_on_leaving(long **slot) { printf("cleanup %ld\n", **slot); }

static void with_cleanup(void) {
    long *watched __attribute__((cleanup(show_on_leaving))) = &a[5];
    step();
}

static void step_and_jump(void) {
    step();
    longjmp(way_out, 1);
}

static long recurse(int depth) {
    a[depth] += step() % 5;
    return depth ? recurse(depth - 1) + 1 : a[900];
}

static long last_of_row(const long *widths, long rows[][widths[3] % 7 + 1]) { return rows[9][0]; }

static int by_value(const void *x, const void *y) {
    long difference = a[*(const int *)x] - a[*(const int *)y];
    return difference ? (int)difference : *(const int *)x - *(const int *)y;
}

static void library(void) {

    step();
    printf("%s %zu %ld\n", text + 100, strlen(text + 1003), hits);
    sprintf(text + 500, "%ld", a[3]);
    printf("%ld\n", step());
    say("%s\n", text + 200);
    FILE *memory = fmemopen(text, N, "r+");
    step();
    printf("%c\n", fgetc(memory));
    fclose(memory);
    int ranks[] = {100, 700, 1300, 1900};
    step();
    qsort(ranks, 4, sizeof *ranks, by_value);
    printf("%d %d\n", ranks[0], ranks[3]);
}

static void expressions(void) {
    long values[] = {step() % 2 * 0, 1}, first = a[10];
    a[1] = a[2] = step();
    printf("%s %ld\n", text + 40, step());
    a[3] += step() % 100 * 0;
    printf("%ld %ld %ld\n", first + values[1], a[1], __builtin_expect(a[1500], 0));
    first = ({
        long before = a[20];
        step();
        before + a[20];
    });
    printf("%ld\n", first);
    step();
    *(volatile long *)&a[30] += 1;
    step();
    __atomic_fetch_add(&a[31], 1, __ATOMIC_RELAXED);
    step();
    __asm__("" : "+m"(a[32]));
    printf("%ld\n", step());
    printf("%ld\n", last_of_row(a, (void *)a));
}

static void threads(void) {
    step();
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
    for (int i = 0; i < N; i++)
        sum += a[i]++;
#pragma omp parallel num_threads(2)
    {
#pragma omp single
        step();
#pragma omp for reduction(+ : sum)
        for (int i = 0; i < N; i++)
            sum += a[i];
    }
    printf("%ld %ld\n", sum, step());
}

static void show_at_exit(void) { printf("at exit %ld %ld\n", a[N - 1], hits); }

int main(void) {
    atexit(show_at_exit);
    TWICE(step());
    with_cleanup();
    if (!setjmp(way_out))
        step_and_jump();
    printf("jumped %ld\n", a[600]);
    printf("recursed %ld\n", recurse(3));
    library();
    expressions();
    threads();
    step();
    if (a[1] < 2000) {
        TWICE(hits++);
        REQUIRE(hits > 0);
    }
    do
        LARGER(0, 1) ? LEAVE(0) : (void)0;
    while (0);
}
