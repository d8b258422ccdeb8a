/* The compilers of device code, one per back end. */
#pragma once

#include "driver/host.h"

typedef enum { DEVICE_CODE_GENERATED, DEVICE_CODE_HAND_WRITTEN } DeviceCode;

/* The command that compiles a .cu file for the run's back end, or with no `object` preprocesses
 * it. False after reporting that the compiler is missing or that --gpu-arch is wrong. */
bool device_command(const Invocation *run, DeviceCode kind, const char *source, const char *object,
                    Command *command);

/* The back end's compiler, or NULL if it is not installed. */
const char *find_device_compiler(const Invocation *run, Backend backend);

/* Whether the user's flags allow a multiplication and an addition to be fused. */
bool allows_fusing(const CommandArguments *arguments);
bool wants_debug_info(const CommandArguments *arguments);
