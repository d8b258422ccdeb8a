#include "backend/emu/options.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define AS_INFO(name, ...) {"GPUPP_EMU_" #name, __VA_ARGS__},
static const struct {
    const char *name;
    uint64_t fallback, least, most;
} infos[] = {EMU_OPTIONS(AS_INFO)};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static uint64_t values[EMU_OPTION_COUNT];
static _Atomic uint64_t calls[EMU_OPTION_COUNT];
static char error[256];

static void read_options(void) {
    for (int i = 0; i < EMU_OPTION_COUNT; i++) {
        values[i] = infos[i].fallback;
        const char *text = getenv(infos[i].name);
        if (!text || !*text)
            continue;
        char *end;
        uint64_t value = strtoull(text, &end, 10);
        if (*end == '\0' && value >= infos[i].least && value <= infos[i].most)
            values[i] = value;
        else
            (void)snprintf(error, sizeof error,
                           "%s=%.64s is not a whole number from %" PRIu64 " to %" PRIu64,
                           infos[i].name, text, infos[i].least, infos[i].most);
    }
}

uint64_t gpupp_emu_option(EmuOption option) {
    pthread_once(&once, read_options);
    return values[option];
}

bool gpupp_emu_option_strikes(EmuOption option) {
    return atomic_fetch_add(&calls[option], 1) + 1 == gpupp_emu_option(option);
}

const char *gpupp_emu_options_error(void) {
    pthread_once(&once, read_options);
    return error[0] ? error : NULL;
}
