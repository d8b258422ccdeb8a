/* Pointers that travel through tables, local arrays, results, recursion and struct copies. */
// sanitize
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 60

typedef struct {
    int *begin, *end;
    const char *name;
} Span;

typedef struct {
    double mass;
    int *owner; /* copied, but never followed */
} Particle;

static int *numbers(int count, int seed) {
    int *a = malloc((size_t)count * sizeof *a);
    for (int k = 0; k < count; k++)
        a[k] = (k * 7 + seed) % 23;
    return a;
}

static int sum_halves(const int *a, int count) {
    return count == 1 ? *a
                      : sum_halves(a, count / 2) + sum_halves(a + count / 2, count - count / 2);
}

static void choose(int which, int *first, int *second, int **chosen) {
    *chosen = which % 3 ? first : second;
}

static long length_of(const char *text, int n) {
    long total = 0;
#pragma gpu_launch(reduce(+ : total))
    for (int i = 0; i < n; i++)
        total += (long)strlen(text) + (strcmp(text, "tail") == 0);
    return total;
}

int main(void) {
    int *a = numbers(N, 1), *b = numbers(N, 2), *c = numbers(N, 3);
    Span *spans = malloc(N * sizeof *spans);
    int **places = malloc(N * sizeof *places);
    Particle *old = malloc(N * sizeof *old), *new = malloc(N * sizeof *new);
    for (int i = 0; i < N; i++) {
        spans[i] = (Span){b + i / 2, b + i, i % 2 ? "odd" : (const char *)1};
        places[i] = a + i * 7 % N;
        old[i] = (Particle){i, c + i};
    }

    long sum = 0;
#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < N; i++) {
        for (const int *p = spans[i].begin; p != spans[i].end; p++)
            sum += *p;
        sum += 100 * (places[i] - a);
        new[i] = old[N - 1 - i];
    }
    printf("%ld %.0f %d\n", sum, new[3].mass, new[3].owner == c + N - 4);

#pragma gpu_launch(reduce(+ : sum))
    for (int i = 0; i < N; i++) {
        const int *all[] = {a, b, c};
        int *x = a, *y = b, *chosen;
        for (int turn = 0; turn < i % 4; turn++) {
            int *kept = x;
            x = y;
            y = turn == 1 ? c : kept;
        }
        choose(i, x, y, &chosen);
        sum += all[i % 3][i] + 3 * chosen[i] + sum_halves(c, i + 1);
    }
    printf("%ld %ld\n", sum, length_of("a literal's tail" + 12, 5));
    free(a);
    free(b);
    free(c);
    free(spans);
    free(places);
    free(old);
    free(new);
    return 0;
}
