/* The runtime's own threads, and the program's. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* It gets no signals, which are for the program's threads. */
static inline bool gpupp_thread_start(pthread_t *thread, void *(*work)(void *), void *context) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(thread, NULL, work, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

/* C++'s hook for thread-local destructors. Unlike a key's, these also run in exit, and before any
 * atexit function, which could otherwise see old values. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);
extern void *__dso_handle;

static inline void gpupp_at_thread_end(void (*function)(void *)) {
    __cxa_thread_atexit_impl(function, NULL, (void *)&__dso_handle);
}
