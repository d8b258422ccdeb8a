#include "unseen.h"

unsigned hash_of(const unsigned *values, int count) {
    unsigned hash = 0;
    for (int i = 0; i < count; i++)
        hash = hash * 31 + values[i];
    return hash;
}

void bump(unsigned *values, int count) {
    for (int i = 0; i < count; i++)
        values[i] += 7;
}

void bump_field(struct field *field) { bump(field->cells, field->count); }

void bump_context(void *field) { bump_field(field); }

void step_and_bump(unsigned *values) {
    for (int round = 0; round < 2; round++) {
        step(values);
        bump(values, CELLS);
    }
}

void swap_values(const unsigned *sent, unsigned *received, int count) {
    for (int i = 0; i < count; i++)
        received[i] = sent[i] + 1;
}

void note_progress(int step) { (void)step; }
