#include "memory_support.h"

#include "base/device.h"
#include "base/error.h"

#include <gpupp.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const gpupp_element int_element = {.size = sizeof(int)};

gpupp_bytes int_bytes(long first, long count) {
    return (gpupp_bytes){first * (long)sizeof(int), (first + count) * (long)sizeof(int)};
}

gpupp_array ints(const char *name, int **slot, unsigned access, long first, long count) {
    gpupp_array array = {.name = name, .slot = slot, .element = &int_element, .access = access};
    if (access & GPUPP_READS)
        array.read = int_bytes(first, count);
    if (access & GPUPP_WRITES)
        array.written = int_bytes(first, count);
    return array;
}

static void invoke(void *entry, void **arguments) {
    (void)entry;
    ((void (*)(void *))arguments[0])(arguments[1]);
}

DataFacts run_on_device(gpupp_array *arrays, size_t count, bool may_stay, void (*body)(void *),
                        void *context) {
    static const gpupp_kernel kernel = {&int_element, invoke};
    const Device *device = gpupp_device_start(HERE);
    DataFacts facts = {0};
    /* Both ways must do the same, so they take turns. */
    static _Thread_local unsigned turn;
    LaunchData *data =
        turn++ % 3 ? gpupp_data_use_in_place(HERE, arrays, count, may_stay, &facts) : NULL;
    if (!data) {
        char why_not[MESSAGE_CAPACITY];
        data = gpupp_data_find(HERE, arrays, count, false, why_not);
        if (!data)
            gpupp_fail(HERE, "%s", why_not);
        gpupp_data_to_device(data, arrays, count, may_stay, &facts);
    }
    void *arguments[] = {(void *)body, context};
    gpupp_check(gpupp_backend.launch(device->stream, &kernel,
                                     &(LaunchShape){{1, 1, 1}, {1, 1, 1}, .shared_bytes = 0},
                                     arguments),
                HERE, "launch");
    gpupp_data_kernel_done(data);
    return facts;
}

typedef struct {
    int *a;
    long first, count;
} Increment;

static void increment(void *context) {
    const Increment *loop = context;
    for (long i = 0; i < loop->count; i++)
        loop->a[loop->first + i]++;
}

void increment_on_device(int *a, long first, long count, bool may_stay) {
    Increment loop = {NULL, first, count};
    loop.a = a;
    gpupp_array array = ints("a", &loop.a, UPDATES, first, count);
    run_on_device(&array, 1, may_stay, increment, &loop);
}

int *new_ints(size_t count) {
    int *a = malloc(count * sizeof *a);
    ck_assert_ptr_nonnull(a);
    for (size_t i = 0; i < count; i++)
        a[i] = (int)i;
    return a;
}

static FILE *trace;

void watch_traffic(void) {
    setenv("GPUPP_TRACE", "1", 1);
    trace = tmpfile();
    ck_assert_ptr_nonnull(trace);
    dup2(fileno(trace), STDERR_FILENO);
}

Traffic traffic(void) {
    Traffic moved = {0};
    ck_assert_int_eq(fseek(trace, 0, SEEK_SET), 0);
    for (char line[512]; fgets(line, sizeof line, trace); moved.lines++) {
        const char *bytes = strstr(line, " bytes=");
        ck_assert_msg(bytes, "%s", line);
        *(strstr(line, "gpupp: upload ") ? &moved.up : &moved.down) += strtoul(bytes + 7, NULL, 10);
    }
    ck_assert_int_eq(ftruncate(STDERR_FILENO, 0), 0);
    lseek(STDERR_FILENO, 0, SEEK_SET);
    return moved;
}

size_t device_bytes_in_use(void) {
    size_t total = gpupp_device_start(HERE)->limits.memory_bytes, free_bytes = 0;
    gpupp_backend.free_memory(&free_bytes);
    return total - free_bytes;
}

jmp_buf after_failure;
char failure_message[2048];

static void jump_back(const char *message, void *context) {
    (void)context;
    snprintf(failure_message, sizeof failure_message, "%s", message);
    gpupp_set_error_handler(NULL, NULL);
    longjmp(after_failure, 1);
}

void catch_failure(void) { gpupp_set_error_handler(jump_back, NULL); }

Suite *suite_of(const char *name, const TTest *const *tests, size_t count) {
    Suite *suite = suite_create(name);
    TCase *all = tcase_create(name);
    for (size_t i = 0; i < count; i++)
        tcase_add_test(all, tests[i]);
    suite_add_tcase(suite, all);
    return suite;
}
