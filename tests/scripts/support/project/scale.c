#include "scale.h"

void scale(int n, long *values) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        values[i] *= FACTOR;
}
