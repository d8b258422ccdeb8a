#ifndef SCALE_H
#define SCALE_H

#ifndef FACTOR
#define FACTOR 3
#endif

void scale(int n, long *values);

#endif
