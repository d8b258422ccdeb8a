static int calls; // expected-note {{remove 'static'}}
static const int weights[3] = {1, 2, 3};

int counted(int i) { return i + calls; } // expected-note {{the call leads here, in 'counted'}}
int weighted(int i) { return weights[i % 3]; }
void count(void) { calls++; }
