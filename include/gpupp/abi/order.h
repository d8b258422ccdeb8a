/* Some kernels take their iterations in the serial order: each block draws a ticket for the next
 * tile of them, so it only ever waits for blocks that are running. Those meet in zeroed device
 * memory. */
#ifndef GPUPP_ABI_ORDER_H
#define GPUPP_ABI_ORDER_H

enum {
    GPUPP_ORDER_BLOCK = 256,    /* the block that such a kernel is fastest with */
    GPUPP_ORDER_SHORT_RUN = 16, /* more iterations than this fill a thread's registers */
    GPUPP_WAVEFRONT_BLOCK = 64,
    GPUPP_ORDER_HEADER_WORDS = 32,
    /* A tile joins the steps of so many before it, and takes the result from the one before those.
     */
    GPUPP_ORDER_WINDOW = 256,
    GPUPP_ORDER_RING = 1 << 14, /* the tiles after which their words are used again */
    GPUPP_SCAN_ROOM = 2 * (GPUPP_ORDER_WINDOW + 32) + 2 /* the steps in a block's work space */
};

typedef struct gpupp_order_size {
    unsigned tile;  /* iterations; 0 for a wavefront, in which a block takes one for each thread */
    unsigned words; /* of 64 bits, for each tile; 0 in any other kernel */
} gpupp_order_size;

#endif
