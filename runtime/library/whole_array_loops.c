/* Written out for each width, since a loop inside a macro cannot be launched. */
#include "whole_array_loops.h"

#include <math.h>

/* NOLINTBEGIN(misc-unused-parameters): the pragmas use on_device */

uint64_t gpupp_sum_8(const uint8_t *array, long n, uint8_t flip, bool on_device) {
    uint64_t sum = 0;
#pragma gpu_launch(if (on_device), reduce(+ : sum))
    for (long i = 0; i < n; i++)
        sum += (uint32_t)(array[i] ^ flip);
    return sum;
}

uint64_t gpupp_sum_16(const uint16_t *array, long n, uint16_t flip, bool on_device) {
    uint64_t sum = 0;
#pragma gpu_launch(if (on_device), reduce(+ : sum))
    for (long i = 0; i < n; i++)
        sum += (uint32_t)(array[i] ^ flip);
    return sum;
}

uint64_t gpupp_sum_32(const uint32_t *array, long n, uint32_t flip, bool on_device) {
    uint64_t sum = 0;
#pragma gpu_launch(if (on_device), reduce(+ : sum))
    for (long i = 0; i < n; i++)
        sum += array[i] ^ flip;
    return sum;
}

uint64_t gpupp_sum_64(const uint64_t *array, long n, bool on_device) {
    uint64_t sum = 0;
#pragma gpu_launch(if (on_device), reduce(+ : sum))
    for (long i = 0; i < n; i++)
        sum += array[i];
    return sum;
}

double gpupp_sum_floats(const float *array, long n, bool on_device) {
    double sum = 0;
#pragma gpu_launch(if (on_device), reduce(+ : sum))
    for (long i = 0; i < n; i++)
        sum += array[i];
    return sum;
}

double gpupp_sum_doubles(const double *array, long n, bool on_device) {
    double sum = 0;
#pragma gpu_launch(if (on_device), reduce(+ : sum))
    for (long i = 0; i < n; i++)
        sum += array[i];
    return sum;
}

Least gpupp_least_8(const uint8_t *array, long n, uint8_t flip, bool on_device) {
    uint32_t least = UINT8_MAX;
    long place = 0;
#pragma gpu_launch(if (on_device), reduce(minloc : least, place))
    for (long i = 0; i < n; i++) {
        uint32_t value = array[i] ^ flip;
        if (value < least) {
            least = value;
            place = i;
        }
    }
    return (Least){.bits = least, .place = place};
}

Least gpupp_least_16(const uint16_t *array, long n, uint16_t flip, bool on_device) {
    uint32_t least = UINT16_MAX;
    long place = 0;
#pragma gpu_launch(if (on_device), reduce(minloc : least, place))
    for (long i = 0; i < n; i++) {
        uint32_t value = array[i] ^ flip;
        if (value < least) {
            least = value;
            place = i;
        }
    }
    return (Least){.bits = least, .place = place};
}

Least gpupp_least_32(const uint32_t *array, long n, uint32_t flip, bool on_device) {
    uint32_t least = UINT32_MAX;
    long place = 0;
#pragma gpu_launch(if (on_device), reduce(minloc : least, place))
    for (long i = 0; i < n; i++) {
        uint32_t value = array[i] ^ flip;
        if (value < least) {
            least = value;
            place = i;
        }
    }
    return (Least){.bits = least, .place = place};
}

Least gpupp_least_64(const uint64_t *array, long n, uint64_t flip, bool on_device) {
    uint64_t least = UINT64_MAX;
    long place = 0;
#pragma gpu_launch(if (on_device), reduce(minloc : least, place))
    for (long i = 0; i < n; i++) {
        uint64_t value = array[i] ^ flip;
        if (value < least) {
            least = value;
            place = i;
        }
    }
    return (Least){.bits = least, .place = place};
}

Least gpupp_least_float(const float *array, long n, float sign, bool on_device) {
    float least = INFINITY;
    long place = 0;
#pragma gpu_launch(if (on_device), reduce(minloc : least, place))
    for (long i = 0; i < n; i++) {
        float value = sign * array[i];
        if (value < least) {
            least = value;
            place = i;
        }
    }
    return (Least){.real = least, .place = place};
}

Least gpupp_least_double(const double *array, long n, double sign, bool on_device) {
    double least = INFINITY;
    long place = 0;
#pragma gpu_launch(if (on_device), reduce(minloc : least, place))
    for (long i = 0; i < n; i++) {
        double value = sign * array[i];
        if (value < least) {
            least = value;
            place = i;
        }
    }
    return (Least){.real = least, .place = place};
}

/* NOLINTEND(misc-unused-parameters) */
