/* The loops behind gpupp_sum and its kin, which gpupp translates like any user's.
 *
 * There is one per width rather than per type, to keep the build short. An integer is read as
 * unsigned and its bits are flipped by `flip`: the sign bit turns signed order into unsigned order,
 * and all bits turn a maximum into a minimum. For floating point `sign` does the latter. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Of the flipped values. */
uint64_t gpupp_sum_8(const uint8_t *array, long n, uint8_t flip, bool on_device);
uint64_t gpupp_sum_16(const uint16_t *array, long n, uint16_t flip, bool on_device);
uint64_t gpupp_sum_32(const uint32_t *array, long n, uint32_t flip, bool on_device);
uint64_t gpupp_sum_64(const uint64_t *array, long n, bool on_device);
double gpupp_sum_floats(const float *array, long n, bool on_device);
double gpupp_sum_doubles(const double *array, long n, bool on_device);

/* The least flipped value and its first place, which is 0 if none is below the greatest. */
typedef struct {
    uint64_t bits;
    double real;
    long place;
} Least;

Least gpupp_least_8(const uint8_t *array, long n, uint8_t flip, bool on_device);
Least gpupp_least_16(const uint16_t *array, long n, uint16_t flip, bool on_device);
Least gpupp_least_32(const uint32_t *array, long n, uint32_t flip, bool on_device);
Least gpupp_least_64(const uint64_t *array, long n, uint64_t flip, bool on_device);
Least gpupp_least_float(const float *array, long n, float sign, bool on_device);
Least gpupp_least_double(const double *array, long n, double sign, bool on_device);
