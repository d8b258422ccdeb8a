/* Host threads launch the same loops at once with different shapes, and come and go. */
// flags: -pthread
// sanitize
// again: GPUPP_VERIFY=1 GPUPP_PROFILE=1
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, GENERATIONS = 3, ROUNDS = 20 };

typedef struct {
    int number;
    long check;
} Task;

static long step(int *values, int n, int round) {
    long sum = 0;
    int last = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < n; i++) {
        values[i] = (values[i] * 3 + i + round) % 1009;
        sum += values[i];
    }
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        last = values[i] + 1;
        values[i] = last;
    }
    return sum + last;
}

static void *work(void *argument) {
    Task *task = argument;
    int n = 300 + 211 * task->number;
    int *values = calloc((size_t)n, sizeof *values);
#pragma gpu_defaults(block_size = 32 + 16 * task->number)
    for (int round = 0; round < ROUNDS; round++)
        task->check += step(values, n, round) * (round + 1);
    task->check += values[n / 2];
    free(values);
    return NULL;
}

int main(void) {
    for (int generation = 0; generation < GENERATIONS; generation++) {
        pthread_t threads[THREADS];
        Task tasks[THREADS];
        for (int t = 0; t < THREADS; t++) {
            tasks[t] = (Task){.number = generation + t};
            pthread_create(&threads[t], NULL, work, &tasks[t]);
        }
        for (int t = 0; t < THREADS; t++) {
            pthread_join(threads[t], NULL);
            printf("%d: %ld\n", tasks[t].number, tasks[t].check);
        }
    }
    return 0;
}
