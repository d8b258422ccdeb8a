/* Stacks that one host thread switches between. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#if defined(__x86_64__) && !defined(GPUPP_EMU_PORTABLE_FIBERS)
#define FIBERS_SWITCH_BY_HAND 1
typedef void *FiberContext; /* the stack pointer */
#else
#include <ucontext.h>
#define FIBERS_SWITCH_BY_HAND 0
typedef ucontext_t FiberContext;
#endif

/* Three times the most that a GPU gives a thread, since sanitizers inflate frames. */
enum { FIBER_STACK_BYTES = 1536 * 1024 };

typedef struct {
    FiberContext context;
    char *stack; /* its lowest address */
    size_t stack_bytes;
    void (*entry)(void);
    void *fake_stack, *race_detector; /* the sanitizers' */
} Fiber;

/* Makes `fiber` stand for the calling thread's own stack. */
void gpupp_fiber_adopt(Fiber *fiber);
/* The next switch to `fiber`, which is zeroed or not running, calls `entry` on an empty stack. That
 * must not return. False if there is no memory for the stack. */
bool gpupp_fiber_start(Fiber *fiber, void (*entry)(void));
void gpupp_fiber_switch(Fiber *from, Fiber *to);
/* Like a switch, but `from` is never resumed; it may be started again. */
_Noreturn void gpupp_fiber_abandon(Fiber *from, Fiber *to);
bool gpupp_fiber_overflowed_at(const Fiber *fiber, const void *address);
