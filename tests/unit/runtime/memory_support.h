/* For tests of the memory layer, which drive it as a launch does. Check runs each test in a process
 * of its own, so each may set the environment first. */
#pragma once

#include "memory/mapping/launch_data.h"

#include <check.h>
#include <setjmp.h>
#include <string.h>

enum { READS = GPUPP_READS, UPDATES = GPUPP_READS | GPUPP_WRITES };
enum { FILLS = GPUPP_WRITES | GPUPP_WRITES_ALL };
enum { MAY_STAY = true, COMES_BACK = false };

#define HERE "test.c:1"

extern const gpupp_element int_element;

/* Elements [first, first + count) of the array that `*slot` points at. */
gpupp_array ints(const char *name, int **slot, unsigned access, long first, long count);
gpupp_bytes int_bytes(long first, long count);

/* Runs `body` once on the emulated device, while the slots hold device pointers. */
DataFacts run_on_device(gpupp_array *arrays, size_t count, bool may_stay, void (*body)(void *),
                        void *context);

/* Adds 1 to a[first], ..., a[first + count - 1]. */
void increment_on_device(int *a, long first, long count, bool may_stay);

/* Holding 0, 1, 2, ... */
int *new_ints(size_t count);

typedef struct {
    size_t up, down, lines;
} Traffic;

/* Call the first before anything else. The second gives what was traced since its last call. */
void watch_traffic(void);
Traffic traffic(void);

#define ASSERT_TRAFFIC(bytes_up, bytes_down)                                                       \
    do {                                                                                           \
        Traffic moved = traffic();                                                                 \
        ck_assert_uint_eq(moved.up, (bytes_up));                                                   \
        ck_assert_uint_eq(moved.down, (bytes_down));                                               \
    } while (0)

size_t device_bytes_in_use(void);

extern jmp_buf after_failure;
extern char failure_message[];
void catch_failure(void);

#define ASSERT_FAILS_WITH(statement, text)                                                         \
    do {                                                                                           \
        catch_failure();                                                                           \
        if (!setjmp(after_failure)) {                                                              \
            statement;                                                                             \
            ck_abort_msg("no failure");                                                            \
        }                                                                                          \
        ck_assert_msg(strstr(failure_message, (text)), "%s", failure_message);                     \
    } while (0)

#define SUITE_OF(name, ...)                                                                        \
    Suite *test_suite(void) {                                                                      \
        const TTest *tests[] = {__VA_ARGS__};                                                      \
        return suite_of(name, tests, sizeof tests / sizeof *tests);                                \
    }
Suite *suite_of(const char *name, const TTest *const *tests, size_t count);
