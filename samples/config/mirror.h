#ifndef MIRROR_H
#define MIRROR_H

#include <gpupp.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Flips an image in device memory left to right, with `block` threads per block if that is set.
 * Returns 0, or prints why it cannot. */
int mirror(int *image, int columns, int rows, gpupp_block_size block);

#ifdef __cplusplus
}
#endif

#endif
