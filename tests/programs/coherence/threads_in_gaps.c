/* Threads own interleaved parts of one array, so each one's range has the other's data in its gaps.
 */
// flags: -pthread
// sanitize
// again: GPUPP_RESIDENT=0
// again: GPUPP_VERIFY=1
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1024, WIDTH = 32, ROUNDS = 3, STEPS = 12 };

typedef struct {
    char left, right;
    short middle;
} Cell;

typedef struct {
    int *a, *owner, *places;
    Cell *cells;
} Data;

typedef enum { COLUMNS, MEMBERS, CONDITIONS, SCATTER, HOST_CODE, BOTH_WAYS, ROWS, WAYS } Way;
typedef enum { NO_REGION, OUTER_REGION, OWN_REGIONS, ONE_REGION, LISTINGS } Listing;

static Data data;
static Way way;
static Listing listing;
static pthread_barrier_t barrier;
static long seen[2];

static void column(int *a, int count, int me) {
#pragma gpu_launch
    for (int i = 0; i < count; i++)
        a[2 * i + me] += i % 3;
}

static void column_on_host(int *a, int me) {
    for (int again = 0; again < 30; again++)
        for (int i = 0; i < N / 2; i++)
            a[2 * i + me] += 1;
}

static void member(Cell *cells, int me) {
    if (me) {
#pragma gpu_launch
        for (int i = 0; i < N; i++)
            cells[i].left ^= (char)(cells[i].left % 8 + 1);
    } else {
#pragma gpu_launch
        for (int i = 0; i < N; i++)
            cells[i].right = (char)((cells[i].right + i) % 101);
    }
}

static void step(int *a, const int *owner, const int *places, Cell *cells, int me, int number) {
    if (way == COLUMNS || (way == HOST_CODE && me == 0)) {
        column(a, N / 2, me);
    } else if (way == HOST_CODE) {
        column_on_host(a, me);
    } else if (way == BOTH_WAYS) {
        column_on_host(a, me);
        column(a, N / 2, me);
    } else if (way == MEMBERS) {
        member(cells, me);
    } else if (way == CONDITIONS) {
#pragma gpu_launch
        for (int i = 0; i < N; i++)
            if (owner[i] == me)
                a[i] = (a[i] * 3 + 1) % 1009;
    } else if (way == SCATTER) {
#pragma gpu_launch
        for (int i = 0; i < N / 2; i++)
            a[places[2 * i + me]] += number;
    } else if (number < 2) {
        /* Blocks grow and merge, and rows are sent ahead. */
        for (int row = 0; row < N / WIDTH; row++)
            column(a + row * WIDTH, WIDTH / 2, me);
    }
}

static long checksum(const int *a, const Cell *cells) {
    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < N; i++)
        sum += (long)(a[i] + cells[i].left + 3 * cells[i].right + cells[i].middle) * (i % 7 + 1);
    return sum;
}

static void run_rounds(int me) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int number = 0; number < STEPS; number++)
            step(data.a, data.owner, data.places, data.cells, me, number);
        pthread_barrier_wait(&barrier);
        seen[me] += checksum(data.a, data.cells) + data.a[1 - me];
        pthread_barrier_wait(&barrier);
    }
}

static void *work(void *argument) {
    const int me = (int)(long)argument;
    int *a = data.a;
    Cell *cells = data.cells;
    pthread_barrier_wait(&barrier);
    column_on_host(a, me);
    if (listing == OWN_REGIONS || (listing == ONE_REGION && me == 0)) {
#pragma gpu_data(inout(a[0 : N], cells[0 : N]))
        run_rounds(me);
    } else {
        run_rounds(me);
    }
    return NULL;
}

static void run_threads(void) {
    pthread_t other;
    pthread_create(&other, NULL, work, (void *)1);
    work((void *)0);
    pthread_join(other, NULL);
}

static void run(int *a, Cell *cells) {
    data.a = a;
    data.cells = cells;
    if (listing == OUTER_REGION) {
#pragma gpu_data(inout(a[0 : N], cells[0 : N]))
        run_threads();
    } else {
        run_threads();
    }
    printf("way %d, listing %d: %ld %ld %ld\n", way, listing, seen[0], seen[1], checksum(a, cells));
    seen[0] = seen[1] = 0;
}

int main(void) {
    static int owner[N], places[N];
    for (int i = 0; i < N; i++) {
        places[i] = i / 2 * 5 % (N / 2) * 2 + i % 2;
        owner[i] = i % 3 ? i % 2 : -1;
    }
    data = (Data){.owner = owner, .places = places};
    pthread_barrier_init(&barrier, NULL, 2);
    for (way = 0; way < WAYS; way++)
        for (listing = 0; listing < LISTINGS; listing++) {
            int *a = calloc(N, sizeof *a), on_stack[N] = {0};
            Cell *cells = calloc(N, sizeof *cells), cells_on_stack[N] = {{0}};
            run(a, cells);
            if (way != SCATTER)
                run(on_stack, cells_on_stack);
            free(a);
            free(cells);
        }
}
