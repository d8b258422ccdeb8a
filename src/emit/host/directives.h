/* The host code that stands around each directive. */
#pragma once

#include "emit/host/edits.h"
#include "plan/plan.h"

/* gpu_data, gpu_update or gpu_defaults. */
void wrap_host_directive(Edits *edits, const Stmt *stmt, bool data_may_stay);

/* `address_of` gives the address of a global that the launch cannot name. */
typedef const char *GlobalAddress(void *context, const Symbol *symbol);
typedef struct {
    const LaunchPlan *launch;
    const char *stub;
    GlobalAddress *address_of;
    void *context;
} StubCall;

/* `offer` may be NULL. */
void wrap_launch(Edits *edits, const StubCall *offer, const StubCall *main, bool data_may_stay);

void emit_stub_prototype(Text *out, const LaunchPlan *launch, const char *stub);
