/* A check really makes the stores that it reads back, and undoes them. */
// stderr: check \S*:20
// sanitize
#include "support/digest.h"

#include <string.h>

enum { N = 2000 };

struct flags {
    unsigned seen : 1, kind : 3;
    unsigned char name[4];
};

static unsigned follow(const unsigned *next, unsigned from, int hops) {
    return hops == 0 ? from : follow(next, next[from], hops - 1);
}

static void spread(unsigned *at, unsigned *out, struct flags *flags, const unsigned *next) {
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        at[i] = follow(next, at[i], 2);
        unsigned local[2] = {0, 0};
        memcpy(local + 1, &at[i], sizeof *local);
        switch (i % 3) {
        case 0: out[local[1]] = out[local[1]] * 2 + 1; break;
        case 1: continue;
        default: memset(&out[local[1]], 1, sizeof *out);
        }
        flags[at[i]].kind = flags[at[i]].seen + i;
        if (flags[at[i]].kind > 2)
            flags[at[i]].name[1] = (unsigned char)strlen((const char *)flags[at[i]].name) + 1;
    }
}

int main(void) {
    unsigned *at = filled(N, 1), *next = filled(N, 1), *out = filled(N, 77), hash = 0;
    struct flags *flags = calloc(N, sizeof *flags);
    for (int i = 0; i < N; i++) {
        at[i] = i;
        next[i] = (i * 7 + 1) % N;
    }
    spread(at, out, flags, next);
    spread(at, out, flags, next);
    show("at", at, N);
    show("out", out, N);
    for (int i = 0; i < N; i++)
        hash = hash * 31 + flags[i].kind + flags[i].name[1];
    printf("%08x\n", hash);
    free(at), free(next), free(out), free(flags);
    return 0;
}
