/* Formats that a device's printf lacks. One iteration prints, so the order is fixed. */
// backends: cuda emu hip
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

#define EIGHT(text) text text text text text text text text
#define FOUR(k) k, k + 1, k + 2, k + 3

static const char format[] = "%s %5.1f%%\n";

int main(void) {
    const char *label = "label";
    int width = 9;
#pragma gpu_launch
    for (int i = 0; i < 100; i++) {
        if (i != 42)
            continue;
        size_t size = (size_t)i << 33;
        ptrdiff_t offset = -i;
        printf("%zu %td %jd %zx %" PRId64 "\n", size, offset, (intmax_t)-size, size, (int64_t)i);
        printf("%hhd %hhu %hd %c %lld %lu\n", i * 5, -i, i * 1000, i + 23, -1LL - i, 3UL);
        printf("[%*d] [%-*.*f] [%.*s] [%+08.2e] [%#o]\n", width, i, width, 2, i / 8.0f, 3, label,
               i * 1e9, i);
        printf(format, label, i / 3.0);
        printf("100%% \"quoted\" \\ größe\n");
        printf(EIGHT("%d %d %d %d %d ") "\n", FOUR(i), FOUR(1), FOUR(2), FOUR(3), FOUR(4), FOUR(5),
               FOUR(6), FOUR(7), FOUR(8), FOUR(i));
        puts("50%d");
        putchar('x');
        putchar('\n');
    }
    return 0;
}
