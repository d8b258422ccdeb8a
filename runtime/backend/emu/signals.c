#include "backend/emu/signals.h"

#include "backend/emu/fiber.h"
#include "backend/emu/grid.h"
#include "backend/emu/sanitizers.h"

#include <pthread.h>
#include <signal.h>

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
enum { FAULT_COUNT = sizeof faults / sizeof *faults };

static struct sigaction previous_actions[FAULT_COUNT];
static stack_t previous_stack;
static char handler_stack[64 * 1024]; /* the kernel's own may have overflowed */
static pthread_t kernel_thread;

static void restore_actions(void) {
    for (int i = 0; i < FAULT_COUNT; i++)
        sigaction(faults[i], &previous_actions[i], NULL);
}

static void handle(int number, siginfo_t *info, void *context) {
    (void)context;
    bool was_sent = info->si_code <= 0;
    if (was_sent || !pthread_equal(pthread_self(), kernel_thread)) {
        /* Not the kernel's: the program's own handler gets it, when the instruction is retried. */
        restore_actions();
        if (was_sent)
            (void)raise(number);
        return;
    }
    if (number == SIGFPE)
        gpupp_grid_fault("divided an integer by zero, or raised another arithmetic fault");
    if (number == SIGILL || number == SIGTRAP)
        gpupp_grid_fault("reached a trap or an illegal instruction");
    if (gpupp_grid_overflowed_at(info->si_addr))
        gpupp_grid_fault("overflowed the emulator's fixed stack of %d bytes", FIBER_STACK_BYTES);
    gpupp_grid_fault("made an illegal memory access at %p", info->si_addr);
}

void gpupp_signals_catch(void) {
    if (HAS_ADDRESS_SANITIZER || HAS_THREAD_SANITIZER)
        return;
    kernel_thread = pthread_self();
    stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    sigaltstack(&stack, &previous_stack);
    /* The handler does not return, so it must leave no signal blocked. */
    struct sigaction action = {.sa_sigaction = handle,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (int i = 0; i < FAULT_COUNT; i++)
        sigaction(faults[i], &action, &previous_actions[i]);
}

void gpupp_signals_restore(void) {
    if (HAS_ADDRESS_SANITIZER || HAS_THREAD_SANITIZER)
        return;
    restore_actions();
    sigaltstack(&previous_stack, NULL);
}
