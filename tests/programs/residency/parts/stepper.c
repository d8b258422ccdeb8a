/* For other_files.c: no directive here, but calls to a function that launches. */
void relax(long *values, int count);

long relax_often(long *values, int count) {
    long seen = 0;
    for (int step = 0; step < 10; step++) {
        relax(values, count);
        seen += values[step]++;
    }
    return seen;
}
