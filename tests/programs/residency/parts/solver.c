/* Launches for other_files.c. */
static long calls[4];

void relax(long *values, int count) {
#pragma gpu_launch
    for (int i = 0; i < count; i++)
        values[i] = (values[i] * 7 + i) % 1009;
    calls[0]++;
}

long middle_of(const long *values, int count) { return values[count / 2]; }
