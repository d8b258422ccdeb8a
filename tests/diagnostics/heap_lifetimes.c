/* One array cannot stand for a block that may still be alive in its loop's next trip. */
#include <stdlib.h>

void freed_a_trip_later(int n, int *out) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        int *last = NULL;
        for (int t = 0; t < 4; t++) {
            int *p = malloc(2 * sizeof *p); // expected-error {{a free in the same iteration}}
            p[0] = last ? last[1] + 1 : i;
            p[1] = last ? last[0] * 2 : 3;
            out[i] += p[1];
            free(last); // expected-error {{cannot call 'free'}}
            last = p;
        }
        free(last);
    }
}

void kept_on_one_path(int n, int *out) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        int *kept[8] = {0};
#pragma gpu_loop
        for (int j = 0; j < 8; j++) {
            int *p = calloc(2, sizeof *p); // expected-error {{a free in the same iteration}}
            kept[j] = p;
            if (j == 3)
                continue;
            free(p); // expected-error {{cannot call 'free'}}
        }
        out[i] = *kept[3];
    }
}
