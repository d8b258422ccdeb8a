/* The plainest launch: no clause, and ranges that the subscripts show. */
void saxpy(int n, float a, const float *x, float *y) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}
