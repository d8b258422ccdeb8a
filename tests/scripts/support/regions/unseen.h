/* What unseen.c, which gpupp does not compile, and step.c, which it does, offer. */
#pragma once

enum { SIDE = 64, CELLS = SIDE * SIDE };

struct field {
    unsigned *cells;
    int count;
};

unsigned hash_of(const unsigned *values, int count);
void bump(unsigned *values, int count);
void bump_field(struct field *field);
void bump_context(void *field);
void step_and_bump(unsigned *values);
void swap_values(const unsigned *sent, unsigned *received, int count);
void note_progress(int step);

void step(unsigned *values);
