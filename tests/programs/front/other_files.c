/* Functions, tables, variables and structs that another input defines. */
// flags: parts/shapes.c
#include <stdio.h>

struct shape {
    int sides;
    double length;
};
struct hidden {
    double only_here;
};

extern const int weights[];
double perimeter(const struct shape *shape);
int unprototyped();

static int offset(void) { return 1000; }

int main(void) {
    struct hidden hidden = {0.5};
    double out[20];
#pragma gpu_launch
    for (int i = 0; i < 20; i++) {
        struct shape shape = {3 + i % 4, i + hidden.only_here};
        out[i] = perimeter(&shape) + weights[i % 4] + offset() + unprototyped(i);
    }
    for (int i = 0; i < 20; i++)
        printf("%g\n", out[i]);
    return 0;
}
