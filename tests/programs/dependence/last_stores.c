/* Of several stores to one element, the last iteration's stays. */
// again: GPUPP_VERIFY=1
// again: GPUPP_EMU_SEED=7
// sanitize
#include "support/digest.h"

enum { N = 5000, SLOTS = 64 };

struct visit {
    unsigned when, who, length;
};

static void note(struct visit *visit, int when) { *visit = (struct visit){when, when % 9, 1}; }

int main(void) {
    unsigned *key = filled(N, SLOTS), *latest = filled(SLOTS, 5), *pairs = filled(N, 3);
    struct visit *visits = calloc(SLOTS, sizeof *visits);
#pragma gpu_launch
    for (int i = N - 1; i >= 0; i -= 3) {
        latest[key[i]] = i;
        if (i % 2)
            latest[key[i] / 2] = 2 * i;
    }
    show("downwards", latest, SLOTS);

#pragma gpu_launch(collapse = 2)
    for (int y = 0; y < 40; y++)
        for (int x = 0; x <= y; x++)
            latest[(x * y) % SLOTS] = 100 * y + x;
    show("triangle", latest, SLOTS);

#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        pairs[i / 2] = i;
        note(&visits[key[i]], i);
    }
    show("pairs", pairs, N);
    show("structs", &visits->when, 3 * SLOTS);
    free(key), free(latest), free(pairs), free(visits);
    return 0;
}
