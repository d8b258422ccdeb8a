/* COLUMN ROW:N... prints "ROW:N SECONDS" for each, with "wrong" or "absent" in place of a time. */
#include "rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    Row *run;
} rows[] = {
    {"triad", row_triad},
    {"saxpy", row_saxpy},
    {"bytes", row_bytes},
    {"shorts", row_shorts},
    {"waited", row_tiny_waited},
    {"queued", row_tiny_queued},
    {"trusted_queued", row_trusted_queued},
    {"strided", row_strided},
    {"trusted_strided", row_trusted_strided},
    {"copies", row_with_copies},
    {"upload", row_upload},
    {"download", row_download},
    {"dot", row_dot},
    {"sum", row_sum},
    {"max", row_max},
    {"minloc", row_minloc},
    {"histogram", row_histogram},
    {"skewed", row_skewed_histogram},
    {"bare_histogram", row_bare_histogram},
    {"gather", row_gather},
    {"near_gather", row_near_gather},
    {"scatter", row_scatter},
    {"trusted_scatter", row_trusted_scatter},
    {"first_scatter", row_first_scatter},
    {"trusted_first_scatter", row_trusted_first_scatter},
    {"near_scatter", row_near_scatter},
    {"trusted_near_scatter", row_trusted_near_scatter},
    {"first_near_scatter", row_first_near_scatter},
    {"trusted_first_near_scatter", row_trusted_first_near_scatter},
    {"stencil", row_stencil},
    {"copy", row_copy},
    {"jacobi", row_jacobi},
    {"sparse", row_sparse},
    {"matrix", row_matrix},
    {"tiled", row_tiled},
    {"library", row_library},
    {"bodies", row_bodies},
};

static Row *find_row(const char *name, size_t length) {
    for (size_t index = 0; index < sizeof rows / sizeof *rows; index++)
        if (strlen(rows[index].name) == length && strncmp(rows[index].name, name, length) == 0)
            return rows[index].run;
    return NULL;
}

int main(int argc, char **argv) {
    if (!column_start()) {
        fprintf(stderr, "%s: its loops do not run on the GPU\n", argv[0]);
        return 1;
    }
    for (char **request = argv + 1; request < argv + argc; request++) {
        size_t length = strcspn(*request, ":");
        Row *row = find_row(*request, length);
        if (!row || !(*request)[length]) {
            fprintf(stderr, "%s: '%s' is not ROW:N\n", argv[0], *request);
            return 2;
        }
        double seconds = row((int)strtol(*request + length + 1, NULL, 10));
        if (seconds > 0)
            printf("%s %.6g\n", *request, seconds);
        else
            printf("%s %s\n", *request, seconds == ROW_ABSENT ? "absent" : "wrong");
        fflush(stdout);
    }
    return 0;
}
