/* A nest that holds several products, or a product and other work, is tiled in parts. */
// sanitize
// stderr: tiles \S+:20 .*parts=2
// stderr: tiles \S+:32 .*parts=3
// stderr: tiles \S+:56 .*parts=3
// stderr: tiles \S+:69 .*parts=2
// stderr: tiles \S+:84 .*parts=1
#include <stdio.h>
#include <stdlib.h>

enum { HIDDEN = 70 };

typedef struct {
    int n, in, out;
    float *x, *w, *dy, *dx, *dw, *db;
} Layer;

/* Its sums across samples may be reordered, so main gives it whole numbers. */
static void backward(const Layer *l) {
#pragma gpu_launch
    for (int s = 0; s < l->n; s++)
        for (int o = 0; o < l->out; o++)
            for (int i = 0; i < l->in; i++) {
                l->dx[s * l->in + i] += l->w[o * l->in + i] * l->dy[s * l->out + o];
                l->dw[o * l->in + i] += l->x[s * l->in + i] * l->dy[s * l->out + o];
            }
}

static void with_bias(const Layer *l) {
    const int n = l->n, in = l->in, out = l->out;
    float *x = l->x, *w = l->w, *dy = l->dy, *dx = l->dx, *dw = l->dw, *db = l->db;
#pragma gpu_launch
    for (int s = 0; s < n; s++)
        for (int o = 0; o < out; o++) {
            const float d = dy[s * out + o];
            db[o] += d;
            for (int i = 0; i < in; i++) {
                dx[s * in + i] += w[o * in + i] * d;
                dw[o * in + i] += x[s * in + i] * d;
            }
        }
}

static void apply(int in, int out, const float *w, const float *from, float *to) {
    for (int o = 0; o < out; o++) {
        float sum = 0;
        for (int i = 0; i < in; i++)
            sum += w[o * in + i] * from[i] / 3;
        to[o] = sum;
    }
}

static void two_layers(const Layer *l) {
    const int n = l->n, in = l->in;
    float *x = l->x, *w = l->w, *v = l->dw, *y = l->dx;
#pragma gpu_launch
    for (int s = 0; s < n; s++) {
        float hidden[HIDDEN];
        apply(in, HIDDEN, w, x + s * in, hidden);
        for (int h = 0; h < HIDDEN; h++)
            hidden[h] = hidden[h] > 0 ? hidden[h] : 0;
        apply(HIDDEN, in, v, hidden, y + s * in);
    }
}

static void in_place(const Layer *l) {
    const int n = l->n, in = l->in;
    float *x = l->dx, *w = l->w, *row = l->db;
#pragma gpu_launch
    for (int s = 0; s < n; s++) {
        for (int o = 0; o < in; o++) {
            row[o] = 0;
            for (int i = 0; i < in; i++)
                row[o] += x[s * in + i] * w[i * in + o] / 7;
        }
        for (int o = 0; o < in; o++)
            x[s * in + o] = row[o];
    }
}

static void complex_product(const Layer *l) {
    const int n = l->n, in = l->in / 2, out = l->out;
    float *x = l->x, *w = l->w, *y = l->dy;
#pragma gpu_launch
    for (int s = 0; s < n; s++)
        for (int o = 0; o < out; o++) {
            float re = 0, im = 0;
            for (int i = 0; i < in; i++) {
                const float *p = &x[2 * (s * in + i)], *q = &w[2 * (o * in + i)];
                re += p[0] * q[0] - p[1] * q[1];
                im += p[0] * q[1] + p[1] * q[0];
            }
            y[s * out + o] = re / 3 + im * im;
        }
}

/* A variable passes from the first product to the second. */
static void joined(const Layer *l) {
    const int n = l->n, in = l->in, out = l->out;
    float *x = l->x, *w = l->w, *y = l->dy, *z = l->dx;
#pragma gpu_launch
    for (int s = 0; s < n; s++) {
        float sum = 1;
        for (int o = 0; o < out; o++) {
            sum = 0;
            for (int i = 0; i < in; i++)
                sum += x[s * in + i] * w[o * in + i];
            y[s * out + o] = sum;
        }
        for (int i = 0; i < in; i++)
            z[s * in + i] = sum;
    }
}

int main(void) {
    enum { ROOM = 1100 * 100 };
    void (*const all[])(const Layer *) = {backward, with_bias,       two_layers,
                                          in_place, complex_product, joined};
    const int sizes[][3] = {{1031, 67, 45}, {3, 5, 2}, {520, 0, 33}, {520, 33, 0}};
    for (size_t which = 0; which < sizeof all / sizeof *all; which++)
        for (size_t size = 0; size < sizeof sizes / sizeof *sizes; size++) {
            float *arrays[6];
            for (int k = 0; k < 6; k++) {
                arrays[k] = malloc(ROOM * sizeof(float));
                for (int at = 0; at < ROOM; at++)
                    arrays[k][at] = (float)((at * 7 + k) % 11 - 5);
            }
            all[which](&(Layer){sizes[size][0], sizes[size][1], sizes[size][2], arrays[0],
                                arrays[1], arrays[2], arrays[3], arrays[4], arrays[5]});
            unsigned hash = 0;
            for (int k = 0; k < 6; k++) {
                for (size_t at = 0; at < ROOM * sizeof(float); at++)
                    hash = hash * 33 + ((unsigned char *)arrays[k])[at];
                free(arrays[k]);
            }
            printf("%zu %zu %08x\n", which, size, hash);
        }
}
