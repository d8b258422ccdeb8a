/* gpu_data and its function twins: nesting, every way out, updates, and residency by address. */
// sanitize
// again: GPUPP_RESIDENT=0
// again: GPUPP_VERIFY=1
// again: GPUPP_OFFLOAD=off
#include <gpupp.h>
#include <stdio.h>
#include <stdlib.h>

#define N 700

static void show(const char *label, const int *a, int n) {
    long check = 0;
    for (int i = 0; i < n; i++)
        check += (long)a[i] * (1 + i % 11);
    printf("%s: %ld\n", label, check);
}

static void mix(int *to, const int *from, int n, int on_gpu) {
#pragma gpu_launch(if(on_gpu))
    for (int i = 0; i < n; i++)
        to[i] = (from[i] * 7 + i) % 1013;
}

static int leave_by(int way, int *a) {
    for (int round = 0; round < 2; round++) {
#pragma gpu_data(inout(a[0:N]))
        {
            mix(a, a, N, 1);
            if (way == 0)
                return round;
            if (way == 1)
                goto done;
            if (way == 2)
                break;
            if (way == 3)
                continue;
            mix(a + 5, a + 5, 9, 1);
        }
        a[round] = -1;
    }
done:
    return a[0];
}

static void nested(int *a) {
#pragma gpu_data(inout(a[0:N]))
    {
        mix(a, a, N, 1);
        /* Only the outermost region copies, so this `in` loses nothing. */
#pragma gpu_data(in(a[100:200]))
        mix(a + 100, a + 100, 200, 1);
        mix(a + 50, a + 50, 100, 0);
        mix(a, a, N, 1);
    }
    show("nested", a, N);
}

static void swapped(int *a) {
    int *spare = malloc(N * sizeof *spare);
    int *now = a, *next = spare;
#pragma gpu_data(inout(a[0:N]), create(spare[0:N]))
    for (int step = 0; step < 6; step++) {
        mix(next, now, N, 1);
        int *was = now;
        now = next;
        next = was;
    }
    free(spare);
    show("swapped", a, N);
}

static void updated(int *a) {
    int unlisted[4] = {1, 2, 3, 4};
#pragma gpu_data(inout(a[0:N]))
    for (int step = 0; step < 3; step++) {
        mix(a, a, N, 1);
#pragma gpu_update(host(a[N - 2:2], unlisted[0:4]))
        a[0] = a[N - 2] + a[N - 1] + unlisted[step];
#pragma gpu_update(device(a[0:1]))
    }
    show("updated", a, N);
}

static int *begin_copy(const int *a) {
    int *copy = malloc(N * sizeof *copy);
    gpupp_data_begin(a, N * sizeof *a, GPUPP_IN);
    gpupp_data_begin(copy, N * sizeof *copy, GPUPP_OUT);
    mix(copy, a, N, 1);
    gpupp_data_end(a);
    return copy;
}

static void not_lexical(const int *a) {
    int *copy = begin_copy(a);
    gpupp_update_host(copy + 10, 5 * sizeof *copy);
    copy[10] += copy[14];
    gpupp_update_device(copy + 10, sizeof *copy);
    mix(copy, copy, N, 1);
    gpupp_data_end(copy);
    show("not lexical", copy, N);
    free(copy);
}

/* A bound and a reduction's target live in listed memory, and only the device has their values. */
static void values_in_listed_memory(const int *a) {
    struct totals {
        int count;
        long sum;
    } *totals = calloc(1, sizeof *totals);
#pragma gpu_data(inout(totals[0:1]))
    for (int on_gpu = 0; on_gpu <= 1; on_gpu++) {
#pragma gpu_launch
        for (int i = 0; i < 1; i++) {
            totals[i].count += 40;
            totals[i].sum += 1000;
        }
#pragma gpu_launch(if(on_gpu), reduce(+:totals->sum))
        for (int i = 0; i < totals->count; i++)
            totals->sum += a[i];
    }
    printf("totals: %d %ld\n", totals->count, totals->sum);
    free(totals);
}

int main(void) {
    int *a = malloc(N * sizeof *a);
    for (int i = 0; i < N; i++)
        a[i] = i * i % 97;
    for (int way = 0; way < 5; way++) {
        printf("way %d gives %d, ", way, leave_by(way, a));
        show("then", a, N);
    }
    nested(a);
    swapped(a);
    updated(a);
    not_lexical(a);
    values_in_listed_memory(a);
    free(a);
    return 0;
}
