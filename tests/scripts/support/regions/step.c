#include "unseen.h"

void step(unsigned *values) {
#pragma gpu_launch
    for (int i = 0; i < CELLS; i++)
        values[i] = values[i] * 3 + i;
}
