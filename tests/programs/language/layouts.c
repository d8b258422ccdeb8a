/* Records keep the host's layout, whatever gave it to them. */
// sanitize
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 40

struct __attribute__((packed)) tight {
    char tag;
    double value;
    uint16_t count;
    unsigned wide : 27, rest : 9;
};
#pragma pack(push, 2)
struct paired {
    char tag;
    long value;
    struct {
        char a;
        int b;
    };
    int bits : 20, more : 20;
};
#pragma pack(pop)
typedef double wide_double __attribute__((aligned(32)));
struct roomy {
    char tag;
    _Alignas(16) short count;
    wide_double value;
};
struct __attribute__((aligned(64))) line {
    int value;
};
struct flags {
    unsigned a : 3, : 0, b : 5, : 7, c : 1;
    _Bool on : 1;
    long big : 40;
    char after;
    int : 9;
};
struct mixed {
    long double untouched;
    int (*callback)(int);
    const int id;
    FILE *log;
    float x;
};
union vector {
    float v[3];
    struct {
        float x, y, z;
    };
    char tag;
};
struct tagged {
    int kind;
    union {
        char small;
        double real;
        struct {
            short lo, hi;
        };
    };
};
struct list {
    int count;
    short items[];
};
struct nested {
    struct {
        int a[2][2];
        struct tagged t;
    } inner[2];
    volatile int seen;
};

static struct tight tight[N];
static struct paired paired[N];
static struct roomy roomy[N];
static struct line lines[N];
static struct flags flags[N];
static struct mixed mixed[N];
static union vector vectors[N];
static struct nested nested[N];
static volatile struct tagged shared[N];

static const struct tagged table[] = {{1, {'a'}}, {2, {.real = 2.5}}, {.hi = 7, .kind = 3}, {0}};

static void dump(const char *name, const void *object, size_t size) {
    unsigned hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + ((const unsigned char *)object)[i];
    printf("%s %zu %08x\n", name, size, hash);
}
#define DUMP(array) dump(#array, array, sizeof array)

int main(void) {
    struct list *list = malloc(sizeof *list + N * sizeof list->items[0]);
    list->count = N;
    struct tight *limits = calloc(1, sizeof *limits);
    limits->count = N - 1;
    limits->rest = 1;

#pragma gpu_launch
    for (int i = limits->rest; i < limits->count; i++) {
        tight[i].tag = 't', tight[i].value = i / 8.0, tight[i].count = -i;
        tight[i].wide = i * 99991, tight[i].rest = ~i;
        paired[i].value = -i, paired[i].b = i, paired[i].bits = -i, paired[i].more = i << 9;
        roomy[i].count = i, roomy[i].value = i, lines[i].value = i + offsetof(struct roomy, value);
    }
#pragma gpu_launch
    for (int i = 0; i < list->count; i++) {
        struct flags f = {i, i + 1, 1, i & 2, -i * 1000000007L, 'z'};
        flags[i].a = f.a, flags[i].b = f.b, flags[i].c = f.c, flags[i].big = f.big;
        flags[i].after = f.after + (f.a - 4 < 0) + ((i & 1 ? f.a : f.b) - 4 < 0) + f.on++;
        flags[i].on = f.on--;
        mixed[i].x = mixed[i].id + i + (mixed[i].callback == NULL);
        list->items[i] = i * 3;

        union vector v = {.x = i, .z = -i}, zero = {0};
        vectors[i] = i % 2 ? v : (union vector){{zero.y, v.v[0], v.z}};

        struct tagged t = table[i % 4];
        shared[i] = t;
        t = shared[i];
        nested[i].inner[1].a[1][0] = t.kind == 1 ? t.small : t.kind == 2 ? t.real * 2 : t.hi;
        nested[i].inner[i % 2].t.lo = i;
        nested[i].seen += sizeof(struct nested);
    }
    DUMP(tight), DUMP(paired), DUMP(roomy), DUMP(lines), DUMP(flags), DUMP(mixed);
    DUMP(vectors), DUMP(nested);
    dump("list", list->items, N * sizeof list->items[0]);
    free(list);
    free(limits);
    return 0;
}
