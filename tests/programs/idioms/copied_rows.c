/* memcpy and memset at a place that a running value decides. */
// sanitize
#include <stdio.h>
#include <string.h>

enum { COUNT = 3000, WIDTH = 7 };
static float rows[COUNT * WIDTH], kept[COUNT * WIDTH];
static char words[COUNT * WIDTH], text[COUNT * (WIDTH + 1)];
static int lengths[COUNT];

static int filter(int n, int width) {
    int count = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        if (rows[i * width] > 2) {
            memcpy(kept + count * width, rows + i * width, width * sizeof *kept);
            count++;
        }
    return count;
}

static long join(int n) {
    long end = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        memcpy(text + end, words + i * WIDTH, lengths[i]);
        end += lengths[i];
    }
    return end;
}

static int decode(int n) {
    int end = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        const int run = lengths[i];
        memset(&text[end], words[i], run);
        end += run;
    }
    return end;
}

static void print_hash(long result) {
    unsigned hash = 0;
    for (int i = 0; i < COUNT * WIDTH; i++)
        hash = hash * 31 + (unsigned)kept[i] + (unsigned)text[i];
    printf("%ld %u\n", result, hash);
}

int main(void) {
    for (int i = 0; i < COUNT * WIDTH; i++) {
        rows[i] = i * 5 % 9;
        words[i] = 'a' + i % 26;
        lengths[i / WIDTH] = i % 8 % WIDTH;
    }
    print_hash(filter(COUNT, WIDTH));
    print_hash(join(COUNT));
    print_hash(decode(COUNT));
}
