int a[100], b[100][100];

int leaving(int n) {
#pragma gpu_launch(independent) // expected-note {{remove 'independent'}}
    for (int i = 0; i < n; i++)
        if (a[i])
            goto done; // expected-error {{this 'goto' cannot leave the loop}}
#pragma gpu_launch(collapse = 2) // expected-note {{remove 'collapse'}}
    for (int r = 0; r < n; r++)
        for (int c = 0; c < n; c++)
            if (b[r][c])
                break; // expected-error {{this 'break' cannot leave the loop}}
#pragma gpu_launch
    for (int r = 0; r < n; r++) {
#pragma gpu_loop // expected-note {{use 'continue' to skip one}}
        for (int c = 0; c < n; c++)
            if (b[r][c])
                goto next; // expected-error {{'goto' cannot leave a gpu_loop loop}}
    next:;
    }
done:
    return 0;
}

void entering(int n, int i) {
    if (n == 1)
        goto inside; // expected-error {{'goto' cannot jump into the statement of a gpu_launch}}
    if (n == 2)
        goto listed; // expected-error {{'goto' cannot jump into the statement of a gpu_data}}
#pragma gpu_launch   // expected-note {{would skip this directive}}
    for (i = 0; i < n; i++) {
    inside:
        a[i] = 0;
    }
#pragma gpu_data(inout(a)) // expected-note {{would skip this directive}}
    {
    listed:
        a[0] = 1;
    }
    switch (n) {
    case 0:
#pragma gpu_defaults(block_size = 32) // expected-note {{would skip this directive}}
    {
    case 1: a[0] = 2; // expected-error {{'switch' cannot jump into the statement of a gpu_defaults}}
    }
    }
}

int allowed(int n) {
#pragma gpu_data(inout(a))
    for (;;) {
#pragma gpu_launch
        for (int i = 0; i < n; i++) {
            for (int k = 0; k < n; k++)
                if (b[i][k])
                    break;
            switch (a[i]) {
            case 0: continue;
            case 1: break;
            default: goto store;
            }
        store:
            a[i] = 1;
        }
        if (n > 5)
            return 1;
        break;
    }
    return 0;
}

int until_enough_steps(const unsigned *a, int n) {
    int total = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        for (unsigned x = a[i]; x != 1; x = x % 2 ? 3 * x + 1 : x / 2) // expected-error {{never end}}
            total++;
        if (total > 200)
            return i;
    }
    return -1;
}

int until_enough_counted_steps(const unsigned *a, int n) {
    int total = 0;
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        unsigned x = a[i];
        int steps;
        for (steps = 0; steps < 1000; steps++) {
            if (x == 1)
                break;
            x = x % 2 ? 3 * x + 1 : x / 2;
        }
        total += steps;
        if (total > 200)
            return i;
    }
    return -1;
}
