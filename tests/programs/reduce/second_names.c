/* What a launch reads or stores only once must not change under another name. */
// stdout: 'p->sum' and 'q->sum' are the same memory
// stdout: 'p->sum' and 'whole.sum' are the same memory
// stdout: '*high' and '*low' are the same memory
// stdout: '*low' and 'limit' are the same memory
// stdout: '*low' and 'to' are the same memory
// stdout: the loop overwrites 'count[1]' through 'to'
// stdout: 36 36 8
#include <gpupp.h>

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

enum { N = 8 };

struct total {
    int sum, weight;
};

struct total whole = {0, 1};
static int a[N + 1];

static void add_up(struct total *p, const struct total *q) {
#pragma gpu_launch(reduce(+ : p->sum))
    for (int i = 0; i < N; i++)
        p->sum += (i + 1) * q->weight + q->sum + whole.sum;
}

static void add_twice(int *low, int *high, const int *limit, int *to) {
#pragma gpu_launch(reduce(+ : *low, *high))
    for (int i = 0; i < N; i++) {
        *low += i + *limit;
        *high += 1;
        to[i] = i;
    }
}

static void clear(int *to, const int *count) {
#pragma gpu_launch
    for (int i = 0; i < count[1]; i++)
        to[i] = 0;
}

static jmp_buf resume;

static void show_error(const char *message, void *context) {
    (void)context;
    const char *text = strchr(message, ' ') + 1;
    printf("%.*s\n", (int)strcspn(text, ","), text);
    longjmp(resume, 1);
}

#define ATTEMPT(call)                                                                              \
    if (!setjmp(resume))                                                                           \
    call

int main(void) {
    static struct total mine, other = {0, 1};
    static int low, high, one = 1;
    /* Through pointers, so that the compiler cannot tell. */
    void (*const volatile up)(struct total *, const struct total *) = add_up;
    void (*const volatile twice)(int *, int *, const int *, int *) = add_twice;
    gpupp_set_error_handler(show_error, NULL);
    ATTEMPT(up(&mine, &mine));
    ATTEMPT(up(&whole, &other));
    ATTEMPT(twice(&low, &low, &one, a));
    ATTEMPT(twice(&low, &high, &low, a));
    ATTEMPT(twice(a + 3, &high, &one, a));
    a[1] = N;
    ATTEMPT(clear(a, a));

    up(&mine, &other);
    twice(a + N, &high, &one, a);
    clear(a, a + 3);
    printf("%d %d %d\n", mine.sum, a[N], high);
    return 0;
}
