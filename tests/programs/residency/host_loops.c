/* Host loops between launches, whose guards are hoisted. In several, a bound or a pointer changes in
 * a way that the loop's own text does not show. */
// again: GPUPP_RESIDENT=0
// again: GPUPP_VERIFY=1
// sanitize
#include "parts/helpers.h"

#include <stdint.h>
#include <string.h>

enum { N = 3000, ROWS = 30, COLUMNS = N / ROWS };

typedef struct Node {
    long *values;
    int count;
    struct Node *next;
} Node;

static long a[N], *b, *chosen, *rows[ROWS];
static int order[N], limit;

static void stir(const char *label) {
    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < N; i++) {
        sum += (a[i] + 3 * b[i]) * (i % 17 + 1);
        a[i] = (a[i] * 5 + i) % 10007;
        b[i] = (b[i] * 3 + a[i]) % 10009;
        order[i] = (order[i] + i * 7 + 1) % N;
    }
    printf("%s: %ld\n", label, sum);
}

static void raise_limit(void) { limit += limit < 2000 ? 3 : 0; }

static void raise_limit_in_loop(void) {
    for (int k = 0; k < 3; k++)
        limit += limit < 2000;
}

static long *either(int which) {
    while (which > 1)
        which -= 2;
    return which ? a : b;
}

static void changing_bounds(int *bound, Node *node, Node *alias) {
    limit = 5;
    for (int i = 0; i < limit; i++) {
        a[i] += b[i];
        *bound += *bound < 2000 ? 2 : 0;
    }
    stir("through a pointer");
    limit = 5;
    for (int i = 0; i < limit; i++, raise_limit())
        a[i]++;
    stir("in a callee");
    limit = 5;
    for (int i = 0; i < limit; i++, raise_limit_in_loop())
        b[i]++;
    stir("in a callee that loops");
    for (int i = 0; i < node->count; i++) {
        node->values[i] -= 1;
        alias->count += alias->count < 1500 ? 2 : 0;
    }
    stir("through an alias");
    int at = 0;
    for (int i = 0; i < 3; i++) {
        at = 1;
        sscanf("2500", "%d", &at);
        a[at + i] = 1;
    }
    stir("in the library");
}

static void changing_pointers(long **slot, Node *node, Node *alias) {
    chosen = a;
    for (int i = 0; i < 100; i++) {
        chosen[i] += 5;
        *slot = b;
    }
    stir("a global pointer");
    for (int i = 0; i < 100; i++) {
        node->values[i] += 5;
        alias->values = i % 2 ? a : b;
    }
    stir("a member");
    long *p = a, *q = b;
    for (int i = 0; i < 100; i++) {
        p[i] += q[N - 1 - i];
        SWAP(p, q);
    }
    stir("swapped");
    for (int i = 0; i < 100; i++)
        either(i)[i * 20]++;
    stir("returned");
    for (Node *each = node; each; each = each->next)
        each->values[each->count]++;
    stir("a list");
}

static void subscripts(unsigned back, size_t no_limit, const int *absent, int stride) {
    for (unsigned i = 1; i < 50; i++)
        b[i + back] += b[N - i];
    stir("wrapping");
    for (size_t i = 0; i < no_limit; i++)
        if (b[i]++ % 1000 == 7 || i == N - 1)
            break;
    stir("left early");
    for (int i = 0; i < 40; i++)
        if (absent)
            b[*absent + i / *absent] = 0;
        else
            b[N - 1 + i * stride] = i;
    stir("backwards");
    for (int i = 0; i < N; i += 9)
        b[order[i]] += a[order[order[i]]];
    stir("indirect");
    for (int r = 0; r < ROWS; r++)
        for (int c = r; c < COLUMNS; c++)
            rows[r][c] ^= r;
    stir("rows");
    long(*matrix)[stride + 107] = (long(*)[stride + 107]) b;
    for (int r = 1; r < ROWS; r += 2)
        for (int c = 0; c < COLUMNS; c++)
            matrix[r][c] = matrix[r - 1][c];
    stir("variable rows");
}

static void overwrites(long *to, const long *from, int count) {
    for (int i = 0; i < count; i++)
        to[i] = from[count - 1 - i];
    stir("its own reverse");
    for (int i = 0; i < count; i++)
        to[i] = sum_of(from + i, 2) % 100;
    stir("read by a header");
    for (int i = 0; i < count; i++) {
        if (i == 70)
            return;
        to[i] = i;
    }
}

static void jumps(int start) {
    int i = 0;
    switch (start % 3) {
        do {
        case 0:
            a[i++] += 1;
            stir("case 0");
            /* fall through */
        case 1:
            a[i++] += 2;
            /* fall through */
        default: b[i++] += a[2000];
        } while (i < 7);
    }
    stir("after the switch");
    i = 2000;
    goto inside;
    for (i = 0; i < 2100; i++) {
    inside:
        b[i] += a[i];
    }
}

int main(void) {
    b = calloc(N, sizeof *b);
    for (int r = 0; r < ROWS; r++)
        rows[r] = (r % 2 ? a : b) + r * COLUMNS;
    Node last = {b, 2999, NULL}, node = {a, 4, &last};
    stir("start");
    changing_bounds(&limit, &node, &node);
    changing_pointers(&chosen, &node, &node);
    subscripts(-1U, SIZE_MAX, NULL, -7);
    overwrites(b, b, 500);
    stir("returned early");
    for (int start = 0; start < 3; start++)
        jumps(start);
    stir("end");
    free(b);
    return 0;
}
