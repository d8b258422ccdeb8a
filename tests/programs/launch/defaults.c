/* Each value of a shape comes from the first source that has it, and a default yields. */
// env: GPUPP_BLOCK_SIZE=96
// env: GPUPP_ITERS_PER_THREAD=2
// stdout: environment: 576 threads, iteration 1 on thread 1
// stdout: gpupp_set_defaults: 512 threads, iteration 1 on thread 0
// stdout: gpu_defaults: 256 threads, iteration 1 on thread 0
// stdout: another thread: 512 threads, iteration 1 on thread 0
// stdout: inner gpu_defaults: 280 threads, iteration 1 on thread 1
// stdout: config: 300 threads, iteration 1 on thread 1
// stdout: grid and overall size: 35 threads, iteration 1 on thread 1
// stdout: clause: 120 threads, iteration 1 on thread 1
// stdout: after break: 256 threads, iteration 1 on thread 0
// stdout: cleared: 576 threads, iteration 1 on thread 1
// stdout: lowered: 1024 threads, iteration 1 on thread 1
// stdout: direct: 1000 threads, iteration 1 on thread 1
#include <gpupp.h>
#include <pthread.h>
#include <stdio.h>

#define N 1000

static long owner[N], threads[N];

static void show(const char *label) {
    printf("%s: %ld threads, iteration 1 on thread %ld\n", label, threads[N - 1], owner[1]);
}

static void configured(const char *label, gpupp_config config) {
#pragma gpu_launch(config = config)
    for (int i = 0; i < N; i++) {
        owner[i] = gpupp_thread_id();
        threads[i] = gpupp_thread_count();
    }
    show(label);
}

static void *plain(void *label) {
    configured(label, (gpupp_config){.schedule = 0});
    return NULL;
}

static void with_clause(gpupp_config config) {
#pragma gpu_launch(block_size = 60, config = config)
    for (int i = 0; i < N; i++) {
        owner[i] = gpupp_thread_id();
        threads[i] = gpupp_thread_count();
    }
    show("clause");
}

static void direct(void) {
#pragma gpu_launch(mapping = global.x.direct, grid_size = 2)
    for (int i = 0; i < N; i++) {
        owner[i] = gpupp_thread_id();
        threads[i] = gpupp_thread_count();
    }
    show("direct");
}

int main(void) {
    plain("environment");
    gpupp_set_defaults(&(gpupp_config){.block = gpupp_block(64), .schedule = GPUPP_BLOCKED});
    plain("gpupp_set_defaults");
#pragma gpu_defaults(iters_per_thread = 4)
    {
        plain("gpu_defaults");
        pthread_t other;
        pthread_create(&other, NULL, plain, "another thread");
        pthread_join(other, NULL);
        for (;;) {
#pragma gpu_defaults(block_size = 40, schedule = cyclic)
            {
                plain("inner gpu_defaults");
                configured("config", (gpupp_config){.block = gpupp_block(100)});
                configured("grid and overall size",
                           (gpupp_config){.grid = gpupp_grid(5), .overall = gpupp_overall(33)});
                with_clause((gpupp_config){.block = gpupp_block(100), .iters_per_thread = 10});
                break;
            }
        }
        plain("after break");
    }
    gpupp_set_defaults(NULL);
    plain("cleared");
#pragma gpu_defaults(block_size = 5000)
    plain("lowered");
    direct();
    return 0;
}
