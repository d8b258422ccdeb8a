/* What code compiled for the emulator calls. Not for users, who include <cuda_runtime.h>. */
#ifndef GPUPP_ABI_EMULATOR_H
#define GPUPP_ABI_EMULATOR_H

#include "kernel.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The running thread. One kernel runs at a time, and one thread of it. */
typedef struct gpupp_emu_position {
    unsigned thread[3], block[3], block_size[3], grid_size[3];
    unsigned rank;              /* in the block, x fastest */
    unsigned long block_serial; /* differs for every block of every launch, and is never 0 */
    char *dynamic_shared;
} gpupp_emu_position;

extern gpupp_emu_position gpupp_emu_now;

/* The storage of one block-shared variable. */
typedef struct gpupp_emu_shared {
    void *memory;
    unsigned long block_serial; /* of the block that used it last */
} gpupp_emu_shared;

/* Hands the storage to the running block, full of rubbish. */
void gpupp_emu_claim_shared(gpupp_emu_shared *shared, unsigned long bytes);

void gpupp_emu_barrier(const char *file, int line);
/* Waits for the lanes in `mask` that have not ended, and returns the word of lane `source`, or
 * rubbish if that took no part. A warp has `warp_size` lanes: 32 or 64. */
unsigned long long gpupp_emu_shuffle(unsigned warp_size, unsigned long long mask,
                                     unsigned long long word, unsigned source);
void gpupp_emu_yield(void); /* to the block's other threads */
void gpupp_emu_end_thread(void) __attribute__((noreturn));

/* Defined by code compiled with GPUPP_EMU_WARP_SIZE, so that the device reports it. */
extern const unsigned gpupp_emu_warp_size __attribute__((weak));

/* For <cuda_runtime.h>. These return the number of a cudaError_t. */
int gpupp_emu_allocate(void **device, unsigned long bytes);
int gpupp_emu_release(void *device);
int gpupp_emu_copy(void *to, const void *from, unsigned long bytes, int kind);
int gpupp_emu_fill(void *device, int byte, unsigned long bytes);
int gpupp_emu_reserve_shared(const void *entry, unsigned long bytes);
int gpupp_emu_launch(gpupp_kernel kernel, const unsigned grid[3], const unsigned block[3],
                     void **arguments, unsigned long shared_bytes);
int gpupp_emu_wait(void);
int gpupp_emu_take_error(void);
const char *gpupp_emu_error_text(int error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
