/* Each form of capture hands out every slot once, in whatever order. */
#include <stdio.h>

#define N 1000

struct counters {
    int limit;
    long taken;
};

static int slots[6][N + 1], buckets[4][N], filled[4];
static int calls;

static void count(int *counter) {
#pragma gpu_atomic
    ++*counter;
#pragma gpu_atomic
    calls += 2;
}

int main(void) {
    int a = 0, b = 0, c = 0, d = 0, e = 0, toggle = 0, passed = 0, slot;
    struct counters s = {N, 0};
#pragma gpu_launch
    for (int i = 0; i < s.limit; i++) {
#pragma gpu_atomic
        slot = ++a;
        slots[0][slot] = i;
#pragma gpu_atomic
        const long next = b += 1;
        slots[1][next] = i;
#pragma gpu_atomic
        int mine = c++;
        slots[2][mine] = i;
#pragma gpu_atomic
        slots[3][d++] = i;
#pragma gpu_atomic
        {
            slot = e;
            e = e + 1;
        }
        slots[4][slot] = i;
        if (i % 3)
#pragma gpu_atomic
            slots[5][s.taken++] = i;
#pragma gpu_atomic
        buckets[i % 4][filled[i % 4]++] = i;
#pragma gpu_atomic
        toggle = 1 - toggle;
        int own = i;
#pragma gpu_atomic
        own += 1;
        count(&own);
        if (own % 2)
            count(&passed);
    }
    for (int k = 0; k < 6; k++) {
        long sum = 0;
        for (int i = 0; i <= N; i++)
            sum += (long)slots[k][i] * slots[k][i];
        printf("%ld\n", sum);
    }
    long sum = 0;
    for (int i = 0; i < filled[3]; i++)
        sum += buckets[3][i];
    printf("%d %d %d %d %d %ld %d %d %d %ld\n", a, b, c, d, e, s.taken, toggle, passed, calls, sum);

    static int found[20];
#pragma gpu_launch(block_size = 64)
    for (int r = 0; r < 20; r++) {
        a = 0;
#pragma gpu_loop
        for (int i = 0; i < N; i++)
            if (i % (r + 2) == 0) {
#pragma gpu_atomic
                a++;
            }
        found[r] = a;
    }
    printf("%d %d %d\n", found[0], found[19], a);
    return 0;
}
