/* The library functions that host code may call while data is on the device.
 * It errs towards a call that is not listed, which costs a flush. */
#pragma once

#include "facts/trace/trace.h"

typedef enum {
    HOST_PLAIN,
    HOST_TABLE,     /* returns a pointer into the library's own memory */
    HOST_CLOCK,     /* plain, but kernels must end first */
    HOST_BULK,      /* plain, and the runtime can do it on the device */
    HOST_EXIT,      /* runs the program's exit handlers */
    HOST_LAUNCHING, /* gpupp_sum and its kin, and what moves listed data */
} HostKind;

typedef struct {
    const char *names;
    HostKind kind;
    const char *signature; /* a letter per argument: see host_library.c */
} HostFunction;

/* NULL if it is not listed. */
const HostFunction *host_function(const Function *function);

typedef struct {
    HostKind kind;
    ArgumentUses uses;  /* of memory that may be resident */
    bool writes_memory; /* of any kind */
    bool writes_more;   /* than `uses` says: memory that is never resident */
    /* Each is an argument, or NULL. */
    Expr *freed, *reallocated;
    Expr *stream; /* other than the three standard ones */
    Expr *callback;
    const Symbol *format, *list; /* of vprintf and its kin, or NULL */
} HostCall;

/* False if the function is not listed, or if its format is not a literal that is understood. */
bool host_call_read(Arena *arena, const Map *guarded, const Expr *call, HostCall *read);
