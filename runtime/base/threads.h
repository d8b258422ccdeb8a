/* The runtime's own threads, and the program's. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

#define COPY_THREAD "gpupp-copy"
#define PRINT_THREAD "gpupp-print"

/* Whether the program has a thread besides the caller, not counting those two and CUDA's. If in
 * doubt, it has. `generation` is the device's, since a reset ends CUDA's threads. */
bool gpupp_has_other_threads(unsigned generation);

/* It gets no signals, which are for the program's threads. */
static inline bool gpupp_thread_start(pthread_t *thread, const char *name, void *(*work)(void *),
                                      void *context) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(thread, NULL, work, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_started)
        pthread_setname_np(*thread, name);
    return has_started;
}

/* C++'s hook for thread-local destructors. Unlike a key's, these also run in exit, and before any
 * atexit function, which could otherwise see old values. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);
extern void *__dso_handle;

static inline void gpupp_at_thread_end(void (*function)(void *)) {
    __cxa_thread_atexit_impl(function, NULL, (void *)&__dso_handle);
}
