/* Random numbers that are the same on every machine. */
#pragma once

#include <stddef.h>

void random_seed(int seed);
int random_below(size_t bound);
int random_between(int low, int high); /* both included */
