/* A collapsed nest, and the guards that let its data stay on the device between steps. */
void log_step(int step);

static void sweep(int rows, int columns, const float *u, float *next) {
#pragma gpu_launch(collapse=2)
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < columns - 1; j++) {
            int at = i * columns + j;
            next[at] = 0.25f * (u[at - columns] + u[at + columns] + u[at - 1] + u[at + 1]);
        }
}

float relax(int rows, int columns, float *u, float *next, int steps) {
    for (int step = 0; step < steps; step++) {
        sweep(rows, columns, u, next);
        float *old = u;
        u = next;
        next = old;
        if (step % 100 == 0)
            log_step(step);
    }
    return u[columns + 1];
}
