/* Each thread has its own data on the device, so every OpenMP construct must bring it back: one that
 * starts threads, and one by which a thread that has launched hands over to another. */
// flags: -fopenmp
// again: GPUPP_RESIDENT=0
#include <omp.h>
#include <stdio.h>

#define PRAGMA(text) _Pragma(#text)

enum { THREADS = 2, PART = 1000, N = THREADS * PART };

static long cells[N];
static long seen[THREADS];
static omp_lock_t lock;

static void advance(long *from, int count) {
#pragma gpu_launch
    for (int i = 0; i < count; i++)
        from[i] = (from[i] * 3 + i) % 1009;
}

static void show(const char *stage) {
    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < N; i++)
        sum += cells[i] * (i % 13);
    printf("%s: %ld %ld %ld\n", stage, sum, seen[0], seen[1]);
    advance(cells, N);
}

static void meet(void) {
#pragma omp barrier
}

/* The second barrier keeps a thread from returning, and so flushing, before the other has read. */
static void read_neighbour(int me) {
    const long *theirs = cells + (me + 1) % THREADS * PART;
    for (int round = 0; round < 2; round++) {
        advance(cells + me * PART, PART);
#pragma omp barrier
        seen[me] += theirs[7];
#pragma omp barrier
    }
    advance(cells + me * PART, PART);
    PRAGMA(omp barrier)
    seen[me] += theirs[8];
    meet();
    advance(cells + me * PART, PART);
    meet();
    seen[me] += theirs[9];
    meet();
}

static void take_turns(void) {
#pragma omp critical
    {
#pragma gpu_launch
        for (int i = 0; i < N; i++)
            cells[i] += i;
    }
    meet();
    omp_set_lock(&lock);
    advance(cells, N);
    omp_unset_lock(&lock);
    meet();
}

static void on_a_local_array(void) {
    long local[PART];
#pragma gpu_launch
    for (int i = 0; i < PART; i++)
        local[i] = i;
#pragma omp parallel for
    for (int i = 0; i < PART; i++)
        local[i] *= 2;
#pragma gpu_launch
    for (int i = 0; i < PART; i++)
        cells[i] += local[i];
}

int main(void) {
    omp_set_dynamic(0);
    omp_set_num_threads(THREADS);
    omp_init_lock(&lock);
    show("start");

    PRAGMA(omp parallel for collapse(2))
    for (int part = 0; part < THREADS; part++)
        for (int i = 0; i < PART; i++)
            cells[part * PART + i] += part;
    show("host loop");

    /* Each thread may read the clause for itself, so the loop leaves that cell alone. */
#pragma omp parallel for schedule(static, cells[5] % 2 + 1)
    for (int i = 6; i < N; i++)
        cells[i] += omp_get_thread_num();
    show("resident clause");

#pragma gpu_launch(if (seen[0] < 0))
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        cells[i]++;
    show("declined launch");

#pragma omp parallel
#pragma omp single
    for (int part = 0; part < THREADS; part++)
#pragma omp task
        advance(cells + part * PART, PART);
    show("tasks");

#pragma omp parallel
    read_neighbour(omp_get_thread_num());
    show("barriers");

#pragma omp parallel
    take_turns();
    show("turns");

    on_a_local_array();
    show("local array");
}
