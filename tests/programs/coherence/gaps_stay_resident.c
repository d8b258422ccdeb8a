/* An idle thread makes launches keep twins, but moves no more data: 4 MB go up and come down, in
 * pieces that are sent ahead and blocks that merge. */
// flags: -pthread
// max-bytes: 8100000
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 250, WIDTH = 4000 };

static pthread_barrier_t barrier;

static void *idle(void *unused) {
    pthread_barrier_wait(&barrier);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, idle, NULL);
    int *a = malloc(sizeof *a * ROWS * WIDTH);
    for (int i = 0; i < ROWS * WIDTH; i++)
        a[i] = i % 3;
    for (int pass = 0; pass < 3; pass++)
        for (int row = 0; row < ROWS; row++) {
#pragma gpu_launch
            for (int i = 0; i < WIDTH / 100; i++)
                a[row * WIDTH + 100 * i] = pass == 2 ? 1 : pass + 7;
        }
    long sum = 0;
    for (int i = 0; i < ROWS * WIDTH; i++)
        sum += a[i] * (i % 11);
    printf("%ld\n", sum);
    free(a);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}
