#include "base/error.h"

#include <gpupp.h>

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* How long a second failing thread lets the first one take to end the process. */
enum { EXIT_PATIENCE_SECONDS = 10 };

static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static gpupp_error_handler *handler;
static void *handler_context;

void gpupp_set_error_handler(gpupp_error_handler *new_handler, void *context) {
    pthread_mutex_lock(&handler_lock);
    handler = new_handler;
    handler_context = context;
    pthread_mutex_unlock(&handler_lock);
}

static void (*recover_from_failure)(const char *place);

void gpupp_before_failure(void (*recover)(const char *place)) { recover_from_failure = recover; }

/* exit may be called only once, but an atexit function or another thread may fail too. */
__attribute__((noreturn)) static void exit_with_failure(void) {
    static atomic_bool someone_exits;
    static _Thread_local bool this_thread_exits;
    if (!atomic_exchange(&someone_exits, true)) {
        this_thread_exits = true;
        exit(EXIT_FAILURE);
    }
    if (!this_thread_exits)
        sleep(EXIT_PATIENCE_SECONDS);
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

void gpupp_fail_with(const char *place, const char *format, va_list arguments) {
    char text[MESSAGE_CAPACITY];
    char message[2 * MESSAGE_CAPACITY];
    vsnprintf(text, sizeof text, format, arguments);
    snprintf(message, sizeof message, "%s%s%s", place ? place : "", place ? ": " : "", text);
    if (recover_from_failure)
        recover_from_failure(place);

    pthread_mutex_lock(&handler_lock);
    gpupp_error_handler *handle = handler;
    void *context = handler_context;
    pthread_mutex_unlock(&handler_lock);

    if (handle)
        handle(message, context);
    else
        gpupp_say("error: %s", message);
    exit_with_failure();
}

void gpupp_fail(const char *place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gpupp_fail_with(place, format, arguments);
}

void gpupp_say(const char *format, ...) {
    int saved_errno = errno;
    char text[3 * MESSAGE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    /* One call, so that the lines of different threads do not mix. */
    fprintf(stderr, "gpupp: %s\n", text);
    errno = saved_errno;
}

void *gpupp_need(const char *place, void *memory) {
    if (!memory)
        gpupp_fail(place, "the host is out of memory");
    return memory;
}
