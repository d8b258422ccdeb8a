/* Programs that use CUDA beside gpupp. The first argument names one. */
#include "stand_in.h"

#include <gpupp.h>
#include <gpupp/abi/launch.h>

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static long length = 4096;

static void increment(int *data) {
    for (long i = 0; i < length; i++)
        data[i]++;
}

static void fault(int *data) { stand_in_fault = cudaErrorIllegalAddress; }

#define SITE(...)                                                                                  \
    {.abi_version = GPUPP_ABI_VERSION,                                                             \
     .place = "a.c:1",                                                                             \
     .name = "kernel",                                                                             \
     .mapping.dimensions = 1,                                                                      \
     __VA_ARGS__}

static gpupp_site plain = SITE(.kernels = {{increment}});
static gpupp_site with_mailbox = SITE(.traits = GPUPP_MAY_STOP, .kernels = {{increment}});
static gpupp_site faulting = SITE(.kernels = {{fault}});

/* What a host file and a stub do. */
static void run(gpupp_site *site, int *data, int stays_on_host) {
    static const gpupp_element element = {.size = sizeof *data};
    const gpupp_bytes all = {0, length * (long)sizeof *data};
    gpupp_array array = {.name = "data",
                         .slot = &data,
                         .element = &element,
                         .access = GPUPP_READS | GPUPP_WRITES,
                         .read = all,
                         .written = all};
    gpupp_work work = {.extent = {length, 1, 1}};
    gpupp_launch launch = {.clauses.stays_on_host = stays_on_host};
    const gpupp_request request = {.work = &work,
                                   .iterations = length,
                                   .arrays = &array,
                                   .array_count = 1,
                                   .arguments = (void *[]){&work, &data}};
    if (!gpupp_offloads(site, &launch) || gpupp_run(site, &launch, &request)) {
        increment(data);
        gpupp_host_loop_done(&launch);
    }
}

static void check_launch(gpupp_site *site) {
    int *data = calloc(length, sizeof *data);
    run(site, data, 0);
    assert(data[0] == 1 && data[length - 1] == 1);
    free(data);
}

static int current_device(void) {
    int device;
    cudaGetDevice(&device);
    return device;
}

static void limits(void) {
    gpupp_limits limits;
    assert(gpupp_get_limits(&limits) == GPUPP_OK && limits.processors == 132);
}

static void managed(void) {
    int *data;
    cudaMallocManaged((void **)&data, length * sizeof *data, 0);
    run(&plain, data, 0);
    assert(data[7] == 1);
    run(&plain, data, 1);
    assert(data[7] == 2);

    cudaMalloc((void **)&data, length * sizeof *data);
    run(&plain, data, 0);
    assert(stand_in_kernels_run == 1); /* other device memory needs no wait */
}

static void chosen_before(void) {
    cudaSetDevice(1);
    check_launch(&plain);
    assert(gpupp_get_device() == (getenv("GPUPP_DEVICE") ? 0 : 1) && current_device() == 1);
}

static void chosen_first_device(void) {
    cudaSetDevice(0);
    assert(gpupp_get_device() == 0 && current_device() == 0);
}

static void chosen_after(void) {
    check_launch(&plain);
    cudaSetDevice(1);
    check_launch(&with_mailbox);
    assert(gpupp_get_device() == 0 && current_device() == 1);
}

static void partly_registered(void) {
    int *data = calloc(length, sizeof *data);
    cudaHostRegister(data, 4096, 0);
    run(&plain, data, 0);
    assert(data[0] == 1 && data[length - 1] == 1);
}

static void reset(void) {
    void *own = gpupp_device_alloc(64);
    for (int round = 0; round < 3; round++) {
        for (length = 4096; length < 1 << 23; length *= 32)
            check_launch(&with_mailbox); /* the largest goes through page-locked buffers */
        cudaDeviceReset();
        gpupp_wait();
    }
    length = 4096;
    int *data = gpupp_device_alloc(length * sizeof *data);
    gpupp_device_free(own);
    run(&plain, data, 0);
    cudaDeviceReset();
}

static void reset_in_region(void) {
    static int data[4096];
    gpupp_data_begin(data, sizeof data, GPUPP_INOUT);
    cudaDeviceReset();
    run(&plain, data, 0);
}

static void launch_late(void) {
    check_launch(&plain);
    puts("late");
}

static void early_handler(void) {
    atexit(launch_late);
    check_launch(&plain);
}

static void first_launch_is_late(void) {
    atexit(launch_late);
    current_device();
}

static void unseen_fault(void) { run(&faulting, gpupp_device_alloc(length * sizeof(int)), 0); }

static void workers(void) {
    const int count = gpupp_device_count();
    assert(count == 2);
    for (int worker = 0; worker < count; worker++) {
        if (fork() == 0) {
            assert(gpupp_set_device(worker) == GPUPP_OK && current_device() == worker);
            check_launch(&plain);
            exit(0);
        }
        int status;
        assert(wait(&status) > 0 && status == 0);
    }
}

static void other_toolkit(void) {
    stand_in_version -= 1000;
    check_launch(&plain);
}

static void large_frame(void) {
    stand_in_local_bytes = 560000;
    check_launch(&plain);
}

int main(int count, char **words) {
#define SCENARIO(name)                                                                             \
    if (strcmp(words[count - 1], #name) == 0)                                                      \
    return name(), 0
    SCENARIO(limits);
    SCENARIO(managed);
    SCENARIO(chosen_before);
    SCENARIO(chosen_first_device);
    SCENARIO(chosen_after);
    SCENARIO(partly_registered);
    SCENARIO(reset);
    SCENARIO(reset_in_region);
    SCENARIO(early_handler);
    SCENARIO(first_launch_is_late);
    SCENARIO(unseen_fault);
    SCENARIO(workers);
    SCENARIO(other_toolkit);
    SCENARIO(large_frame);
    return 2;
}
