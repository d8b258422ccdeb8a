/* A block per row: shared memory, an inner reduction, and code that acts once for the block. */
enum { COLUMNS = 128 };

void normalize(int rows, float *matrix, float *sums) {
#pragma gpu_launch
    for (int row = 0; row < rows; row++) {
        float squares[COLUMNS];
        float sum = 0;
#pragma gpu_loop(reduce(+:sum))
        for (int j = 0; j < COLUMNS; j++) {
            squares[j] = matrix[row * COLUMNS + j] * matrix[row * COLUMNS + j];
            sum += squares[j];
        }
        sums[row] = sum;
#pragma gpu_loop
        for (int j = 0; j < COLUMNS; j++)
            matrix[row * COLUMNS + j] = squares[COLUMNS - 1 - j] / sum;
    }
}
