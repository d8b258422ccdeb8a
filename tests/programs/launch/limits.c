/* A clause that cannot be met reaches the error handler before anything is copied or run. */
// stdout: block_size=1025 exceeds this device's 1024 threads per block; use 1024 or less
// stdout: block_size=0 is below 1; use 1 or more
// stdout: block_size=-3 is below 1; use 1 or more
// stdout: block_size=(1,1,65) (from config=) exceeds this device's 64 threads per block along z; use 64 or less on that axis
// stdout: grid_size=(1,70000) (from config=) exceeds this device's 65535 blocks along y; use 65535 or less on that axis
// stdout: iters_per_thread=2 (from config=) is too few for 100 iterations: grid_size=1 (from config=) with block_size=32 (from config=) gives a thread up to 4 of them; use grid_size=2, or iters_per_thread=4 or more
// stdout: mapping=global.x.exact needs exactly 100 threads along x, one for each iteration, but the nearest grid that is possible, grid_size=4, with block_size=32 gives 128; use block_size=25, or mapping=global.x.loop
// stdout: iters_per_thread=0 is below 1; use 1 or more
// stdout: the section cells[0:-1] has a negative length; write it as cells[start:length]
// stdout: 100 cells were each visited twice
#include <gpupp.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define N 100

static int cells[N];
static jmp_buf recovery;

static void show_and_go_on(const char *message, void *context) {
    const char *place = strstr(message, "limits.c:");
    puts(place ? strchr(place, ' ') + 1 : message);
    longjmp(*(jmp_buf *)context, 1);
}

static void with_block(int n, int threads) {
#pragma gpu_launch(block_size = threads)
    for (int i = 0; i < n; i++)
        cells[i]++;
}

static void with_config(gpupp_config config) {
#pragma gpu_launch(config = config)
    for (int i = 0; i < N; i++)
        cells[i]++;
}

static void exactly(int threads) {
#pragma gpu_launch(mapping = global.x.exact, block_size = threads)
    for (int i = 0; i < N; i++)
        cells[i]++;
}

static void with_default(int iterations) {
#pragma gpu_defaults(iters_per_thread = iterations)
    with_block(N, 32);
}

static void with_section(int length) {
#pragma gpu_data(inout(cells[0 : length]))
    with_block(N, 32);
}

#define TRY(call)                                                                                  \
    if (!setjmp(recovery))                                                                         \
    call

int main(void) {
    gpupp_set_error_handler(show_and_go_on, &recovery);
    TRY(with_block(N, 1025));
    TRY(with_block(N, 0));
    TRY(with_block(0, -3));
    TRY(with_config((gpupp_config){.block = gpupp_block(1, 1, 65)}));
    TRY(with_config((gpupp_config){.grid = gpupp_grid(1, 70000)}));
    TRY(with_config(
        (gpupp_config){.block = gpupp_block(32), .grid = gpupp_grid(1), .iters_per_thread = 2}));
    TRY(exactly(32));
    TRY(with_default(0));
    TRY(with_section(-1));

    gpupp_set_error_handler(NULL, NULL);
    with_block(0, 0);
    with_block(N, 1024);
    exactly(20);
    int right = 0;
    for (int i = 0; i < N; i++)
        right += cells[i] == 2;
    printf("%d cells were each visited twice\n", right);
    return 0;
}
