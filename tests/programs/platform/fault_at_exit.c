/* A fault is reported though the program never asks for the kernel's data. */
// backends: emu
// env: GPUPP_EMU_FAIL_KERNEL=1
// status: 1
// stderr: error: fault_at_exit.c:11: this loop faulted
#include <stdlib.h>

int main(void) {
    int *work = malloc(64 * sizeof *work);
#pragma gpu_data(create(work[0 : 64]))
#pragma gpu_launch
    for (int i = 0; i < 64; i++)
        work[i] = i;
    free(work);
}
