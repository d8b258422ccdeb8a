/* Each array is on the stack and exactly as long as its loop needs, so only the subscripts tell its
 * size, and a range that is too long shows under the sanitizer. */
// sanitize
// again: GPUPP_VERIFY=1
#include <stddef.h>
#include <stdio.h>
#include <string.h>

static void fill(int *a, int n) {
    for (int i = 0; i < n; i++)
        a[i] = i * 7 % 31 + 1;
}

static void show(const char *label, const int *a, int n) {
    unsigned hash = 0;
    for (int i = 0; i < n; i++)
        hash = hash * 31 + (unsigned)a[i];
    printf("%s: %08x\n", label, hash);
}

typedef void Loop(int *to, const int *from, int n);

static void try(const char *label, Loop *loop, int to_size, int from_size, int n) {
    int to[to_size], from[from_size];
    fill(to, to_size);
    fill(from, from_size);
    loop(to, from, n);
    show(label, to, to_size);
}

static void convolve(int *to, const int *from, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++)
            to[i] += from[j - i];
}

static void packed_triangle(int *to, const int *from, int n) {
#pragma gpu_launch(collapse = 2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            to[i * (i + 1) / 2 + j] = from[i] - from[j];
}

static int clamp(int x, int low, int high) {
    if (x < low)
        return low;
    return x > high ? high : x;
}

static void blur(int *to, const int *from, int n) {
#pragma gpu_launch(collapse = 2)
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
            int sum = 0;
            for (int dy = -2; dy <= 2; dy++)
                for (int dx = -2; dx <= 2; dx++)
                    sum += from[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
            to[y * n + x] = sum;
        }
}

static void periodic_interior(int *to, const int *from, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        int left = i == 0 ? n - 1 : i - 1;
        if (i == 0 || i == n - 1)
            continue;
        to[i - 1] = from[left] + from[i + 1];
    }
}

static void walk_rows(int *to, const int *from, int n) {
#pragma gpu_launch
    for (int row = 0; row < n; row++) {
        const int *p = from + row * 10, *end = p + 7;
        int left = 3;
        while (p != end)
            to[row] += *p++;
        while (left--)
            to[row] -= *p++;
    }
}

static void tiles(int *to, const int *from, int n) {
#pragma gpu_launch
    for (size_t start = 0; start < (size_t)n; start += 8)
        for (size_t i = start; i < (start + 8 < (size_t)n ? start + 8 : (size_t)n); i++)
            to[i] = from[i / 2] + from[i >> 2];
}

static void unsigned_matrix(int *to, const int *from, int n) {
    unsigned size = (unsigned)n;
#pragma gpu_launch(collapse = 2)
    for (unsigned i = size; i > 0; i--)
        for (unsigned j = 0; j < size; j++)
            to[(i - 1) * size + j] = from[j * size + i - 1];
}

static void flattened(int *to, const int *from, int n) {
#pragma gpu_launch
    for (int cell = 0; cell < n * n; cell++) {
        int y = cell / n, x = cell % n;
        to[y * n + x] = from[y];
    }
}

static void copy_rows(int *to, const int *from, int n) {
#pragma gpu_launch
    for (int row = 0; row < n; row++)
        memcpy(&to[(n - 1 - row) * 5], from + row * 6, 5 * sizeof *to);
}

static void addresses_as_numbers(int *to, const int *from, int n) {
    const int *end = from + n;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        to[i] = from[i] + (int)((size_t)end - (size_t)&from[i]);
}

static void between_pointers(int *to, const int *from, int n) {
    const int *end = from + n;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (const int *p = from + i; p < end; p++)
            to[i] += *p + (int)(end - p);
}

static void copy_or_double(int *to, const int *from, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        to[i] = to != from ? from[i] : 2 * to[i];
}

static void double_in_place(int *to, const int *from, int n) {
    (void)from;
    copy_or_double(to, to, n);
}

static void no_trips_and_no_step(int *to, const int *from, int n) {
    const int step = from[0] - 1;
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        for (int j = 0; j != 4 * step; j += step)
            to[i] = j;
}

int main(void) {
    try("no trips and no step", no_trips_and_no_step, 10, 1, 10);
    try("copy", copy_or_double, 25, 25, 25);
    try("double in place", double_in_place, 25, 1, 25);
    try("convolve", convolve, 40, 40, 40);
    try("packed triangle", packed_triangle, 210, 20, 20);
    try("blur", blur, 144, 144, 12);
    try("periodic interior", periodic_interior, 28, 30, 30);
    try("walk rows", walk_rows, 9, 90, 9);
    try("tiles", tiles, 45, 23, 45);
    try("unsigned matrix", unsigned_matrix, 121, 121, 11);
    try("flattened", flattened, 49, 7, 7);
    try("copy rows", copy_rows, 50, 59, 10);
    try("addresses as numbers", addresses_as_numbers, 20, 20, 20);
    try("between pointers", between_pointers, 33, 33, 33);
    return 0;
}
