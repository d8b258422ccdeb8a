/* Inner loops are spread however they count, and leave the serial values in their variables. */
// sanitize
// stderr: teams \S+:26
// stderr: teams \S+:39
// stderr: teams \S+:57
// stderr: teams \S+:65
// stderr: teams \S+:73
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 3 * 1100 + 8 };
static float a[MOST], b[MOST], out[MOST];
static long marks[MOST];

static float dot(const float *x, const float *y, unsigned n, long *left) {
    static const float scale[] = {1, 2};
    float s = 0;
    while (n--)
        s += *x++ * *y++;
    *left = n;
    return s * scale[n & 1];
}

static void walking(int m, int n) {
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        const float *from = a + i * n, *end = from + n;
        float *to = out + i * n;
        const float s = dot(from, b, n, &marks[2 * i]);
        while (from != end)
            *to++ = *from++ - s;
        marks[2 * i + 1] = to - out;
    }
}

static void counting(int m, int n) {
    int j, k;
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        float s = 0;
        for (j = 0; j + 3 < n; j += 4)
            s += a[i * n + j] * a[i * n + j + 3];
        for (; j < n; j++)
            s += a[i * n + j];
        for (j = n, k = i * n; --j >= 0; k++) {
            if (b[j] < 0)
                continue;
            out[k] = s * b[j];
        }
        marks[i] = 10000L * j + k;
    }
}

static void one_running_index(int m, int n) {
    size_t at = 2;
#pragma gpu_launch
    for (int i = 0; i < m; i++)
        for (size_t j = n; j-- > 0;)
            out[at++] = a[i * n + j];
    marks[0] = (long)at;
}

static void bulk(int m, int n) {
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        memset(marks + i * n, 0xfe, n / 2 * sizeof *marks);
        memcpy(&out[i * n], a + (m - 1 - i) * n, sizeof(float) * n);
    }
}

static void components(int m, int n) {
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        struct {
            float x, y;
        } force = {1, 2};
        float moment[3] = {0};
        int has_large = 0, c;
        for (int j = 0; j < n; j++) {
            force.x += a[i * n + j];
            force.y -= a[i * n + j] * b[j];
            for (c = 0; c < 3; c++)
                moment[c] += a[i * n + j] * b[j + c];
            if (a[i * n + j] > 0.99f)
                has_large = 7;
        }
        out[i] = force.x * force.y + moment[i % 3];
        marks[i] = has_large;
    }
}

/* Each second loop only looks even: it skips a step, changes its bound, or wraps round. */
static void uneven(int m, int n) {
#pragma gpu_launch
    for (int i = 0; i < m; i++) {
        int j = 0, kept = 0, end = n, sum = 0;
        while (j < n)
            out[i * n + j++] = b[i];
        for (j = 0; j < n; j++) {
            if (a[i * n + j] < 0)
                continue;
            sum += kept++;
        }
        for (j = 0; j != end && j < n; j++)
            end -= b[j] > 0;
        for (unsigned u = n - 1; u < (unsigned)n; u--)
            sum += b[u] > 0;
        for (unsigned char byte = 250; byte != 3; byte++)
            sum += byte;
        marks[i] = sum + kept + end + j;
    }
}

static void show(const char *name, void (*nest)(int, int)) {
    static const int sizes[][2] = {{0, 4}, {2, 0}, {1, 1}, {37, 21}, {3, 1099}};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        memset(out, 0, sizeof out);
        memset(marks, 0, sizeof marks);
        nest(sizes[s][0], sizes[s][1]);
        unsigned long hash = 0;
        for (int k = 0; k < MOST; k++) {
            unsigned bits;
            memcpy(&bits, &out[k], sizeof bits);
            hash = hash * 31 + bits + 7 * (unsigned long)marks[k];
        }
        printf("%s %zu: %lx\n", name, s, hash);
    }
}

int main(void) {
    for (int k = 0; k < MOST; k++) {
        a[k] = (float)(k * 7919 % 2003) / 1001 - 1;
        b[k] = (float)(k * 104729 % 1009) / 504 - 1;
    }
    show("walking", walking);
    show("counting", counting);
    show("one_running_index", one_running_index);
    show("bulk", bulk);
    show("components", components);
    show("uneven", uneven);
    return 0;
}
