#include <stdio.h>
#include <stdlib.h>

static unsigned *filled(long count, unsigned period) {
    unsigned *values = malloc(count * sizeof *values);
    for (long i = 0; i < count; i++)
        values[i] = (unsigned)(i * 2654435761u >> 7) % period;
    return values;
}

static void show(const char *label, const unsigned *values, long count) {
    unsigned hash = 0;
    for (long i = 0; i < count; i++)
        hash = hash * 31 + values[i];
    printf("%s %08x\n", label, hash);
}
