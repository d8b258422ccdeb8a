/* Finds the first number in which the device's and the host's versions of some memory differ. */
#pragma once

#include <gpupp/abi/array.h>

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name;
    const gpupp_element *element;
    bool is_variable; /* so it has no index */
    ptrdiff_t start;  /* of the bytes, counted from element 0 */
    size_t bytes;
    const char *on_host, *from_device;
    const char *before; /* or null; numbers that the device has left like this are not compared */
    uint64_t terms;     /* how many were reduced into each number, at most; else 0 */
} Comparison;

typedef struct {
    char text[512];
} Difference;

/* Floating-point numbers may differ within the tolerance that gpupp(3) states. */
bool gpupp_find_difference(const Comparison *comparison, Difference *difference);
