#include "trial.h"

#include "../measure.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARRAYS = 8, BATCHES = 5 };
static const double batch_seconds = 0.01;

typedef struct {
    void *host, *device;
    size_t count, bytes;
    Contents contents;
} Array;

static struct {
    Array arrays[MOST_ARRAYS];
    int array_count, calls, batch, left_in_batch, batches;
    long returned;
    bool has_returned_other;
    double started, samples[BATCHES];
} trial;
static double seconds, host_seconds;
static bool is_right, has_serial_bits;

static void check(cudaError_t status) {
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    exit(2);
}

void *trial_array(Contents contents, size_t count) {
    const size_t bytes = count * (contents == DOUBLES ? sizeof(double) : sizeof(float));
    const size_t number = (size_t)trial.array_count++;
    void *values = new_array(bytes);
    trial.arrays[number] = (Array){values, NULL, count, bytes, contents};
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        const int bits = (int)scrambled(i * MOST_ARRAYS + number);
        if (contents == DOUBLES)
            ((double *)values)[i] = bits * 0x1p-31;
        else if (contents >= INTS)
            ((int *)values)[i] = contents == INTS ? bits >> 27 : bits;
        else
            ((float *)values)[i] =
                contents == FLOATS ? (float)bits * 0x1p-31F : (float)(bits >> 25) / 64;
    }
    return values;
}

bool trial_is_on_host(void) { return trial.calls == 1; }

void *trial_address(void *array) {
    const Array *known = trial.arrays;
    while (known->host != array)
        known++;
    return trial_is_on_host() ? array : known->device;
}

static double element(const Array *array, const void *values, size_t i) {
    return array->contents == DOUBLES ? ((const double *)values)[i] : ((const float *)values)[i];
}

/* The largest difference counts against the largest element. */
static bool is_close(const Array *array, const void *got) {
    double error = 0, scale = 0;
    for (size_t i = 0; i < array->count; i++) {
        const double wanted = element(array, array->host, i),
                     off = fabs(wanted - element(array, got, i));
        error = isnan(off) ? INFINITY : fmax(error, off);
        scale = fmax(scale, fabs(wanted));
    }
    return error <= scale * (array->contents == DOUBLES ? 1e-12 : 1e-4);
}

static void upload(void) {
    for (Array *array = trial.arrays; array < trial.arrays + trial.array_count; array++) {
        check(cudaMalloc(&array->device, array->bytes));
        check(cudaMemcpy(array->device, array->host, array->bytes, cudaMemcpyDefault));
    }
}

static void compare(void) {
    is_right = has_serial_bits = true;
    check(cudaDeviceSynchronize());
    for (const Array *array = trial.arrays; array < trial.arrays + trial.array_count; array++) {
        void *got = new_array(array->bytes);
        check(cudaMemcpy(got, array->device, array->bytes, cudaMemcpyDefault));
        if (memcmp(got, array->host, array->bytes) != 0) {
            has_serial_bits = false;
            is_right &= array->contents < INTS && is_close(array, got);
        }
        free(got);
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void finish(void) {
    qsort(trial.samples, BATCHES, sizeof *trial.samples, ascending);
    seconds = is_right && !trial.has_returned_other ? trial.samples[BATCHES / 2] : -1;
    for (const Array *array = trial.arrays; array < trial.arrays + trial.array_count; array++) {
        free(array->host);
        check(cudaFree(array->device));
    }
    memset(&trial, 0, sizeof trial);
}

/* One call on the host, one to check, one to size the batches, and then those. */
bool trial_goes_on(void) {
    const int made = trial.calls++;
    if (made == 0)
        upload();
    if (made < 2)
        host_seconds = seconds_now() - (made ? host_seconds : 0);
    if (made == 2)
        compare();
    if (made < 2 || --trial.left_in_batch > 0)
        return true;
    check(cudaDeviceSynchronize());
    const double taken = seconds_now() - trial.started;
    if (made == 3)
        trial.batch = 1 + (int)(batch_seconds / taken);
    else if (made > 3)
        trial.samples[trial.batches++] = taken / trial.batch;
    if (trial.batches == BATCHES) {
        finish();
        return false;
    }
    trial.left_in_batch = trial.batch;
    trial.started = seconds_now();
    return true;
}

void trial_returned(long value) {
    trial.returned = trial_is_on_host() ? value : trial.returned;
    trial.has_returned_other |= value != trial.returned;
}

double trial_host_seconds(void) { return host_seconds; }
double trial_seconds(void) { return seconds; }
bool trial_had_serial_bits(void) { return has_serial_bits; }
