/* Pointers that cannot be followed or stored, and data clauses that do not fit the loop. */
struct node {
    int value;
    struct node *next;
};

struct box {
    void *payload;
    union {
        int *whole;
        float *real;
    } as;
    double *samples;
};

static int last_value(const struct node *node) {
    while (node->next) // expected-error {{'struct node' is a recursive type}}
        node = node->next;
    return node->value;
}

void follow(struct node *nodes, struct box *boxes, long *addresses, int *out, int n) {
    // expected-note@+1 {{reached from this gpu_launch}}
#pragma gpu_launch // expected-note {{link it by index}}
    for (int i = 0; i < n; i++)
        out[i] = last_value(&nodes[i]);

#pragma gpu_launch // expected-note {{link it by index}}
    for (int i = 0; i < n; i++)
        out[i] = *(int *)boxes[i].payload; // expected-error {{a 'void *' member}}

#pragma gpu_launch // expected-note {{link it by index}}
    for (int i = 0; i < n; i++)
        out[i] = boxes[i].as.whole[0]; // expected-error {{a pointer in a union}}

#pragma gpu_launch // expected-note {{link it by index}}
    for (int i = 0; i < n; i++)
        out[i] = *(int *)addresses[i]; // expected-error {{made from an integer}}

#pragma gpu_launch
    for (int i = 0; i < n; i++)
        out[i] = nodes[i].value + (nodes[i].next != 0) + (int)boxes[i].samples[0];
}

void store(double **rows, double *cells, struct box *to, const struct box *from, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        // expected-note@+1 {{store an index instead}}
        rows[i] = cells + i * n; // expected-error {{'rows[i]' stores a pointer}}

#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        // expected-note@+1 {{copy the other members one by one}}
        to[i] = from[i]; // expected-error {{stores the pointer 'to[].samples'}}
        cells[i] = from[i].samples[0];
    }

#pragma gpu_launch
    for (int i = 0; i < n; i++)
        to[i] = from[n - 1 - i];

#pragma gpu_launch
    for (int i = 0; i < n; i++)
        // expected-note@+1 {{store an index instead}}
        ((long *)rows)[i] = (long)&cells[i]; // expected-error {{stores a pointer}}
}

static void clear(double *cell) {
    *cell = 0; // expected-error {{the loop writes 'box->samples', but 'in' would not copy}}
}

void clauses(struct box *box, double *a, double *unused, int n) {
#pragma gpu_launch(in(box->samples[0:n])) // expected-note {{list it as 'inout'}}
    for (int i = 0; i < n; i++)
        clear(box->samples + i);

#pragma gpu_launch(in(unused[0:n]), in(box[0:1])) // expected-warning {{does not use 'unused'}}
    for (int i = 0; i < n; i++)
        a[i] = box->samples[i];
}
