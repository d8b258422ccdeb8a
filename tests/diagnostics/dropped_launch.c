/* A faulty launch is one error, however many gpu_loops it holds. */
int b[100][100];

void clear(int n) {
#pragma gpu_launch(blok_size = 32) // expected-error {{did you mean 'block_size'}}
    for (int r = 0; r < n; r++) {
#pragma gpu_loop
        for (int c = 0; c < n; c++)
            b[r][c] = 0;
    }
}
