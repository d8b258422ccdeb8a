static inline void tally(int *bins, int value) {
#pragma gpu_atomic
    bins[value % 4] += 1;
}
