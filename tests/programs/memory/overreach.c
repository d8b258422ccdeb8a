/* Memory that the serial loop leaves alone is neither faulted on nor changed, even where the
 * subscripts alone would reach it. */
// sanitize
// again: GPUPP_RESIDENT=0
// again: GPUPP_VERIFY=1
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* How far the loop gets depends on data. */
static void add_where_wanted(int *to, const int *from, const char *is_wanted, int n) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        if (is_wanted[i])
            to[i] += from[i] + i;
}

static char *wanted_below(int count, int n) {
    char *is_wanted = malloc((size_t)n);
    for (int i = 0; i < n; i++)
        is_wanted[i] = i < count && i % 3 != 1;
    return is_wanted;
}

static void short_and_absent_arrays(void) {
    enum { N = 50000, SHORT = 11 };
    int *heap = calloc(SHORT, sizeof *heap);
    struct {
        int values[SHORT], neighbour;
    } local = {{5, 6, 7}, 99};
    char *some = wanted_below(SHORT, N), *none = wanted_below(0, N);
    add_where_wanted(heap, local.values, some, N);
    add_where_wanted(local.values, heap, some, N);
    add_where_wanted(NULL, NULL, none, N);
    printf("short: %d %d %d %d\n", heap[2], heap[9], local.values[9], local.neighbour);
    free(heap);
    free(some);
    free(none);
}

/* A writable page, one that may only be read, and one that may not be touched. */
static void protected_pages(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    int per_page = (int)(page / sizeof(int));
    int *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 2 * per_page; i++)
        pages[i] = i % 100;
    mprotect(pages + per_page, page, PROT_READ);
    mprotect(pages + 2 * per_page, page, PROT_NONE);
    char *first_page = wanted_below(per_page, 3 * per_page);
    add_where_wanted(pages, pages + per_page, first_page, 3 * per_page);
    printf("pages: %d %d %d\n", pages[0], pages[per_page - 1], pages[per_page]);
    munmap(pages, 3 * page);
    free(first_page);
}

int main(void) {
    short_and_absent_arrays();
    protected_pages();
    return 0;
}
