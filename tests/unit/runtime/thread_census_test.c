/* Which threads count as the program's own. */
#include "base/threads.h"
#include "memory_support.h"

#include <semaphore.h>
#include <unistd.h>

enum { GENERATION = 1 };

static sem_t may_end;

static void *wait_for_end(void *unused) {
    sem_wait(&may_end);
    return unused;
}

/* A null name leaves it the program's. */
static pthread_t start(const char *name) {
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, wait_for_end, NULL), 0);
    if (name)
        pthread_setname_np(thread, name);
    return thread;
}

START_TEST(helpers_do_not_count) {
    sem_init(&may_end, 0, 0);
    ck_assert(!gpupp_has_other_threads(GENERATION));
    const char *names[] = {"cuda00001400006", "cuda-EvtHandlr", COPY_THREAD, PRINT_THREAD};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        start(names[i]);
        ck_assert(!gpupp_has_other_threads(GENERATION));
        ck_assert(!gpupp_has_other_threads(GENERATION));
    }
    start(NULL);
    ck_assert(gpupp_has_other_threads(GENERATION));
}
END_TEST

START_TEST(a_thread_counts_while_it_lives) {
    sem_init(&may_end, 0, 0);
    for (int round = 0; round < 3; round++) {
        pthread_t thread = start(NULL);
        ck_assert(gpupp_has_other_threads(GENERATION));
        sem_post(&may_end);
        pthread_join(thread, NULL);
        while (gpupp_has_other_threads(GENERATION))
            usleep(1000);
    }
}
END_TEST

START_TEST(a_program_may_be_named_like_a_helper) {
    sem_init(&may_end, 0, 0);
    pthread_setname_np(pthread_self(), "cuda_solver");
    start(NULL);
    ck_assert(gpupp_has_other_threads(GENERATION));
}
END_TEST

START_TEST(a_program_may_close_the_descriptor) {
    sem_init(&may_end, 0, 0);
    start(COPY_THREAD);
    ck_assert(!gpupp_has_other_threads(GENERATION));
    const int next = dup(STDERR_FILENO);
    if (next > 0)
        dup2(STDERR_FILENO, next - 1);
    ck_assert(!gpupp_has_other_threads(GENERATION));
    start(NULL);
    ck_assert(gpupp_has_other_threads(GENERATION));
}
END_TEST

SUITE_OF("thread census", helpers_do_not_count, a_thread_counts_while_it_lives,
         a_program_may_be_named_like_a_helper, a_program_may_close_the_descriptor)
