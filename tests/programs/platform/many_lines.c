/* No line is lost, however many a launch prints, and each is formatted as on the host. */
// backends: cuda emu
// sanitize
#include <math.h>
#include <stdio.h>

static void line(int i) { printf("%d\n", i < 0); }

int main(int count, char **words) {
    const char unended[3] = {'a', 'b', 'c'};
    (void)words;
#pragma gpu_launch
    for (int i = 0; i < 400000; i++)
        line(i);
    puts("between");
#pragma gpu_launch
    for (int i = 0; i < count; i++)
        printf("%F|%.3s|%-*s|%5.2s|%%|%c|%hhu|%hd|%lld|%#zx|%s|12345678\n", (double)INFINITY,
               unended, 9 + i, "eight ch", unended, 'x', 257 + i, -2 - i, -5LL, sizeof unended, "");
}
