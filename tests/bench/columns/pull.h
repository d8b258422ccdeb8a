/* One body's share of the n-body step, which every column calls. */
#pragma once

#include <math.h>

#ifdef __CUDACC__
__device__
#endif
    static inline void
    pull_on_body(int i, int n, const float *x, const float *y, const float *z,
                 float *acceleration) {
    float along_x = 0, along_y = 0, along_z = 0;
    for (int j = 0; j < n; j++) {
        float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        float squared = dx * dx + dy * dy + dz * dz + 1;
        float weight = 1 / (squared * sqrtf(squared));
        along_x += dx * weight;
        along_y += dy * weight;
        along_z += dz * weight;
    }
    acceleration[i] = along_x;
    acceleration[n + i] = along_y;
    acceleration[2 * n + i] = along_z;
}
