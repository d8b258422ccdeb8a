/* The text behind BackendOps.last_error, for the one file of a back end that reports errors. */
#pragma once

#include "base/backend.h"

#include <stdarg.h>
#include <stdio.h>

enum { ERROR_TEXT_BYTES = 512 };

static __thread char error_text[ERROR_TEXT_BYTES];

static const char *last_error(void) { return error_text; }

__attribute__((format(printf, 2, 3))) static BackendStatus fail(BackendStatus status,
                                                                const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error_text, sizeof error_text, format, arguments);
    va_end(arguments);
    return status;
}
