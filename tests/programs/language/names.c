/* Names that C++, CUDA, the headers or gpupp itself would claim, and names that C keeps apart. */
#include <stdio.h>

double floor(double);
#define N 64
#define FP_ZERO 3
#define M_PI 3.25

typedef int bool;
typedef double real;
typedef struct {
    int x, y;
} dim3;
enum { false, true, EOF_MARK, EDOM };

struct point {
    int class, unix_, new, new_;
};
typedef long point; /* not the struct */
struct sample {
    real real;
    struct sample *sample;
    dim3 dim3;
};
struct floor {
    int level;
};

static int shade = 5, errno_like[2] = {7, 8};
static int add_shade(int v) { return v + shade++ * 0; }
static int read_shade(int v) { return v + shade + errno_like[v & 1]; }
static int round(int v) { return v + 100; }
static int lround(int v) { return v + 200; }
static int max(short a, short b) { return a > b ? a : b; }
static int größe(int länge) { return 2 * länge; }
static int price$(int $cents) { return $cents + 1; }
static int gpupp_stop(int gpupp, int Variant) { return gpupp - Variant; }
static int cell(int v) {
    struct cell {
        int cell;
    } cell = {v};
    return cell.cell + 1;
}
static int first_table(int k) {
    static const int table[] = {1, 2, 3};
    return table[k % 3];
}
static int second_table(int k) {
    static const int table[] = {10, 20, 30};
    typedef char real;
    return table[k % 3] + (real)(k + 250);
}

static long result[N][6];

int main(void) {
    int work = 1, launch = 2, site = 3, INT_MAX = 4, size_t_ = 5, α = 6;
    add_shade(0);
#pragma gpu_launch
    for (int this = 0; this < N; this ++) {
        struct point p = {this, 1, 2, 3};
        point q = p.class + p.unix_ + p.new *p.new_;
        struct sample sample = {this / 4.0, 0, {this, 2}};
        struct floor top = {(int)floor(sample.real)};
        bool not = this % 3; // a comment that ends in a backslash \

        int __x = 1, _Y = 2, operator= not + true + EDOM, sqrt = 3;
        result[this][0] = q + top.level + sample.dim3.x + __x + _Y + operator+ sqrt;
        result[this][1] =
            round(this) + lround(this) + max(this * 1024, 5) + größe(α) + price$(this);
        result[this][2] = gpupp_stop(work, launch) + site + INT_MAX + size_t_ + FP_ZERO * M_PI;
        result[this][3] = cell(this) + first_table(this) + second_table(this);
        result[this][4] = __builtin_sqrt(this * this) + sqrt;
        for (int k = 0; k < 2; k++) {
            int k = read_shade(this);
            {
                int this = k + 1;
                k = this;
            }
            if (k > 40)
                goto delete;
            result[this][5] += k;
            delete :;
        }
#undef FP_ZERO
#define FP_ZERO 30
        result[this][2] += FP_ZERO;
    }
    for (int i = 0; i < N; i += 7)
        for (int k = 0; k < 6; k++)
            printf("%ld%c", result[i][k], k < 5 ? ' ' : '\n');
    return 0;
}
