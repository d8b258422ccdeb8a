/* The GPUPP_EMU_* environment variables, with which tests change the device or make it fail. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { EMU_MAX_DEVICES = 64 };

/* Name after GPUPP_EMU_, default, least, most. FAIL_* is the call that fails, counted from 1. */
#define EMU_OPTIONS(X)                                                                             \
    X(DEVICES, 1, 0, EMU_MAX_DEVICES)                                                              \
    X(MEMORY, UINT64_C(80) << 30, 0, INT64_MAX)                                                    \
    X(REGISTERS, 32, 1, 255)                                                                       \
    X(SEED, 0, 0, INT64_MAX)                                                                       \
    X(FAIL_ALLOCATION, 0, 0, INT64_MAX)                                                            \
    X(FAIL_PINNED, 0, 0, INT64_MAX)                                                                \
    X(FAIL_COPY, 0, 0, INT64_MAX)                                                                  \
    X(FAIL_LAUNCH, 0, 0, INT64_MAX)                                                                \
    X(FAIL_KERNEL, 0, 0, INT64_MAX)

#define AS_EMU_OPTION(name, ...) EMU_##name,
typedef enum { EMU_OPTIONS(AS_EMU_OPTION) EMU_OPTION_COUNT } EmuOption;

/* All are read once, at the first call of any of these. */
uint64_t gpupp_emu_option(EmuOption option);
/* Counts a call of the kind that a FAIL_ option is about, and says whether it is the one. */
bool gpupp_emu_option_strikes(EmuOption option);
const char *gpupp_emu_options_error(void); /* or NULL */
