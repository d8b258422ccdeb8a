/* The serial build's gpupp_sort: a radix sort, since the check should not take long. */
#include <stdlib.h>

void sort_on_host(int *keys, int n);

void sort_on_host(int *keys, int n) {
    int *sides[] = {keys, malloc(n * sizeof *keys)};
    for (int pass = 0; pass < 4; pass++) {
        const int *from = sides[pass % 2];
        const unsigned flip = pass == 3 ? 128 : 0;
        int places[257] = {0};
        for (int i = 0; i < n; i++)
            places[(((unsigned)from[i] >> 8 * pass & 255) ^ flip) + 1]++;
        for (int digit = 1; digit < 256; digit++)
            places[digit] += places[digit - 1];
        for (int i = 0; i < n; i++)
            sides[!(pass % 2)][places[((unsigned)from[i] >> 8 * pass & 255) ^ flip]++] = from[i];
    }
    free(sides[1]);
}
