#include "base/settings.h"

#include "base/error.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KIB = 1024, DEFAULT_STACK_BYTES = 16 * KIB };

static Settings settings;
const Settings *gpupp_known_settings;
/* Raised after pthread_once, which a handler that exits or jumps must not leave half done. */
static char complaint[MESSAGE_CAPACITY];

static const char *value_of(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void complain(const char *name, const char *valid) {
    if (!complaint[0])
        snprintf(complaint, sizeof complaint, "%s=%.200s is not understood; use %s", name,
                 getenv(name), valid);
}

/* Returns what follows the digits, or null if there is no number that fits a long. */
static const char *parse_number(const char *text, long *number) {
    char *end = NULL;
    errno = 0;
    *number = strtol(text, &end, 10);
    return isdigit((unsigned char)*text) && errno == 0 ? end : NULL;
}

static long read_number(const char *name, long least, long unset, const char *valid) {
    const char *value = value_of(name);
    if (!value)
        return unset;
    long number = 0;
    const char *rest = parse_number(value, &number);
    if (!rest || *rest || number < least)
        complain(name, valid);
    return number;
}

static bool read_switch(const char *name, bool unset) {
    const char *value = value_of(name);
    if (!value)
        return unset;
    if (strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
        complain(name, "0 or 1");
    return *value == '1';
}

static Offload read_offload(const char *name) {
    const char *value = value_of(name);
    if (!value || strcmp(value, "auto") == 0)
        return OFFLOAD_AUTO;
    if (strcmp(value, "require") == 0)
        return OFFLOAD_REQUIRE;
    if (strcmp(value, "off") != 0)
        complain(name, "auto, require or off");
    return OFFLOAD_OFF;
}

static size_t read_stack_bytes(const char *name) {
    const char *value = value_of(name);
    if (!value)
        return DEFAULT_STACK_BYTES;
    long number = 0;
    const char *rest = parse_number(value, &number);
    bool is_in_kib = rest && (strcmp(rest, "K") == 0 || strcmp(rest, "k") == 0);
    if (!rest || (*rest && !is_in_kib) || number < 1 || number > LONG_MAX / KIB)
        complain(name, "a number of bytes, such as 65536 or 64K");
    return (size_t)number * (is_in_kib ? KIB : 1);
}

/* MPI's own variables come first: under mpirun, Slurm's describes the launcher's helper. */
static long read_local_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK",
                                        "MV2_COMM_WORLD_LOCAL_RANK",
                                        "MPI_LOCALRANKID",
                                        "PMI_LOCAL_RANK",
                                        "PALS_LOCAL_RANKID",
                                        "SLURM_LOCALID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = value_of(names[i]);
        long rank = 0;
        if (value && parse_number(value, &rank))
            return rank;
    }
    return 0;
}

static void read_settings(void) {
    int saved_errno = errno;
    settings.offload = read_offload("GPUPP_OFFLOAD");
    settings.device = read_number("GPUPP_DEVICE", 0, -1, "a GPU's number: 0, 1, 2 and so on");
    settings.local_rank = read_local_rank();
    settings.trace = read_switch("GPUPP_TRACE", false);
    settings.profile = read_switch("GPUPP_PROFILE", false);
    settings.verify = read_switch("GPUPP_VERIFY", false);
    settings.resident = read_switch("GPUPP_RESIDENT", true);
    settings.block_size = read_number("GPUPP_BLOCK_SIZE", 1, 0, "a whole number, 1 or more");
    settings.iters_per_thread =
        read_number("GPUPP_ITERS_PER_THREAD", 1, 0, "a whole number, 1 or more");
    settings.stack_bytes = read_stack_bytes("GPUPP_STACK_SIZE");
    errno = saved_errno;
}

const Settings *gpupp_read_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    if (complaint[0])
        gpupp_fail(NULL, "%s", complaint);
    __atomic_store_n(&gpupp_known_settings, &settings, __ATOMIC_RELEASE);
    return &settings;
}
