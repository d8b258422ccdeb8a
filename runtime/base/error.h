/* Errors and notices. A `place` is "file.c:line" or a function's name, and may be null. */
#pragma once

#include <stdarg.h>

enum { MESSAGE_CAPACITY = 1024 };

/* Gives "place: text" to the user's handler, then exits with status 1. The handler and the atexit
 * functions may call gpupp, so release every lock first. */
void gpupp_fail(const char *place, const char *format, ...)
    __attribute__((format(printf, 2, 3), noreturn, cold));
void gpupp_fail_with(const char *place, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0), noreturn, cold));

/* Sets what every failure calls first, on the failing thread. It must not fail. */
void gpupp_before_failure(void (*recover)(const char *place));

/* Prints "gpupp: text" as one line on stderr, and leaves errno as it was. */
void gpupp_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns `memory`, or fails if that is null: gpupp_need(place, malloc(size)). */
void *gpupp_need(const char *place, void *memory) __attribute__((returns_nonnull));
