/* The part of a stub that tells the runtime which memory the kernel touches. */
#pragma once

#include "base/map.h"
#include "emit/cxx/printer.h"
#include "emit/device/invariants.h"
#include "plan/plan.h"

/* A section that the host has evaluated, as the name of a gpupp_bytes value in the stub. */
typedef struct {
    const Section *section;
    const char *bytes;
} SectionValue;

/* What the stub has in scope by now, beside the launch's variables and the hoisted members.
 * Pointers and arrays are pointer variables that hold host addresses; a ROLE_MEMORY variable that
 * is not an array is a reference, and `addresses` maps its symbol to the name of a pointer to it.
 */
typedef struct {
    const LaunchPlan *launch;
    Invariants *invariants;
    VEC(SectionValue) sections; /* each data, private and reduce item that has bounds */
    Map addresses;
    const Map *guarded_locals; /* see Residency */
} StubScope;

/* "pointer, bytes" for an lvalue. `variable_address`, if any, is that of the variable that holds
 * it. */
const char *print_location(Arena *arena, Printer *printer, const Expr *place,
                           const char *variable_address);

/* The value of a hoisted symbol. Nothing in it faults or is undefined, whatever the pointers are.
 */
const char *print_hoisted(Arena *arena, Printer *printer, const Hoisted *hoisted);

/* Declares `gpupp_array gpupp_arrays[N]`, an element per root in order, and fills it in. Prints
 * nothing if there is no root. */
void emit_arrays(Arena *arena, Printer *printer, Text *out, const StubScope *scope);
