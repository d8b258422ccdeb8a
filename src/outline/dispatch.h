/* A kernel's pointers to functions hold the host's addresses. A call through one becomes a call to
 * a dispatcher, which compares it with each function of that type whose address the program takes.
 */
#pragma once

#include "facts/compiler.h"

/* Whether the host file can name it. */
bool can_be_addressed(const Compiler *compiler, const Function *function);
Expr *host_address_of_function(Compiler *compiler, const Function *function, Place place);

/* Whether a kernel can run any of the functions that a call through a pointer may lead to. */
bool can_dispatch(Compiler *compiler, const Expr *call);
void dispatch_by_name(Compiler *compiler, Expr *call);
