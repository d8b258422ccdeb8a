/* The runtime's own threads. */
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
