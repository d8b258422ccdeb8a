/* The rows of the benchmark. Each sets up its data, times one loop and checks the result. */
#pragma once

#include "loops.h"
#include "measure.h"

/* Seconds per call, or one of these. */
#define ROW_ABSENT 0.0
#define ROW_WRONG (-1.0)

typedef double Row(int n);

Row row_triad, row_saxpy, row_bytes, row_shorts, row_tiny_waited, row_tiny_queued, row_with_copies,
    row_upload, row_download, row_trusted_queued, row_strided, row_trusted_strided;
Row row_dot, row_sum, row_max, row_minloc, row_histogram, row_skewed_histogram, row_bare_histogram;
Row row_gather, row_near_gather, row_scatter, row_trusted_scatter, row_first_scatter,
    row_trusted_first_scatter, row_near_scatter, row_trusted_near_scatter, row_first_near_scatter,
    row_trusted_first_near_scatter;
Row row_stencil, row_copy, row_jacobi, row_sparse, row_matrix, row_tiled, row_library, row_bodies;

/* `count` values of `formula`, which may use the index i. */
#define FILLED(T, name, count, formula)                                                            \
    __typeof__(T) *(name) = new_array((size_t)(count) * sizeof(T));                                \
    __attribute__((unused)) const size_t name##_bytes = (size_t)(count) * sizeof(T);               \
    for (long i = 0; i < (long)(count); i++)                                                       \
    (name)[i] = (T)(formula)

#define RESIDENT(T, name, count, formula)                                                          \
    FILLED(T, name, count, formula);                                                               \
    keep_on_device(name, name##_bytes)

#define FETCH(name) fetch_from_device(name, name##_bytes)
#define RELEASE(name) (drop_from_device(name, name##_bytes), free(name))
